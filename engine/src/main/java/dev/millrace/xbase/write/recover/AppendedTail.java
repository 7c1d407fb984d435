package dev.millrace.xbase.write.recover;

import dev.millrace.api.TableReader.Entry;
import dev.millrace.change.Row;
import dev.millrace.xbase.write.files.DeletedRecords;
import dev.millrace.xbase.write.files.SharedTable;
import dev.millrace.xbase.write.files.TableRecords;
import dev.millrace.xbase.write.journal.JournalSeal;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Finds the records that an unfinished commit appended to a table, which other programs may have changed since. */
final class AppendedTail implements AutoCloseable {
    private final TableRecords file;
    private final long first;
    private final long last;
    private final boolean packed;
    private @Nullable DeletedRecords deleted;

    AppendedTail(SharedTable table, JournalSeal.Part part) throws IOException {
        this.file = table.records();
        this.first = part.records() + 1;
        this.last = table.recordCount();
        this.packed = last < part.records() || file.checksumOf(part.records()) != part.lastRecord();
    }

    /** Whether records may have moved. An edit of what was the last record looks the same. */
    boolean wasPacked() {
        return packed;
    }

    /** A record with a row's key that has been appended and deleted since. */
    @Nullable
    Entry deletedLike(Row row) throws IOException {
        if (deleted == null) {
            deleted = new DeletedRecords(file, first, last);
        }
        return deleted.like(file, row).stream().findFirst().orElse(null);
    }

    @Override
    public void close() {
        if (deleted != null) {
            deleted.close();
        }
    }
}
