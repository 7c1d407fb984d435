package dev.millrace.flashback;

import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.TableSchema;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.queue.HistoryNote;
import dev.millrace.queue.QueueCursor;
import dev.millrace.queue.QueueEntry;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;

/** Reads some tables' changes and notes on from a commit, for one thread. */
public final class HistoryCursor {
    /** Is told of records in their order. */
    public interface Listener {
        void changed(long lsn, Change change);

        default void noted(HistoryNote note) {}

        default void committed(Commit commit) {}
    }

    private final QueueCursor cursor;
    private final Set<String> tables = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, Boolean> wanted = new HashMap<>();
    private final Listener listener;
    private final BooleanSupplier cancelled;
    private long commitLsn;
    private long lsn;

    public HistoryCursor(
            ChangeQueue queue, long afterLsn, Collection<String> tables, Listener listener, BooleanSupplier cancelled) {
        this.tables.addAll(tables);
        this.listener = listener;
        this.cancelled = cancelled;
        commitLsn = afterLsn;
        lsn = afterLsn;
        cursor = queue.cursorAfter(afterLsn).withNotes(note -> {
            if (isWanted(note.table())) {
                listener.noted(note);
            }
        });
    }

    public static void requireNotCancelled(BooleanSupplier cancelled) {
        if (cancelled.getAsBoolean()) {
            throw Code.CANCELLED.exception("The work was cancelled.", "Start it again when you want it.");
        }
    }

    /** That of the last change or commit that was read. */
    public long lsn() {
        return lsn;
    }

    /** Reads up to the first commit at or after an LSN, or to the head. */
    public void readTo(long wantedLsn) {
        while (commitLsn < wantedLsn) {
            requireNotCancelled(cancelled);
            switch (cursor.next()) {
                case QueueEntry.Changed(long at, Change change, int _) -> {
                    lsn = at;
                    if (isWanted(change.table())) {
                        listener.changed(at, change);
                    }
                }
                case QueueEntry.Committed(Commit commit) -> {
                    commitLsn = commit.lsn();
                    lsn = commitLsn;
                    listener.committed(commit);
                }
                case null -> {
                    return;
                }
            }
        }
    }

    private boolean isWanted(TableSchema table) {
        return wanted.computeIfAbsent(table.name(), tables::contains);
    }
}
