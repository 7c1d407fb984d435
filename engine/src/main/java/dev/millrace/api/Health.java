package dev.millrace.api;

/**
 * A subscription in one word, the worst first. It is the {@linkplain SubscriptionStatus#state state}, unless the target is
 * known to differ from the source or to lack part of it.
 */
public enum Health {
    STOPPED,
    /** Some tables wait for an answer or were set aside, and the others flow. */
    HELD,
    /** Changes were skipped, or rows are known to differ. */
    DIFFERS,
    WAITING,
    UNKNOWN,
    PAUSED,
    BEHIND,
    /** It follows the queue, but the source has tables or columns that the target does not get. */
    INCOMPLETE,
    LOADING,
    /** The source is busy, and each change arrives within seconds. */
    KEEPING_UP,
    /** The only one that may be shown as green. */
    CAUGHT_UP
}
