package dev.millrace.connector.folder.source;

import dev.millrace.api.SourceHealth;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.queue.QueueCursor;
import dev.millrace.queue.QueueEntry;
import dev.millrace.queue.ReplqGroup;
import dev.millrace.queue.ReplqPosition;
import dev.millrace.queue.ReplqTail;
import dev.millrace.replicate.Source;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Captures a folder of tables that any program writes. The sweep, OpenADS's queue and our own writer all go through
 * the same shadows, so that nothing is captured twice. It never writes the tables' folder, and between calls it has
 * none of their files open.
 */
public final class FolderSource implements Source {
    private static final Logger LOG = LoggerFactory.getLogger(FolderSource.class);
    private static final int MOST_RETRIES = 3;

    private final InstantSource clock;
    private final ChangeQueue queue;
    private final ShadowStore store;
    private final Watches watches;
    private final ReplqFeed replq;
    private final MassDeletes massDeletes;
    // Fair, so that a writer gets its turn between two passes.
    private final Lock turn = new ReentrantLock(true);
    private volatile SourceHealth health = new SourceHealth(null, 0, List.of());
    private @Nullable Instant checkedAt;
    private @Nullable Problem failure;
    private long failures;
    private int retries;
    private boolean republished;
    private boolean closed;

    private FolderSource(
            Disk disk, InstantSource clock, Path dictionary, Path stateFolder, ChangeQueue queue, long replqFrom)
            throws IOException {
        Path shadows = stateFolder.resolve("shadow");
        Path replqFile = ReplqFeed.fileOf(disk, dictionary);
        this.clock = clock;
        this.queue = queue;
        this.massDeletes = new MassDeletes(disk, shadows.resolve("questions.json"));
        this.store = new ShadowStore(disk, shadows, queue, replqFrom);
        this.watches = new Watches(disk, Objects.requireNonNull(dictionary.getParent()), store);
        this.replq = new ReplqFeed(disk, replqFile, stateFolder, store, watches);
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
            ReplqTail tail = new ReplqTail(disk, ReplqFeed.fileOf(disk, dictionary), ReplqPosition.after(afterLsn));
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
        inTurn(false, () -> {
            for (Watch watch : watches.publish(tables)) {
                massDeletes.unanswered(watch.name()).ifPresent(watch::stillAsks);
            }
            republished = true;
            return attempt(() -> true);
        });
    }

    @Override
    public boolean capture(boolean thorough) {
        return inTurn(thorough, () -> attempt(() -> pass(thorough)));
    }

    /**
     * Lets our own writer write with no sweep under way, and queues what it changed as one transaction. If that fails,
     * the failure is counted and the next sweep finds the changes. Only the writer's own exceptions come out.
     *
     * @param writing writes the files, releases its record locks, and returns the changed record numbers by table
     */
    public void written(Supplier<? extends Map<String, ? extends Collection<Long>>> writing) {
        inTurn(false, () -> {
            Map<String, ? extends Collection<Long>> changed = writing.get();
            if (!attempt(() -> handOver(changed))) {
                failures++;
                changed.keySet().stream()
                        .map(watches::get)
                        .filter(Objects::nonNull)
                        .forEach(Watch::distrust);
            }
            return true;
        });
    }

    @Override
    public Commit mark() {
        return inTurn(false, () -> orThrow(() -> store.mark(store.replq())));
    }

    @Override
    public SourceHealth health() {
        return health;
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
        inTurn(
                false,
                () -> orThrow(() -> {
                    Watch watch = watches.get(table);
                    if (table.isEmpty()) {
                        replq.passObstacle();
                    } else if (massDeletes.approve(table) && watch != null) {
                        watch.looked(clock.instant(), List.of());
                        watch.distrust();
                    }
                    return true;
                }));
    }

    @Override
    public OptionalLong backlogAfter(long replqLsn) {
        Bookmark.Replq taken = Bookmark.of(queue.head()).map(Bookmark::replq).orElse(null);
        Commit start = queue.oldest();
        if (taken == null
                || replqLsn < taken.backlogFrom()
                || replqLsn >= taken.backlogTo()
                || replqLsn(start) > replqLsn) {
            return OptionalLong.empty();
        }
        QueueCursor cursor = queue.cursorAfter(start.lsn());
        for (QueueEntry entry = cursor.next(); entry != null; entry = cursor.next()) {
            if (entry instanceof QueueEntry.Committed(Commit commit)) {
                if (replqLsn(commit) > replqLsn) {
                    break;
                }
                start = commit;
            }
        }
        return OptionalLong.of(start.lsn());
    }

