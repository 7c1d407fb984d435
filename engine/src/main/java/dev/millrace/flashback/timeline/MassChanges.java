package dev.millrace.flashback.timeline;

import dev.millrace.api.Flashback;
import dev.millrace.api.PointInTime;
import dev.millrace.api.Undo;
import dev.millrace.change.Change;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.flashback.HistoryCursor;
import dev.millrace.flashback.KeyTable;
import dev.millrace.flashback.span.RowVersions;
import dev.millrace.queue.CommitCounts;
import dev.millrace.spi.Source;
import dev.millrace.spi.SourceContext;
import dev.millrace.state.StateFile;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices when more than half of a large table's rows are updated or deleted in one burst. One thread looks, while any
 * may add and read.
 */
public final class MassChanges {
    private static final Logger LOG = LoggerFactory.getLogger(MassChanges.class);
    private static final long LARGE_TABLE_ROWS = 1000;
    /** Fewer updates and deletes in a second are a clerk's work, and no part of a burst. */
    private static final long BURST_CHANGES = 20;

    private static final Duration BURST_PAUSE = Duration.ofMinutes(1);
    /** A table that is never at rest would in the end have had most of its rows changed. */
    private static final Duration MAX_BURST = Duration.ofMinutes(10);

    private static final Duration KEPT = Duration.ofDays(1);
    private static final int MAX_KEPT = 100;

    private record Stored(String queueId, List<Flashback.MassChange> changes) {}

    private static final class Burst {
        final Flashback.Moment after;
        final CommitCounts.Counts counts = new CommitCounts.Counts();
        Flashback.Moment to;
        long mostAtOnce;
        // It is looked at again once it has more changes than this.
        long threshold = LARGE_TABLE_ROWS / 2;
        Flashback.@Nullable MassChange noticed;

        Burst(Flashback.Moment after) {
            this.after = after;
            to = after;
        }

        long changes() {
            return counts.updates + counts.deletes;
        }
    }

    private final SourceContext context;
    private final StateFile<Stored> file;
    private final Queue<Bucket> arrived = new ConcurrentLinkedQueue<>();
    private final Map<String, Burst> bursts = new HashMap<>();
    private final List<RowVersions.Stretch> undos = new CopyOnWriteArrayList<>();
    private final List<Flashback.MassChange> noticed = new CopyOnWriteArrayList<>();

    public MassChanges(SourceContext context, Path path) {
        this.context = context;
        file = new StateFile<>(context.disk(), path, Stored.class);
        try {
            file.read()
                    .filter(stored -> stored.queueId().equals(context.queue().id()))
                    .ifPresent(stored -> noticed.addAll(stored.changes()));
        } catch (ProblemException damaged) {
            LOG.warn("Earlier notices of mass changes are lost. {}", damaged.problem());
        }
    }

    /** Those of the last day that have not been undone, oldest first. */
    public List<Flashback.MassChange> recent() {
        Instant since = context.clock().instant().minus(KEPT);
        return noticed.stream()
                .filter(change -> change.to().time().isAfter(since))
                .toList();
    }

    /** Runs an undo, whose own changes are no accident, and withdraws the notices of what it has reversed. */
    public Undo.Report undoing(Supplier<Undo.Report> apply) {
        long before = context.queue().head().lsn();
        RowVersions.Stretch open = new RowVersions.Stretch(before, Long.MAX_VALUE);
        undos.add(open);
        try {
            Undo.Report report = apply.get();
            report.applied().forEach(span -> {
                if (span.after() instanceof PointInTime.Lsn(long after)
                        && span.to() instanceof PointInTime.Lsn(long to)) {
                    undos.add(new RowVersions.Stretch(after, to));
                }
            });
            withdraw(report);
            return report;
        } finally {
            undos.remove(open);
        }
    }

    void add(Bucket bucket) {
        arrived.add(bucket);
    }

    /** Takes in what has been counted since the last look. */
    public synchronized void look(BooleanSupplier cancelled) {
        if (undos.stream().anyMatch(undo -> undo.toLsn() == Long.MAX_VALUE)) {
            return;
        }
        Set<String> grown = new LinkedHashSet<>();
        for (Bucket bucket = arrived.poll(); bucket != null; bucket = arrived.poll()) {
            take(bucket, grown);
        }
        boolean changed = false;
        for (String table : grown) {
            changed |= judge(table, Objects.requireNonNull(bursts.get(table)), cancelled);
        }
        if (changed) {
            save();
        }
    }

