package dev.millrace.xbase.write.recover;

import dev.millrace.api.TableReader.Entry;
import dev.millrace.change.ProblemException;
import dev.millrace.change.RowKey;
import dev.millrace.xbase.write.files.RecordImages;
import dev.millrace.xbase.write.files.SharedTable;
import dev.millrace.xbase.write.files.SliceWriter;
import dev.millrace.xbase.write.journal.DurableRewrite;
import dev.millrace.xbase.write.journal.JournalSeal;
import dev.millrace.xbase.write.journal.RecordEdit;
import dev.millrace.xbase.write.journal.RecordEdits;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for one table, what is left to do of an unfinished transaction. Other programs may have written to the table
 * meanwhile, or packed it, so a record number is only a hint and rows are judged by what they hold.
 */
final class TableRecovery implements Closeable {
    private final SharedTable file;
    private final JournalSeal.Part part;
    private final RecordEdits steps;
    private final boolean noneWritten;
    private final AppendedTail tail;

    /** With {@code noneWritten}, no step that comes here has reached the table, so any difference is someone's edit. */
    TableRecovery(SharedTable file, JournalSeal.Part part, RecordEdits steps, boolean noneWritten) throws IOException {
        this.file = file;
        this.part = part;
        this.steps = steps;
        this.noneWritten = noneWritten;
        this.tail = new AppendedTail(file, part);
    }

    @Nullable
    RecordEdit place(RecordEdit step, SliceWriter slices) throws IOException {
        Entry before = step.before();
        if (before == null) {
            return part.table().goesByNumber() ? placeNumbered(step, slices) : placeAppend(step, slices);
        }
        Entry hinted = step.number() <= file.recordCount() ? file.records().read(step.number()) : null;
        if (hinted != null && RecordImages.same(hinted, step.after())) {
            return found(step, hinted, slices);
        }
        if (!noneWritten && tail.wasPacked() && step.after().deleted() && isAppendedAgain(step.table(), before)) {
            slices.flush();
            List<Entry> alike = file.find(before.row());
            // That one row may be the old or the new. Taken for the new, it gives the same table either way.
            if (alike.size() == 1 && RecordImages.same(alike.getFirst(), before)) {
                return null;
            }
        }
        if (hinted != null && (RecordImages.same(hinted, before) || (noneWritten && isSameRow(hinted, before)))) {
            return step;
        }
        if (part.table().goesByNumber()) {
            throw conflictAt(step);
        }
        slices.flush();
        return placeByKey(step, before, slices);
    }

    @Override
    public void close() {
        tail.close();
    }

    private @Nullable RecordEdit placeByKey(RecordEdit step, Entry before, SliceWriter slices) throws IOException {
        Entry after = step.after();
        List<Entry> underOldKey = before.deleted() ? List.of() : file.find(before.row());
        List<Entry> underNewKey = after.deleted() ? List.of() : file.find(after.row());
        Entry old = noneWritten && underOldKey.size() == 1 ? underOldKey.getFirst() : equalTo(before, underOldKey);
        Entry now = equalTo(after, underNewKey);
        if (now != null && (old == null || old.number() == now.number())) {
            return found(step, now, slices);
        }
        if (old != null && (now == null || noneWritten)) {
            return new RecordEdit(step.table(), at(old.number(), before), at(old.number(), after));
        }
        // From here on the record itself is gone, or is not as we knew it.
        if (old == null && after.deleted() && tail.wasPacked() && areOurs(step.table(), underOldKey)) {
            return null;
        }
        if (before.deleted() && underNewKey.isEmpty() && tail.wasPacked()) {
            return new RecordEdit(step.table(), null, after);
        }
        throw conflictAt(step);
    }

    private @Nullable RecordEdit placeAppend(RecordEdit step, SliceWriter slices) throws IOException {
        Entry after = step.after();

        boolean keyed = !file.schema().key().isEmpty();
        List<Entry> alike = noneWritten && !keyed ? List.of() : file.find(after.row());
        for (Entry entry : alike) {
            // Without a key, an equal row proves nothing unless it lies where ours would.
            boolean mayBeOurs = keyed || tail.wasPacked() || entry.number() > part.records();
            if (mayBeOurs && !slices.written().has(entry.number()) && RecordImages.same(entry, after)) {
                return found(step, entry, slices);
            }
        }
        if (keyed && !alike.isEmpty()) {
            throw file.conflict("has another row, in record %d, under the key of one that was being added"
                    .formatted(alike.getFirst().number()));
        }
        // Another program may have taken the row and deleted it already.
        Entry deleted = noneWritten ? null : tail.deletedLike(after.row());
        if (deleted != null && !RecordImages.same(deleted.row(), after.row())) {
            throw conflictAt(step);
        }
        return deleted == null ? step : null;
    }

    private @Nullable RecordEdit placeNumbered(RecordEdit step, SliceWriter slices) throws IOException {
        if (step.number() > file.recordCount()) {
            return step;
        }
        Entry there = file.records().read(step.number());
        if (RecordImages.same(there, step.after())) {
            return found(step, there, slices);
        }
        if (!there.deleted()) {
            throw conflictAt(step);
        }
        return new RecordEdit(step.table(), there, step.after());
    }

    private boolean isSameRow(Entry hinted, Entry before) throws IOException {
        return file.schema().key().isEmpty()
                ? !tail.wasPacked()
                : RowKey.of(hinted.row()).equals(RowKey.of(before.row())) && (!hinted.deleted() || !tail.wasPacked());
    }

    /** Whether this transaction also appends a row that is just like one that it deletes. */
    private boolean isAppendedAgain(int table, Entry deleted) throws IOException {
        return !deleted.deleted()
                && !part.table().goesByNumber()
                && steps.withKey(table, RowKey.of(deleted.row())).stream()
                        .anyMatch(step -> step.before() == null && RecordImages.same(step.after(), deleted));
    }

    /** Whether this transaction itself put all these rows there. */
    private boolean areOurs(int table, List<Entry> rows) throws IOException {
        for (Entry row : rows) {
            if (steps.withKey(table, RowKey.of(row.row())).stream()
                    .noneMatch(step -> RecordImages.same(step.after(), row))) {
                return false;
            }
        }
        return true;
    }

    private ProblemException conflictAt(RecordEdit step) {
        return file.conflict(
                "has a row, formerly in record %d, that is neither as it was before nor as it should be after"
                        .formatted(step.number()));
    }

    /** A record that is right is written again as it stands, since its sync may have failed: see {@link DurableRewrite}. */
    private static RecordEdit found(RecordEdit step, Entry entry, SliceWriter slices) {
        slices.written().mark(entry.number(), 1);
        return new RecordEdit(step.table(), entry, entry);
    }

    private static @Nullable Entry equalTo(Entry wanted, List<Entry> candidates) {
        return candidates.stream()
                .filter(entry -> RecordImages.same(entry, wanted))
                .findFirst()
                .orElse(null);
    }

    private static Entry at(long number, Entry entry) {
        return new Entry(number, entry.deleted(), entry.row());
    }
}
