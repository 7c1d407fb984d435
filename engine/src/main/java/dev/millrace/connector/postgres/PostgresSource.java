package dev.millrace.connector.postgres;

import dev.millrace.api.SourceHealth;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.replicate.Faults;
import dev.millrace.replicate.Source;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL database as a source. Its changes come from a logical slot, which is confirmed only as far as the queue
 * is synced. Its rows come from snapshots, each brought to the queue's head by a marker and an {@link Overlay}.
 * Whichever thread needs the stream to move takes the lock and pumps it.
 */
public final class PostgresSource implements Source {
    /** While changes keep coming, the stream is polled without a pause. */
    private static final Duration ALERT_FOR = Duration.ofSeconds(1);

    private static final Duration IDLE_REST = Duration.ofMillis(20);
    private static final Duration MEASURE_INTERVAL = Duration.ofSeconds(1);
    private static final int READ_ATTEMPTS = 10;

    /** A table at a commit in the queue, and where the transactions before it start that a snapshot lacks. */
    private record Cut(CapturedTable table, long lsn, List<Long> unseen) {}

    private final ReentrantLock lock = new ReentrantLock(true);
    private final InstantSource clock;
    private final ChangeQueue queue;
    private final Ledger ledger;
    private final Follower follower;
    private final Readers readers;
    private final BackOff backOff;
    private volatile List<Published> wanted = List.of();
    private volatile Supplier<Optional<Problem>> veto = Optional::empty;
    private volatile SourceHealth health = new SourceHealth(null, 0, List.of());
    private volatile Instant activeAt = Instant.MIN;
    private volatile boolean closed;
    private @Nullable String thoroughMarker;
    private @Nullable Instant checkedAt;
    private SourceHealth.@Nullable Retention retention;
    private Instant measureAt = Instant.MIN;

    private PostgresSource(Follower.Upkeep upkeep, SourceAddress address) {
        clock = upkeep.clock();
        queue = upkeep.queue();
        ledger = new Ledger(upkeep.disk(), upkeep.folder(), queue);
        follower = new Follower(upkeep, address, ledger);
        readers = new Readers(address);
        backOff = new BackOff(clock);
    }

    public static boolean accepts(String address) {
        return SourceAddress.accepts(address);
    }

    /** Connects when it first captures. */
    public static PostgresSource open(
            Disk disk, InstantSource clock, String address, String password, Path stateFolder, ChangeQueue queue) {
        return new PostgresSource(
                new Follower.Upkeep(disk, clock, stateFolder.resolve("postgres"), queue),
                SourceAddress.parse(address, password));
    }

    /** Keeps away from the slot for as long as there is a reason, as a copy of a dictionary must. */
    public void holdWhile(Supplier<Optional<Problem>> reason) {
        veto = reason;
    }

    @Override
    public void publish(List<Published> tables) {
        wanted = List.copyOf(tables);
    }

    @Override
    public boolean capture(boolean thorough) {
        lock.lock();
        try {
            if (wanted.isEmpty() && !follower.holdsSlot()) {
                checkedAt = clock.instant();
                backOff.clear();
                return false;
            }
            return thorough ? following(this::catchUp) : backOff.isOver() && following(this::poll);
        } catch (ProblemException shownInHealth) {
            return false;
        } finally {
            measure();
            lock.unlock();
        }
    }

    @Override
    public Duration rest(Duration interval) {
        return activeAt.plus(ALERT_FOR).isAfter(clock.instant())
                ? Duration.ZERO
                : Collections.min(List.of(interval, IDLE_REST));
    }

    @Override
    public SourceHealth health() {
        return health;
    }

    @Override
    public Optional<TableSchema> schema(String table) {
        return ledger.named(table).map(CapturedTable::schema);
    }

    @Override
    public Chunk read(String table, String cursor) {
        return exactly(table, reader -> reader.read(cursor));
    }

    @Override
    public boolean repeats(String table, String cursor) {
        return ledger.named(table)
                .filter(known -> SnapshotReader.isStale(known, cursor))
                .isPresent();
    }

    @Override
    public Chunk find(String table, List<Row> keys) {
        return exactly(table, reader -> reader.find(keys));
    }

    @Override
    public Commit mark() {
        return following(() -> {
            passMarker();
            Commit commit = follower.tap().intake().mark();
            queue.sync();
            return commit;
        });
    }

    /** It asks no questions. */
    @Override
    public void approve(String table) {}

    @Override
    public boolean burdensItsServer() {
        return true;
    }

    @Override
    public void release() {
        lock.lock();
        try {
            veto.get().ifPresent(reason -> {
                throw new ProblemException(reason);
            });
            follower.release();
            backOff.clear();
        } finally {
            measureAt = Instant.MIN;
            measure();
            lock.unlock();
        }
    }

    @Override
    public OptionalLong backlogAfter(long replqLsn) {
        return OptionalLong.empty();
    }

    @Override
    public long replqLsn(Commit commit) {
        return 0;
    }

    @Override
    public void close() {
        closed = true;
        lock.lock();
        try (readers;
                follower) {
            // Spares the next run the WAL, and the part of the queue, that this one has been through.
            if (follower.isConnected()) {
                follower.tap().advance();
            }
        } catch (ProblemException unreachable) {
            // The next run goes through them again.
        } finally {
            lock.unlock();
        }
    }

