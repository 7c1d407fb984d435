package dev.millrace.api;

/** What becomes of a dirty cell on its way to a database. */
public enum DirtRule {
    /** The subscription stops at the row. */
    STOP,
    /** The cell arrives as NULL. */
    NULL,
    /** The cell arrives as text that keeps every byte, in a column that is made for text. */
    TEXT
}
