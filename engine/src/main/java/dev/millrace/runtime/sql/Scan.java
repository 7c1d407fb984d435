package dev.millrace.runtime.sql;

import dev.millrace.api.TableReader;
import dev.millrace.change.Row;
import java.util.List;
import java.util.function.Predicate;

/** The live records of a table that meet a statement's WHERE, read a few at a time. */
record Scan(TableReader table, Predicate<Row> condition) {
    private static final int MOST_AT_ONCE = 1024;
    private static final int BYTES_AT_ONCE = 4 << 20;

    static Scan parse(Words words, TableReader table) {
        return new Scan(
                table, words.skip("WHERE") ? words.operand("ORDER", "LIMIT").condition(table.schema()) : _ -> true);
    }

    /** Visits them in file order, for as long as the visitor returns true. Returns how many it visited. */
    long visit(Predicate<TableReader.Entry> visitor) {
        long visited = 0;
        long end = table.recordCount();
        int count = 1;
        for (long first = 1; first <= end; ) {
            List<TableReader.Entry> entries = table.read(first, (int) Math.min(count, end - first + 1));
            first += count;
            // Rows with large memos are read fewer at a time.
            int longest = entries.stream()
                    .mapToInt(entry -> entry.row().bytes().length)
                    .reduce(1, Math::max);
            count = Math.clamp(BYTES_AT_ONCE / longest, 1, Math.min(2 * count, MOST_AT_ONCE));
            for (TableReader.Entry entry : entries) {
                if (!entry.deleted() && condition.test(entry.row())) {
                    visited++;
                    if (!visitor.test(entry)) {
                        return visited;
                    }
                }
            }
        }
        return visited;
    }
}
