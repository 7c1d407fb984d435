package dev.millrace.xbase.index;

import dev.millrace.change.Row;
import dev.millrace.xbase.expression.Consensus;
import dev.millrace.xbase.expression.Formats;
import dev.millrace.xbase.expression.Scope;

/** A record as tags see it. */
record NumberedRow(int number, Row row, boolean deleted) {
    Scope scope(Consensus collations, Formats formats) {
        return new Scope(row, number, deleted, collations, formats);
    }
}
