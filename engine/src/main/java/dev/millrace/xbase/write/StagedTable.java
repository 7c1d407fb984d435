package dev.millrace.xbase.write;

import dev.millrace.api.TableReader.Entry;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.xbase.index.OpenIndexes;
import dev.millrace.xbase.write.files.DeletedRecords;
import dev.millrace.xbase.write.files.RecordImages;
import dev.millrace.xbase.write.files.SharedTable;
import dev.millrace.xbase.write.files.TableFolder;
import dev.millrace.xbase.write.journal.JournalSeal;
import dev.millrace.xbase.write.journal.RecordEdit;
import dev.millrace.xbase.write.journal.RecordEdits;
import dev.millrace.xbase.write.journal.TableRef;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** A table as one transaction sees it: the records that it had when first opened, under the transaction's steps. */
public final class StagedTable {
    /** How many steps {@link #recentSteps} gives at most. */
    public static final int RECENT = 8;

    private static final int PAGE_BYTES = 1 << 20;
    private static final long MAX_RECORDS = Integer.MAX_VALUE;

    private final TableFolder folder;
    private final RecordEdits steps;
    private final int position;
    private final TableRef ref;
    private final TableSchema schema;
    private final long base;
    private final ArrayDeque<RecordEdit> recent = new ArrayDeque<>();
    private @Nullable SharedTable file;
    private @Nullable TableSchema watchedAs;
    private @Nullable DeletedRecords recallable;
    private DiskFile.@Nullable Lock allRecords;
    private boolean recalls;
    private long appended;
    private long overwritten;

    StagedTable(TableFolder folder, RecordEdits steps, int position, SharedTable file) {
        this.folder = folder;
        this.steps = steps;
        this.position = position;
        this.file = file;
        this.ref = file.ref();
        this.schema = file.schema();
        this.base = file.recordCount();
    }

    public TableRef ref() {
        return ref;
    }

    /** The file's own columns, with the name and key of the reference. */
    public TableSchema schema() {
        return schema;
    }

    /** Deleted records included. */
    public long recordCount() {
        return base + appended;
    }

    /** The net steps of the last few records that were changed, oldest first. */
    public List<RecordEdit> recentSteps() {
        return List.copyOf(recent);
    }

    /** The file as it was when it was last opened. */
    public Disk.Stamp stamp() throws IOException {
        return file().stamp();
    }

    /**
     * Keeps the commit from writing over what another program changes at any time before a row's write. After the
     * commit point such a row's step goes to the {@link LeftOutSteps}, together with this schema.
     */
    public void watchAs(TableSchema callersSchema) {
        watchedAs = callersSchema;
    }

    /** Has {@link #insert} recall a deleted record that holds the very row, so that it is where it was. */
    public void recallEqualRows() {
        recalls = true;
    }

    /** Keeps other programs from the table's records from now on, and not just during the commit. They may still append. */
    public void lockRecords() throws IOException {
        if (base > 0) {
            allRecords = file().locks().lockRange(1, base);
        }
    }

    /** Throws if the table must not be written, as when one of its indexes could not be kept right. */
    public void requireWritable() throws IOException {
        file().indexes();
    }

    public Entry read(long number) throws IOException {
        if (number < 1 || number > recordCount()) {
            throw Code.NOT_FOUND.exception(
                    "Table %s has no record %d.".formatted(ref.name(), number),
                    "Its records are numbered from 1 to %d.".formatted(recordCount()));
        }
        RecordEdit step = isChanged() ? steps.of(position, number) : null;
        return step == null ? file().records().read(number) : step.after();
    }

    /** Up to {@code count} records, and no more than a few megabytes of them. Empty only past the end. */
    public List<Entry> read(long first, int count) throws IOException {
        if (first > base) {
            List<Entry> entries = new ArrayList<>();
            for (long bytes = 0;
                    entries.size() < count && first + entries.size() <= recordCount() && bytes < PAGE_BYTES; ) {
                entries.add(read(first + entries.size()));
                bytes += entries.getLast().row().bytes().length;
            }
            return entries;
        }
        List<Entry> entries = file().records().read(first, (int) Math.min(count, base - first + 1), PAGE_BYTES);
        for (int i = 0; overwritten > 0 && i < entries.size(); i++) {
            RecordEdit step = steps.of(position, first + i);
            if (step != null) {
                entries.set(i, step.after());
            }
        }
        return entries;
    }

    /** Visits every live record. The visitor may change the one that it is given. */
    public void forEachLive(IOConsumer<Entry> visitor) throws IOException {
        for (long next = 1; next <= recordCount(); ) {
            for (Entry entry : read(next, Integer.MAX_VALUE)) {
                if (!entry.deleted()) {
                    visitor.accept(entry);
                }
                next++;
            }
        }
    }

    /** How many records are live, counting no further than a limit. */
    public long countLive(long limit) throws IOException {
        if (!isChanged()) {
            return file().records().countLive(base, limit);
        }
        long[] live = {file().records().countLive(base, Long.MAX_VALUE)};
        steps.forEach(step -> {
            Entry before = step.before();
            if (step.table() == position) {
                live[0] += (step.after().deleted() ? 0 : 1) - (before == null || before.deleted() ? 0 : 1);
            }
        });
        return Math.min(live[0], limit);
    }

    /** The live records that have the key of a row of this table's schema, in order. */
    public List<Entry> find(Row keyed) throws IOException {
        RowKey key = RowKey.of(keyed);
        List<Entry> found = new ArrayList<>(1);
        for (Entry entry : file().find(keyed)) {
            if (entry.number() <= base && (overwritten == 0 || steps.of(position, entry.number()) == null)) {
                found.add(entry);
            }
        }
        if (isChanged()) {
            steps.withKey(position, key).forEach(step -> found.add(step.after()));
            found.sort(Comparator.comparingLong(Entry::number));
        }
        return found;
    }

