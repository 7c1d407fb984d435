package dev.millrace.spi;

import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.change.Values;
import dev.millrace.spi.inventory.Relation;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A target whose rows can be read back, so that it can be merged into, compared and repaired. Reads work in and out of a
 * transaction, and see its writes.
 */
public interface ReadableTarget extends Target {
    /** Some rows of a scan, and the cursor for the rest: null after the last, and empty if the scan must start again. */
    record Page(List<Row> rows, @Nullable String next) {}

    /**
     * Every row whose key is that of one of {@code keys}, in any order. The rows have the name, columns and key of
     * {@code table}, in encodings of the target's choice, such that {@link RowKey} and {@link Values#same} find a
     * row equal to the one that it was written from.
     */
    List<Row> find(TableSchema table, List<Row> keys);

    /** These rows, less any that the target has a quicker way than {@link #find} to prove that it holds exactly and once. */
    default List<Row> unproven(TableSchema table, List<Row> rows) {
        return rows;
    }

    /**
     * As {@link #find}, inside a transaction that is about to decide by what it finds. If another program changes one
     * of these rows before our write does, either it waits or we fail with a transient problem.
     */
    default List<Row> hold(TableSchema table, List<Row> keys) {
        return find(table, keys);
    }

    /** The next few thousand rows in the target's own order, in the same schema as from {@link #find}. The first cursor is empty. */
    Page scan(TableSchema table, String cursor);

    long count(TableSchema table);

    /** Removes every row that has the key of one of these, be there none or several. */
    void purge(List<Row> keys);

    /** Moves the table's sequences and counters past its data, outside any transaction. Returns a line for each. */
    List<String> advanceCounters(TableSchema table);

    /** Whether {@link Target#disturbedTables} names a table that was emptied. If not, the engine looks a few rows up now and then. */
    default boolean reportsEmptiedTables() {
        return false;
    }

    /**
     * Whether a commit has left out changes to rows that were held, because another program changed those rows before
     * they could be written. They are kept until a transaction that has called {@link #takeLeftOut} commits.
     */
    default boolean hasLeftOut() {
        return false;
    }

    /** Hands those changes to the open transaction, to be decided again ahead of any later change. */
    default List<Change> takeLeftOut() {
        return List.of();
    }

    /** Whether a foreign key leads to or from the table, so that a write may reach rows that it does not name. */
    default boolean isLinked(TableSchema table) {
        return false;
    }

    /** The foreign keys that lead to or from the table, in the target's names. */
    default List<Relation> relations(TableSchema table) {
        return List.of();
    }

    /** Whether deleting a row of the table may delete others of it, as in a tree. */
    default boolean cascadesWithin(TableSchema table) {
        return false;
    }

    @Override
    default Optional<ReadableTarget> readable() {
        return Optional.of(this);
    }

    /** Present if the target can also be captured, so that its own changes can flow back. */
    default Optional<TwoWayTarget> twoWay() {
        return Optional.empty();
    }

    static ProblemException notReadable() {
        return Code.NOT_SUPPORTED.exception(
                "The target takes events and cannot be read back, so Millrace cannot compare or verify it.",
                "Check the rows where the events end up. A repair or a reload sends every table again.");
    }
}
