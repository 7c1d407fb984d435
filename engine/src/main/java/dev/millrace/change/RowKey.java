package dev.millrace.change;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A row's identity, fit to be a map key. Rows whose key columns hold the same values have equal keys, whatever their
 * encodings: {@code "  2"} and {@code 2.0} are one key. Text in an unstated code page goes by its bytes.
 */
public final class RowKey {
    private final byte[] bytes;

    private RowKey(byte[] bytes) {
        this.bytes = bytes;
    }

    public static RowKey of(Row row) {
        throw new UnsupportedOperationException();
    }

    /** Whether every key column is blank or null, as in a record that a program has appended and not yet filled. */
    public static boolean isBlank(Row row) {
        throw new UnsupportedOperationException();
    }

    /** A well-spread hash that is the same in every run, so it may be stored. */
    public long hash64() {
        return com.dynatrace.hash4j.hashing.Hashing.xxh3_64().hashBytesToLong(bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RowKey key && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        return Long.hashCode(hash64());
    }
}
