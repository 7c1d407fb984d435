package dev.millrace.api;

import dev.millrace.change.Problem;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One table of one subscription at one moment.
 *
 * @param table its name in the target
 * @param rows how many it had at its last load or compare, or null if that is not known
 * @param changes how many changes it has been sent since the engine opened
 * @param done with {@code total}, how far its latest load or repair has come, in rows
 * @param skipped how many of its changes were skipped, and not made up for by a replay, repair, reload or clean compare
 * @param lastCompare null if there was none, or if the table has since been redefined or written afresh
 * @param problem why it is held or set aside
 */
public record TableStatus(
        String table,
        String sourceTable,
        State state,
        @Nullable Long rows,
        long changes,
        long done,
        long total,
        long skipped,

        @Nullable Compared lastCompare,
        @Nullable Problem problem) {
    public enum State {
        /** The target has not been asked about it yet. */
        UNKNOWN,
        LOADING,
        COMPARING,
        REPAIRING,
        FOLLOWING,
        CHANGES_ONLY,
        /** It waits for the answer to a {@link Hold}, its own or that of a table to which a foreign key ties it. */
        HELD,
        SET_ASIDE
    }

    /** Whether it is known to differ from the source's by more than the changes that are on their way. */
    public boolean differs() {
        return skipped > 0 || (lastCompare != null && lastCompare.differenceCount() > 0);
    }

    /** What a compare found in one table. */
    public record Compared(Instant time, long missing, long extra, long different) {
        public long differenceCount() {
            return missing + extra + different;
        }
    }
}
