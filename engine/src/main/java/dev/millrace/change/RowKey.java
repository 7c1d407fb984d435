package dev.millrace.change;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row's identity, fit to be a map key. Rows whose key columns hold the same values have equal keys, whatever their
 * encodings: {@code "  2"} and {@code 2.0} are one key. Text in an unstated code page goes by its bytes.
 */
public final class RowKey {
    private static final Hasher64 HASHER = Hashing.xxh3_64();
    private static final Hasher128 WIDE_HASHER = Hashing.xxh3_128();

    private final byte[] bytes;

    private RowKey(byte[] bytes) {
        this.bytes = bytes;
    }

    public static RowKey of(Row row) {
        List<Integer> key = row.schema().key();
        if (key.size() == 1) {
            return new RowKey(CanonicalCell.of(row, key.getFirst()));
        }
        byte[][] cells = new byte[key.size()][];
        int size = 0;
        for (int i = 0; i < cells.length; i++) {
            cells[i] = CanonicalCell.of(row, key.get(i));
            size += Integer.BYTES + cells[i].length;
        }
        ByteBuffer joined = ByteBuffer.allocate(size);
        for (byte[] cell : cells) {
            joined.putInt(cell.length).put(cell);
        }
        return new RowKey(joined.array());
    }

    /** Whether every key column is blank or null, as in a record that a program has appended and not yet filled. */
    public static boolean isBlank(Row row) {
        for (int column : row.schema().key()) {
            if (Values.hasValue(row, column) && Values.textEnd(row, column) > row.start(column)) {
                return false;
            }
        }
        return !row.schema().key().isEmpty();
    }

    /** A well-spread hash that is the same in every run, so it may be stored. */
    public long hash64() {
        return HASHER.hashBytesToLong(bytes);
    }

    /** A hash that is long enough to stand for the key itself. */
    public HashValue128 hash128() {
        return WIDE_HASHER.hashBytesTo128Bits(bytes);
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
