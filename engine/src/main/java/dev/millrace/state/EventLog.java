package dev.millrace.state;

import dev.millrace.api.LoggedEvent.Kind;

/**
 * Where any feature, on any thread, records what happened in a dictionary. A message is a plain sentence with counts and
 * names, and never a row value. Recording never fails, so it cannot undo or hide the work that it tells of.
 */
public interface EventLog {
    /** For work outside an engine, such as a preview. */
    EventLog NONE = (_, _, _, _, _, _) -> {};

    /** Each text but the message is empty where it does not apply. */
    void record(Kind kind, String user, String subscription, String table, String key, String message);

    /** Records what the {@link Actor} asked for. Call it on the thread that took the request. */
    default void byUser(Kind kind, String subscription, String table, String message) {
        record(kind, Actor.current(), subscription, table, "", message);
    }

    /** Records what the engine found or did by itself. */
    default void byEngine(Kind kind, String subscription, String table, String message) {
        record(kind, "", subscription, table, "", message);
    }
}
