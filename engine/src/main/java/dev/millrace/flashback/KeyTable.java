package dev.millrace.flashback;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.types.PostgresTypes;
import dev.millrace.xbase.keys.IntCells;

/** A number for each row's key, or for each whole row. It holds 128-bit hashes, outside the heap once they are many. */
public final class KeyTable implements AutoCloseable {
    /** What {@link #get} gives for a key that was never put. */
    public static final int NONE = 0;

    private static final Hasher128 HASHER = Hashing.xxh3_128();
    private static final int WIDTH = 5;
    private static final int FIRST_SLOTS = 16;

    private IntCells cells = new IntCells(WIDTH * FIRST_SLOTS);
    private long slots = FIRST_SLOTS;
    private long size;

    /** Equal for rows that have one key or, in a table that has none, the same cells. */
    public static HashValue128 keyOf(Row row) {
        return PostgresTypes.isKeyless(row.schema())
                ? HASHER.hashBytesTo128Bits(row.bytes())
                : RowKey.of(row).hash128();
    }

    public long size() {
        return size;
    }

    public int get(HashValue128 key) {
        return cells.get(find(key.getMostSignificantBits(), key.getLeastSignificantBits()));
    }

    /** Returns the number that the key had. The new one must not be {@link #NONE}. */
    public int put(HashValue128 key, int number) {
        if (4 * size >= 3 * slots) {
            grow();
        }
        int old = put(key.getMostSignificantBits(), key.getLeastSignificantBits(), number);
        size += old == NONE ? 1 : 0;
        return old;
    }

    @Override
    public void close() {
        cells.close();
    }

    private int put(long high, long low, int number) {
        long at = find(high, low);
        int old = cells.get(at);
        cells.set(at, number);
        cells.set(at + 1, (int) (high >>> 32));
        cells.set(at + 2, (int) high);
        cells.set(at + 3, (int) (low >>> 32));
        cells.set(at + 4, (int) low);
        return old;
    }

    private long find(long high, long low) {
        for (long slot = low & (slots - 1); ; slot = (slot + 1) & (slots - 1)) {
            long at = WIDTH * slot;
            if (cells.get(at) == NONE || (longAt(cells, at + 3) == low && longAt(cells, at + 1) == high)) {
                return at;
            }
        }
    }

    private void grow() {
        long end = WIDTH * slots;
        try (IntCells old = cells) {
            slots *= 2;
            cells = new IntCells(WIDTH * slots);
            for (long at = 0; at < end; at += WIDTH) {
                if (old.get(at) != NONE) {
                    put(longAt(old, at + 1), longAt(old, at + 3), old.get(at));
                }
            }
        }
    }

    private static long longAt(IntCells cells, long at) {
        return (long) cells.get(at) << 32 | Integer.toUnsignedLong(cells.get(at + 1));
    }
}
