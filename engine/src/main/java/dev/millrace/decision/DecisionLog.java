package dev.millrace.decision;

import dev.millrace.api.Decision;
import dev.millrace.api.DecisionRecord;
import dev.millrace.apply.StopCause;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.disk.Disk;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.queue.QueueCursor;
import dev.millrace.queue.QueueEntry;
import dev.millrace.state.Actor;
import dev.millrace.state.StateFile;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A subscription's decisions, and the changes that they skipped. The queue itself never changes. */
public final class DecisionLog {
    /**
     * @param firstLsn with {@code lastLsn}, the changes that the decision covers
     * @param keptAfterLsn where the skipped changes start in our queue of those
     */
    private record Entry(DecisionRecord record, String queueId, long firstLsn, long lastLsn, long keptAfterLsn) {
        Entry {
            Objects.checkFromToIndex(firstLsn, lastLsn, Long.MAX_VALUE);
        }
    }

    private record Stored(List<Entry> entries) {}

    private final Disk disk;
    private final InstantSource clock;
    private final ChangeQueue queue;
    private final Path skipped;
    private final StateFile<Stored> file;
    private final TreeMap<Long, Entry> byFirstLsn = new TreeMap<>();
    private volatile List<Entry> entries;

    public DecisionLog(Disk disk, InstantSource clock, Path folder, ChangeQueue queue) {
        this.disk = disk;
        this.clock = clock;
        this.queue = queue;
        skipped = folder.resolve("skipped");
        file = new StateFile<>(disk, folder.resolve("decisions.json"), Stored.class);
        entries = file.read().map(Stored::entries).orElse(List.of());
        entries.forEach(this::index);
    }

    public List<DecisionRecord> records() {
        return entries.stream().map(Entry::record).toList();
    }

    public @Nullable Decision about(long lsn) {
        if (byFirstLsn.isEmpty()) {
            return null;
        }
        Map.Entry<Long, Entry> nearest = byFirstLsn.floorEntry(lsn);
        return nearest != null && lsn <= nearest.getValue().lastLsn()
                ? nearest.getValue().record().decision()
                : null;
    }

    public void record(Decision decision, StopCause stop, String table) {
        record(decision, stop, table, Actor.current());
    }

    public void record(Decision decision, StopCause stop, String table, String user) {
        boolean whole = decision.kind() == Decision.Kind.SKIP_TRANSACTION;
        long lastLsn = stop.lsn();
        long keptAfterLsn = 0;
        long count = 0;
        Map<String, Long> byTable = new HashMap<>();
        if (whole || decision.kind() == Decision.Kind.SKIP) {
            try (ChangeQueue kept = ChangeQueue.open(disk, clock, skipped)) {
                QueueCursor cursor = queue.cursorAfter(stop.afterLsn());
                keptAfterLsn = kept.head().lsn();
                kept.begin();
                while (cursor.next() instanceof QueueEntry.Changed(long lsn, Change change, int _)) {
                    if (whole || lsn == stop.lsn()) {
                        kept.append(change);
                        lastLsn = lsn;
                        count++;
                        byTable.merge(change.table().name(), 1L, Long::sum);
                    }
                }
                kept.commit("", "");
                kept.sync();
            }
        }
        DecisionRecord record =
                new DecisionRecord(clock.instant(), user, decision, table, stop.problem(), count, null, byTable);
        Entry entry = new Entry(record, queue.id(), whole ? stop.afterLsn() + 1 : stop.lsn(), lastLsn, keptAfterLsn);
        save(Stream.concat(entries.stream(), Stream.of(entry)).toList());
        index(entry);
    }

    /** Hands over what the decision at an LSN skipped, a batch at a time. */
    public void readSkipped(long lsn, Consumer<List<Change>> batches) {
        read(skippedAt(lsn), batches);
    }

    /** As {@link #readSkipped}, and then notes the replay. */
    public void replay(long lsn, Consumer<List<Change>> batches) {
        Entry entry = skippedAt(lsn);
        read(entry, batches);
        DecisionRecord old = entry.record();
        DecisionRecord done = new DecisionRecord(
                old.time(),
                old.user(),
                old.decision(),
                old.table(),
                old.cause(),
                old.skipped(),
                clock.instant(),
                old.skippedByTable());
        Entry replayed = new Entry(done, entry.queueId(), entry.firstLsn(), entry.lastLsn(), entry.keptAfterLsn());
        save(entries.stream().map(each -> each.equals(entry) ? replayed : each).toList());
    }

    private Entry skippedAt(long lsn) {
        return entries.reversed().stream()
                .filter(candidate -> candidate.record().decision().lsn() == lsn
                        && candidate.record().skipped() > 0)
                .findFirst()
                .orElseThrow(() -> Code.NOT_FOUND.exception(
                        "No decision skipped anything at LSN %d.".formatted(lsn),
                        "Look the LSN up in the log of decisions."));
    }

    private void read(Entry entry, Consumer<List<Change>> batches) {
        try (ChangeQueue kept = ChangeQueue.open(disk, clock, skipped)) {
            QueueCursor cursor = kept.cursorAfter(entry.keptAfterLsn());
            List<Change> batch = new ArrayList<>();
            while (cursor.next() instanceof QueueEntry.Changed changed) {
                batch.add(changed.change());
                if (batch.size() == 1_000) {
                    batches.accept(List.copyOf(batch));
                    batch.clear();
                }
            }
            batches.accept(batch);
        }
    }

    private void save(List<Entry> all) {
        file.write(new Stored(all));
        entries = all;
    }

    private void index(Entry entry) {
        // A retry changes nothing, and must not undo an earlier edit of the same change.
        if (entry.queueId().equals(queue.id()) && entry.record().decision().kind() != Decision.Kind.RETRY) {
            byFirstLsn.subMap(entry.firstLsn(), true, entry.lastLsn(), true).clear();
            byFirstLsn.put(entry.firstLsn(), entry);
        }
    }
}
