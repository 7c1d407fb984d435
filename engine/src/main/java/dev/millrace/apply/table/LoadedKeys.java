package dev.millrace.apply.table;

import com.carrotsearch.hppc.LongHashSet;
import dev.millrace.apply.row.Changes;
import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;

/**
 * The keys that changes have touched since a table's first load began. A chunk's other rows cannot be in the target
 * yet, so they go in without being looked for.
 */
public final class LoadedKeys {
    private static final int MAX_KEYS = 500_000;

    private final LongHashSet touched = new LongHashSet();

    private long rows;

    /** Counts rows that the load has committed, and returns how many there are so far. */
    public long count(long more) {
        rows += more;
        return rows;
    }

    public void touch(Change change) {
        if (touched.size() < MAX_KEYS) {
            Changes.rowsOf(change).forEach(row -> touched.add(RowKey.of(row).hash64()));
        }
    }

    public boolean isEmpty() {
        return touched.isEmpty();
    }

    public boolean mayBeInTarget(Row row) {
        return touched.size() >= MAX_KEYS || touched.contains(RowKey.of(row).hash64());
    }
}
