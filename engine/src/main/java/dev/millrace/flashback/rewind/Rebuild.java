package dev.millrace.flashback.rewind;

import dev.millrace.api.Flashback;
import dev.millrace.api.PointInTime;
import dev.millrace.api.Progress;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.SpillBuffer;
import dev.millrace.flashback.Epochs;
import dev.millrace.flashback.HistoryCursor;
import dev.millrace.flashback.Losses;
import dev.millrace.flashback.Past;
import dev.millrace.flashback.UnreachableException;
import dev.millrace.queue.HistoryNote;
import dev.millrace.spi.Source;
import dev.millrace.types.PostgresTypes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Tables as they were at one whole pass, rebuilt into a temporary file while capture goes on. For one thread. */
public final class Rebuild implements AutoCloseable {
    private final Past past;
    private final Source source;
    private final PointInTime point;
    private final Commit commit;
    private final SpillBuffer file;
    private final List<String> chosen;
    private final Map<String, TableRebuild> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    // The first load of a table that was locked or away stands at a later commit than that of the others.
    private final Map<String, Long> loadedAt = new HashMap<>();
    private final List<String> notes = new ArrayList<>();
    private final BooleanSupplier cancelled;
    private Flashback.Moment moment;
    private volatile @Nullable Progress progress;

    /** Settles the moment and the tables, and reads no changes yet. */
    public Rebuild(Past past, PointInTime point, List<String> patterns, BooleanSupplier cancelled) {
        this.past = past;
        this.point = point;
        this.cancelled = cancelled;
        source = past.context().source();
        chosen = past.tables(patterns);
        try {
            commit = past.wholePassAt(point);
        } catch (UnreachableException outside) {
            throw beyondObstacles(outside);
        }
        moment = past.momentOf(commit);
        file = new SpillBuffer(past.scratch());
        for (String table : chosen) {
            choose(
                    table,
                    patterns.stream()
                            .anyMatch(pattern -> !pattern.contains("*") && past.isChosen(List.of(pattern), table)));
        }
        past.epochs().tables().stream()
                .filter(table ->
                        past.isChosen(patterns, table) && chosen.stream().noneMatch(table::equalsIgnoreCase))
                .forEach(table -> notes.add("Table %s is left out, since it is no longer published.".formatted(table)));
        if (tables.isEmpty()) {
            throw chosen.stream()
                    .flatMap(table -> past.epochs().starts(table).stream().limit(1))
                    .min(Comparator.comparing(Epochs.Start::time))
                    .map(start -> new UnreachableException(
                            "None of these tables had been captured by %s.".formatted(point),
                            start.point(),
                            start.time()))
                    .orElseGet(() -> new UnreachableException(
                            "None of these tables has been captured.", "See the status for what holds them up."));
        }
    }

    public Flashback.Moment moment() {
        return moment;
    }

    public List<String> tables() {
        return List.copyOf(tables.keySet());
    }

    /** What was left out, in sentences. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    /** Any thread may ask. */
    public @Nullable Progress progress() {
        return progress;
    }

    /** Rebuilds every table, or refuses. The source that it returns lasts until {@link #close}. */
    public RebuiltSource run() {
        HistoryCursor cursor = null;
        try {
            cursor =
                    new HistoryCursor(past.context().queue(), commit.lsn(), tables.keySet(), new Follower(), cancelled);
            cursor.readTo(past.context().queue().head().lsn());
            for (TableRebuild table : tables.values()) {
                scan(table, cursor);
                noteTrouble(table);
            }
            return new RebuiltSource(past, tables);
        } catch (TableRebuild.Break broken) {
            long lsn = Objects.requireNonNull(cursor).lsn();
            throw refusal(String.valueOf(broken.getMessage()), lsn);
        } catch (ProblemException failure) {
            if (failure.code() == Code.CHANGES_EXPIRED) {
                throw beyondObstacles(past.expired(point));
            }
            if (failure.code() == Code.QUEUE_DAMAGED) {
                long lsn = (cursor == null ? commit.lsn() : cursor.lsn()) + 1;
                throw refusal("The queue is damaged at LSN %d".formatted(lsn), lsn);
            }
            throw failure;
        }
    }

    @Override
    public void close() {
        tables.values().forEach(TableRebuild::close);
        file.close();
    }

    private final class Follower implements HistoryCursor.Listener {
        private final Map<String, TableRebuild> byName = new HashMap<>();
        private long shownLsn = commit.lsn();

        @Override
        public void changed(long lsn, Change change) {
            TableRebuild table = tableOf(change.table());
            if (loadedAt.isEmpty() || lsn > loadedAt.getOrDefault(table.name(), 0L)) {
                table.changed(change);
            }
            if (lsn - shownLsn > 10_000) {
                shownLsn = lsn;
                long total = past.context().queue().head().lsn() - commit.lsn();
                progress = new Progress(Progress.Work.REWIND, table.name(), lsn - commit.lsn(), total);
            }
        }

