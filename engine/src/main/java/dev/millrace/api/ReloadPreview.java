package dev.millrace.api;

import java.util.List;

/** What a reload would do to the rows that the target has now. */
public record ReloadPreview(List<Table> tables) {
    /**
     * One table of the target.
     *
     * @param rows how many the target has, or -1 if they cannot be counted
     * @param emptied false if the table is repaired in place: others write to it, or a table that stays refers to it
     */
    public record Table(String table, long rows, boolean emptied) {}

    /** How many rows it would delete before it loads, as far as they can be counted. */
    public long rowsDeleted() {
        return tables.stream()
                .filter(Table::emptied)
                .mapToLong(table -> Math.max(0, table.rows()))
                .sum();
    }
}
