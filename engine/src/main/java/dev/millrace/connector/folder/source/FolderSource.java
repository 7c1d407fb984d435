package dev.millrace.connector.folder.source;

import dev.millrace.api.SourceHealth;
import dev.millrace.api.TableEntry;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.Message;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.folder.replq.ReplqBacklog;
import dev.millrace.connector.folder.replq.ReplqCapture;
import dev.millrace.connector.folder.review.SweepHolds;
import dev.millrace.connector.folder.shadow.FolderPosition;
import dev.millrace.connector.folder.shadow.Shadow;
import dev.millrace.connector.folder.shadow.ShadowReads;
import dev.millrace.connector.folder.shadow.ShadowStore;
import dev.millrace.connector.folder.sweep.HeldTables;
import dev.millrace.connector.folder.sweep.StoredForeignKeys;
import dev.millrace.connector.folder.sweep.WatchedTables;
import dev.millrace.disk.Disk;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.queue.QueueCursor;
import dev.millrace.queue.QueueEntry;
import dev.millrace.replq.ReplqGroup;
import dev.millrace.replq.ReplqPosition;
import dev.millrace.replq.ReplqTail;
import dev.millrace.spi.Source;
import dev.millrace.spi.inventory.Relation;
import dev.millrace.spi.inventory.SourceSchema;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.commons.io.function.IOBiFunction;

/**
 * Captures a folder of tables that any program writes. The sweep, OpenADS's queue and our own writer all go through
 * the same shadows, so that nothing is captured twice. It never writes the tables' folder, and between calls it has
 * none of their files open.
 */
public final class FolderSource implements Source {
    private final ChangeQueue queue;
    private final ShadowStore store;
    private final StoredForeignKeys relations;
    private final FolderCapture capture;
    private final FolderCatalog catalog;
    // Fair, so that a writer gets its turn between two passes.
    private final Lock turn = new ReentrantLock(true);
    private final List<Supplier<Optional<Problem>>> unfinishedWrites = new CopyOnWriteArrayList<>();
    private volatile List<TableEntry> published = List.of();
    private volatile SourceHealth health = new SourceHealth(null, 0, List.of());

    private FolderSource(
            Disk disk, InstantSource clock, Path dictionary, Path stateFolder, ChangeQueue queue, long replqFrom)
            throws IOException {
        Path shadows = stateFolder.resolve("shadow");
        Path replqFile = ReplqCapture.fileOf(disk, dictionary);
        SweepHolds holds = new SweepHolds(disk, shadows.resolve("questions.json"));
        this.relations = new StoredForeignKeys(disk, shadows.resolve("relations.json"));
        this.queue = queue;
        this.catalog = new FolderCatalog(disk, dictionary);
        this.store = new ShadowStore(disk, shadows, queue, replqFrom);
        WatchedTables watches =
                new WatchedTables(disk, Objects.requireNonNull(dictionary.getParent()), store, relations);
        this.capture = new FolderCapture(
                clock,
                store,
                watches,
                new ReplqCapture(disk, replqFile, stateFolder, store, watches),
                new HeldTables(holds, relations, watches));
    }

    /**
     * Opens the shadows and rolls them forward to the head of the queue.
     *
     * @param replqFrom the LSN of OpenADS's queue after which its backlog is wanted, if this is the first meeting
     */
    public static FolderSource open(
            Disk disk, InstantSource clock, Path dictionary, Path stateFolder, ChangeQueue queue, long replqFrom) {
        try {
            return new FolderSource(
                    disk, clock, dictionary.toAbsolutePath().normalize(), stateFolder, queue, replqFrom);
        } catch (IOException e) {
            throw ProblemException.io("open the shadows in " + stateFolder, e);
        }
    }

    /** How many committed rows OpenADS's queue holds after an LSN, up to any damage. It needs no open source. */
    public static long replqBacklog(Disk disk, Path dictionary, long afterLsn) {
        try {
            ReplqTail tail = new ReplqTail(disk, ReplqCapture.fileOf(disk, dictionary), ReplqPosition.after(afterLsn));
            long rows = 0;
            for (ReplqGroup group = tail.next(); group != null; group = tail.next()) {
                while (group.nextRow() != null) {
                    rows++;
                }
            }
            return rows;
        } catch (IOException e) {
            throw ProblemException.io("find the queue of " + dictionary, e);
        }
    }

    @Override
    public void publish(List<Published> tables) {
        locked(() -> capture.publish(tables));
        published = tables.stream().map(Published::table).toList();
    }

    @Override
    public boolean capture(boolean thorough) {
        // Asked out of turn, since finishing a write takes one.
        Optional<Problem> obstacle = unfinishedWrites.stream()
                .map(Supplier::get)
                .flatMap(Optional::stream)
                .findFirst();
        return locked(thorough, () -> obstacle.map(capture::waitFor).orElseGet(() -> capture.pass(thorough)));
    }

