package dev.millrace.replicate;

import dev.millrace.change.Row;
import java.util.List;

/** One row that is not in the target as it should be. */
sealed interface RowDifference {
    record Missing(Row source) implements RowDifference {}

    record Different(Row source, Row target) implements RowDifference {}

    /** The target has several rows for a key that the source has once. */
    record Doubled(Row source, List<Row> targets) implements RowDifference {}

    /** {@code filteredOut} says that the source has the row, but the article's filter rejects it. */
    record Extra(Row target, boolean filteredOut) implements RowDifference {}
}
