package dev.millrace.api;

import java.util.List;
import java.util.Optional;

/** Proves a copy right, and repairs it when it is not. Long calls show in {@link SubscriptionStatus#progress}. */
public interface Repairs {
    default CompareReport compare(String subscription) {
        return compare(subscription, List.of());
    }

    /**
     * Compares while changes go on flowing.
     *
     * @param tables here and below, by their names in the target or the source; none means all
     */
    CompareReport compare(String subscription, List<String> tables);

    default CompareReport repair(String subscription) {
        return repair(subscription, List.of());
    }

    /**
     * Compares, and writes the differences. A repair of all tables also frees a subscription that is stopped, whatever its
     * position. If rows still differ afterwards, it fails with {@code TARGET_DIFFERS} and says why.
     */
    CompareReport repair(String subscription, List<String> tables);

    default void reload(String subscription) {
        reload(subscription, List.of());
    }

    /** Empties tables in the target. They are loaded again when the subscription next runs. */
    void reload(String subscription, List<String> tables);

    /** Counts the rows that {@link #reload} would delete, and changes nothing. */
    ReloadPreview previewReload(String subscription, List<String> tables);

    default void followChangesOnly(String subscription) {
        followChangesOnly(subscription, List.of());
    }

    /** Accepts the target's rows as they are, and applies only the changes from now on. */
    void followChangesOnly(String subscription, List<String> tables);

    /**
     * Holds a table, so that it gets no changes while the others flow, also if the subscription was stopped by it. A repair
     * or reload of that table ends the hold, as does {@link HoldAnswer#BRING_BACK}.
     *
     * @return the other tables that wait with it, since the target's foreign keys tie them to it
     */
    List<String> setAside(String subscription, String table);

    /** The restructure about which a hold asks, if that is its question. It reads the target. */
    Optional<SchemaChange> schemaChange(String subscription, Hold hold);

    /** Ends a compare that is under way, whose caller then gets {@code CANCELLED}. */
    void cancel(String subscription);

    /** After a compare or repair of some tables, it still has what the one before found in the others. */
    Optional<CompareReport> lastCompare(String subscription);

    /** The change at which a subscription is stopped, if one is the cause, or else a restructure that holds a table. */
    Optional<StoppedChange> stoppedChange(String subscription);

    /** Records a decision about the stopped change, and lets the subscription go on as far as it can. */
    SubscriptionStatus resolve(String subscription, Decision decision);

    /** The log of decisions, oldest first. */
    List<DecisionRecord> decisions(String subscription);

    /** Applies now what the decision at this LSN skipped. */
    void replay(String subscription, long lsn);

    default CutoverReport cutover(String subscription) {
        return cutover(subscription, List.of());
    }

    /**
     * Drains, compares, and lists all that the source has and the target lacks. If nothing is open, it moves the target's
     * counters past its data, and makes its foreign keys and triggers.
     *
     * @param without patterns with {@code *} for the open items whose absence is accepted, which stays on record. Each
     *     is matched with an item's name or its {@link NotCopied#label}, and may start with its kind, as {@code view:*} does
     */
    CutoverReport cutover(String subscription, List<String> without);
}
