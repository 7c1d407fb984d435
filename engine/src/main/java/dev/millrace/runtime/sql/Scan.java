package dev.millrace.runtime.sql;

import dev.millrace.api.TableReader;
import dev.millrace.change.Row;
import java.util.function.Predicate;

/** The live records of a table that meet a statement's WHERE, read a few at a time. */
record Scan(TableReader table, Predicate<Row> condition) {
    private static final int RECORDS_AT_ONCE = 256;

    static Scan parse(Words words, TableReader table) {
        return new Scan(
                table, words.skip("WHERE") ? words.operand("ORDER", "LIMIT").condition(table.schema()) : _ -> true);
    }

    /** Visits them in file order, for as long as the visitor returns true. Returns how many it visited. */
    long visit(Predicate<TableReader.Entry> visitor) {
        long visited = 0;
        long end = table.recordCount();
        for (long first = 1; first <= end; first += RECORDS_AT_ONCE) {
            for (TableReader.Entry entry : table.read(first, (int) Math.min(RECORDS_AT_ONCE, end - first + 1))) {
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
