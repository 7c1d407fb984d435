package dev.millrace.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a reload would do to the rows that the target has now. */
public record ReloadPreview(List<Table> tables) {
    /**
     * One table of the target.
     *
     * @param rows how many the target has, or -1 if they cannot be counted
     * @param emptied false if the table is repaired in place: others write to it, or a table that stays refers to it
     * @param repair what that repair would write, or null if the table is emptied or could not be compared
     */
    public record Table(String table, long rows, boolean emptied, CompareReport.@Nullable TableCounts repair) {}

    /** How many rows it would delete, as far as they can be counted. */
    public long rowsDeleted() {
        return tables.stream()
                .mapToLong(table -> table.emptied()
                        ? Math.max(0, table.rows())
                        : table.repair() == null ? 0 : table.repair().extra())
                .sum();
    }
}
