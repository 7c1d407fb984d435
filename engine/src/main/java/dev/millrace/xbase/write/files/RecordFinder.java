package dev.millrace.xbase.write.files;

import dev.millrace.api.TableReader.Entry;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.keys.KeyIndex;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds one table's live records by key, from one transaction to the next, while other programs write to the table.
 * Every hit is confirmed against the record. That nothing is missed rests on a checksum per block of records: a pass
 * over them is far cheaper than reading keys, and only the blocks that differ are indexed again.
 */
final class RecordFinder implements AutoCloseable {
    private static final int BLOCK_BYTES = 1 << 16;
    private static final int BLOCKS_PER_READ = 16;
    private static final long ALWAYS_CHECKED_BYTES = 1 << 16;
    // A write in the same instant as ours leaves no trace in the file's time, so passes are also made in proportion.
    private static final int RECORDS_CHECKED_PER_LOOKUP = 8;
    private static final int RECORDS_CHECKED_IN_A_SEEK = 1000;

    private final KeyIndex index = new KeyIndex(0);
    private final TableSchema schema;
    private long[] sums = new long[0];
    private long indexed;
    private long lookups;
    private long seeks;
    private Disk.@Nullable Stamp stamp;
    private boolean checked;
    private boolean due;
    private boolean othersWrite;
    private boolean timesLie;

    RecordFinder(TableSchema schema) {
        this.schema = schema;
    }

    boolean serves(TableSchema table) {
        return schema.equals(table);
    }

    void reopened(Disk.Stamp now, boolean timesShowWrites) {
        boolean touched = stamp != null && !now.equals(stamp);
        due |= touched
                || othersWrite
                || now.size() <= ALWAYS_CHECKED_BYTES
                || lookups * RECORDS_CHECKED_PER_LOOKUP >= indexed;
        othersWrite = touched;
        timesLie = !timesShowWrites;
        checked = false;
        seeks = 0;
        stamp = now;
    }

    /** Says how we leave the file, so that our own writes are not taken for someone else's. */
    void leftAs(Disk.Stamp now) {
        stamp = now;
    }

    /** Whether a pass is due that would cost more than the seeks in a table's own index made in its place so far. */
    boolean isCostly(long count) {
        return (due || (timesLie && !checked)) && ++seeks * RECORDS_CHECKED_IN_A_SEEK < count;
    }

    /** Makes the next look-up check every block. Returns false if that was done since the table was opened. */
    boolean doubt() {
        due |= !checked;
        seeks = Integer.MAX_VALUE;
        return !checked;
    }

    /** The live records among the first {@code count} whose key is the one wanted, in file order. */
    List<Entry> find(TableRecords records, long count, long hash, Predicate<RowKey> wanted) throws IOException {
        if (due || indexed != count) {
            refresh(records, count);
        }
        lookups++;
        List<Entry> found = new ArrayList<>(1);
        for (long hit = index.first(hash); hit != KeyIndex.NONE; hit = index.next(hit)) {
            Entry entry = records.read(hit);
            RowKey actual = RowKey.of(entry.row().as(schema));
            if (!entry.deleted() && wanted.test(actual)) {
                found.add(entry);
            } else if ((entry.deleted() || !isFiledUnder(actual, hit)) && doubt()) {
                return find(records, count, hash, wanted);
            }
        }
        // A program that keeps the table open may have recalled a record, or given one this key, and left no trace.
        if (found.isEmpty() && timesLie && doubt()) {
            return find(records, count, hash, wanted);
        }
        found.sort(Comparator.comparingLong(Entry::number));
        return found;
    }

    /** Follows a record that we have overwritten. Appended ones are picked up by the next look-up. */
    void overwrote(TableRecords records, long number, byte[] old, byte[] now) throws IOException {
        if (number <= indexed) {
            sums[(int) ((number - 1) / perBlock(records))] +=
                    weight(records, number, now, 0) - weight(records, number, old, 0);
            if (!records.sameKeyBytes(old, now)) {
                file(records, number, now, 0);
            }
        }
    }

    @Override
    public void close() {
        index.close();
    }

    private boolean isFiledUnder(RowKey key, long number) {
        long hit = index.first(key.hash64());
        while (hit != KeyIndex.NONE && hit != number) {
            hit = index.next(hit);
        }
        return hit == number;
    }

    private void refresh(TableRecords records, long count) throws IOException {
        int perBlock = perBlock(records);
        boolean whole = due || count < indexed || indexed == 0;
        due = true;
        for (; indexed > count; indexed--) {
            index.remove(indexed);
        }
        sums = Arrays.copyOf(sums, Math.toIntExact(count / perBlock + 1));
        for (long first = whole ? 1 : indexed + 1; first <= count; ) {
            long last = Math.min(((first - 1) / perBlock + BLOCKS_PER_READ) * perBlock, count);
            byte[] bytes = records.raw(first, (int) (last - first + 1));
            for (int start = 0; first <= last; ) {
                int block = (int) ((first - 1) / perBlock);
                int size = (int) (Math.min((block + 1L) * perBlock, last) - first + 1);
                refreshBlock(records, block, first, size, whole, bytes, start);
                first += size;
                start += size * records.length();
            }
        }
        due = false;
        if (whole) {
            checked = true;
            lookups = 0;
        }
    }

    /** Takes in a block, or with {@code whole} false the new records at its end. */
    private void refreshBlock(
            TableRecords records, int block, long first, int count, boolean whole, byte[] bytes, int start)
            throws IOException {
        int known = Math.clamp(indexed - first + 1, 0, count);
        long sum = whole ? 0 : sums[block];
        long sumOfKnown = sum;
        for (int i = 0; i < count; i++) {
            sum += weight(records, first + i, bytes, start + i * records.length());
            sumOfKnown = i < known ? sum : sumOfKnown;
        }
        for (int i = sumOfKnown == sums[block] ? known : 0; i < count; i++) {
            file(records, first + i, bytes, start + i * records.length());
        }
        sums[block] = sum;
        indexed = Math.max(indexed, first + count - 1);
    }

    private void file(TableRecords records, long number, byte[] bytes, int start) throws IOException {
        if (records.isDeleted(bytes, start)) {
            index.remove(number);
        } else {
            index.put(records.keyOf(bytes, start).hash64(), number);
        }
    }

    private static long weight(TableRecords records, long number, byte[] bytes, int start) {
        return (2 * number + 1) * 0x9E3779B97F4A7C15L * Integer.toUnsignedLong(records.checksum(bytes, start));
    }

    private static int perBlock(TableRecords records) {
        return Math.max(1, BLOCK_BYTES / records.length());
    }
}
