package dev.millrace.api;

import java.util.List;

/** A subscription's conflicts: those that are decided, with their losing rows, and the one at which it is stopped. */
public interface Conflicts {
    enum Side {
        SOURCE,
        TARGET
    }

    /** The latest first, with an open one ahead of them. It never waits for the target. */
    List<ConflictRecord> list(String subscription, int limit);

    ConflictRecord get(String subscription, long id);

    /**
     * Decides an open conflict and lets the subscription go on, or overturns a decision by writing that side's row.
     * Returns the record of the new decision.
     *
     * @param evenIfChanged whether to overturn although the row has changed since, which otherwise fails with
     *     {@code CHANGED_SINCE_READ}. The row that is replaced is kept either way
     */
    ConflictRecord keep(String subscription, long id, Side side, boolean evenIfChanged);
}