    /** Never asks for another call, so that a busy source holds up nobody who waits for a first look. */
    private boolean poll() {
        if (follower.step(wanted, null) || !follower.isSettled(wanted)) {
            activeAt = clock.instant();
        }
        return false;
    }

    private boolean catchUp() {
        if (thoroughMarker == null) {
            thoroughMarker = follower.tap().emitMarker();
            follower.hurry();
        }
        boolean passed = follower.tap().intake().hasPassed(thoroughMarker);
        if (passed && follower.isSettled(wanted)) {
            follower.tap().advance();
            thoroughMarker = null;
            measureAt = Instant.MIN;
            return false;
        }
        follower.step(wanted, thoroughMarker);
        return true;
    }

    private Chunk exactly(String name, Function<SnapshotReader, Chunk> work) {
        for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
            CapturedTable locked = captured(name);
            Optional<Chunk> chunk = readers.inTransaction(
                    locked,
                    server -> cut(locked, server)
                            .flatMap(cut -> Overlay.read(
                                            queue, cut.unseen(), cut.table().schema())
                                    .map(overlay ->
                                            work.apply(new SnapshotReader(server, cut.table(), overlay, cut.lsn())))));
            if (chunk.isPresent()) {
                return chunk.get();
            }
        }
        throw Code.SOURCE_UNAVAILABLE.exception(
                "Table %s keeps being altered, or has a large transaction that is committed and not yet visible."
                        .formatted(name),
                "If that lasts, check that the source's synchronous standby is there.");
    }

    /** Empty if the table was not as we knew it. All that the snapshot sees committed before the marker. */
    private Optional<Cut> cut(CapturedTable locked, Server reader) {
        return following(() -> {
            // Under the lock, so that no newer snapshot settles a transaction that this one does not see.
            Tap tap = follower.tap();
            Snapshot snapshot = Snapshot.take(reader);
            String marker = tap.emitMarker();
            while (!tap.intake().hasPassed(marker)) {
                requireOpen();
                tap.pump(marker);
            }
            if (ledger.named(locked.schema().name()).filter(locked::equals).isPresent() && tap.isCurrent(locked)) {
                return Optional.of(new Cut(locked, queue.head().lsn(), tap.unseenBy(snapshot)));
            }
            follower.hurry();
            passMarker();
            return Optional.empty();
        });
    }

    private void passMarker() {
        String marker = follower.tap().emitMarker();
        do {
            requireOpen();
            follower.step(wanted, marker);
        } while (!follower.tap().intake().hasPassed(marker) || !follower.isSettled(wanted));
    }

    private CapturedTable captured(String name) {
        health.troubles().stream()
                .filter(trouble -> trouble.table().equalsIgnoreCase(name))
                .findFirst()
                .ifPresent(trouble -> {
                    throw new ProblemException(trouble.problem());
                });
        return ledger.named(name)
                .filter(table -> !table.schema().key().isEmpty())
                .orElseThrow(() -> Code.TABLE_UNAVAILABLE.exception(
                        "Table %s has not been captured yet, or has lost its key.".formatted(name),
                        "Process the queues first."));
    }

    /** Runs work on the stream. A failure closes it, and shows in the health. */
    private <T> T following(Supplier<T> work) {
        lock.lock();
        boolean wasConnected = follower.isConnected();
        try {
            requireOpen();
            veto.get().ifPresent(reason -> {
                throw new ProblemException(reason);
            });
            T result = work.get();
            checkedAt = clock.instant().minus(follower.tap().lag());
            backOff.clear();
            return result;
        } catch (RuntimeException | OutOfMemoryError fault) {
            thoroughMarker = null;
            follower.close();
            readers.close();
            ProblemException failure = fault instanceof OutOfMemoryError
                    ? Code.LIMIT_EXCEEDED.exception(
                            "The source sent a row that is too large for the heap.",
                            "Give Java more with -Xmx. The source keeps the changes meanwhile.")
                    : Faults.of(fault);
            // The server hangs up on a stream that nobody has pumped for a while.
            if (wasConnected && failure.code() == Code.SOURCE_UNAVAILABLE) {
                return following(work);
            }
            backOff.failed(failure.problem());
            throw failure;
        } finally {
            show();
            lock.unlock();
        }
    }

    private void requireOpen() {
        if (closed) {
            throw Code.CANCELLED.exception("The source was closed meanwhile.", "Open the dictionary again.");
        }
    }

    /** Retained WAL matters most while the stream is stopped, so it is measured then too. */
    private void measure() {
        Instant now = clock.instant();
        boolean unreachable = backOff.problem()
                .filter(problem ->
                        problem.code() == Code.SOURCE_UNAVAILABLE || problem.code() == Code.SOURCE_LOGIN_FAILED)
                .isPresent();
        if (now.isAfter(measureAt) && !unreachable && !closed) {
            measureAt = now.plus(MEASURE_INTERVAL);
            try {
                retention = follower.retention().orElse(null);
            } catch (ProblemException lost) {
                thoroughMarker = null;
                follower.close();
            }
        }
        show();
    }

    private void show() {
        health = new SourceHealth(
                checkedAt,
                0,
                Stream.concat(
                                backOff.problem().map(problem -> new SourceHealth.Trouble("", problem)).stream(),
                                follower.troubles().stream())
                        .toList(),
                retention);
    }
}
