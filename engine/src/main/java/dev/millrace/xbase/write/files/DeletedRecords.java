package dev.millrace.xbase.write.files;

import dev.millrace.api.TableReader.Entry;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.xbase.keys.KeyIndex;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The records in a stretch of a table that were marked as deleted when it was made, by key. */
public final class DeletedRecords implements AutoCloseable {
    private static final int READ_BYTES = 1 << 18;

    private final long first;
    private final KeyIndex index = new KeyIndex(0);

    public DeletedRecords(TableRecords file, long first, long last) throws IOException {
        this.first = first;
        int perRead = Math.max(1, READ_BYTES / file.length());
        try {
            for (long start = first; start <= last; start += perRead) {
                int count = (int) Math.min(perRead, last - start + 1);
                byte[] block = file.raw(start, count);
                for (int i = 0; i < count; i++) {
                    if (file.isDeleted(block, i * file.length())) {
                        index.put(file.keyOf(block, i * file.length()).hash64(), start + i - first + 1);
                    }
                }
            }
        } catch (IOException | RuntimeException e) {
            index.close();
            throw e;
        }
    }

    /** Those that have a row's key, as they are now. */
    public List<Entry> like(TableRecords file, Row row) throws IOException {
        RowKey key = RowKey.of(row.as(file.lookupSchema()));
        List<Entry> found = new ArrayList<>(1);
        for (long hit = index.first(key.hash64()); hit != KeyIndex.NONE; hit = index.next(hit)) {
            if (file.keyOf(file.raw(first + hit - 1, 1), 0).equals(key)) {
                found.add(file.read(first + hit - 1));
            }
        }
        return found;
    }

    @Override
    public void close() {
        index.close();
    }
}
