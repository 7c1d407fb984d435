package dev.millrace.xbase.write.files;

import dev.millrace.change.TableSchema;
import dev.millrace.xbase.index.TableIndexes;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** The key finder, index state and batch size of one table, which the writer keeps while the table is closed. */
final class TableCache implements AutoCloseable {
    private final LockBatchSize overwrites;
    private final LockBatchSize appends;
    private final TableIndexes indexes;
    private @Nullable RecordFinder finder;

    /** {@code onServer} if the file may lie on one, where each overwrite has round trips of its own but appends share them. */
    TableCache(InstantSource clock, boolean onServer, TableIndexes indexes) {
        this.overwrites = new LockBatchSize(clock, false);
        this.appends = onServer ? new LockBatchSize(clock, true) : overwrites;
        this.indexes = indexes;
    }

    LockBatchSize batchSize(boolean appending) {
        return appending ? appends : overwrites;
    }

    TableIndexes indexes() {
        return indexes;
    }

    /** The finder for the table in this schema. */
    RecordFinder finder(TableSchema schema) {
        if (finder == null || !finder.serves(schema)) {
            close();
            finder = new RecordFinder(schema);
        }
        return finder;
    }

    @Override
    public void close() {
        if (finder != null) {
            finder.close();
            finder = null;
        }
    }
}
