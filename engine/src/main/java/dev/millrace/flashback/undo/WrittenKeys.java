package dev.millrace.flashback.undo;

import dev.millrace.api.Flashback;
import dev.millrace.apply.row.Changes;
import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.flashback.HistoryCursor;
import dev.millrace.flashback.KeyTable;
import dev.millrace.queue.ChangeQueue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The keys that an undo has written, or would have. By them it sees its own work, and finds that in the queue. */
final class WrittenKeys implements AutoCloseable {
    private static final int HAS_ROW = 1;
    private static final int VACATED = 2;
    private static final int FOUND = 3;

    private final Map<String, KeyTable> tables = new LinkedHashMap<>();
    private long changes;

    void add(@Nullable Row from, @Nullable Row to) {
        changes++;
        if (from != null && (to == null || !KeyTable.keyOf(from).equals(KeyTable.keyOf(to)))) {
            put(from, VACATED);
        }
        if (to != null) {
            put(to, HAS_ROW);
        }
    }

    /** Whether the undo has left the key with a row. */
    boolean isTaken(Row key) {
        return stateOf(key) == HAS_ROW;
    }

    boolean isVacated(Row key) {
        return stateOf(key) == VACATED;
    }

    /** The stretches of the queue that hold the first change of each key after an LSN, and no other of these tables. */
    List<Flashback.Span> findIn(ChangeQueue queue, long afterLsn) {
        List<String> names = List.copyOf(tables.keySet());
        List<Flashback.Span> spans = new ArrayList<>();
        HistoryCursor.Listener finder = new HistoryCursor.Listener() {
            private long start = -1;
            private long found;

            @Override
            public void changed(long lsn, Change change) {
                List<Row> rows = Changes.rowsOf(change);
                // Keys are used twice where one row takes over another's.
                boolean own = rows.stream().anyMatch(row -> isTaken(row) || isVacated(row))
                        || (start >= 0 && found < changes && rows.stream().anyMatch(row -> stateOf(row) == FOUND));
                if (!own) {
                    start = -1;
                    return;
                }
                found++;
                rows.forEach(row -> put(row, FOUND));
                if (start < 0) {
                    start = lsn - 1;
                } else {
                    spans.removeLast();
                }
                spans.add(Flashback.Span.of(start, lsn, names));
            }
        };
        new HistoryCursor(queue, afterLsn, names, finder, () -> false)
                .readTo(queue.head().lsn());
        return List.copyOf(spans);
    }

    @Override
    public void close() {
        tables.values().forEach(KeyTable::close);
    }

    private int stateOf(Row key) {
        KeyTable table = tables.get(key.schema().name());
        return table == null ? KeyTable.NONE : table.get(KeyTable.keyOf(key));
    }

    private void put(Row key, int state) {
        tables.computeIfAbsent(key.schema().name(), _ -> new KeyTable()).put(KeyTable.keyOf(key), state);
    }
}
