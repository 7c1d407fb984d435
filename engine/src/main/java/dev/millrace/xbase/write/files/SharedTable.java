package dev.millrace.xbase.write.files;

import dev.millrace.api.TableReader.Entry;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.xbase.index.OpenIndexes;
import dev.millrace.xbase.index.file.TagDefinition;
import dev.millrace.xbase.index.survey.IndexTags;
import dev.millrace.xbase.lock.LockScheme;
import dev.millrace.xbase.lock.TableLocks;
import dev.millrace.xbase.table.TableFile;
import dev.millrace.xbase.write.journal.DurableRewrite;
import dev.millrace.xbase.write.journal.TableRef;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table that we have open alongside other programs, with its locks and indexes. While it is, nobody can pack it. */
public final class SharedTable implements Closeable {

    private static final int LOCKED_APPENDS = 10_000;

    private final Disk disk;
    private final TableFile file;
    private final TableRef ref;
    private final LockScheme scheme;
    private final TableLocks locks;
    private final TableRecords records;
    private final TableCache cache;
    private final RecordFinder finder;
    private final Disk.Stamp stamp;
    private final Path state;
    private @Nullable OpenIndexes indexes;
    private long count;
    private boolean foreignAppends;

    /** Takes over a file on which the open protocol has been followed. */
    SharedTable(Disk disk, TableFile file, TableRef ref, LockScheme scheme, TableCache cache, Path state)
            throws IOException {
        this.disk = disk;
        this.file = file;
        this.ref = ref;
        this.scheme = scheme;
        this.cache = cache;
        this.state = state;
        this.locks = scheme.of(
                file.file(),
                ref.name(),
                file.layout().headerLength(),
                file.layout().recordLength());
        this.records = new TableRecords(file, ref);
        this.stamp = disk.stat(file.path())
                .orElseThrow(() -> new NoSuchFileException(file.path().toString()));
        this.count = file.recordCount();
        this.finder = cache.finder(records.lookupSchema());
        finder.reopened(stamp, disk.timesShowWrites(file.path()));
    }

    public TableRef ref() {
        return ref;
    }

    public TableFile file() {
        return file;
    }

    public TableRecords records() {
        return records;
    }

    public TableSchema schema() {
        return records.schema();
    }

    public TableLocks locks() {
        return locks;
    }

    LockBatchSize batchSize(boolean appending) {
        return cache.batchSize(appending);
    }

    public Disk.Stamp stamp() {
        return stamp;
    }

    /** As of the opening, or of the last time that we held the header. */
    public long recordCount() {
        return count;
    }

    /** Whether {@link #recount} has found records that others appended since the opening. */
    boolean hasForeignAppends() {
        return foreignAppends;
    }

    /** The live records that have a row's key or, in a table without one, all its fields but the memos. */
    public List<Entry> find(Row row) throws IOException {
        RowKey key = RowKey.of(row.as(records.lookupSchema()));
        // Once others write to a large table, its own index is cheaper than checking ours at every opening.
        if (finder.isCostly(count)
                && cache.indexes().isVerified()
                && !schema().key().isEmpty()) {
            Optional<List<Long>> hits = indexes().seek(row, schema().key());
            if (hits.isPresent()) {
                return confirmed(hits.get(), key);
            }
        }
        return finder.find(records, count, key.hash64(), key::equals);
    }

    /** The live records whose key has this hash. */
    public List<Entry> find(long keyHash) throws IOException {
        return finder.find(records, count, keyHash, key -> key.hash64() == keyHash);
    }

    /** Moves the autoincrement counters past all records, and returns a line for each. */
    public List<String> advanceCounters() throws IOException {
        List<Integer> counted = IntStream.range(0, schema().columns().size())
                .filter(column -> schema().column(column).autoIncrement())
                .boxed()
                .toList();
        int perRead = Math.max(1, (1 << 18) / records.length());
        for (long first = 1; !counted.isEmpty() && first <= count; first += perRead) {
            byte[] block = records.raw(first, (int) Math.min(perRead, count - first + 1));
            try (DiskFile.Lock _ = locks.lockHeader()) {
                file.advanceCounters(block);
            }
        }
        List<String> lines = new ArrayList<>();
        for (int column : counted) {
            file.file().sync();
            lines.add("%s.%s goes on at %d"
                    .formatted(ref.name(), schema().column(column).name(), file.nextAutoIncrement(column)));
        }
        return lines;
    }

    /** Makes the next look-up check the whole table. Returns false if that was done since it was opened. */
    public boolean invalidateKeys() {
        return finder.doubt();
    }

    /** The indexes, which are verified the first time. Refuses a table that we could not keep right. */
    public OpenIndexes indexes() throws IOException {
        if (indexes == null) {
            requireWritableFile();
            UncountedRecords.refuse(file, locks);
            indexes = cache.indexes().open(file, locks);
        }
        return indexes;
    }

