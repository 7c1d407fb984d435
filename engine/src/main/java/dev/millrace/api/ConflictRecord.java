package dev.millrace.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One conflict with all its rows. In a two-way subscription the source is the hub, and the target the branch.
 *
 * @param table its name in the target
 * @param decidedBy the rule, or the user who chose; empty while it is open
 * @param overturns the conflict whose decision this one replaced, or 0
 * @param overturnedBy the conflict that replaced this one's decision, or 0
 */
public record ConflictRecord(
        long id,
        Instant time,
        String table,
        String key,
        Kind kind,
        Outcome outcome,
        String decidedBy,
        long overturns,
        long overturnedBy,
        boolean sourceHasRow,
        boolean targetHasRow,
        List<Cell> cells) {
    public enum Kind {
        BOTH_CHANGED,
        BOTH_INSERTED,
        SOURCE_DELETED,
        TARGET_DELETED,
        /** The hub could not take the branch's row. */
        REFUSED,
        /** A repair, refresh or forced change overwrote the target's row. */
        REPAIRED,
        /** Someone chose again. The cells' {@code before} is the row that this replaced. */
        OVERTURNED
    }

    /** Whose row was kept. */
    public enum Outcome {
        /** The subscription is stopped until someone chooses. */
        OPEN,
        SOURCE,
        TARGET,
        MERGED
    }

    /**
     * One column. Null stands for no value, or no such row.
     *
     * @param before what both sides had before they parted, where that is known
     * @param differs whether source and target differ in it
     */
    public record Cell(
            String column,
            @Nullable String before,
            @Nullable String source,
            @Nullable String target,
            @Nullable String result,
            boolean differs) {}
}
