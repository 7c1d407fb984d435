package dev.millrace.change;

import org.jspecify.annotations.Nullable;

/** Turns a value into a cell's bytes, or null for a real null. */
final class CellEncoder {
    private CellEncoder() {}

    static byte @Nullable [] encode(TableSchema schema, int column, @Nullable Object value) {
        throw new UnsupportedOperationException();
    }
}
