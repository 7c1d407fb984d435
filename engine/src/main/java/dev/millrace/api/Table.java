package dev.millrace.api;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table in a session, which sees the session's own writes. Values go by column name, as the Java types of
 * {@link ColumnType}; any exact number does for a numeric column.
 */
public interface Table extends TableReader {
    /** The first live record that has these values. By the table's identity, this takes no scan. */
    Optional<Entry> seek(Map<String, ? extends @Nullable Object> values);

    /** Adds a record whose other fields are blank. The number returned serves until the transaction ends. */
    long append(Map<String, ? extends @Nullable Object> values);

    void update(long number, Map<String, ? extends @Nullable Object> values);

    void delete(long number);

    void recall(long number);
}
