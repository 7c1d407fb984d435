package dev.millrace.sync;

import dev.millrace.apply.row.RowEdit;
import dev.millrace.change.Row;
import java.util.List;

/** One row that is not in the target as it should be. */
public sealed interface RowDifference {
    /** What repairing it does, from each of the target's rows to the source's. */
    default List<RowEdit> edits() {
        return switch (this) {
            case Missing(Row row) -> List.of(RowEdit.of(row, null, row));
            case Different(Row row, Row copy) -> List.of(RowEdit.of(row, copy, row));
            case Doubled(Row row, List<Row> copies) ->
                copies.stream().map(copy -> RowEdit.of(row, copy, row)).toList();
            case Extra(Row copy, boolean _) -> List.of(RowEdit.of(copy, copy, null));
        };
    }

    static List<RowEdit> editsOf(List<RowDifference> differences) {
        return differences.stream().flatMap(each -> each.edits().stream()).toList();
    }

    record Missing(Row source) implements RowDifference {}

    record Different(Row source, Row target) implements RowDifference {}

    /** The target has several rows for a key that the source has once. */
    record Doubled(Row source, List<Row> targets) implements RowDifference {}

    /** {@code disowned} says that the source knows the row: its article's filter rejects it, or it was seen to go. */
    record Extra(Row target, boolean disowned) implements RowDifference {}
}
