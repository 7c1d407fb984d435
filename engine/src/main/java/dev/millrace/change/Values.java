package dev.millrace.change;

import org.jspecify.annotations.Nullable;

/** What all layers must agree on about values: their text, and when two are the same. */
public final class Values {
    private Values() {}

    /** A decoded value as text that {@link #parse} reads back: ISO 8601, plain decimals, hex for bytes. */
    public static String format(Object value) {
        throw new UnsupportedOperationException();
    }

    /** Reads a value as a user types it. The error names the column and the form, and not the text. */
    public static Object parse(Column column, String text) {
        throw new UnsupportedOperationException();
    }

    /** A cell for a person to read, or null if it has no value. Never fails: dirty bytes are shown as they are. */
    public static @Nullable String display(Row row, int column) {
        throw new UnsupportedOperationException();
    }

    /** A row's key for a person to read, such as {@code ID=1042}. */
    public static String displayKey(Row row) {
        throw new UnsupportedOperationException();
    }

    /** Whether two cells hold the same value, whatever their encodings. A dirty cell equals only the same bytes. */
    public static boolean same(Row row, int column, Row other, int otherColumn) {
        throw new UnsupportedOperationException();
    }

    /** Whether a cell can go into a column of another schema as it stands. */
    static boolean copiesAsBytes(Row row, int column, TableSchema into, int intoColumn) {
        throw new UnsupportedOperationException();
    }
}
