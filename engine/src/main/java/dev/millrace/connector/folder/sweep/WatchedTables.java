package dev.millrace.connector.folder.sweep;

import dev.millrace.change.ProblemException;
import dev.millrace.connector.folder.read.FileWatch;
import dev.millrace.connector.folder.shadow.ShadowStore;
import dev.millrace.connector.folder.shadow.TableOrder;
import dev.millrace.connector.folder.sweep.ReadCoverage.Moment;
import dev.millrace.disk.Disk;
import dev.millrace.spi.Source;
import dev.millrace.spi.inventory.Relation;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The published tables, the order in which to read them, and whose turn it is for a look that nothing prompts. */
public final class WatchedTables {
    private static final int MAX_IDLE_STAMPS = 100;
    private static final Duration REREAD_PERIOD = Duration.ofSeconds(2);
    private static final Duration BACKGROUND_PERIOD = Duration.ofSeconds(30);

    private final Disk disk;
    private final Path home;
    private final ShadowStore store;
    private final StoredForeignKeys relations;
    private List<Relation> orderedBy = List.of();
    private final SortedMap<String, WatchedTable> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private TableOrder order = new TableOrder(List.of(), List.of());
    private List<WatchedTable> childrenFirst = List.of();
    private long orderedAt = -1;
    private final SweepLimits limits;
    private final RereadBudget rereads;
    private final RereadBudget background;
    // For other threads.
    private volatile Map<String, WatchedTable> published = Map.of();
    private Moment pass = Moment.NEVER;
    private Instant passEndedAt = Instant.EPOCH;
    // The first pass that queued changes from a partial look, since the last whole pass ended.
    private long partialSince = 1;
    private int nextIdle;

    public WatchedTables(Disk disk, Path home, ShadowStore store, StoredForeignKeys relations) {
        this.relations = relations;
        this.disk = disk;
        this.home = home;
        this.store = store;
        this.limits = SweepLimits.of(disk);
        this.rereads = new RereadBudget(limits, limits.rereadBytesPerSecond(), REREAD_PERIOD);
        this.background = new RereadBudget(limits, limits.backgroundBytesPerSecond(), BACKGROUND_PERIOD);
    }

    public void publish(List<Source.Published> tables) {
        Map<String, WatchedTable> old = new HashMap<>(byName);
        byName.clear();
        for (Source.Published table : tables) {
            WatchedTable watch = old.get(table.table().name());
            if (watch == null || !watch.published().equals(table)) {
                watch = new WatchedTable(disk, home, table, limits);
            }
            byName.put(watch.name(), watch);
        }
        orderedAt = -1;
        published = new TreeMap<>(byName);
    }

    @Nullable
    public WatchedTable get(String table) {
        return byName.get(table);
    }

    public Collection<WatchedTable> all() {
        return byName.values();
    }

    public SchemaTraits traits() {
        return new SchemaTraits(disk, home, byName, store);
    }

    public TableOrder order() {
        if (orderedAt != store.schemaChanges() || !orderedBy.equals(relations.all())) {
            orderedBy = relations.all();
            order = new TableOrder(
                    all().stream()
                            .flatMap(watch -> store.schema(watch.name()).stream())
                            .toList(),
                    orderedBy);
            childrenFirst = all().stream()
                    .sorted(Comparator.comparingInt(watch -> -order.depth(watch.name())))
                    .toList();
            orderedAt = store.schemaChanges();
        }
        return order;
    }

    /** A pass that reads in this order sees the parent of every child that it sees. */
    public List<WatchedTable> childrenFirst() {
        order();
        return childrenFirst;
    }

    /** The start of the oldest complete look at these tables, or empty until each has had one. Any thread may ask. */
    public Optional<Instant> checkedAt(Collection<String> tables) {
        Map<String, WatchedTable> known = published;
        List<Instant> times = tables.stream()
                .flatMap(table -> Optional.ofNullable(known.get(table)).flatMap(WatchedTable::checkedAt).stream())
                .toList();
        return times.size() < tables.size() ? Optional.empty() : times.stream().min(Comparator.naturalOrder());
    }

    /** Starts a pass, and gives their turns to the tables that are read although their times have not moved. */
    public void beginPass(Instant now) {
        // A slow pass must not earn the next one more to read, so it counts for no longer than the rest after it.
        Duration step = pass.pass() == 0
                ? Duration.ZERO
                : Collections.min(List.of(
                        Duration.between(pass.time(), now).abs(),
                        Duration.between(passEndedAt, now).abs().multipliedBy(2)));
        pass = new Moment(pass.pass() + 1, now);
        passEndedAt = now;
        List<WatchedTable> trusted = new ArrayList<>();
        List<WatchedTable> untrusted = new ArrayList<>();
        for (WatchedTable table : all()) {
            table.pace().beginPass(step);
            (table.pace().isTrusted() ? trusted : untrusted).add(table);
        }
        noteMoved(toStamp(untrusted, now), now);
        rereads.grant(untrusted, step, now);
        background.grant(trusted, step, now);
    }

    public void endPass(Instant now) {
        passEndedAt = now;
    }

    Moment pass() {
        return pass;
    }

    /**
     * Whether the queue will hold a whole pass once this one's changes are in it: a complete look at every table that
     * began no earlier than the first partial look since the last.
     */
    boolean endsWholePass() {
        partialSince = store.isPartial() ? partialSince : pass.pass();
        return all().stream().allMatch(table -> table.queuedThroughPass() >= partialSince);
    }

    /** Asking for a file's time may take a round trip, and is only a hint, so idle tables take turns. */
    private List<WatchedTable> toStamp(List<WatchedTable> tables, Instant now) {
        List<WatchedTable> chosen = new ArrayList<>();
        List<WatchedTable> idle = new ArrayList<>();
        tables.forEach(table -> (table.pace().isBusy(now) ? chosen : idle).add(table));
        for (int i = 0; i < Math.min(idle.size(), MAX_IDLE_STAMPS); i++) {
            nextIdle = (nextIdle + 1) % idle.size();
            chosen.add(idle.get(nextIdle));
        }
        return chosen;
    }

    private void noteMoved(List<WatchedTable> tables, Instant now) {
        List<Path> files = tables.stream()
                .flatMap(table -> table.files().all().stream())
                .map(FileWatch::file)
                .toList();
        try {
            Iterator<Optional<Disk.Stamp>> stamps = disk.stat(files).iterator();
            for (WatchedTable table : tables) {
                for (FileWatch file : table.files().all()) {
                    if (file.differsFrom(stamps.next())) {
                        table.noteMoved(now);
                    }
                }
            }
        } catch (IOException | ProblemException toBeMetInTheLooks) {
            tables.forEach(WatchedTable::requestLook);
        }
    }
}
