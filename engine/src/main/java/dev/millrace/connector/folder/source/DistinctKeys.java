package dev.millrace.connector.folder.source;

import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.xbase.keys.KeyIndex;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Finds the first key that comes twice in one pass over a table. */
final class DistinctKeys implements AutoCloseable {
    /** Reads a record again. Gives null if it is no row. */
    interface Earlier {
        @Nullable
        Row keyOf(long record) throws IOException;
    }

    private final KeyIndex index;
    private final Earlier earlier;

    DistinctKeys(long records, Earlier earlier) {
        this.index = new KeyIndex(records);
        this.earlier = earlier;
    }

    /** Returns the earlier record with the same key, or {@link KeyIndex#NONE}. */
    long add(Row row, long record) throws IOException {
        RowKey key = RowKey.of(row);
        long hash = key.hash64();
        for (long other = index.first(hash); other != KeyIndex.NONE; other = index.next(other)) {
            Row found = earlier.keyOf(other);
            if (found != null && RowKey.of(found).equals(key)) {
                return other;
            }
        }
        index.put(hash, record);
        return KeyIndex.NONE;
    }

    @Override
    public void close() {
        index.close();
    }
}
