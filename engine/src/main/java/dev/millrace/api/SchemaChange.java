package dev.millrace.api;

import java.util.List;

/**
 * A restructure of one table that waits for an answer, with what each answer would do in the target.
 *
 * @param columns each with its type before and after, or null where it is absent
 * @param rows how many the target's table has, or -1 if they cannot be counted
 * @param options those that lose least come first
 */
public record SchemaChange(String table, List<CellView> columns, long rows, List<Option> options) {
    /**
     * One way to make the change.
     *
     * @param effects what happens to the target's table, such as "column CITY is dropped"
     * @param destroys whether values in the target are lost
     * @param sql the statements that will run, or none if the target takes no SQL
     */
    public record Option(HoldAnswer answer, List<String> effects, boolean destroys, List<String> sql) {}
}
