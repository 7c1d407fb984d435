package dev.millrace.sync;

import dev.millrace.apply.table.TableRoute;
import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.spi.Source;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes what a load, a repair or a replay calls for, and says which differences are faults. One is chosen for each
 * connection. Writes go into the caller's transaction.
 */
public interface RepairWriter {
    /** How a pass learns whether the target has rows that the source lacks. */
    enum ExtraRowCheck {
        /** Equal counts rule them out. */
        COUNT,
        SCAN,
        /** They cannot be told from rows that belong there. */
        NONE
    }

    /** Adds rows of a chunk whose keys the target is known to lack. */
    void load(TableRoute route, Source.Chunk chunk, List<Row> rows);

    /** Removes differences. {@code chunk} has the source's rows among them. */
    void repair(TableRoute route, Source.@Nullable Chunk chunk, List<RowDifference> differences);

    /** Sends changes that stand for the source's rows as they are in a chunk, whatever the target has. */
    void merge(TableRoute route, Source.Chunk chunk, Collection<Change> changes);

    /** Tells of differences that another writer is about to remove. */
    default void announce(TableRoute route, Source.@Nullable Chunk chunk, List<RowDifference> differences) {}

    /** Leaves out the rows that differ only because a change is on its way. */
    default List<RowDifference> lasting(List<RowDifference> differences) {
        return differences;
    }

    /** Leaves out the differences that were made on purpose. */
    default List<RowDifference> faults(TableRoute route, List<RowDifference> differences) {
        return differences;
    }

    /** What {@link #faults} does not judge of a table, for a person to read. */
    default String unjudged(TableRoute route) {
        return "";
    }

    default ExtraRowCheck extraRowCheck(TableRoute route) {
        return ExtraRowCheck.COUNT;
    }

    /** Whether the passes of several tables may share a commit. */
    default boolean sharesCommits() {
        return true;
    }

    /** Whether the source alone decides what the target holds, so that a table may be emptied or trimmed unasked. */
    default boolean ownsRows() {
        return true;
    }

    /** Whether a reload may start by emptying a table. If not, it repairs the table in place. */
    default boolean reloadsByEmptying() {
        return ownsRows();
    }
}
