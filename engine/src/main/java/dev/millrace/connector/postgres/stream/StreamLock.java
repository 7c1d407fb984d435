package dev.millrace.connector.postgres.stream;

import dev.millrace.api.SourceHealth;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.spi.Source;
import dev.millrace.state.UnexpectedFailures;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lets one thread at a time move the stream, and records each failure in the source's health. */
public final class StreamLock implements AutoCloseable {
    private static final Duration MEASURE_INTERVAL = Duration.ofSeconds(1);

    private final ReentrantLock lock = new ReentrantLock(true);
    private final AtomicBoolean reconnectWanted = new AtomicBoolean();
    private final InstantSource clock;
    private final StreamSupervisor supervisor;
    private final SourceRetry retry;
    private final Runnable onFailure;
    private volatile List<Source.Published> wanted = List.of();
    private volatile Supplier<Optional<Problem>> holdReason = Optional::empty;
    private volatile SourceHealth health = new SourceHealth(null, 0, List.of());
    private volatile boolean closed;
    private @Nullable String thoroughMarker;
    private @Nullable Instant checkedAt;
    private SourceHealth.@Nullable Retention retention;
    private Instant measureAt = Instant.MIN;

    public StreamLock(InstantSource clock, StreamSupervisor supervisor, Runnable onFailure) {
        this.clock = clock;
        this.supervisor = supervisor;
        this.onFailure = onFailure;
        retry = new SourceRetry(clock);
    }

    public void want(List<Source.Published> tables) {
        wanted = List.copyOf(tables);
    }

    public List<Source.Published> wanted() {
        return wanted;
    }

    public void holdWhile(Supplier<Optional<Problem>> reason) {
        holdReason = reason;
    }

    public SourceHealth health() {
        return health;
    }

    /** One step of the timer. Returns whether there was anything to do. */
    public boolean poll() {
        return capturing(() -> retry.isOver() && following(open -> open.step(wanted, null) || !open.isSettled(wanted)));
    }

    /** One step towards all that was committed before the first. Returns whether another must follow. */
    public boolean catchUp() {
        return capturing(() -> following(open -> {
            if (thoroughMarker == null) {
                thoroughMarker = open.stream().emitMarker();
                open.expireTimers();
            }
            if (open.stream().appender().hasPassed(thoroughMarker) && open.isSettled(wanted)) {
                open.stream().advance();
                thoroughMarker = null;
                measureAt = Instant.MIN;
                return false;
            }
            open.step(wanted, thoroughMarker);
            return true;
        }));
    }

    /** Within {@link #following}: queues all that is committed, under the tables that are wanted. */
    public void passMarker() {
        String marker = supervisor.stream().emitMarker();
        do {
            requireOpen();
            supervisor.step(wanted, marker);
        } while (!supervisor.stream().appender().hasPassed(marker) || !supervisor.isSettled(wanted));
    }

    /** Runs work on the stream. A failure closes it, and shows in the health. */
    public <T> T following(Function<StreamSupervisor, T> work) {
        lock.lock();
        boolean wasConnected = supervisor.isConnected();
        try {
            requireOpen();
            T result = work.apply(supervisor);
            checkedAt = clock.instant().minus(supervisor.stream().lag());
            retry.clear();
            return result;
        } catch (SlotCreation.Pending pending) {
            retry.waits(pending.problem());
            throw pending;
        } catch (RuntimeException | Error fault) {
            disconnect();
            ProblemException failure = UnexpectedFailures.of(fault);
            // The server hangs up on a stream that nobody has pumped for a while.
            if (wasConnected && failure.code() == Code.SOURCE_UNAVAILABLE) {
                return following(work);
            }
            retry.failed(failure.problem());
            throw failure;
        } finally {
            show();
            lock.unlock();
        }
    }

    public void requireOpen() {
        if (closed) {
            throw Code.CANCELLED.exception("The source was closed meanwhile.", "Open the dictionary again.");
        }
        holdReason.get().ifPresent(reason -> {
            throw new ProblemException(reason);
        });
    }

    /** It does not wait for the lock, which a thread may hold for as long as the server is silent. */
    public void reconnect() {
        reconnectWanted.set(true);
    }

    public void release() {
        lock.lock();
        try {
            requireOpen();
            disconnect();
            supervisor.release();
            retry.clear();
        } finally {
            measureAt = Instant.MIN;
            measure();
            lock.unlock();
        }
    }

    @Override
    public void close() {
        closed = true;
        lock.lock();
        try (supervisor) {
            // Spares the next run the WAL, and the part of the queue, that this one has been through.
            if (supervisor.isConnected()) {
                supervisor.stream().advance();
            }
        } catch (ProblemException unreachable) {
            // The next run goes through them again.
        } finally {
            lock.unlock();
        }
    }

    private boolean capturing(BooleanSupplier step) {
        lock.lock();
        try {
            if (reconnectWanted.getAndSet(false)) {
                disconnect();
                retry.skipPause();
            }
            if (wanted.isEmpty() && !supervisor.holdsSlot()) {
                checkedAt = clock.instant();
                retry.clear();
                return false;
            }
            return step.getAsBoolean();
        } catch (SlotCreation.Pending shownInHealth) {
            return true;
        } catch (ProblemException shownInHealth) {
            return false;
        } finally {
            measure();
            lock.unlock();
        }
    }

    private void disconnect() {
        thoroughMarker = null;
        supervisor.close();
        onFailure.run();
    }

    /** Retained WAL matters most while the stream is stopped, so it is measured then too. */
    private void measure() {
        Instant now = clock.instant();
        boolean unreachable = retry.problem()
                .filter(problem ->
                        problem.code() == Code.SOURCE_UNAVAILABLE || problem.code() == Code.SOURCE_LOGIN_FAILED)
                .isPresent();
        if (now.isAfter(measureAt) && !unreachable && !closed) {
            measureAt = now.plus(MEASURE_INTERVAL);
            try {
                retention = supervisor.retention().orElse(null);
            } catch (ProblemException lost) {
                disconnect();
            }
        }
        show();
    }

    private void show() {
        health = new SourceHealth(
                checkedAt,
                0,
                Stream.concat(
                                retry.problem().map(problem -> new SourceHealth.Trouble("", problem)).stream(),
                                supervisor.troubles().stream())
                        .toList(),
                retention);
    }
}
