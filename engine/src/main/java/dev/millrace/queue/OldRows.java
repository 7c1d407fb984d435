package dev.millrace.queue;

import dev.millrace.change.TableSchema;

/** When a restructure must queue a table's old rows ahead of itself. */
public final class OldRows {
    private OldRows() {}

    /** Whether every cell goes on as it is, under the same key, so that the old rows can be had from the new. */
    public static boolean survive(TableSchema before, TableSchema after) {
        return before.charset().equals(after.charset())
                && before.keyNames().equals(after.keyNames())
                && after.columns().containsAll(before.columns());
    }
}
