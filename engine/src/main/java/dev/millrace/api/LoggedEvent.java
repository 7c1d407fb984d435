package dev.millrace.api;

import java.time.Instant;

/**
 * One entry of a dictionary's event log. It may name a row's key, and holds no other row value.
 *
 * @param id rises by one with each event
 * @param user the account that asked for it, or empty if the engine acted by itself
 * @param subscription empty if it concerns the whole dictionary
 * @param table empty if it concerns no single table
 * @param key empty if it concerns no single row
 */
public record LoggedEvent(
        long id, Instant time, Kind kind, String user, String subscription, String table, String key, String message) {
    public enum Kind {
        ALERT,
        ALL_CLEAR,
        /** A table was held for a question that is about neither a restore nor a schema change. */
        HOLD,
        /** What was done about a stopped change, a question or a conflict. */
        DECISION,
        COMPARE,
        /** A repair or a reload. */
        REPAIR,
        SCHEMA_CHANGE,
        /** A table, source or target was found to have been restored from a backup. */
        RESTORE,
        CUTOVER,
        REWIND,
        UNDO,
        /** The timer was started or stopped, or a subscription or table was paused or resumed. */
        CONTROL,
        /** A definition or a setting was changed. */
        SETTINGS
    }
}
