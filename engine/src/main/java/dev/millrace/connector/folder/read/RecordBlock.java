package dev.millrace.connector.folder.read;

import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.xbase.table.MemoPages;
import dev.millrace.xbase.table.TableRecordReader;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A run of a live table's records. One counts as settled if it is read, then found unlocked, then read again with the
 * same bytes and memos: a program that was writing it at first either still holds its lock or has changed it since.
 */
public final class RecordBlock {
    /** With more records locked than this, it is the table that is locked. */
    public static final int MAX_LOCKED = 1000;

    private static final long NOT_READ = 2;
    private static final long UNREADABLE = 4;
    // Reading a record by itself takes as long as reading this much more in one piece.
    private static final int BYTES_PER_SCATTERED_READ = 8 << 10;

    private final SourceTable table;
    private final RecordSchema form;
    private final RecordDecoder decoder;
    private final int length;
    private final int capacity;
    private final byte[] bytes;
    private final long[] hashes;
    // A first read may be old: if it is outdated, the second shows that.
    private final @Nullable MemoPages firstPages;
    private byte[] again = new byte[0];
    private TableRecordReader memos;
    private long first = 1;
    private int count;
    private int start;
    private long last;
    // Records that a mandatory lock kept from the first read.
    private BitSet unreadable = new BitSet();
    // Those, and the records that were locked or unreadable at the second.
    private BitSet locked = new BitSet();

    /** For a look at so many records. */
    public RecordBlock(SourceTable table, RecordSchema form, long records) {
        this(table, form, records, 1);
    }

    /** The same, reading in multiples of so many records. */
    public RecordBlock(SourceTable table, RecordSchema form, long records, int multiple) {
        this.table = table;
        this.form = form;
        this.decoder = new RecordDecoder(form);
        this.length = form.length();
        this.capacity = Math.clamp(records, 1, Math.max(1, table.bytesPerRead() / length / multiple) * multiple);
        this.last = table.records();
        this.bytes = new byte[(capacity + 1) * length];
        this.hashes = new long[form.hasMemos() ? capacity : 0];
        this.firstPages = form.hasMemos() ? table.pagesFor(records) : null;
        this.memos = table.file().reader(firstPages);
    }

    /** Has {@link #next} read these records, in place of the whole table. */
    public void select(long from, long to) {
        first = from;
        count = 0;
        last = to;
    }

    /** Reads on through the table. Returns false at its end. */
    public boolean next() {
        long from = first + count;
        if (from > last) {
            return false;
        }
        int wanted = (int) Math.min(capacity, last - from + 1);
        if (count == 0 || unreadable.get(count - 1)) {
            load(from, wanted);
            return true;
        }
        // Each read starts with the last record of the one before, which a PACK in between would have replaced.
        byte[] overlap = raw(count - 1);
        BitSet missed = table.read(from - 1, wanted + 1, bytes);
        if (!Arrays.equals(overlap, 0, length, bytes, 0, length)) {
            throw new UnstableReadException(table.name());
        }
        loaded(from, wanted, length, missed.get(1, wanted + 1));
        return true;
    }

    public void load(long from, int wanted) {
        loaded(from, wanted, 0, table.read(from, wanted, bytes));
    }

    /** The records that another program's lock keeps from being read. Nothing is known of them. */
    public BitSet unreadable() {
        return unreadable;
    }

    public int capacity() {
        return capacity;
    }

    public long first() {
        return first;
    }

    public int count() {
        return count;
    }

    public byte[] bytes() {
        return bytes;
    }

    public int offset(int index) {
        return start + index * length;
    }

    public byte[] raw(int index) {
        return Arrays.copyOfRange(bytes, offset(index), offset(index + 1));
    }

    /** The key of a record as first read, or null if it is no row or unreadable. */
    @Nullable
    public Row key(int index) {
        if (unreadable.get(index)) {
            return null;
        }
        return SourceTable.reading(table.name(), () -> decoder.key(bytes, offset(index), first + index));
    }

