package dev.millrace.connector.folder.read;

import dev.millrace.api.TableEntry;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.RowKey;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.disk.FileInUseException;
import dev.millrace.disk.LockedRangeException;
import dev.millrace.spi.Source;
import dev.millrace.xbase.lock.LockScheme;
import dev.millrace.xbase.lock.TableLocks;
import dev.millrace.xbase.table.MemoPages;
import dev.millrace.xbase.table.TableDialect;
import dev.millrace.xbase.table.TableFile;
import dev.millrace.xbase.table.TableLayout;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table that other programs may be writing, open for one look. It holds no lock, so that it never refuses a PACK its
 * exclusive open, and finds out afterwards whether one came between. A failed read is an outage, not an
 * {@link IOException}: in this package those stand for our own files.
 */
public final class SourceTable implements AutoCloseable {
    /** Work on the table's files. */
    public interface Reading<T extends @Nullable Object> {
        T run() throws IOException;
    }

    /** Stands among record numbers for all of them. */
    public static final long WHOLE_TABLE = 0;

    private static final int FIRST_YEAR = 80;
    private static final int MAX_LISTED_LOCKS = 200;
    private static final int MAX_UNREADABLE_RECORDS = 64;
    private static final int MIN_RECORDS_FOR_PAGES = 8;
    private static final long FIRST_LOCK_BYTE = 1_000_000_000L;
    private static final int LOCAL_READ_BYTES = 256 << 10;
    private static final int REMOTE_READ_BYTES = 4 << 20;

    private final Disk disk;
    private final TableFile table;
    private final RecordSchema form;
    private final TableLocks locks;
    private final Optional<Disk.Stamp> opened;
    // Its stamp before the opening check, if any write since then would have changed that.
    private final Optional<Disk.Stamp> telltale;
    private final long counted;
    private boolean reliesOnLease;
    private boolean sparedAny;
    private boolean closedEarly;
    private long records;
    private long modifiedNanos;

    private SourceTable(Disk disk, TableFile table, List<String> key, Optional<Disk.Stamp> stamp, boolean showsWrites)
            throws IOException {
        TableLayout layout = table.layout();
        this.disk = disk;
        this.table = table;
        this.opened = stamp;
        this.telltale = stamp.filter(_ -> showsWrites && !layout.hasMemos());
        this.modifiedNanos = stamp.map(Disk.Stamp::modifiedNanos).orElse(0L);
        this.form = RecordSchema.keyed(layout, key);
        this.locks = LockScheme.ANY.of(table.file(), name(), layout.headerLength(), layout.recordLength());
        this.counted = table.recordCount();
        this.records = counted;
        // Refuses a file that is shorter than its count, and a missing memo file, before any work is done.
        if (records > 0) {
            readAroundLocks(records, 1, new byte[layout.recordLength()], 0, new BitSet());
        }
        table.reader();
    }

    public static SourceTable open(Disk disk, Path file, Source.Published published) {
        return open(disk, file, reading(published.table().name(), () -> disk.stat(file)), published);
    }

    /** The same, with a stamp that has just been taken. */
    public static SourceTable open(Disk disk, Path file, Optional<Disk.Stamp> stamp, Source.Published published) {
        TableEntry entry = published.table();
        return reading(entry.name(), () -> {
            boolean showsWrites =
                    stamp.filter(found -> disk.showsNextWrite(file, found)).isPresent();
            if (stamp.isPresent()) {
                requireShared(disk, file, entry.name());
            }
            TableFile table = TableFile.open(disk, file, Disk.Access.READ, entry.name(), entry.encoding());
            try {
                table.requireMemosOnlyOf(published.usage()::needs);
                return new SourceTable(disk, table, published.identity(), stamp, showsWrites);
            } catch (IOException | RuntimeException e) {
                table.close();
                throw e;
            }
        });
    }

