package dev.millrace.simulation;

import dev.millrace.api.Engine;
import dev.millrace.api.Replication;
import dev.millrace.api.SourceHealth;
import dev.millrace.change.Problem;
import dev.millrace.disk.Disk;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.queue.QueueLimits;
import dev.millrace.runtime.EngineParts;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import dev.millrace.runtime.subscription.TargetConnectors;
import dev.millrace.simulation.SteppedScheduler.SteppedWorker;
import dev.millrace.spi.Source;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;

/** One life of the process that owns a dictionary: the real engine with its timer on, whose threads are steps. */
final class Owner implements AutoCloseable {
    private static final QueueLimits LIMITS = new QueueLimits(4000, Long.MAX_VALUE, Duration.ofSeconds(1));

    final SteppedScheduler scheduler;
    final Engine engine;
    final ChangeQueue queue;
    final Source source;

    private final EngineParts parts;
    private boolean closed;

    Owner(Disk disk, InstantSource clock, Path dictionary, TargetConnectors connectors) {
        scheduler = new SteppedScheduler(clock);
        parts = new EngineParts(disk, clock, scheduler, connectors, LIMITS, dictionary);
        engine = parts.engine();
        queue = parts.context().queue();
        source = parts.context().source();
        engine.replication().start(Replication.DEFAULT_INTERVAL);
    }

    List<SubscriptionRunner> runners() {
        return parts.runners();
    }

    /** A round of the timer or, if {@code thorough}, a request's capture. Returns what holds up the source. */
    List<Problem> capture(boolean thorough) {
        if (thorough) {
            parts.captureAll();
        } else {
            scheduler.named("millrace-capture").getFirst().runRound();
        }
        return source.health().troubles().stream()
                .map(SourceHealth.Trouble::problem)
                .toList();
    }

    /** The timer's workers for the subscriptions, in the order of {@link #runners}. */
    List<SteppedWorker> appliers() {
        return scheduler.named("millrace-apply");
    }

    /** Stores the status, trims the queue and finishes what the table API left unfinished. */
    void upkeep() {
        scheduler.named("millrace-upkeep").getFirst().runRound();
    }

    /** Whether each target has all that is queued, and no branch has anything on its way back. */
    boolean isLevel() {
        return runners().stream()
                .allMatch(runner -> Oracle.isInStep(runner.task())
                        && queue.head().equals(runner.task().view().position())
                        && runner.branch().owed() == 0);
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public void close() {
        closed = true;
        engine.close();
    }
}
