package dev.millrace.connector.folder.shadow;

import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.folder.read.DuplicateKeyException;
import dev.millrace.connector.folder.read.ShadowRecord;
import dev.millrace.connector.folder.shadow.DraftEntries.Fact;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The changes that a finished draft amounts to, by key. Its deletes and its other changes concern different keys, so
 * that either may be queued first.
 */
public final class TableChanges {
    private static final int SHIFT_SAMPLE_RECORDS = 16;

    private final ShadowDraft draft;
    private final DraftEntries entries;
    private final TableSchema schema;
    private final RowHistory.Recorder history;
    private long lowestMoved = Long.MAX_VALUE;
    private long highestMoved;
    private long lastRowInPlace = -1;
    private boolean renumbered;

    /** Follows each key to its new record. Refuses a draft in which two records have one key. */
    public TableChanges(ShadowDraft draft) throws IOException {
        this(draft, draft.counts().records() < draft.shadow().records());
    }

    private TableChanges(ShadowDraft draft, boolean renumbered) throws IOException {
        this.draft = draft;
        this.entries = draft.entries();
        this.schema = draft.shadow().schema();
        this.history = new RowHistory.Recorder(draft.activity().changes());
        this.renumbered = renumbered;
        for (int entry = 1; entry <= entries.count(); entry++) {
            if (entries.gains(entry)) {
                trace(entry);
            }
        }
        // Once records have moved, a new key at an old number says nothing of the row that was there.
        for (int entry = 1; entry <= entries.count() && !this.renumbered; entry++) {
            if (entries.gains(entry) && entries.is(entry, Fact.HAD_ROW) && entries.source(entry) == DraftEntries.NONE) {
                chain(entry);
            }
        }
    }

    public ShadowDraft draft() {
        return draft;
    }

    public TableSchema table() {
        return schema;
    }

    /** The shadow's state once the draft is taken. */
    public ShadowState state() {
        ShadowState state = draft.shadow().state();
        ShadowState.Renumbering moves = state.renumbering();
        return state.withActivity(draft.activity())
                .holding(
                        draft.counts(),
                        highestMoved == 0
                                ? moves
                                : moves.with(new ShadowState.Renumbering.Span(lowestMoved, highestMoved)));
    }

    /** Of the changes that have been queued so far. */
    public RowHistory.Recorder history() {
        return history;
    }

    /** Whether the table has been packed or cut, so that a record's number says nothing of its row. */
    public boolean isRenumbered() {
        return renumbered;
    }

    /** Whether the table goes by record number, and has been packed or cut. */
    public boolean givesNumbersToOtherRows() throws IOException {
        if (!draft.shadow().form().goesByRecordNumber()) {
            return false;
        }
        boolean packed = renumbered || hasShiftedRecord();
        draft.closeFiles();
        return packed;
    }

    /** Whether any key has gone to another record. */
    public boolean movesRows() {
        return highestMoved > 0;
    }

    /** The entry that had the key which this one has, if any. */
    public int sourceOf(int entry) {
        return entries.is(entry, Fact.SAME_KEY) ? entry : entries.source(entry);
    }

    /** Takes back the inserts and updates of some entries, so that a later sweep finds them again. This one is spent. */
    public TableChanges without(List<Integer> changed) throws IOException {
        for (int entry : changed) {
            boolean rekeyed = entries.is(entry, Fact.CHAINED) && entries.loses(entry);
            int source = sourceOf(entry) == DraftEntries.NONE && rekeyed ? entry : sourceOf(entry);
            draft.put(
                    entries.record(entry),
                    source == DraftEntries.NONE
                            ? new ShadowRecord(draft.shadow().form().gap(), null)
                            : draft.before(source));
        }
        return retraced();
    }

    /** As {@link #without}, for entries that have lost their row. */
    public TableChanges withoutDeletes(List<Integer> deleted) throws IOException {
        for (int entry : deleted) {
            draft.put(entries.record(entry), draft.before(entry));
        }
        // They count as lost when they go.
        draft.note(draft.activity().withLosses(draft.activity().losses().plus(-deleted.size())));
        return retraced();
    }

    /** Compares the row that one entry had with the row that another has. */
    public RowLikeness likeness(int from, int to) throws IOException {
        return RowLikeness.of(draft.before(from).requireRow(), draft.after(to).requireRow());
    }

    /** The shadow's record numbers of the keys that no record has any more. */
    public BitSet lost() {
        BitSet lost = new BitSet();
        for (int entry = 1; entry <= entries.count(); entry++) {
            if (entries.loses(entry)) {
                lost.set(Math.toIntExact(entries.record(entry)));
            }
        }
        return lost;
    }

    /** Whether a key has left its record other than by that record's deletion, as in a key change or a PACK. */
    public boolean displacesKeys() {
        return IntStream.rangeClosed(1, entries.count()).anyMatch(this::isDisplaced);
    }

    /** Whether the key would be taken for gone, though nobody was seen to delete its record. */
    public boolean misses(RowKey key) throws IOException {
        Shadow.Found found = draft.shadow().find(draft.files(), key);
        int entry = found == null ? DraftEntries.NONE : entries.find(found.record());
        return entry != DraftEntries.NONE && isDisplaced(entry) && entries.loses(entry);
    }