    public static <T extends @Nullable Object> T reading(String table, Reading<T> reading) {
        try {
            return reading.run();
        } catch (InvalidPathException e) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The path of table %s is no path on this machine: %s.".formatted(table, e.getReason()),
                    "Correct it in the dictionary.");
        } catch (LockedRangeException e) {
            throw new UnstableReadException(table, "has locked in part");
        } catch (FileInUseException e) {
            throw new UnstableReadException(table, "has open exclusively");
        } catch (IOException e) {
            // A server that is down, or refuses the login, has its own code and remedy.
            if (e.getCause() instanceof ProblemException known) {
                throw known;
            }
            Problem failure = ProblemException.io("read table " + table, e).problem();
            throw Code.TABLE_UNAVAILABLE.exception(
                    failure.message(), "Check that its disk is mounted and that no program has it exclusively.");
        }
    }

    public String name() {
        return table.schema().name();
    }

    public TableFile file() {
        return table;
    }

    /** Its schema lacks the traits that capture adds. */
    public RecordSchema form() {
        return form;
    }

    /** The header's count when the table was opened, and any records beyond it that are to {@link #count}. */
    public long records() {
        return records;
    }

    /** The whole records that lie beyond the header's count just now. */
    public BitSet uncounted() {
        return reading(name(), () -> {
            BitSet found = new BitSet();
            long count = table.uncountedRecords();
            if (count > 0) {
                int first = Math.toIntExact(table.recordCount() + 1);
                found.set(first, Math.toIntExact(first + count));
            }
            return found;
        });
    }

    /** Takes those of the uncounted records for rows that are approved. */
    public void count(BitSet approved, BitSet uncounted) {
        records = Math.max(records, Math.min(approved.length(), uncounted.length()) - 1);
    }

    /** The records that others have locked, or {@link #WHOLE_TABLE} if they are many. */
    public List<Long> lockedRecords() {
        List<Long> found = new ArrayList<>();
        // A server is asked about a lock by reading its byte. Above 1 GB that would fetch much of the table, so only
        // the last records are asked about, among which programs enter new rows.
        long first = isRemote() && records * form.length() > FIRST_LOCK_BYTE
                ? Math.max(1, records - REMOTE_READ_BYTES / form.length())
                : 1;
        // A lock beyond the last record is that of an append, or of the whole table.
        addLocked(first, records + 2 - first, found);
        return found.size() > MAX_LISTED_LOCKS ? List.of(SourceTable.WHOLE_TABLE) : found;
    }

    /** The times are those at the end of the look. */
    public WriteTime writtenAt() {
        byte[] header = table.layout().header();
        Path memo = table.memoPath().orElse(null);
        long memoNanos = memo == null
                ? 0
                : reading(
                        name(),
                        () -> disk.stat(memo).map(Disk.Stamp::modifiedNanos).orElse(0L));
        // Programs count the year from 1900, or keep its last two digits.
        int year = Byte.toUnsignedInt(header[1]);
        int day = (year + (year < FIRST_YEAR ? 2000 : 1900)) * 10_000 + header[2] * 100 + header[3];
        return new WriteTime(
                modifiedNanos, memoNanos, table.layout().dialect() == TableDialect.ADT || header[2] == 0 ? 0 : day);
    }

    /** How much is best read at once. Over a network, each read waits for a round trip. */
    public int bytesPerRead() {
        return isRemote() ? REMOTE_READ_BYTES : LOCAL_READ_BYTES;
    }

    /**
     * Reads records into the start of a buffer. Returns the indexes of those that a mandatory lock keeps from being
     * read, which are left as gaps. In a table of over 1 GB, the bytes that programs lock lie among the records.
     */
    public BitSet read(long first, int count, byte[] into) {
        BitSet unreadable = new BitSet();
        return reading(name(), () -> {
            readAroundLocks(first, count, into, 0, unreadable);
            return unreadable;
        });
    }

    /** As {@link #read(long, int, byte[])} for some of the records from {@code first} on, each into its own place. */
    BitSet read(long first, BitSet indexes, byte[] into) {
        int length = form.length();
        List<DiskFile.Piece> pieces = new ArrayList<>();
        for (int from = indexes.nextSetBit(0), to; from >= 0; from = indexes.nextSetBit(to)) {
            to = indexes.nextClearBit(from);
            pieces.add(new DiskFile.Piece(
                    table.layout().position(first + from), ByteBuffer.wrap(into, from * length, (to - from) * length)));
        }
        return reading(name(), () -> {
            try {
                table.file().read(pieces);
            } catch (LockedRangeException somewhere) {
                return read(first, indexes.length(), into);
            }
            if (pieces.stream().anyMatch(piece -> piece.into().hasRemaining())) {
                throw new UnstableReadException(name());
            }
            return new BitSet();
        });
    }

    /** Fresh pages for reading so many records' memos, if that is worth it. */
    @Nullable
    MemoPages pagesFor(long count) {
        return isRemote() && count >= MIN_RECORDS_FOR_PAGES ? new MemoPages() : null;
    }

    public boolean isAnyLocked(long first, long count) {
        return reading(name(), () -> locks.isAnyLocked(first, count));
    }

    /** Lets a lease stand in for the second read of each record. {@link #requireUndisturbed} is then the last use. */
    public void relyOnLease() {
        reliesOnLease = !form.hasMemos();
    }

    /** Whether records that have just been found unlocked need no second read, since no client has written. */
    boolean sparesSecondRead() {
        boolean spares = reliesOnLease && table.file().hasUnbrokenLease();
        sparedAny |= spares;
        return spares;
    }

    /** Refuses what was read if a PACK, ZAP or restructure may have come between. */
    public void requireUndisturbed() {
        boolean same = reading(name(), () -> {
            if (closedEarly || (sparedAny && table.file().hasUnbrokenLease())) {
                // A program on the server itself breaks no lease, and its write shows in the time once we have closed.
                table.close();
                closedEarly = true;
                return disk.stat(table.path()).equals(opened);
            }
            Optional<Disk.Stamp> stamp = disk.stat(table.path());
            if (!stamp.map(Disk.Stamp::identity).equals(opened.map(Disk.Stamp::identity))) {
                return false;
            }
            modifiedNanos = stamp.map(Disk.Stamp::modifiedNanos).orElse(0L);
            if (stamp.equals(opened) && table.file().hasUnbrokenLease()) {
                return true;
            }
            // Whoever has taken the table since has written nothing. Asking takes milliseconds.
            if (telltale.isEmpty() || !stamp.equals(telltale)) {
                requireShared(disk, table.path(), name());
            }
            byte[] header = table.file().read(0, table.layout().headerLength());
            return table.recordCount() >= counted
                    && form.sameRecords(
                            TableLayout.parse(header, name(), table.schema().charset()));
        });
        if (!same) {
            throw new UnstableReadException(name());
        }
    }

    /** What to report of a failure in mid-look, which a program at work may have caused. */
    public ProblemException explain(ProblemException failure) {
        requireUndisturbed();
        if (failure instanceof DuplicateKeyException duplicate) {
            // A row that was deleted behind the scan and appended ahead of it is seen twice.
            RecordBlock block = new RecordBlock(this, form, 1);
            ShadowRecord one = block.settledRecord(duplicate.one());
            ShadowRecord other = block.settledRecord(duplicate.other());
            if (one == null || other == null || one.row() == null || !other.hasKey(RowKey.of(one.requireRow()))) {
                return new UnstableReadException(name());
            }
        }
        return failure;
    }

    @Override
    public void close() {
        reading(name(), () -> {
            table.close();
            return table;
        });
    }

    /** Locks are mandatory on shares, and on Windows, where any path may lead to one. */
    private boolean isRemote() {
        return table.file().hasMandatoryLocks();
    }

    private void readAroundLocks(long first, int count, byte[] into, int index, BitSet unreadable) throws IOException {
        int length = form.length();
        try {
            if (index == 0) {
                table.read(first, count, into);
            } else {
                System.arraycopy(table.read(first + index, count), 0, into, index * length, count * length);
            }
        } catch (LockedRangeException locked) {
            if (unreadable.cardinality() >= MAX_UNREADABLE_RECORDS) {
                throw locked;
            } else if (count == 1) {
                unreadable.set(index);
                System.arraycopy(form.gap(), 0, into, index * length, length);
            } else {
                readAroundLocks(first, count / 2, into, index, unreadable);
                readAroundLocks(first, count - count / 2, into, index + count / 2, unreadable);
            }
        }
    }

    private void addLocked(long first, long count, List<Long> found) {
        if (found.size() > MAX_LISTED_LOCKS || !isAnyLocked(first, count)) {
            return;
        }
        if (count == 1) {
            found.add(first);
        } else {
            addLocked(first, count / 2, found);
            addLocked(first + count / 2, count - count / 2, found);
        }
    }

    private static void requireShared(Disk disk, Path file, String name) throws IOException {
        LockScheme.requireNotExclusive(disk, file, "table " + name);
    }
}