        @Override
        public void noted(HistoryNote note) {
            tableOf(note.table()).noted(note);
        }

        private TableRebuild tableOf(TableSchema schema) {
            return Objects.requireNonNull(byName.computeIfAbsent(schema.name(), tables::get));
        }
    }

    /** Takes a table in, or leaves it out if it came later and was not asked for by name. */
    private void choose(String table, boolean named) {
        List<Epochs.Start> starts = past.epochs().starts(table);
        if (starts.isEmpty()) {
            if (named) {
                throw new UnreachableException(
                        "Table %s has never been captured.".formatted(table), "See the status for what holds it up.");
            }
            notes.add("Table %s is left out, since it has never been captured.".formatted(table));
            return;
        }
        Epochs.Start start =
                starts.reversed().stream().filter(this::hasBegun).findFirst().orElse(null);
        Epochs.Start first = starts.getFirst();
        if (start != null) {
            tables.put(table, new TableRebuild(table, start.epoch(), file));
            if (start.lsn() > commit.lsn()) {
                loadedAt.put(table, start.lsn());
            }
            if ((start.sharesLsn() || start.cause() == Epochs.Cause.ADDED)
                    && start.lsn() == commit.lsn()
                    && start.time().isAfter(moment.time())) {
                moment = start.moment();
            }
        } else if (first.followsGap()) {
            throw refusal("The history of table %s begins later".formatted(table), first.lsn());
        } else if (named) {
            throw new UnreachableException(
                    "Table %s was first captured after %s.".formatted(table, point), first.point(), first.time());
        } else {
            notes.add("Table %s is left out, since it was first captured later, at %s."
                    .formatted(table, UnreachableException.describe(first.time())));
        }
    }

    private boolean hasBegun(Epochs.Start start) {
        if (point.equals(new PointInTime.Lsn(0)) && start.cause() == Epochs.Cause.FIRST_LOAD) {
            return true;
        }
        if (start.lsn() != commit.lsn()) {
            return start.lsn() < commit.lsn();
        }
        return switch (point) {
            case PointInTime.Now _ -> true;
            case PointInTime.Lsn _ -> !start.sharesLsn();
            case PointInTime.Time(Instant time) ->
                start.cause() == Epochs.Cause.RESTRUCTURED
                        || start.cause() == Epochs.Cause.UNKNOWN
                        || start.cause() == Epochs.Cause.FIRST_LOAD
                        || !Past.isAfter(start.time(), time);
        };
    }

    /** Gives a table its standing rows. The cursor keeps exactly level with each chunk. */
    private void scan(TableRebuild table, HistoryCursor cursor) {
        if (!table.isComplete()
                && source.schema(table.name()).filter(PostgresTypes::isKeyless).isPresent()) {
            source.readWhole(table.name(), snapshot -> {
                cursor.readTo(snapshot.lsn());
                snapshot.scan(chunk -> take(table, chunk));
                table.finish(snapshot.schema(), -1);
            });
        }
        for (String place = ""; !table.isComplete(); ) {
            Source.Chunk chunk = source.read(table.name(), place);
            cursor.readTo(chunk.lsn());
            if (!table.isComplete()) {
                take(table, chunk);
                place = chunk.next();
                if (place == null) {
                    table.finish(chunk.schema(), chunk.total());
                    return;
                }
            }
        }
    }

    /** A table that capture cannot follow, and that has had no change since the moment, may be older than the others. */
    private void noteTrouble(TableRebuild table) {
        if (!table.hasChanged()) {
            source.health().troubles().stream()
                    .filter(trouble -> trouble.table().equalsIgnoreCase(table.name()))
                    .findFirst()
                    .ifPresent(trouble -> notes.add("Table %s is as it was last captured, before this came up: %s"
                            .formatted(table.name(), trouble.problem().message())));
        }
    }

    private void take(TableRebuild table, Source.Chunk chunk) {
        HistoryCursor.requireNotCancelled(cancelled);
        chunk.rows().forEach(table::stands);
        progress = new Progress(
                Progress.Work.REWIND, table.name(), chunk.done(), Math.max(chunk.done(), chunk.estimate()));
    }

    /** The start of history is no nearest moment if something lies between it and now. */
    private UnreachableException beyondObstacles(UnreachableException outside) {
        return outside.nearest().orElse(null) instanceof PointInTime.Lsn(long lsn)
                ? Obstacles.refusal(past, outside.problem().message(), chosen, lsn, cancelled)
                : outside;
    }

    private UnreachableException refusal(String reason, long lsn) {
        // A gap may show only in today's rows, long after it ended.
        boolean gap = chosen.stream().map(Losses::gapIn).anyMatch(reason::equals);
        String message = "%s cannot be rebuilt exactly. %s.".formatted(point, reason);
        return Obstacles.refusal(past, message, chosen, gap ? commit.lsn() : lsn, cancelled);
    }
}
