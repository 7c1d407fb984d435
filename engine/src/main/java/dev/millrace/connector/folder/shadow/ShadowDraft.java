package dev.millrace.connector.folder.shadow;

import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.connector.folder.read.RecordSchema;
import dev.millrace.connector.folder.read.ShadowRecord;
import dev.millrace.connector.folder.shadow.DraftEntries.Fact;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.keys.KeyIndex;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** What a step would make of one shadow: the records that it replaces, whose new contents wait in the journal. */
public final class ShadowDraft implements Closeable {
    private static final long CUT_OFF = -1;

    private final Shadow shadow;
    private final ShadowJournal journal;
    private final DraftEntries entries = new DraftEntries();
    // Entries by the key that they gain.
    private final KeyIndex gained = new KeyIndex(0);
    private @Nullable ShadowFiles files;
    private long records;
    private long rows;
    private long unkeyed;
    private long keptBytes;
    private RecentActivity activity;

    ShadowDraft(Shadow shadow, ShadowJournal journal) {
        ShadowState.Counts counts = shadow.state().counts();
        this.shadow = shadow;
        this.journal = journal;
        this.records = counts.records();
        this.rows = counts.rows();
        this.unkeyed = counts.unkeyed();
        this.keptBytes = counts.keptBytes();
        this.activity = shadow.state().activity();
    }

    public Shadow shadow() {
        return shadow;
    }

    public DraftEntries entries() {
        return entries;
    }

    public ShadowState.Counts counts() {
        return new ShadowState.Counts(records, rows, unkeyed, keptBytes);
    }

    public RecentActivity activity() {
        return activity;
    }

    public void note(RecentActivity next) {
        activity = next;
    }

    /** The shadow's files, which stay open until {@link #closeFiles}. */
    public ShadowFiles files() throws IOException {
        if (files == null) {
            files = shadow.open(Disk.Access.READ);
        }
        return files;
    }

    /** Closes the files for now, since a pass may have thousands of drafts. */
    public void closeFiles() throws IOException {
        ShadowFiles open = files;
        files = null;
        if (open != null) {
            open.close();
        }
    }

    /** Gives a record new content. Records that it skips stay gaps until a sweep fills them. */
    public void put(long record, ShadowRecord slot) throws IOException {
        while (records + 1 < record) {
            put(records + 1, new ShadowRecord(shadow.form().gap(), null));
        }
        Row row = slot.row();
        byte[] kept = row != null && keepsRow(slot.raw()) ? row.bytes() : new byte[0];
        replace(
                record,
                slot,
                journal.add(ShadowJournal.Kind.RECORD, shadow.state().number(), record, slot.raw(), kept));
        records = Math.max(records, record);
    }

    /** Drops the records beyond a count. */
    public void cutTo(long count) throws IOException {
        ShadowRecord nothing = new ShadowRecord(shadow.form().gap(), null);
        for (long record = count + 1; record <= records; record++) {
            replace(record, nothing, CUT_OFF);
        }
        records = Math.min(records, count);
    }

    /** Where a key is once the draft is taken. */
    public Shadow.@Nullable Found find(RowKey key) throws IOException {
        int gainer = gainer(key, DraftEntries.NONE);
        if (gainer != DraftEntries.NONE) {
            return new Shadow.Found(entries.record(gainer), after(gainer));
        }
        Shadow.Found found = shadow.find(files(), key);
        int entry = found == null ? DraftEntries.NONE : entries.find(found.record());
        if (entry == DraftEntries.NONE) {
            return found;
        }
        return entries.is(entry, Fact.SAME_KEY) ? new Shadow.Found(entries.record(entry), after(entry)) : null;
    }

    /** The records in which the shadow has the keys that other records gain. */
    public List<Long> formerRecords() throws IOException {
        List<Long> former = new ArrayList<>();
        for (int entry = 1; entry <= entries.count(); entry++) {
            Shadow.Found old = entries.gains(entry)
                    ? shadow.find(files(), RowKey.of(after(entry).requireRow()))
                    : null;
            if (old != null) {
                former.add(old.record());
            }
        }
        return former;
    }

