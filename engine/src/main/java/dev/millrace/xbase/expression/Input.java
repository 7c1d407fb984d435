package dev.millrace.xbase.expression;

/** What an expression may read besides cells and the collation. */
public enum Input {
    NUMBER_FORMAT,
    DATE_FORMAT,
    DELETION_MARK,
    RECORD_NUMBER
}
