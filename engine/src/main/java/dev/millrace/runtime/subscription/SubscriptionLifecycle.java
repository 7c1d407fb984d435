package dev.millrace.runtime.subscription;

import dev.millrace.apply.StopCause;
import dev.millrace.change.Commit;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.runtime.subscription.RunState.Paused;
import dev.millrace.runtime.subscription.RunState.Running;
import dev.millrace.runtime.subscription.RunState.Stopped;
import dev.millrace.runtime.subscription.RunState.Waiting;
import dev.millrace.runtime.subscription.SubscriptionState.TargetFacts;
import dev.millrace.state.Backoff;
import dev.millrace.state.StateFile;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The only class that changes a subscription's state: one method for each event. It stores pauses, stops and the time
 * of the last compare, which outlast a restart. Any thread may call it.
 */
final class SubscriptionLifecycle {
    /** @param hasConnected null in a file that is older than this field, whose subscription may well have */
    private record Stored(
            boolean paused,
            @Nullable Problem pausedBy,
            @Nullable StopCause stop,
            Instant comparedAt,
            @Nullable Instant verifiedAt,
            @Nullable Boolean hasConnected) {
        static Stored of(SubscriptionState state) {
            return new Stored(
                    state.isPaused(),
                    state.pausedBy(),
                    state.stop(),
                    state.comparedAt(),
                    state.verifiedAt(),
                    state.hasConnected());
        }

        SubscriptionState restore() {
            RunState.Unpaused unpaused = stop == null ? new Running() : new Stopped(stop);
            return new SubscriptionState(
                    paused ? new Paused(pausedBy, unpaused) : unpaused,
                    TargetFacts.NONE,
                    hasConnected == null || hasConnected,
                    comparedAt,
                    verifiedAt);
        }
    }

    private final InstantSource clock;
    private final StateFile<Stored> file;
    private final Backoff backoff = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(5));
    private volatile SubscriptionState state;

    /** Stores the first sight of the subscription, from which the first scheduled compare is counted. */
    SubscriptionLifecycle(Disk disk, InstantSource clock, Path folder) {
        this.clock = clock;
        file = new StateFile<>(disk, folder.resolve("standing.json"), Stored.class);
        Optional<Stored> found = file.read();
        state = found.orElseGet(() -> new Stored(false, null, null, clock.instant(), null, false))
                .restore();
        if (found.isEmpty()) {
            // A full disk must not leave a defined subscription without a runner.
            tryToStore();
        }
    }

    SubscriptionState state() {
        return state;
    }

    /** {@code reason} is null if the DBA asks for it. */
    synchronized void pause(@Nullable Problem reason) {
        storeThenEnter(state.with(new Paused(reason, state.run.withoutPause()), state.target));
    }

    /** Ends a pause, and leaves a stop to {@link #retry}. */
    synchronized void unpause() {
        storeThenEnter(state.with(state.run.withoutPause(), state.target));
    }

    /** Lifts a stop or cuts a wait short. A transient fault still shows until a step succeeds. */
    synchronized void retry() {
        enter(
                switch (state.run.withoutPause()) {
                    case Running _ -> state;
                    case Waiting waiting ->
                        state.with(state.run.to(new Waiting(waiting.cause(), Instant.MIN)), state.target);
                    case Stopped _ -> state.with(state.run.to(new Running()), state.target.unchecked());
                });
    }

    /** The definitions were edited, which may well have removed the cause of a stop or a wait. */
    synchronized void redefined() {
        enter(state.with(state.run.to(new Running()), state.target.unchecked()));
    }

    /** The target's tables are about to be started afresh or redefined, so what was known of them no longer holds. */
    synchronized void tablesOutdated() {
        state = state.with(state.run, state.target.unchecked());
    }

    /** Comes before the first write to a target. */
    synchronized void connected() {
        if (!state.hasConnected()) {
            storeThenEnter(
                    new SubscriptionState(state.run, state.target, true, state.comparedAt(), state.verifiedAt()));
        }
    }

    synchronized void stepSucceeded(TargetFacts target) {
        backoff.reset();
        state = state.with(state.stop() == null ? state.run.to(new Running()) : state.run, target);
    }

    /** A request may have applied changes on its way. If it {@code brokeOff}, the target may have more than we know. */
    synchronized void requestEnded(@Nullable Commit position, boolean brokeOff) {
        TargetFacts moved = state.target.at(position);
        state = state.with(state.run, brokeOff ? moved.unchecked() : moved);
    }

    /** A stop outranks a transient fault, which only a request can meet meanwhile. */
    synchronized void waitFor(Problem cause, @Nullable Commit position) {
        RunState next = state.stop() == null
                ? state.run.to(new Waiting(cause, clock.instant().plus(backoff.nextWait())))
                : state.run;
        state = state.with(next, state.target.at(position));
    }

    synchronized void stop(StopCause cause, @Nullable Commit position) {
        enter(state.with(state.run.to(new Stopped(cause)), state.target.at(position)));
    }

    synchronized void compared(Instant time, boolean clean) {
        storeThenEnter(new SubscriptionState(state.run, state.target, state.hasConnected(), time, clean ? time : null));
    }

    private void storeThenEnter(SubscriptionState next) {
        file.write(Stored.of(next));
        state = next;
    }

    /** It holds in memory even if the disk is full, since a stop would be found again after a restart. */
    private void enter(SubscriptionState next) {
        Stored before = Stored.of(state);
        state = next;
        if (!before.equals(Stored.of(next))) {
            tryToStore();
        }
    }

    private void tryToStore() {
        try {
            file.write(Stored.of(state));
        } catch (ProblemException unsaved) {
            LoggerFactory.getLogger(SubscriptionLifecycle.class).warn("{}", unsaved.problem());
        }
    }
}