    /** Whether a row takes a value of a candidate key from a record that has not been read. */
    public boolean takesUniqueValueFrom(LongPredicate unread) throws IOException {
        for (int entry = 1; entry <= entries.count(); entry++) {
            if (entries.is(entry, Fact.HAS_ROW)
                    && shadow
                            .holdersOf(
                                    files(), entries.record(entry), after(entry).raw())
                            .stream()
                            .anyMatch(unread::test)) {
                return true;
            }
        }
        return false;
    }

    /** An entry that gains a key, other than a given one. */
    int gainer(RowKey key, int except) throws IOException {
        for (long entry = gained.first(key.hash64()); entry != KeyIndex.NONE; entry = gained.next(entry)) {
            if (entry != except && after((int) entry).hasKey(key)) {
                return (int) entry;
            }
        }
        return DraftEntries.NONE;
    }

    public ShadowRecord before(int entry) throws IOException {
        return files().slot(entries.record(entry));
    }

    public ShadowRecord after(int entry) throws IOException {
        RecordSchema form = shadow.form();
        byte[] body = journal.read(entries.offset(entry)).body();
        byte[] raw = Arrays.copyOf(body, form.length());
        if (!entries.is(entry, Fact.HAS_ROW)) {
            return new ShadowRecord(raw, null);
        }
        return new ShadowRecord(
                raw,
                keepsRow(raw)
                        ? new Row(form.schema(), Arrays.copyOfRange(body, form.length(), body.length))
                        : files().decoder().row(raw, 0, entries.record(entry)));
    }

    @Override
    public void close() throws IOException {
        entries.close();
        gained.close();
        closeFiles();
    }

    private void replace(long record, ShadowRecord slot, long offset) throws IOException {
        ShadowRecord old = record <= shadow.records() ? files().slot(record) : null;
        int entry = entries.find(record);
        if (entry != DraftEntries.NONE) {
            tally(after(entry), -1);
            gained.remove(entry);
        } else {
            entry = entries.add(record);
            if (old != null) {
                tally(old, -1);
            }
        }
        long unkeyedBefore = unkeyed;
        tally(slot, 1);
        entries.reset(entry, offset);
        entries.note(entry, Fact.UNKEYED, unkeyed > unkeyedBefore);
        byte[] raw = slot.raw();
        entries.note(entry, Fact.ALL_NUL, ZeroedBlocks.isAllNul(raw, 0, raw.length));
        entries.note(entry, Fact.ENDS_IN_NUL, slot.row() != null && raw[raw.length - 1] == 0);
        Row row = slot.row();
        Row oldRow = old == null ? null : old.row();
        entries.note(entry, Fact.HAS_ROW, row != null);
        if (old != null && oldRow != null) {
            RowKey oldKey = RowKey.of(oldRow);
            entries.note(entry, Fact.HAD_ROW, true);
            entries.note(entry, Fact.SAME_KEY, slot.hasKey(oldKey));
            entries.note(entry, Fact.SAME_ROW, row != null && Arrays.equals(row.bytes(), oldRow.bytes()));
            entries.note(entry, Fact.MARKED_DELETED, files().decoder().isDeleted(slot.raw(), record, oldKey));
            entries.note(entry, Fact.ZEROED, ZeroedBlocks.isZeroed(shadow.form(), record, old, slot));
        }
        if (row != null && entries.gains(entry)) {
            gained.put(RowKey.of(row).hash64(), entry);
        }
    }

    /** The rows from before a restructure are kept even where the table has no memos. */
    private boolean keepsRow(byte[] raw) {
        return shadow.form().hasMemos() || RecordSchema.isGap(raw, 0);
    }

    private void tally(ShadowRecord slot, int sign) throws IOException {
        if (slot.row() != null) {
            rows += sign;
            keptBytes += keepsRow(slot.raw()) ? (long) sign * slot.rowBytes() : 0;
        } else if (files().decoder().isUnkeyed(slot.raw(), 0)) {
            unkeyed += sign;
        }
    }
}
