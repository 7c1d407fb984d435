package dev.millrace.flashback.undo;

import dev.millrace.api.PointInTime;
import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.flashback.HistoryCursor;
import dev.millrace.flashback.KeyTable;
import dev.millrace.flashback.Past;
import dev.millrace.queue.ChangeQueue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How many copies of each row a table without a key has gained or lost since a span. Its rows can be neither looked up nor
 * told from their equals, so each gain or loss is claimed by one row of the span.
 */
final class KeylessRows implements AutoCloseable {
    // A stored number must not be zero.
    private static final int BIAS = 1 << 30;

    private KeyTable gains = new KeyTable();
    private boolean emptied;

    KeylessRows(Past past, String table, long afterLsn) {
        ChangeQueue queue = past.context().queue();
        long start = past.commitAt(new PointInTime.Lsn(afterLsn)).lsn();
        HistoryCursor.Listener counter = (lsn, change) -> {
            if (lsn > afterLsn) {
                count(change);
            }
        };
        new HistoryCursor(queue, start, List.of(table), counter, () -> false)
                .readTo(queue.head().lsn());
    }

    /** Whether a copy of a row that the span left is gone. */
    boolean claimLoss(Row row) {
        return emptied ? !claimGain(row) : claim(row, -1);
    }

    boolean claimGain(@Nullable Row row) {
        return row != null && claim(row, 1);
    }

    @Override
    public void close() {
        gains.close();
    }

    private boolean claim(Row row, int sign) {
        boolean found = Integer.signum(gainOf(row)) == sign;
        if (found) {
            add(row, -sign);
        }
        return found;
    }

    private void count(Change change) {
        switch (change) {
            case Change.Insert(Row after) -> add(after, 1);
            case Change.Delete(Row before) -> add(before, -1);
            case Change.Update(Row before, Row after) -> {
                add(before, -1);
                add(after.over(before), 1);
            }
            case Change.Truncate _ -> {
                gains.close();
                gains = new KeyTable();
                emptied = true;
            }
            case Change.Alter _ -> {}
        }
    }

    private int gainOf(Row row) {
        int stored = gains.get(KeyTable.keyOf(row));
        return stored == KeyTable.NONE ? 0 : stored - BIAS;
    }

    private void add(Row row, int copies) {
        gains.put(KeyTable.keyOf(row), gainOf(row) + copies + BIAS);
    }
}