    @Override
    public long replqLsn(Commit commit) {
        return Bookmark.of(commit).map(bookmark -> bookmark.replq().lsn()).orElse(0L);
    }

    @Override
    public void close() {
        inTurn(false, () -> {
            if (!closed) {
                store.close();
            }
            closed = true;
            return true;
        });
    }

    private boolean pass(boolean thorough) throws IOException {
        Instant now = clock.instant();
        if (watches.all().isEmpty()) {
            checkedAt = now;
            return false;
        }
        boolean behind = replq.catchUp();
        if (behind || replq.obstacle().isPresent()) {
            return behind;
        }
        watches.spendBackgroundBudget(now);
        boolean unsettled;
        boolean more = false;
        try (Pass pass = new Pass(store, watches.traits(), massDeletes, now)) {
            for (Watch watch : watches.childrenFirst()) {
                Watch.Need need = thorough ? Watch.Need.RECORDS_AND_MEMOS : watch.need(now);
                if (need != Watch.Need.NOTHING) {
                    pass.look(watch, need, thorough);
                }
            }
            unsettled = !pass.isEmpty() && !replq.stayedClear();
            if (unsettled) {
                pass.abandon();
            } else {
                more = pass.commit(watches.order());
                checkedAt = now;
            }
        }
        unsettled |= thorough && watches.all().stream().anyMatch(Watch::isWorthRetrying);
        retries = unsettled && retries < MOST_RETRIES ? retries + 1 : 0;
        return more || retries > 0;
    }

    private boolean handOver(Map<String, ? extends Collection<Long>> changed) throws IOException {
        try (Pass pass = new Pass(store, watches.traits(), massDeletes, clock.instant())) {
            for (Map.Entry<String, ? extends Collection<Long>> table : changed.entrySet()) {
                try {
                    Watch watch = watches.get(table.getKey());
                    if (watch != null) {
                        pass.take(watch, table.getValue(), replq::stayedClear);
                    }
                } catch (ProblemException notNow) {
                    LOG.warn(
                            "A write is left to the sweep: {}", notNow.problem().message());
                    return false;
                }
            }
            pass.commit(watches.order());
            return true;
        }
    }

    private interface Work<T> {
        T run() throws IOException;
    }

    /** Returns false on a failure, which becomes a trouble of the whole source. */
    private boolean attempt(Work<Boolean> work) {
        try {
            return orThrow(work);
        } catch (ProblemException e) {
            return false;
        }
    }

    /** After a failure of our own files or the queue, the next call starts from what is durable, as after a crash. */
    private <T> T orThrow(Work<T> work) {
        if (closed) {
            throw Code.CAPTURE_FAILED.exception("The dictionary has been closed.", "Open it again.");
        }
        try {
            if (store.mend()) {
                replq.rewind();
                watches.all().forEach(Watch::distrust);
            }
            if (republished) {
                store.dropUnless(table -> watches.get(table) != null);
                republished = false;
            }
            T result = work.run();
            store.tidy();
            failure = null;
            return result;
        } catch (IOException | RuntimeException e) {
            store.fail(e);
            failure = switch (e) {
                case ProblemException known -> known.problem();
                case IOException io ->
                    ProblemException.io("keep the shadows", io).problem();
                default -> {
                    LOG.error("Capture failed", e);
                    yield Code.CAPTURE_FAILED.problem(
                            "Capture met an internal error.", "It tries again. If this stays, report the log.");
                }
            };
            throw new ProblemException(failure);
        }
    }

    private <T> T inTurn(boolean thorough, Supplier<T> work) {
        turn.lock();
        try {
            return work.get();
        } finally {
            try {
                publishHealth(thorough);
            } finally {
                turn.unlock();
            }
        }
    }

    private void publishHealth(boolean thorough) {
        Instant now = clock.instant();
        List<SourceHealth.Trouble> troubles = new ArrayList<>();
        Optional.ofNullable(failure)
                .or(replq::obstacle)
                .ifPresent(problem -> troubles.add(new SourceHealth.Trouble("", problem)));
        watches.all().forEach(watch -> watch.report(now, thorough, troubles));
        health = new SourceHealth(checkedAt, failures, List.copyOf(troubles));
    }

    private <T> T fromShadow(String table, ShadowStore.Reading<T> reading) {
        return store.read(table, reading)
                .orElseThrow(() -> new ProblemException(health.troubleWith(List.of(table))
                        .orElse(Code.TABLE_UNAVAILABLE.problem(
                                "Table %s has not been captured yet.".formatted(table), "This goes on by itself."))));
    }
}
