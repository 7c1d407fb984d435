package dev.millrace.xbase.expression;

import dev.millrace.change.Row;

/** The record on which expressions are evaluated. It notes whether a result rested on the conventions. */
public final class Scope {
    private final Row row;
    private final long number;
    private final boolean deleted;
    private final Conventions conventions;
    private boolean consulted;

    public Scope(Row row, long number, boolean deleted, Conventions conventions) {
        this.row = row;
        this.number = number;
        this.deleted = deleted;
        this.conventions = conventions;
    }

    /** Whether other conventions might have given other results so far. */
    public boolean consultedConventions() {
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

    Conventions conventions() {
        consulted = true;
        return conventions;
    }

    /** The collation by which to change the case of a text. Nearly all agree on ASCII. */
    Collation collationFor(String text) {
        if (conventions.collation().keepsAscii() && Texts.isAscii(text)) {
            return conventions.collation();
        }
        return conventions().collation();
    }
}
