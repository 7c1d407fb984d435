package dev.millrace.flashback.rewind;

import dev.millrace.api.PointInTime;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.flashback.Epochs;
import dev.millrace.flashback.HistoryCursor;
import dev.millrace.flashback.Losses;
import dev.millrace.flashback.Past;
import dev.millrace.flashback.UnreachableException;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.queue.HistoryNote;
import dev.millrace.types.PostgresTypes;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Finds the nearest later moment to which tables can be rewound: the first whole pass after the last thing in the way. */
final class Obstacles implements HistoryCursor.Listener {
    private final Past past;
    private final Set<String> withOldRows = new HashSet<>();
    private long lastLsn;

    private Obstacles(Past past, long lastLsn) {
        this.past = past;
        this.lastLsn = lastLsn;
    }

    /**
     * The refusal of a point.
     *
     * @param knownLsn where something is known to be in the way
     */
    static UnreachableException refusal(
            Past past, String message, List<String> tables, long knownLsn, BooleanSupplier cancelled) {
        past.look();
        Optional<Epochs.Start> gap = tables.stream()
                .flatMap(table -> past.epochs().starts(table).stream())
                .filter(Epochs.Start::followsGap)
                .max(Comparator.comparingLong(Epochs.Start::lsn).thenComparing(Epochs.Start::time));
        Obstacles obstacles = new Obstacles(
                past, Math.max(knownLsn, gap.map(Epochs.Start::lsn).orElse(0L)));
        // A folder's capture queues every old row, so that only damage would be worth reading the whole queue for.
        if (past.context().queue().hasKnownDamage()
                || tables.stream()
                        .flatMap(table -> past.context().source().schema(table).stream())
                        .anyMatch(PostgresTypes::describes)) {
            obstacles.scan(tables, cancelled);
        }
        Commit nearest = past.firstWholeFrom(obstacles.lastLsn);
        return gap.filter(start -> start.lsn() == nearest.lsn())
                .map(start -> new UnreachableException(message, start.point(), start.time()))
                .orElseGet(() -> new UnreachableException(
                        message,
                        new PointInTime.Lsn(nearest.lsn()),
                        past.momentOf(nearest).time()));
    }

    @Override
    public void changed(long lsn, Change change) {
        boolean covered = change instanceof Change.Alter
                && withOldRows.remove(change.table().name());
        if (!covered && Losses.of(change).isPresent()) {
            lastLsn = lsn;
        }
    }

    @Override
    public void noted(HistoryNote note) {
        if (note.kind() == HistoryNote.Kind.OLD_ROWS_END) {
            withOldRows.add(note.table().name());
        }
    }

    private void scan(List<String> tables, BooleanSupplier cancelled) {
        ChangeQueue queue = past.context().queue();
        long head = queue.head().lsn();
        for (long from = queue.firstCommitFrom(lastLsn).lsn(); from < head; ) {
            HistoryCursor cursor = new HistoryCursor(queue, from, tables, this, cancelled);
            try {
                cursor.readTo(head);
                return;
            } catch (ProblemException failure) {
                if (failure.code() != Code.QUEUE_DAMAGED && failure.code() != Code.CHANGES_EXPIRED) {
                    throw failure;
                }
                lastLsn = cursor.lsn() + 1;
                from = queue.firstCommitFrom(lastLsn).lsn();
            }
        }
    }
}
