package dev.millrace.api;

/** What a kind of target promises about each source transaction. */
public enum Guarantee {
    /** It takes effect once, atomically. */
    EXACTLY_ONCE,
    /** It takes effect once and is whole after recovery; a reader may glimpse part of it. */
    ONCE_AFTER_RECOVERY
}
