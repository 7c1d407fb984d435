package dev.millrace.connector.postgres;

import java.util.Map;

/**
 * Tells when a column's values were all replaced while its name and type stayed, of which the stream says nothing.
 *
 * @param file changes when the table is rewritten, but also when it is truncated or vacuumed in full
 * @param columns by name and type
 */
record Casting(String file, Map<String, Stamp> columns) {
    /** {@code version} changes with any ALTER of the column, be it only of its default. */
    record Stamp(int number, String version) {}

    /** Whether a column was since dropped and added again, or rewritten by ALTER COLUMN TYPE with USING. */
    boolean replacesValuesOf(Casting old) {
        return columns.entrySet().stream().anyMatch(column -> {
            Stamp now = column.getValue();
            Stamp before = old.columns.getOrDefault(column.getKey(), now);
            return now.number() != before.number() || (!now.equals(before) && !file.equals(old.file));
        });
    }
}