    /**
     * Has every pass ask first what keeps our own writer from finishing a commit. While something does, nothing is
     * swept, since a power cut may have left that commit's records torn.
     */
    @Override
    public void sweepAfter(Supplier<Optional<Problem>> finishing) {
        unfinishedWrites.add(finishing);
    }

    /** Undoes {@link #sweepAfter} for a writer that has closed. */
    public void stopSweepingAfter(Supplier<Optional<Problem>> finishing) {
        unfinishedWrites.remove(finishing);
    }

    /**
     * Lets our own writer write with no sweep under way, and queues what it changed as one transaction. If that fails,
     * the failure is counted and the next sweep finds the changes. Only the writer's own exceptions come out.
     *
     * @param writing writes the files, releases its record locks, and returns the changed record numbers by table
     */
    public void written(Supplier<? extends Map<String, ? extends Collection<Long>>> writing) {
        written(writing, List.of());
    }

    /** The same, with log entries that follow the rows in their transaction. */
    public void written(Supplier<? extends Map<String, ? extends Collection<Long>>> writing, List<Message> entries) {
        locked(() -> {
            capture.catchUpBeforeWrite();
            capture.handOver(
                    writing.get(), entries.stream().map(Message::asEntry).toList());
        });
    }

    public long headLsn() {
        return queue.head().lsn();
    }

    /** Whether what the queue still holds after a commit includes a log entry. */
    public boolean hasEntryAfter(long lsn) {
        QueueCursor cursor =
                queue.cursorAfter(queue.commitAt(lsn).orElseGet(queue::oldest).lsn());
        for (QueueEntry entry = cursor.next(); entry != null; entry = cursor.next()) {
            if (entry instanceof QueueEntry.Changed changed && Message.in(changed.change()) != null) {
                return true;
            }
        }
        return false;
    }

    @Override
    public Commit mark() {
        return locked(false, capture::mark);
    }

    @Override
    public SourceHealth health() {
        return health;
    }

    @Override
    public Optional<Instant> checkedAt(Collection<String> tables) {
        return capture.checkedAt(tables);
    }

    @Override
    public Optional<Instant> activeAt() {
        return capture.activeAt();
    }

    @Override
    public boolean isWhole(Commit commit) {
        return !FolderPosition.isPartial(commit);
    }

    @Override
    public Optional<TableSchema> schema(String table) {
        return store.schema(table);
    }

    @Override
    public Chunk read(String table, String cursor) {
        return fromShadow(table, (shadow, lsn) -> ShadowReads.read(shadow, lsn, cursor));
    }

    @Override
    public boolean repeats(String table, String cursor) {
        return fromShadow(table, (shadow, _) -> ShadowReads.repeats(shadow.state(), cursor));
    }

    @Override
    public Chunk find(String table, List<Row> keys) {
        return fromShadow(table, (shadow, lsn) -> ShadowReads.find(shadow, lsn, keys));
    }

    @Override
    public void approve(String table) {
        locked(() -> capture.approve(table));
    }

    @Override
    public void ignore(String table) {
        locked(() -> capture.ignore(table));
    }

    @Override
    public List<Relation> relations() {
        return catalog.relationsBetween(published);
    }

    @Override
    public SourceSchema declaredSchema() {
        return catalog.schema();
    }

    @Override
    public List<String> tableNames() {
        return catalog.tableNames();
    }

    @Override
    public void noteTargetRelations(String subscription, List<Relation> declared) {
        relations.note(subscription, declared);
    }

    @Override
    public OptionalLong backlogAfter(long replqLsn) {
        return ReplqBacklog.after(queue, replqLsn);
    }

    @Override
    public long replqLsn(Commit commit) {
        return FolderPosition.replqLsnOf(commit);
    }

    @Override
    public void close() {
        locked(capture::close);
    }

    private void locked(Runnable work) {
        locked(false, () -> {
            work.run();
            return true;
        });
    }

    private <T> T locked(boolean thorough, Supplier<T> work) {
        turn.lock();
        try {
            return work.get();
        } finally {
            try {
                health = capture.health(thorough);
            } finally {
                turn.unlock();
            }
        }
    }

    private <T> T fromShadow(String table, IOBiFunction<Shadow, Long, T> reading) {
        return store.read(table, reading)
                .orElseThrow(() -> new ProblemException(health.troubleWith(List.of(table))
                        .orElse(Code.TABLE_UNAVAILABLE.problem(
                                "Table %s has not been captured yet.".formatted(table), "This goes on by itself."))));
    }
}
