package dev.millrace.api.extension;

import dev.millrace.change.Column;
import dev.millrace.change.Row;
import org.jspecify.annotations.Nullable;

/**
 * A row on its way to the target, which may be rewritten. Values have the Java types that
 * {@link dev.millrace.change.ColumnType} names, and the case of a name does not matter.
 */
public interface RowImage {
    /** The row as it stands. */
    Row row();

    /**
     * Null for no value. It also reads the columns that the article sends and the target's table lacks. Reading a cell
     * that {@link #isAbsent} stops the subscription.
     */
    @Nullable
    Object get(String column);

    /** Whether the source left the cell out, as PostgreSQL does with most old values and with large unchanged ones. */
    boolean isAbsent(String column);

    /** Nothing is cut or rounded: a value that the column cannot hold is a clash. */
    void set(String column, @Nullable Object value);

    /** Fills a column that the target's table has and the source's lacks. */
    void add(Column column, @Nullable Object value);

    /** Sends the row to another table, which is created if absent. An update between two tables moves its row. */
    void redirect(String table);

    /** Says that the target has no place for this image, which turns an update into an insert or a delete. */
    void leaveOut();
}
