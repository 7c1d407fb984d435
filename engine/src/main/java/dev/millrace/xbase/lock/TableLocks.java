package dev.millrace.xbase.lock;

import dev.millrace.disk.DiskFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The header and record locks of one open table. Another program's lock on the whole table counts for each record. */
public final class TableLocks {
    private final LockScheme scheme;
    private final DiskFile file;
    private final String name;
    private final long headerLength;
    private final int recordLength;
    private @Nullable List<RecordArea> areasToLock;

    TableLocks(LockScheme scheme, DiskFile file, String name, long headerLength, int recordLength) {
        this.scheme = scheme;
        this.file = file;
        this.name = name;
        this.headerLength = headerLength;
        this.recordLength = recordLength;
    }

    /** Whether someone else has locked a record. It takes no lock, and works on a file opened for reading. */
    public boolean isLocked(long record) throws IOException {
        return isAnyLocked(record, 1);
    }

    /** Whether someone else has locked any of these records. It costs the same however many they are. */
    public boolean isAnyLocked(long first, long count) throws IOException {
        List<ByteRange> ranges = new ArrayList<>();
        for (RecordArea area : scheme.areas()) {
            ranges.add(area.records(first, count, headerLength, recordLength));
        }
        return count > 0 && file.isAnyLocked(ByteRange.spans(ranges));
    }

    /** Takes the right to append. Waits a moment, then fails with {@code TABLE_LOCKED}. */
    public DiskFile.Lock lockHeader() throws IOException {
        return HeldRanges.take(file, areas().stream().map(RecordArea::header).toList(), false, "table " + name);
    }

    /** As {@link #lockHeader}, but returns null at once if it is taken. */
    public DiskFile.@Nullable Lock tryLockHeader() throws IOException {
        return HeldRanges.tryTake(file, areas().stream().map(RecordArea::header).toList(), false);
    }

    /** Locks {@code count} records in a row, or returns null at once. */
    public DiskFile.@Nullable Lock tryLockRange(long first, long count) throws IOException {
        return HeldRanges.tryTake(file, rangesOf(first, count), false);
    }

    /** Locks {@code count} records in a row. Waits a moment, then fails with {@code TABLE_LOCKED}. */
    public DiskFile.Lock lockRange(long first, long count) throws IOException {
        return HeldRanges.take(file, rangesOf(first, count), false, "a record of table " + name);
    }

    /** Locks records, given in rising order, all or none. Waits a moment, then fails with {@code TABLE_LOCKED}. */
    public DiskFile.Lock lockRecords(long... records) throws IOException {
        String what = records.length == 1 ? "record " + records[0] : "a record";
        return HeldRanges.take(file, rangesOf(records), false, what + " of table " + name);
    }

    /** Settled at the first lock, so that a commit that has begun is finished with the locks with which it began. */
    private List<RecordArea> areas() throws IOException {
        if (areasToLock == null) {
            areasToLock = scheme.areasToLock(file, name);
        }
        return areasToLock;
    }

    private List<ByteRange> rangesOf(long first, long count) throws IOException {
        List<ByteRange> ranges = new ArrayList<>(areas().size());
        for (RecordArea area : areas()) {
            ranges.add(area.records(first, count, headerLength, recordLength));
        }
        return ByteRange.merged(ranges);
    }

    private List<ByteRange> rangesOf(long[] records) throws IOException {
        List<ByteRange> ranges = new ArrayList<>();
        int from = 0;
        for (int to = 1; to <= records.length; to++) {
            if (to == records.length || records[to] != records[to - 1] + 1) {
                for (RecordArea area : areas()) {
                    ranges.add(area.records(records[from], to - from, headerLength, recordLength));
                }
                from = to;
            }
        }
        // Linux keeps a file's locks in a sorted list. Going downwards puts each new one at its head.
        return ByteRange.merged(ranges).reversed();
    }
}