    /** Rebuilds the indexes that do not agree with the records, of which a crash may have hit the {@code suspects}. */
    public void repairIndexes(RecordNumbers suspects) throws IOException {
        requireWritableFile();
        List<TagDefinition> tags = IndexTags.describe(disk, file);
        // The check that takes no locks cannot judge a gap in a unique tag, nor a record that someone is working on.
        if (tags.stream().anyMatch(tag -> tag.kind() == TagDefinition.Kind.UNIQUE)
                || !hasSoundIndexes()
                || cache.indexes().excused().anyMatch(suspects::has)) {
            // Locking the numbers after the last keeps others from appending, without making them hang.
            try (DiskFile.Lock _ = locks.lockRange(1, file.recordCount() + LOCKED_APPENDS)) {
                cache.indexes().repair(file, locks);
            }
        }
        for (String name : tags.stream().map(TagDefinition::file).distinct().toList()) {
            try (DiskFile index = disk.open(disk.locate(file.path().resolveSibling(name), ""), Disk.Access.WRITE)) {
                DurableRewrite.of(index, () -> scheme.lockIndex(index, false, name));
            }
        }
    }

    /**
     * Makes the header agree with the file, of which a crash may have left either behind while we appended. More records
     * beyond the count than we were appending are not ours to count.
     */
    public void repairCount(long recordsBefore, long appends) throws IOException {
        try (DiskFile.Lock _ = locks.lockHeader()) {
            long stated = file.recordCount();
            long present = file.recordCountBySize();
            long uncounted = file.uncountedRecords();
            boolean cutShort = stated > present && present >= recordsBefore;
            count = cutShort || (uncounted > 0 && uncounted <= appends) ? present : recount();
            if (count <= present) {
                file.truncate(count);
            }
        }
    }

    /** Waits a moment for the header, and refuses while another program has locked the whole table. */
    public void awaitRoomToAppend() throws IOException {
        // FoxPro cannot open a table while its header is locked, so a long wait must not take it at each try.
        if (locks.isLocked(file.recordCount() + 2)) {
            throw lockedWhole();
        }
        try (DiskFile.Lock _ = locks.lockHeader()) {
            if (locks.isLocked(recount() + 1)) {
                throw lockedWhole();
            }
        }
    }

    /** Counts the records anew. Hold the header lock. */
    long recount() throws IOException {
        UncountedRecords.refuseUnderHeaderLock(file, locks);
        long stated = file.recordCount();
        foreignAppends |= stated != count;
        count = stated;
        return count;
    }

    /** Hold the header lock, under which {@link #recount} was called. */
    void append(byte[] added) throws IOException {
        long present = file.recordCountBySize();
        if (present < count) {
            throw Code.TABLE_UNAVAILABLE.exception(
                    "The file of table %s is shorter than its header says.".formatted(ref.name()),
                    "Wait for it to be copied in full, or restore it.");
        } else if (present > count) {
            file.truncate(count);
        }
        file.append(count + 1, added);
        count += added.length / records.length();
    }

    public void overwrite(long number, byte[] old, byte[] now) throws IOException {
        records.forget(number);
        file.write(number, now);
        finder.overwrote(records, number, old, now);
    }

    public DiskFile.Lock lockMemo() throws IOException {
        Optional<DiskFile> memo = file.memoFile();
        return memo.isPresent() ? scheme.lockMemo(memo.get(), ref.name()) : () -> {};
    }

    public void syncMemo() throws IOException {
        Optional<DiskFile> memo = file.memoFile();
        if (memo.isPresent()) {
            memo.get().sync();
        }
    }

    /** Memos are synced as they are written, so this leaves the records and the indexes. */
    public void sync() throws IOException {
        file.file().sync();
        if (indexes != null) {
            indexes.sync();
        }
        disk.stat(file.path()).ifPresent(finder::leftAs);
    }

    /** {@code how} reads like "has been restructured". */
    public ProblemException conflict(String how) {
        return Code.RECOVERY_CONFLICT.exception(
                "A transaction was broken off and cannot be finished: table %s %s.".formatted(ref.name(), how),
                ("Undo the other program's change and retry. Or give the transaction up by deleting the journal files"
                                + " in %s; its tables must then be compared and repaired.")
                        .formatted(state));
    }

    @Override
    public void close() throws IOException {
        try (file) {
            if (indexes != null) {
                indexes.close();
            }
        }
    }

    private ProblemException lockedWhole() {
        return LockScheme.waitingFor("table %s, which another program has locked".formatted(ref.name()));
    }

    private boolean hasSoundIndexes() throws IOException {
        try {
            indexes();
            return true;
        } catch (ProblemException e) {
            if (e.code() != Code.INDEX_DAMAGED && e.code() != Code.INDEX_NOT_MAINTAINABLE) {
                throw e;
            }
            return false;
        }
    }

    private void requireWritableFile() throws IOException {
        file.whyReadOnly().ifPresent(problem -> {
            throw new ProblemException(problem);
        });
    }

    private List<Entry> confirmed(List<Long> numbers, RowKey key) throws IOException {
        List<Entry> found = new ArrayList<>(1);
        for (long number : numbers.stream().sorted().toList()) {
            Entry entry = records.read(number);
            if (!entry.deleted() && RowKey.of(entry.row()).equals(key)) {
                found.add(entry);
            }
        }
        return found;
    }
}
