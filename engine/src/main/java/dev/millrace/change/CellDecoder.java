package dev.millrace.change;

import org.jspecify.annotations.Nullable;

/** Turns a cell's bytes into its value. */
final class CellDecoder {
    private CellDecoder() {}

    static @Nullable Object decode(TableSchema schema, int column, byte[] bytes, int start, int length) {
        throw new UnsupportedOperationException();
    }
}