    /** As {@link #find}, for a row that ought to be there: a miss is confirmed against the whole table. */
    public List<Entry> findSurely(Row keyed) throws IOException {
        List<Entry> found = find(keyed);
        return found.isEmpty() && file().invalidateKeys() ? find(keyed) : found;
    }

    /** Refuses a row whose key a live record has. In a table without a key, any row will do. */
    public void requireFreeKey(Row row) throws IOException {
        KeyChecks.requireNone(schema, schema.key().isEmpty() ? List.of() : find(row), Entry::number);
    }

    /** A hash of a row's key that may be stored. */
    public long keyHashOf(Row row) {
        return schema.key().isEmpty() ? 0 : RowKey.of(row).hash64();
    }

    /** The file's live records whose key has this hash, whatever the transaction has staged. */
    public List<Entry> findByKeyHash(long hash) throws IOException {
        return file().find(hash);
    }

    /** The value that an autoincrement column of the file hands out next. */
    public long nextAutoIncrement(int column) throws IOException {
        return file().file().nextAutoIncrement(column);
    }

    /** Moves the file's counters past its records, at once. Returns a line for each. */
    public List<String> advanceCounters() throws IOException {
        return file().advanceCounters();
    }

    /** Stages a new live row. A FoxPro primary key counts deleted records too, so there one with this key is reused. */
    public void insert(Row row) throws IOException {
        Entry equal = recalls ? deletedEqualTo(row) : null;
        if (equal != null) {
            change(equal, row, false);
            return;
        }
        OpenIndexes indexes = file().indexes();
        if (indexes.hasCandidateKeys()) {
            for (long number : indexes.seek(row, schema.key()).orElse(List.of())) {
                Entry entry = number <= base ? read(number) : null;
                if (entry != null && entry.deleted() && RowKey.of(entry.row()).equals(RowKey.of(row))) {
                    change(entry, row, false);
                    return;
                }
            }
        }
        append(row, false);
    }

    /** Stages a new record, and returns the number that it has until the commit. */
    public long append(Row row, boolean deleted) throws IOException {
        requireRoomFor(recordCount() + 1);
        RecordEdit step = new RecordEdit(position, null, new Entry(recordCount() + 1, deleted, row));
        remember(step);
        steps.add(step);
        appended++;
        return step.number();
    }

    /** Stages a new state for a record that this transaction has just read. */
    public void change(Entry current, Row row, boolean deleted) throws IOException {
        RecordEdit earlier = isChanged() ? steps.of(position, current.number()) : null;
        RecordEdit step = new RecordEdit(
                position, earlier == null ? current : earlier.before(), new Entry(current.number(), deleted, row));
        remember(step);
        steps.put(step);
        overwritten += earlier == null ? 1 : 0;
    }

    public void requireRoomFor(long records) {
        if (records > MAX_RECORDS) {
            throw Code.LIMIT_EXCEEDED.exception(
                    "Table %s cannot have more than %,d records.".formatted(ref.name(), MAX_RECORDS),
                    "Pack or split it.");
        }
    }

    boolean isChanged() {
        return appended + overwritten > 0;
    }

    long appended() {
        return appended;
    }

    long overwritten() {
        return overwritten;
    }

    /** Whether a record of the file is one that this transaction changes. */
    boolean changes(long number) throws IOException {
        return number <= base && steps.of(position, number) != null;
    }

    JournalSeal.Part part() throws IOException {
        long records = isChanged() ? file().recordCount() : base;
        return new JournalSeal.Part(
                ref,
                schema,
                isChanged(),
                records,
                isChanged() ? file().records().checksumOf(records) : 0,
                watchedAs);
    }

    /** Hands over the lock that {@link #lockRecords} took, if it did. */
    DiskFile.@Nullable Lock takeLock() {
        DiskFile.Lock held = allRecords;
        allRecords = null;
        return held;
    }

    SharedTable file() throws IOException {
        if (file == null) {
            SharedTable again = folder.open(ref);
            if (!again.schema().columns().equals(schema.columns())
                    || again.recordCount() < base
                    || (ref.goesByNumber() && appended > 0 && again.recordCount() != base)) {
                again.close();
                throw changedMeanwhile("Table " + ref.name());
            }
            file = again;
        }
        return file;
    }

    void closeFile() throws IOException {
        try (SharedTable _ = file;
                DiskFile.Lock _ = takeLock();
                DeletedRecords _ = recallable) {
            file = null;
            recallable = null;
        }
    }

    public static ProblemException changedMeanwhile(String what) {
        return Code.CHANGED_SINCE_READ.exception(
                "%s was changed by someone else since this transaction read it. Nothing was written.".formatted(what),
                "Make the changes again.");
    }

    private @Nullable Entry deletedEqualTo(Row row) throws IOException {
        if (recallable == null) {
            recallable = new DeletedRecords(file().records(), 1, base);
        }
        for (Entry entry : recallable.like(file().records(), row)) {
            if (entry.deleted() && !changes(entry.number()) && RecordImages.same(entry.row(), row)) {
                return entry;
            }
        }
        return null;
    }

    private void remember(RecordEdit step) throws IOException {
        requireWritable();
        file().records().requireFits(step.after().row());
        if (step.number() <= recordCount()) {
            recent.removeIf(earlier -> earlier.number() == step.number());
        }
        if (recent.size() == RECENT) {
            recent.removeFirst();
        }
        recent.addLast(step);
    }
}
