package dev.millrace.api;

/** What a kind of target promises about each source transaction. */
public enum Guarantee {
    /** It takes effect once, atomically. */
    EXACTLY_ONCE,
    /** It takes effect once and is whole after recovery; a reader may glimpse part of it. */
    ONCE_AFTER_RECOVERY,
    /** Its events are published once, atomically. */
    EVENTS_ONCE,
    /** Its events are never lost; at most the last batch repeats, recognisable by LSN. */
    EVENTS_AT_LEAST_ONCE;

    /** Whether the target can be read back, and so compared. */
    public boolean isComparable() {
        return switch (this) {
            case EXACTLY_ONCE, ONCE_AFTER_RECOVERY -> true;
            case EVENTS_ONCE, EVENTS_AT_LEAST_ONCE -> false;
        };
    }
}
