package dev.millrace.xbase.expression;

import dev.millrace.change.Row;

/** The record on which expressions are evaluated, under the likeliest collation. It notes whether that mattered. */
public final class Scope {
    private final Row row;
    private final long number;
    private final boolean deleted;
    private final Consensus collations;
    private final Formats formats;
    private boolean disputed;

    /** For a filter or formula, to which only the cells matter. */
    Scope(Row row) {
        this(row, 0, false, Consensus.BYTES, Formats.DEFAULT);
    }

    public Scope(Row row, long number, boolean deleted, Consensus collations, Formats formats) {
        this.row = row;
        this.number = number;
        this.deleted = deleted;
        this.collations = collations;
        this.formats = formats;
    }

    /** Whether another of the collations might have given other results so far. */
    public boolean isDisputed() {
        return disputed;
    }

    Row row() {
        return row;
    }

    long number() {
        return number;
    }

    boolean deleted() {
        return deleted;
    }

    Formats formats() {
        return formats;
    }

    Collation collationForOrder() {
        disputed |= collations.mayDisputeOrder(true);
        return collations.likeliest();
    }

    Collation collationForCase(String text) {
        disputed |= !collations.agreeOnCase(text);
        return collations.likeliest();
    }
}