    /** Reads a record's memos for the first time, and gives the {@link ShadowRecord#hashOf hash} of its row. */
    public long hash(int index) {
        if (hashes[index] == NOT_READ) {
            try {
                hashes[index] =
                        unreadable.get(index) ? UNREADABLE : ShadowRecord.hashOf(decode(bytes, offset(index), index));
            } catch (ProblemException beingWrittenOrDamaged) {
                hashes[index] = UNREADABLE;
            }
        }
        return hashes[index];
    }

    /** Ends the first read of these records and starts the second. */
    public void lookAgain(BitSet wanted) {
        if (form.hasMemos()) {
            wanted.stream().forEach(this::hash);
        }
        locked = (BitSet) unreadable.clone();
        findLocked(wanted, 0, count);
        again = again.length == 0 ? new byte[capacity * length] : again;
        BitSet free = (BitSet) wanted.clone();
        free.andNot(locked);
        boolean most = (long) free.cardinality() * (length + BYTES_PER_SCATTERED_READ) >= (long) count * length;
        if (table.sparesSecondRead()) {
            System.arraycopy(bytes, start, again, 0, count * length);
        } else {
            locked.or(most ? table.read(first, count, again) : table.read(first, free, again));
        }
        memos = form.hasMemos() ? table.file().reader(table.pagesFor(free.cardinality())) : memos;
    }

    /** As {@link #lookAgain} for all, and tells whether their bytes alone show that all are settled. */
    public boolean lookAgainAtAll() {
        BitSet all = new BitSet(count);
        all.set(0, count);
        lookAgain(all);
        return locked.isEmpty()
                && !form.hasMemos()
                && Arrays.equals(bytes, start, offset(count), again, 0, count * length);
    }

    /** One of the records wanted in {@link #lookAgain}, or null if it is not settled. */
    @Nullable
    public ShadowRecord settled(int index) {
        if (locked.get(index)) {
            return null;
        }
        byte[] raw = Arrays.copyOfRange(again, index * length, (index + 1) * length);
        if (!Arrays.equals(raw, 0, length, bytes, offset(index), offset(index + 1))) {
            return null;
        }
        try {
            Row row = decode(raw, 0, index);
            return !form.hasMemos() || ShadowRecord.hashOf(row) == hashes[index] ? new ShadowRecord(raw, row) : null;
        } catch (ProblemException failure) {
            if (form.hasMemos() && hashes[index] != UNREADABLE) {
                return null;
            }
            throw failure;
        }
    }

    /** Reads one record twice. */
    @Nullable
    ShadowRecord settledRecord(long record) {
        load(record, 1);
        lookAgainAtAll();
        return settled(0);
    }

    /** Halves the range until it has found the locks, since each question may be a round trip. */
    private void findLocked(BitSet wanted, int from, int to) {
        int low = wanted.nextSetBit(from);
        int high = wanted.previousSetBit(to - 1);
        if (low < 0 || low > high || !table.isAnyLocked(first + low, high - low + 1L)) {
            return;
        }
        if (low == high || locked.cardinality() > MAX_LOCKED) {
            locked.set(low, high + 1);
        } else {
            int middle = (low + high + 1) / 2;
            findLocked(wanted, low, middle);
            findLocked(wanted, middle, high + 1);
        }
    }

    private void loaded(long from, int wanted, int firstOffset, BitSet missed) {
        unreadable = missed;
        first = from;
        count = wanted;
        start = firstOffset;
        Arrays.fill(hashes, NOT_READ);
        memos = form.hasMemos() ? table.file().reader(firstPages) : memos;
    }

    private @Nullable Row decode(byte[] raw, int offset, int index) {
        return SourceTable.reading(
                table.name(),
                () -> form.hasMemos()
                        ? decoder.row(raw, offset, first + index, memos)
                        : decoder.row(raw, offset, first + index));
    }
}
