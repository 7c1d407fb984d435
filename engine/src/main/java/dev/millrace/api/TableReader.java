package dev.millrace.api;

import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import java.util.List;
import java.util.function.Predicate;

/** Reads a table file by record number, while other programs use it. Between calls it keeps no file open. */
public interface TableReader {
    /** One record, deleted or not. Record numbers start at 1. */
    record Entry(long number, boolean deleted, Row row) {}

    TableSchema schema();

    /** Deleted records included. */
    long recordCount();

    List<Entry> read(long firstNumber, int count);

    /** Visits a table's records in order, deleted ones too, for as long as the visitor returns true. */
    static void scan(TableReader table, Predicate<Entry> visitor) {
        int maxRecords = 1024;
        int maxBytes = 4 << 20;
        long end = table.recordCount();
        int count = 1;
        for (long first = 1; first <= end; ) {
            int longest = 1;
            for (Entry entry : table.read(first, (int) Math.min(count, end - first + 1))) {
                longest = Math.max(longest, entry.row().bytes().length);
                if (!visitor.test(entry)) {
                    return;
                }
            }
            first += count;
            // Memos may hold pictures, so the rows just seen decide how many fit in memory.
            count = Math.clamp(maxBytes / longest, 1, Math.min(2 * count, maxRecords));
        }
    }
}
