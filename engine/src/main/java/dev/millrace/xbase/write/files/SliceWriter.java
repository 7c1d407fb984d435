package dev.millrace.xbase.write.files;

import dev.millrace.api.TableReader.Entry;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.disk.DiskFile;
import dev.millrace.xbase.index.OpenIndexes;
import dev.millrace.xbase.index.RecordChange;
import dev.millrace.xbase.lock.LockScheme;
import dev.millrace.xbase.write.journal.RecordEdit;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes one table's steps, a slice at a time. Memos come first and are synced, so that no record can outlive its memo
 * in a power cut. Then the indexes are locked, and each record for as long as it takes to write it: a program that
 * changes the record next has to wait for the index, and so finds our keys there. We never wait for a record meanwhile.
 */
public final class SliceWriter {
    private static final int MAX_FAILED_TRIES = 50;
    private static final int STAGED_AT_ONCE = 64;

    /** A step that waits and, once it is encoded, the record that it replaces and the one that it leaves. */
    private static final class Waiting {
        final long ordinal;
        final RecordEdit step;
        final Row cells;
        byte @Nullable [] old;
        byte @Nullable [] now;

        Waiting(long ordinal, RecordEdit step) {
            Entry before = step.before();
            this.ordinal = ordinal;
            this.step = step;
            this.cells = before == null
                    ? step.after().row()
                    : RecordImages.difference(before.row(), step.after().row());
        }

        boolean appends() {
            return step.before() == null;
        }

        RecordChange changeAt(long number) {
            return new RecordChange(number, old, Objects.requireNonNull(now));
        }
    }

    private final SharedTable table;
    private final TableRecords records;
    private final long done;
    private final boolean yields;
    private final DiskFile.@Nullable Lock reserved;
    private final List<Waiting> waiting = new ArrayList<>();
    private final RecordNumbers written = new RecordNumbers();
    private long taken;
    private boolean sound = true;

    /**
     * @param done how many steps an earlier attempt has written
     * @param reserved the lock on all the records to overwrite, if it is held already
     * @param yields whether to break off at a record that is no longer as its step found it
     */
    public SliceWriter(SharedTable table, long done, DiskFile.@Nullable Lock reserved, boolean yields) {
        this.yields = yields;
        this.table = table;
        this.records = table.records();
        this.done = done;
        this.reserved = reserved;
    }

    SharedTable file() {
        return table;
    }

    public RecordNumbers written() {
        return written;
    }

    boolean isSound() {
        return sound;
    }

    boolean isNextDone() {
        return taken < done;
    }

    long progress() {
        return waiting.isEmpty() ? Math.max(done, taken) : waiting.getFirst().ordinal;
    }

    /** Takes the table's next step, or null for one that needs no writing. */
    void take(@Nullable RecordEdit step) throws IOException {
        if (step != null) {
            waiting.add(new Waiting(taken, step));
        }
        taken++;
        if (!waiting.isEmpty()
                && waiting.size()
                        >= table.batchSize(waiting.getFirst().appends()).size()) {
            flush();
        }
    }

    public void flush() throws IOException {
        for (int fruitless = 0; !waiting.isEmpty(); ) {
            Waiting first = waiting.getFirst();
            int size = 1;
            while (size
                            < Math.min(
                                    waiting.size(),
                                    table.batchSize(first.appends()).size())
                    && waiting.get(size).appends() == first.appends()) {
                size++;
            }
            List<Waiting> slice = waiting.subList(0, size);
            encode(slice);
            int count = first.appends() ? append(slice) : overwrite(slice);
            waiting.subList(0, count).clear();
            fruitless = count > 0 ? 0 : fruitless + 1;
            if (fruitless > MAX_FAILED_TRIES) {
                throw LockScheme.waitingFor("table %s, which other programs keep busy"
                        .formatted(table.ref().name()));
            } else if (count == 0 && first.appends()) {
                table.awaitRoomToAppend();
            } else if (count == 0 && reserved == null) {
                table.locks().lockRecords(first.step.number()).close();
            }
        }
    }

    /** Says that all the overwriting is done. */
    void release() throws IOException {
        if (reserved != null) {
            reserved.close();
        }
    }

    private void encode(List<Waiting> slice) throws IOException {
        List<Waiting> fresh = slice.stream().filter(each -> each.now == null).toList();
        boolean memos = records.hasMemos() && fresh.stream().anyMatch(each -> RecordImages.touchesMemo(each.cells));
        try (DiskFile.Lock _ = memos ? table.lockMemo() : () -> {}) {
            if (slice.getFirst().appends()) {
                byte[] all = records.encodeNew(
                        fresh.stream().map(each -> each.step.after()).toList());
                for (int i = 0; i < fresh.size(); i++) {
                    fresh.get(i).now = Arrays.copyOfRange(all, i * records.length(), (i + 1) * records.length());
                }
            } else {
                for (Waiting each : fresh) {
                    encodeOver(each);
                }
            }
        }
        if (memos) {
            table.syncMemo();
        }
    }

    /** Only our own cells are laid over the record as it is now, so another program's edit of the rest stays. */
    private void encodeOver(Waiting each) throws IOException {
        byte[] old = records.lastSeen(each.step.number());
        // The write is made only over these bytes, so an edit that comes after this look is met here again.
        if (yields && reserved == null && !isAsFound(each.step)) {
            throw changedAt(each.step.number());
        }
        boolean deleted = each.step.after().deleted();
        boolean keepsMark = Objects.requireNonNull(each.step.before()).deleted() == deleted;
        each.old = old;
        each.now = records.encodeOver(old, each.cells, keepsMark ? records.isDeleted(old, 0) : deleted);
    }

