package dev.millrace.xbase.write;

import dev.millrace.api.TableReader.Entry;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.TableSchema;
import dev.millrace.change.Values;
import dev.millrace.disk.DiskFile;
import dev.millrace.xbase.table.Field;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Undoes what a power cut leaves of our unsynced writes. A disk keeps or loses each sector whole, so a record that
 * spans two can be part old and part new, and an appended one part zeros. A record is touched only if it is exactly
 * such a mixture of our own bytes. Indexes are not kept up here: they are checked afterwards.
 */
final class Tears {
    private static final int SECTOR = 512;
    private static final byte END_MARK = 0x1A;

    private final LiveTable file;
    private final Records records;
    private final long last;
    private long nextAppended;

    Tears(LiveTable file, Intent.Part part) {
        this.file = file;
        this.records = file.records();
        this.last = file.recordCount();
        this.nextAppended = part.records() + 1;
    }

    /** Takes the table's steps in journal order. */
    void mend(Step step) throws IOException {
        Entry before = step.before();
        if (before == null) {
            mendAppended(step.after());
        } else if (step.number() <= last && endOfPiece(step.number(), 0) < records.length()) {
            mendOverwritten(before, step.after());
        }
    }

    /** Clears the records after ours that hold nothing at all. */
    void finish() throws IOException {
        for (; nextAppended <= last; nextAppended++) {
            if (isVoid(records.raw(nextAppended, 1), 0, records.length())) {
                clear(nextAppended);
            }
        }
    }

    private void mendOverwritten(Entry before, Entry after) throws IOException {
        long number = after.number();
        byte[] found = records.raw(number, 1);
        Row forward = Images.difference(before.row(), after.row());
        byte[] old = records.encodeOver(
                found, Images.withoutMemos(Images.difference(after.row(), before.row())), before.deleted());
        byte[] now = records.encodeOver(found, Images.withoutMemos(forward), after.deleted());
        if (isMixture(number, found, old, now) && isOursOtherwise(number, found, now, before, after)) {
            try (DiskFile.Lock _ = file.locks().lockRecords(number)) {
                byte[] whole;
                try (DiskFile.Lock _ = file.lockMemo()) {
                    whole = records.encodeOver(found, forward, after.deleted());
                }
                file.syncMemo();
                file.overwrite(number, found, whole);
            }
        }
    }

    /** Whether the record is in neither state, though its memos and the cells that we left alone are ours. */
    private boolean isOursOtherwise(long number, byte[] found, byte[] now, Entry before, Entry after)
            throws IOException {
        Entry entry = readable(number, found);
        if (entry != null && (Images.same(entry, before) || Images.same(entry, after))) {
            return false;
        }
        TableSchema schema = file.schema();
        Row plain = records.plainRow(now);
        for (int i = 0; i < schema.columns().size(); i++) {
            boolean ours = !Images.isMemo(schema.column(i))
                    ? Values.same(plain, i, after.row(), i)
                    : entry == null
                            || Values.same(entry.row(), i, after.row(), i)
                            || Values.same(entry.row(), i, before.row(), i)
                            || (spansSectors(number, i) && !after.row().sameCell(i, before.row(), i));
            if (!ours) {
                return false;
            }
        }
        return entry != null || Images.touchesMemo(Images.difference(before.row(), after.row()));
    }

    /** Our records lie in journal order, with other programs' in between. */
    private void mendAppended(Entry after) throws IOException {
        while (nextAppended <= last) {
            long number = nextAppended++;
            byte[] found = records.raw(number, 1);
            if (isMixture(number, found, null, records.encodeNewPointingAs(after, found))) {
                Entry entry = hasVoidPiece(number, found) ? readable(number, found) : after;
                if (entry == null || !Images.same(entry, after)) {
                    clear(number);
                }
                return;
            }
        }
    }

    /** Whether each sector's piece is that of {@code now}, or of {@code old}, which is void for an appended record. */
    private boolean isMixture(long number, byte[] found, byte @Nullable [] old, byte[] now) {
        for (int from = 0, to; from < found.length; from = to) {
            to = endOfPiece(number, from);
            boolean isOld = old == null ? isVoid(found, from, to) : Arrays.equals(found, from, to, old, from, to);
            if (!isOld && !Arrays.equals(found, from, to, now, from, to)) {
                return false;
            }
        }
        return true;
    }

    private boolean hasVoidPiece(long number, byte[] found) {
        for (int from = 0; from < found.length; from = endOfPiece(number, from)) {
            if (isVoid(found, from, endOfPiece(number, from))) {
                return true;
            }
        }
        return false;
    }

    private boolean spansSectors(long number, int column) {
        Field field = records.layout().fields().get(column);
        return endOfPiece(number, field.offset()) < field.offset() + field.width();
    }

    private int endOfPiece(long number, int from) {
        return (int)
                Math.min(records.length(), from + SECTOR - (records.layout().position(number) + from) % SECTOR);
    }

    private @Nullable Entry readable(long number, byte[] record) throws IOException {
        try {
            return records.decode(number, record);
        } catch (ProblemException e) {
            if (e.code() == Code.IO_FAILED) {
                throw e;
            }
            return null;
        }
    }

    /** Leaves a blank, deleted record. The row that belonged there is appended again. */
    private void clear(long number) throws IOException {
        RowBuilder blank = new RowBuilder(records.schema());
        records.schema().columns().forEach(_ -> blank.unchanged());
        file.overwrite(
                number, records.raw(number, 1), records.encodeNew(List.of(new Entry(number, true, blank.build()))));
    }

    private static boolean isVoid(byte[] record, int from, int to) {
        for (int i = from; i < to; i++) {
            if (record[i] != 0 && !(i == 0 && record[i] == END_MARK)) {
                return false;
            }
        }
        return true;
    }
}
