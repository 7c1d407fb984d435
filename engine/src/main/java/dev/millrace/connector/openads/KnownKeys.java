package dev.millrace.connector.openads;

import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.xbase.keys.KeyIndex;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Which live record of a server's table had which key when we last looked. The server has no index that we could
 * trust, and each of its searches reads the whole table. A hit is always confirmed against the record.
 */
final class KnownKeys implements AutoCloseable {
    final KeyIndex index = new KeyIndex(0);
    final TableSchema table;
    /** How many of the table's records have been read. */
    long records;

    Instant scanned = Instant.MIN;

    KnownKeys(TableSchema table) {
        this.table = table;
    }

    /** Files a record under the key of its row, or forgets it if it has none. */
    void note(long record, @Nullable Row row) {
        if (row == null) {
            index.remove(record);
        } else {
            index.put(RowKey.of(row).hash64(), record);
        }
    }

    List<Long> candidates(RowKey key) {
        List<Long> found = new ArrayList<>();
        for (long record = index.first(key.hash64()); record != KeyIndex.NONE; record = index.next(record)) {
            found.add(record);
        }
        Collections.sort(found);
        return found;
    }

    boolean agrees(long record, @Nullable Row row) {
        return row == null
                ? !index.contains(record)
                : candidates(RowKey.of(row)).contains(record);
    }

    /** Forgets the records from a number up to another. */
    void forget(long first, long last) {
        LongStream.rangeClosed(first, last).forEach(index::remove);
    }

    @Override
    public void close() {
        index.close();
    }
}