    private boolean isAsFound(RecordEdit step) throws IOException {
        return RecordImages.same(records.read(step.number()), Objects.requireNonNull(step.before()));
    }

    private ProblemException changedAt(long number) {
        return Code.CHANGED_SINCE_READ.exception(
                "Record %d of table %s was changed just as we were writing."
                        .formatted(number, table.ref().name()),
                "This goes on by itself.");
    }

    private int overwrite(List<Waiting> slice) throws IOException {
        List<RecordChange> changes =
                slice.stream().map(each -> each.changeAt(each.step.number())).toList();
        int count = 0;
        LockBatchSize batchSize = table.batchSize(false);
        batchSize.locked();
        try (OpenIndexes.Batch indexes = table.indexes().stage(portion(changes, 0))) {
            int staged = stageRest(indexes, changes, batchSize);
            indexes.prepare();
            sound = false;
            while (count < staged && tryOverwrite(slice.get(count).step, changes.get(count))) {
                count++;
            }
            if (count < staged) {
                slice.get(count).now = null;
                records.forget(changes.get(count).number());
                indexes.restage(changes.subList(0, count));
            }
            indexes.write();
        }
        sound = true;
        batchSize.unlocked(count);
        return count;
    }

    /** False if the record is locked, or has changed since it was encoded. */
    private boolean tryOverwrite(RecordEdit step, RecordChange change) throws IOException {
        byte[] old = Objects.requireNonNull(change.before());
        try (DiskFile.Lock lock = reserved == null ? table.locks().tryLockRange(change.number(), 1) : () -> {}) {
            if (lock == null || (reserved == null && !isUntouched(step, old))) {
                return false;
            }
            table.overwrite(change.number(), old, change.after());
            written.mark(change.number(), 1);
            return true;
        }
    }

    private boolean isUntouched(RecordEdit step, byte[] old) throws IOException {
        // A program writes a memo that fits over the old one, which leaves the record's bytes as they were.
        return Arrays.equals(records.raw(step.number(), 1), old) && (!yields || !records.hasMemos() || isAsFound(step));
    }

    /** Breaks off if a record that another program has appended meanwhile has the key of one of ours. */
    private void requireFreeKeys(List<Waiting> slice) throws IOException {
        for (Waiting each : slice) {
            List<Entry> holders =
                    each.step.takesKey() ? table.find(each.step.after().row()) : List.of();
            if (!holders.isEmpty()) {
                throw changedAt(holders.getFirst().number());
            }
        }
    }

    /** The keys are staged for the numbers that the records will most likely get, so the header is held only briefly. */
    private int append(List<Waiting> slice) throws IOException {
        boolean guardsKeys = yields && !table.schema().key().isEmpty();
        if (guardsKeys && table.hasForeignAppends()) {
            requireFreeKeys(slice);
        }
        long likely = (guardsKeys ? table.recordCount() : table.file().recordCount()) + 1;
        List<RecordChange> changes = numbered(slice, likely);
        ByteBuffer all = ByteBuffer.allocate(slice.size() * records.length());
        changes.forEach(change -> all.put(change.after()));
        int count;
        LockBatchSize batchSize = table.batchSize(true);
        batchSize.locked();
        try (OpenIndexes.Batch indexes = table.indexes().stage(portion(changes, 0))) {
            count = stageRest(indexes, changes, batchSize);
            indexes.prepare();
            try (DiskFile.Lock header = table.locks().tryLockHeader()) {
                long first = header == null ? 0 : table.recount() + 1;
                if (first > 0
                        && table.ref().goesByNumber()
                        && first != slice.getFirst().step.number()) {
                    throw table.conflict("has been appended to, though its rows go by record number");
                }
                boolean mayAppend = first == likely || (first > 0 && !guardsKeys);
                try (DiskFile.Lock lock = mayAppend ? table.locks().tryLockRange(first, count) : null) {
                    if (lock == null) {
                        return 0;
                    } else if (first != likely) {
                        indexes.restage(numbered(slice.subList(0, count), first));
                    }
                    sound = false;
                    table.append(Arrays.copyOf(all.array(), count * records.length()));
                    written.mark(first, count);
                }
            }
            indexes.write();
        }
        sound = true;
        batchSize.unlocked(count);
        return count;
    }

    /** Stages the portions after the first for as long as there is time, and returns how many changes are staged. */
    private static int stageRest(OpenIndexes.Batch indexes, List<RecordChange> changes, LockBatchSize batchSize)
            throws IOException {
        int staged = STAGED_AT_ONCE;
        for (; staged < changes.size() && !batchSize.isOver(); staged += STAGED_AT_ONCE) {
            indexes.add(portion(changes, staged));
        }
        return Math.min(staged, changes.size());
    }

    private static List<RecordChange> portion(List<RecordChange> changes, int from) {
        return changes.subList(from, Math.min(from + STAGED_AT_ONCE, changes.size()));
    }

    private static List<RecordChange> numbered(List<Waiting> slice, long first) {
        List<RecordChange> changes = new ArrayList<>(slice.size());
        slice.forEach(each -> changes.add(each.changeAt(first + changes.size())));
        return changes;
    }
}
