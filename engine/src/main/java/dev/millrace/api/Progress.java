package dev.millrace.api;

/** How far a pass over one table has come, in rows. */
public record Progress(Work work, String table, long done, long total) {
    public enum Work {
        LOAD,
        COMPARE,
        REPAIR,
        /** Rebuilding a table as it was, ahead of its load. */
        REWIND,
        UNDO
    }
}