    /** Later records first, since those may refer to earlier ones. */
    void deletes(Consumer<Change> target) throws IOException {
        Consumer<Change> queue = target.andThen(history::add);
        for (int entry = entries.count(); entry >= 1; entry--) {
            if (entries.loses(entry) && !entries.is(entry, Fact.CHAINED)) {
                queue.accept(new Change.Delete(draft.before(entry).requireRow()));
            }
        }
        draft.closeFiles();
    }

    void insertsAndUpdates(Consumer<Change> target) throws IOException {
        Consumer<Change> queue = target.andThen(history::add);
        for (int entry = 1; entry <= entries.count(); entry++) {
            if (entries.is(entry, Fact.CHAINED)) {
                // Each link frees the key that the next one takes.
                int link = entries.source(entry) == DraftEntries.NONE ? entry : DraftEntries.NONE;
                for (; link != DraftEntries.NONE; link = entries.successor(link)) {
                    queue.accept(change(entries.is(link, Fact.HAD_ROW) ? link : DraftEntries.NONE, link));
                }
            } else if (entries.is(entry, Fact.HAS_ROW) && !entries.is(entry, Fact.SAME_ROW)) {
                queue.accept(change(sourceOf(entry), entry));
            }
        }
        draft.closeFiles();
    }

    /** Appends may hide that a PACK has shortened the table. Its last rows are then found in earlier records. */
    private boolean hasShiftedRecord() throws IOException {
        long last = draft.shadow().records();
        Map<ByteBuffer, Long> lastRows = new HashMap<>();
        for (long record = last; record > Math.max(0, last - SHIFT_SAMPLE_RECORDS); record--) {
            int entry = entries.find(record);
            if (entry != DraftEntries.NONE && entries.is(entry, Fact.SAME_KEY) && !entries.is(entry, Fact.SAME_ROW)) {
                lastRows.putIfAbsent(withoutNumber(draft.before(entry).requireRow()), record);
            }
        }
        for (int entry = 1; entry <= entries.count() && !lastRows.isEmpty(); entry++) {
            if (entries.is(entry, Fact.HAS_ROW)
                    && lastRows.getOrDefault(withoutNumber(draft.after(entry).requireRow()), 0L)
                            > entries.record(entry)) {
                return true;
            }
        }
        return false;
    }

    private ByteBuffer withoutNumber(Row row) {
        return ByteBuffer.wrap(row.bytes(), 0, row.start(schema.columns().size() - 1));
    }

    private TableChanges retraced() throws IOException {
        entries.unlinkAll();
        return new TableChanges(draft, renumbered);
    }

    /** The last record that has kept its row, or 0. No PACK has dropped a record before it. */
    private long lastRowInPlace() throws IOException {
        for (long record = draft.shadow().records(); lastRowInPlace < 0; record--) {
            int entry = entries.find(record);
            if (record == 0
                    || (entry == DraftEntries.NONE
                            ? draft.files().slot(record).row() != null
                            : entries.is(entry, Fact.SAME_KEY))) {
                lastRowInPlace = record;
            }
        }
        return lastRowInPlace;
    }

    private Change change(int from, int to) throws IOException {
        Row after = draft.after(to).requireRow();
        return from == DraftEntries.NONE
                ? new Change.Insert(after)
                : new Change.Update(draft.before(from).requireRow(), after);
    }

    private boolean isDisplaced(int entry) {
        return entries.is(entry, Fact.HAD_ROW)
                && !entries.is(entry, Fact.SAME_KEY)
                && !entries.is(entry, Fact.MARKED_DELETED);
    }

    private void trace(int entry) throws IOException {
        long record = entries.record(entry);
        Row row = draft.after(entry).requireRow();
        RowKey key = RowKey.of(row);
        int twin = draft.gainer(key, entry);
        if (twin != DraftEntries.NONE) {
            throw new DuplicateKeyException(schema, entries.record(twin), record);
        }
        Shadow.Found old = draft.shadow().find(draft.files(), key);
        if (old == null) {
            return;
        }
        int source = entries.find(old.record());
        if (source == DraftEntries.NONE || entries.is(source, Fact.SAME_KEY)) {
            throw new DuplicateKeyException(schema, old.record(), record);
        }
        entries.link(source, entry);
        // A row that was deleted and appended again is always an update, so that it need not restart a load.
        if (!entries.is(source, Fact.MARKED_DELETED)) {
            boolean same = Arrays.equals(row.bytes(), old.slot().requireRow().bytes());
            entries.note(entry, Fact.SAME_ROW, same);
            // A row that was edited as well as moved is still more like itself than like whatever took its record.
            renumbered = renumbered
                    || same
                    || (entries.is(source, Fact.HAS_ROW)
                            && likeness(source, entry).different()
                                    < likeness(source, source).different());
            lowestMoved = Math.min(lowestMoved, Math.min(record, old.record()));
            highestMoved = Math.max(highestMoved, Math.max(record, old.record()));
        }
    }

    /**
     * Marks a record that took a fresh key, the one that took its old key, and so on. A swap has no such start. A PACK
     * and an append leave the same keys as such a chain, so where one may have come between, the other cells decide.
     */
    private void chain(int start) throws IOException {
        for (int link = start; link != DraftEntries.NONE; link = entries.successor(link)) {
            if (entries.is(link, Fact.HAD_ROW)
                    && entries.record(link) > lastRowInPlace()
                    && !likeness(link, link).isMostlySame()) {
                return;
            }
        }
        for (int link = start; link != DraftEntries.NONE; link = entries.successor(link)) {
            entries.note(link, Fact.CHAINED, true);
        }
    }
}
