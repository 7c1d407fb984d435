package dev.millrace.runtime.sql;

import dev.millrace.api.Table;
import dev.millrace.api.TableReader;
import dev.millrace.change.Row;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** The live records of a table that meet a statement's WHERE, read a few at a time.
 * @param identity the one identity that the condition admits; empty if it admits several
 */
record RecordScan(TableReader table, Predicate<Row> condition, Map<String, Object> identity) {

    static RecordScan parse(SqlTokens words, TableReader table) {
        if (!words.skip("WHERE")) {
            return new RecordScan(table, _ -> true, Map.of());
        }
        SqlOperand where = words.operand("ORDER", "LIMIT");
        return new RecordScan(table, where.condition(table.schema()), where.identity(table.schema()));
    }

    /** Visits them in file order, for as long as the visitor returns true. Returns how many it visited. */
    long visit(Predicate<TableReader.Entry> visitor) {
        // A miss by identity is confirmed by reading, since another program may have changed a key unnoticed.
        List<TableReader.Entry> known =
                !identity.isEmpty() && table instanceof Table keyed ? keyed.withIdentity(identity) : List.of();
        AtomicLong visited = new AtomicLong();
        Predicate<TableReader.Entry> step = entry -> {
            if (entry.deleted() || !condition.test(entry.row())) {
                return true;
            }
            visited.incrementAndGet();
            return visitor.test(entry);
        };
        if (known.isEmpty()) {
            TableReader.scan(table, step);
        } else {
            boolean _ = known.stream().allMatch(step);
        }
        return visited.get();
    }
}
