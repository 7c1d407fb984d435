package dev.millrace.connector.folder.review;

import dev.millrace.change.Code;
import dev.millrace.change.Row;
import dev.millrace.connector.folder.shadow.DraftEntries;
import dev.millrace.connector.folder.shadow.DraftEntries.Fact;
import dev.millrace.connector.folder.shadow.RowHistory;
import dev.millrace.connector.folder.shadow.RowLikeness;
import dev.millrace.connector.folder.shadow.Shadow;
import dev.millrace.connector.folder.shadow.ShadowDraft;
import dev.millrace.connector.folder.shadow.TableChanges;
import java.io.IOException;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** Finds that a table has been put back from a backup, or swapped for another with the same columns. */
final class RestoreCheck {
    /** Fewer rows than this are what a program rolls back. */
    static final int MIN_UNDONE_ROWS = 10;

    /** A file server's clock may be set back by this much, as when summer time ends. */
    private static final Duration MAX_CLOCK_CHANGE = Duration.ofHours(2);

    private static final String REMEDY =
            "Approve to make the targets follow it and lose their newer rows, or put the newer table back.";

    private final TableChanges difference;
    private final ShadowDraft draft;
    private final DraftEntries entries;
    private final Shadow shadow;
    private final BitSet own;
    private final boolean older;
    private final Duration setBack;
    // Rows that are gone with no deletion mark.
    private final BitSet vanished = new BitSet();
    // Rows that are as they were before a captured change.
    private final BitSet returned = new BitSet();
    // Rows in whose place another row has the same key.
    private final BitSet replaced = new BitSet();
    private final BitSet changed = new BitSet();
    private long vanishedInserts;
    private long replacedInserts;
    private long replacedInSeveralTexts;
    private long inserted;
    private long edited;

    /**
     * {@code older} tells whether any of the table's times went back, and {@code setBack} how far its file's did.
     * The {@code own} records, which we wrote, are no sign of anything.
     */
    RestoreCheck(TableChanges difference, boolean older, Duration setBack, BitSet own) {
        this.own = own;
        this.difference = difference;
        this.draft = difference.draft();
        this.entries = draft.entries();
        this.shadow = draft.shadow();
        this.older = older;
        this.setBack = setBack;
    }

    static Suspicion ofOtherStructure(Shadow shadow) {
        return new Suspicion(
                Code.TABLE_RESTORED.problem(
                        "Table %s has other columns and an older file time than when its %d rows were captured, as after a restored backup."
                                .formatted(
                                        shadow.state().name(),
                                        shadow.state().counts().rows()),
                        REMEDY),
                new BitSet());
    }

    /**
     * @param besideRestore whether another table has just been found restored, so that a slight sign is enough
     * @param asked the records of an earlier question, which stands until they are as last captured or edited anew
     */
    Optional<Suspicion> find(boolean besideRestore, BitSet asked) throws IOException {
        boolean suspect = older || besideRestore;
        if (entries.count() == 0 || !(suspect || !asked.isEmpty() || mayHaveLostRows())) {
            return Optional.empty();
        }
        List<RowHistory.Entry> history =
                shadow.history().read(shadow.state().activity().changes());
        UndoneChanges undone = new UndoneChanges(history);
        for (int entry = 1; entry <= entries.count(); entry++) {
            classify(entry, undone);
        }
        boolean swapped = isSwapped(suspect);
        BitSet records = (BitSet) vanished.clone();
        records.or(returned);
        boolean predatesHistory = asked.isEmpty() && predatesHistory(history.size());
        if (!predatesHistory) {
            changed.and(asked);
        }
        boolean stands = records.intersects(asked) || 2 * changed.cardinality() > asked.cardinality();
        if (!swapped && !predatesHistory && !stands && !isRestored(suspect, undone.leavesNoLaterChange())) {
            return Optional.empty();
        }
        // A record whose row has vanished may hold one that has returned. It is counted once.
        returned.andNot(vanished);
        replaced.andNot(returned);
        records.or(replaced);
        records.or(changed);
        return Optional.of(new Suspicion(
                Code.TABLE_RESTORED.problem(
                        ("Table %s looks %s. Of its %d rows, %d are gone with no deletion mark, %d are back in an"
                                        + " earlier state and %d have other contents.")
                                .formatted(
                                        shadow.state().name(),
                                        swapped ? "swapped for another" : "restored from a backup",
                                        rows(),
                                        vanished.cardinality(),
                                        returned.cardinality(),
                                        records.cardinality() - vanished.cardinality() - returned.cardinality()),
                        REMEDY),
                records));
    }

    /** Spares ordinary sweeps the reading of the history. */
    private boolean mayHaveLostRows() throws IOException {
        if (entries.count() < MIN_UNDONE_ROWS) {
            return false;
        }
        int newest = DraftEntries.NONE;
        for (int entry = 1; entry <= entries.count(); entry++) {
            if (entries.loses(entry) && !entries.is(entry, Fact.MARKED_DELETED)) {
                return true;
            }
            newest = entries.is(entry, Fact.SAME_KEY) ? entry : newest;
        }
        // Work that goes on after a restore hands out the keys of the lost rows again.
        return newest != DraftEntries.NONE
                && (entries.record(newest) > shadow.records() - MIN_UNDONE_ROWS
                        || MassDeletes.isMost(entries.count(), rows()))
                && isAnyAnotherRowUpTo(newest);
    }

