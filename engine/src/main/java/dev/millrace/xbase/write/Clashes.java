package dev.millrace.xbase.write;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;

/** The ways in which a change does not fit the rows that a table has. They name records, never values. */
public final class Clashes {
    private Clashes() {}

    public static ProblemException keyExists(TableSchema table, long record) {
        return Code.KEY_EXISTS.exception(
                "Table %s already has a row with this %s, in record %d.".formatted(table.name(), keyOf(table), record),
                "Overwrite that row, or give the new one another identity, or leave it out.");
    }

    public static ProblemException rowMissing(TableSchema table) {
        return Code.ROW_MISSING.exception(
                "Table %s has no row with the %s of the row to be changed.".formatted(table.name(), keyOf(table)),
                "Insert the row, or skip the change. A compare shows whether others are missing.");
    }

    public static ProblemException rowAmbiguous(TableSchema table, long first, long second) {
        return Code.ROW_AMBIGUOUS.exception(
                "Table %s has several rows with one %s, in records %d and %d, so it is unclear which to change."
                        .formatted(table.name(), keyOf(table), first, second),
                "Delete all but one of them and retry, or overwrite them.");
    }

    private static String keyOf(TableSchema table) {
        return table.key().isEmpty() ? "record number" : String.join(" and ", table.keyNames());
    }
}
