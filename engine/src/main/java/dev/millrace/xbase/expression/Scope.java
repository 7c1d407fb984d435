package dev.millrace.xbase.expression;

import dev.millrace.change.Row;

/** The record on which expressions are evaluated. It notes whether a result rested on the collation. */
public final class Scope {
    private final Row row;
    private final long number;
    private final boolean deleted;
    private final Collation collation;
    private final Formats formats;
    private boolean consulted;

    /** For a filter or formula, to which only the cells matter. */
    Scope(Row row) {
        this(row, 0, false, Collations.BYTES, Formats.DEFAULT);
    }

    public Scope(Row row, long number, boolean deleted, Collation collation, Formats formats) {
        this.row = row;
        this.number = number;
        this.deleted = deleted;
        this.collation = collation;
        this.formats = formats;
    }

    /** Whether another collation might have given other results so far. */
    public boolean consultedCollation() {
        return consulted;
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

    Collation collation() {
        consulted = true;
        return collation;
    }

    Formats formats() {
        return formats;
    }

    /** The collation by which to change the case of a text. Nearly all agree on ASCII. */
    Collation collationFor(String text) {
        return collation.keepsAscii() && Texts.isAscii(text) ? collation : collation();
    }
}