    private boolean isAnyAnotherRowUpTo(int last) throws IOException {
        for (int entry = last; entry > Math.max(0, last - MIN_UNDONE_ROWS); entry--) {
            if (entries.is(entry, Fact.SAME_KEY)
                    && difference.likeness(entry, entry).isAnotherRow()) {
                return true;
            }
        }
        return false;
    }

    private void classify(int entry, UndoneChanges undone) throws IOException {
        boolean ours = own.get(record(entry));
        if (entries.loses(entry) && (!ours || difference.isRenumbered())) {
            long key = RowHistory.keyOf(draft.before(entry).requireRow());
            undone.touch(key);
            changed.set(record(entry));
            if (hasVanished(entry)) {
                vanished.set(record(entry));
                vanishedInserts += undone.undo(key, RowHistory.ABSENT) ? 1 : 0;
            } else if (older && !entries.is(entry, Fact.HAS_ROW) && undone.undo(key, RowHistory.ABSENT)) {
                // The backup dates from before the record was recalled, perhaps under another key.
                returned.set(record(entry));
            }
        }
        if (ours || !entries.is(entry, Fact.HAS_ROW) || entries.is(entry, Fact.SAME_ROW)) {
            return;
        }
        Row row = draft.after(entry).requireRow();
        long key = RowHistory.keyOf(row);
        int source = difference.sourceOf(entry);
        int record = record(source == DraftEntries.NONE ? entry : source);
        undone.touch(key);
        if (undone.undo(key, RowHistory.hashOf(row))) {
            returned.set(record);
        } else if (source == DraftEntries.NONE) {
            inserted++;
        } else {
            edited++;
            changed.set(record);
            RowLikeness likeness = difference.likeness(source, entry);
            if (likeness.isAnotherRow()) {
                replaced.set(record);
                replacedInserts += undone.wasEarlier(key, RowHistory.ABSENT) ? 1 : 0;
                replacedInSeveralTexts += likeness.differentTexts() > 1 ? 1 : 0;
            }
        }
    }

    /** Neither a row that has taken another key, nor one whose record was marked or cleared to be used again. */
    private boolean hasVanished(int entry) throws IOException {
        if (entries.is(entry, Fact.MARKED_DELETED)) {
            return false;
        }
        return difference.isRenumbered()
                ? !entries.is(entry, Fact.HAS_ROW)
                        || difference.likeness(entry, entry).different() > 0
                : entries.is(entry, Fact.HAS_ROW)
                        && difference.likeness(entry, entry).isAnotherRow();
    }

    private boolean isRestored(boolean suspect, boolean leavesNoLaterChange) throws IOException {
        long earlier = returned.cardinality();
        long cutOff = difference.movesRows() ? 0 : vanished.cardinality();
        // Where record numbers are the keys, a PACK too drops the newest keys, but it changes other rows as it does.
        boolean packed = shadow.form().goesByRecordNumber() && (inserted > 0 || !replaced.isEmpty());
        if (suspect) {
            // Among many new edits, one may bring back an earlier value by chance.
            return 2 * earlier > Math.min(edited, MassDeletes.MIN_ROWS)
                    || (leavesNoLaterChange && !packed && vanishedInserts + cutOff > 0);
        }
        boolean zapped = vanished.cardinality() == rows();
        if (!leavesNoLaterChange || packed || zapped) {
            return false;
        }
        long missing = Math.max(vanishedInserts, cutOff);
        if (missing > 0 && (earlier > 0 || keepsDeletedRecords())) {
            return earlier + missing + replacedInserts >= MIN_UNDONE_ROWS;
        }
        // With no other sign, a user may have deleted the newest rows and packed.
        return (vanishedInserts > 0 && vanishedInserts + replacedInserts >= MassDeletes.MIN_ROWS)
                || Math.min(earlier, replacedInserts) >= MIN_UNDONE_ROWS;
    }

    /** A backup from before the first capture, or before the oldest change in the history, holds no state that we know. */
    private boolean predatesHistory(int remembered) {
        if (setBack.compareTo(MAX_CLOCK_CHANGE) > 0) {
            return edited >= MIN_UNDONE_ROWS;
        }
        return setBack.isPositive()
                && remembered < shadow.state().activity().changes()
                && MassDeletes.isMost(edited, Math.min(rows(), remembered));
    }

    /** A REPLACE ALL also changes most rows, but it loses none and seldom rewrites several texts in each. */
    private boolean isSwapped(boolean suspect) {
        long unknown = replaced.cardinality() + inserted;
        long gone = (long) replaced.cardinality() + vanished.cardinality();
        if (2 * unknown <= draft.counts().rows() || 2 * gone <= rows()) {
            return false;
        }
        if (suspect && (gone >= MIN_UNDONE_ROWS || !vanished.isEmpty())) {
            return !vanished.isEmpty() || !older || replacedInSeveralTexts > 0 || inserted > 0;
        }
        return !shadow.form().goesByRecordNumber()
                && gone >= MassDeletes.MIN_ROWS
                && unknown >= MIN_UNDONE_ROWS
                && (!vanished.isEmpty() || 2 * replacedInSeveralTexts > rows());
    }

    /** Whether a deleted record is where it was, which no PACK would have left. */
    private boolean keepsDeletedRecords() throws IOException {
        boolean[] found = {false};
        shadow.scan(draft.files(), 0, (record, raw, offset) -> {
            found[0] = shadow.form().layout().isDeleted(raw, offset) && entries.find(record) == DraftEntries.NONE;
            return !found[0];
        });
        return found[0];
    }

    private int record(int entry) {
        return Math.toIntExact(entries.record(entry));
    }

    private long rows() {
        return shadow.state().counts().rows();
    }
}