    private void take(Bucket bucket, Set<String> grown) {
        undos.removeIf(undo -> undo.toLsn() <= bucket.afterLsn());
        if (undos.stream().anyMatch(undo -> undo.afterLsn() < bucket.toLsn())) {
            return;
        }
        Instant time = Instant.ofEpochMilli(bucket.millis());
        bucket.tables().forEach((table, counts) -> {
            if (counts.updates + counts.deletes < BURST_CHANGES) {
                return;
            }
            Burst burst = bursts.get(table);
            if (burst == null
                    || time.isAfter(burst.to.time().plus(BURST_PAUSE))
                    || (burst.noticed == null && time.isAfter(burst.after.time().plus(MAX_BURST)))) {
                burst = new Burst(new Flashback.Moment(bucket.afterLsn(), time));
                bursts.put(table, burst);
            }
            burst.counts.add(counts);
            burst.to = new Flashback.Moment(bucket.toLsn(), time);
            burst.mostAtOnce = Math.max(burst.mostAtOnce, counts.updates + counts.deletes);
            grown.add(table);
        });
    }

    /** Returns whether it has raised or extended a notice. */
    private boolean judge(String table, Burst burst, BooleanSupplier cancelled) {
        Flashback.MassChange known = burst.noticed;
        if (known != null) {
            return !burst.to.time().isAfter(burst.after.time().plus(MAX_BURST))
                    && noticed.remove(known)
                    && notice(table, burst, known.rows());
        }
        if (burst.changes() <= burst.threshold) {
            return false;
        }
        try {
            Source.Chunk first = context.source().read(table, "");
            long rows = Math.max(first.total(), first.estimate()) + burst.counts.deletes - burst.counts.inserts;
            long half = Math.max(rows, LARGE_TABLE_ROWS) / 2;
            // Only so many changes as that can be a few rows changed over and over.
            boolean most = rows >= LARGE_TABLE_ROWS
                    && burst.changes() > half
                    && (burst.mostAtOnce > half || distinctRows(table, burst, half, cancelled) > half);
            burst.threshold = burst.changes() > half ? 2 * burst.changes() : half;
            return most && notice(table, burst, rows);
        } catch (ProblemException failure) {
            LOG.debug("Could not size up the changes of {}: {}", table, failure.problem());
            burst.threshold = 2 * burst.changes();
            return false;
        }
    }

    private boolean notice(String table, Burst burst, long rows) {
        Set<Flashback.Kind> kinds = EnumSet.noneOf(Flashback.Kind.class);
        // The few of another kind are what clerks did meanwhile.
        if (10 * burst.counts.updates >= burst.changes()) {
            kinds.add(Flashback.Kind.UPDATE);
        }
        if (10 * burst.counts.deletes >= burst.changes()) {
            kinds.add(Flashback.Kind.DELETE);
        }
        if (10 * burst.counts.inserts >= burst.changes()) {
            kinds.add(Flashback.Kind.INSERT);
        }
        Flashback.MassChange change =
                new Flashback.MassChange(table, Math.min(rows, burst.changes()), rows, burst.after, burst.to, kinds);
        burst.noticed = change;
        return noticed.add(change);
    }

    /** Stops counting once there are more than enough. */
    private long distinctRows(String table, Burst burst, long enough, BooleanSupplier cancelled) {
        try (KeyTable keys = new KeyTable()) {
            HistoryCursor.Listener counter = (_, change) -> {
                if (change instanceof Change.Update(Row before, Row _)) {
                    keys.put(KeyTable.keyOf(before), 1);
                } else if (change instanceof Change.Delete(Row before)) {
                    keys.put(KeyTable.keyOf(before), 1);
                }
            };
            HistoryCursor cursor =
                    new HistoryCursor(context.queue(), burst.after.lsn(), List.of(table), counter, cancelled);
            while (keys.size() <= enough && cursor.lsn() < burst.to.lsn()) {
                cursor.readTo(cursor.lsn() + 1);
            }
            return keys.size();
        }
    }

    private synchronized void withdraw(Undo.Report report) {
        Set<String> tables =
                report.tables().stream().map(Undo.TableCounts::table).collect(Collectors.toSet());
        bursts.keySet().removeAll(tables);
        if (noticed.removeIf(change -> tables.contains(change.table())
                && report.after().lsn() <= change.after().lsn()
                && report.to().lsn() >= change.to().lsn())) {
            try {
                save();
            } catch (ProblemException failure) {
                LOG.warn("A notice that was withdrawn may come back. {}", failure.problem());
            }
        }
    }

    private void save() {
        List<Flashback.MassChange> recent = recent();
        List<Flashback.MassChange> kept = recent.subList(Math.max(0, recent.size() - MAX_KEPT), recent.size());
        noticed.retainAll(kept);
        file.write(new Stored(context.queue().id(), kept));
    }
}
