package dev.millrace.replicate.conflict;

import dev.millrace.api.Target;
import dev.millrace.change.Code;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The rows that one side has at some keys, as they were read and then as our own writes leave them. */
public final class Rows {
    private final Map<Spot, Row> rows = new HashMap<>();

    /** {@code reader} gets the keys of one table at a time, each key once. */
    public static Rows read(Collection<Row> keys, UnaryOperator<List<Row>> reader) {
        Map<String, Map<RowKey, Row>> byTable = new LinkedHashMap<>();
        for (Row key : keys) {
            byTable.computeIfAbsent(Spot.tableOf(key.schema()), _ -> new LinkedHashMap<>())
                    .put(RowKey.of(key), key);
        }
        Rows found = new Rows();
        for (Map<RowKey, Row> table : byTable.values()) {
            for (Row row : reader.apply(List.copyOf(table.values()))) {
                if (found.rows.put(Spot.of(row), row) != null) {
                    throw Code.ROW_AMBIGUOUS.exception(
                            "Table %s has several rows with one key, so it is unclear which to compare."
                                    .formatted(row.schema().name()),
                            "Delete all but one of them, and resume.");
                }
            }
        }
        return found;
    }

    public static Rows heldIn(Target target, Collection<Row> keys) {
        return read(keys, some -> target.hold(some.getFirst().schema(), some));
    }

    public @Nullable Row at(Spot spot) {
        return rows.get(spot);
    }

    public void set(Spot spot, @Nullable Row row) {
        if (row == null) {
            rows.remove(spot);
        } else {
            rows.put(spot, row);
        }
    }
}
