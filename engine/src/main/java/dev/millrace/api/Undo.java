package dev.millrace.api;

import java.util.List;
import java.util.Optional;

/** Reverses a span of changes in the source, cell by cell. */
public interface Undo extends AutoCloseable {
    /** The rows that the undo inserts, updates and deletes in one table, and how many cells or rows it leaves. */
    record TableCounts(String table, long inserts, long updates, long deletes, long left) {}

    /** A cell, or for the empty column a row, that has changed since the span and so stays as it is. */
    record Left(String table, String key, String column, String reason) {}

    /**
     * What an undo does or would do.
     *
     * @param changes the first few that the undo makes
     * @param left the first few that it leaves
     * @param applied the undo's own changes in the queue, by which it can be undone; empty in a preview
     * @param notes sentences about changes just outside the span, which may have been meant too
     */
    record Report(
            Flashback.Moment after,
            Flashback.Moment to,
            List<TableCounts> tables,
            List<ChangeView> changes,
            List<Left> left,
            List<Flashback.Span> applied,
            List<String> notes) {}

    /** What {@link #apply} would do now. It writes nothing. */
    Report preview();

    /** Makes the changes as one transaction. */
    Report apply();

    /** How far a call has come. It never waits. */
    Optional<Progress> progress();

    /** Cancels a call that is under way, unless it has begun to commit. */
    @Override
    void close();
}
