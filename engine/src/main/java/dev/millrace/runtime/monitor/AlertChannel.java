package dev.millrace.runtime.monitor;

import dev.millrace.api.Monitor.Alert;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.runtime.thread.WorkerLoop;
import dev.millrace.state.Backoff;
import dev.millrace.state.UnexpectedFailures;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Offers each alert to one recipient until it is taken, in order, on a thread that holds up nothing else. */
final class AlertChannel {
    private static final Logger LOG = LoggerFactory.getLogger(AlertChannel.class);
    private static final Duration IDLE = Duration.ofDays(1);

    private final AlertOutbox outbox;
    private final WorkerLoop sender = new WorkerLoop("millrace-alerts", this::sendAll);
    private final CompletableFuture<Boolean> finished = new CompletableFuture<>();
    private volatile @Nullable AlertRecipient recipient;
    private volatile @Nullable Problem failure;
    private volatile boolean closing;
    private boolean started;
    private final Backoff backoff = new Backoff(Duration.ofMillis(500), Duration.ofMinutes(1));

    AlertChannel(AlertOutbox outbox) {
        this.outbox = outbox;
    }

    /** Alerts that are waiting go to the new recipient, or with null are dropped. */
    synchronized void sendTo(@Nullable AlertRecipient next) {
        recipient = next;
        if (next == null) {
            outbox.clear();
            failure = null;
        } else if (!started) {
            started = true;
            sender.start();
        }
        sender.wake();
    }

    /** Why the last try failed, if it did. */
    @Nullable
    Problem failure() {
        return failure;
    }

    /** Tries once. Returns why it failed, or null. */
    static @Nullable Problem offer(AlertRecipient to, Alert alert) {
        try {
            to.take(alert);
            return null;
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return Code.ALERT_NOT_SENT.problem("The sending of the alert was interrupted.", "Try again.");
        } catch (RuntimeException e) {
            return UnexpectedFailures.of(e).problem();
        }
    }

    void send(Alert alert) {
        if (recipient != null) {
            outbox.add(alert);
            sender.wake();
        }
    }

    /** Makes one last attempt, and ends the thread after it or after the grace period. */
    synchronized CompletableFuture<Void> close(Duration grace) {
        closing = true;
        if (!started) {
            finished.complete(true);
        }
        sender.wake();
        return finished.completeOnTimeout(false, grace.toMillis(), TimeUnit.MILLISECONDS)
                .thenRun(() -> {
                    recipient = null;
                    sender.askToEnd();
                });
    }

    private Duration sendAll() {
        boolean last = closing;
        Duration rest = IDLE;
        if (drain()) {
            backoff.reset();
        } else {
            rest = backoff.nextWait();
        }
        if (last) {
            finished.complete(true);
        }
        return rest;
    }

    private boolean drain() {
        for (Optional<Alert> next = outbox.first(); next.isPresent(); next = outbox.first()) {
            AlertRecipient to = recipient;
            // Once we have closed, the outbox's file may belong to another process.
            if (to == null || !isDoneWith(to, next.get()) || finished.isDone()) {
                return false;
            }
            outbox.remove(next.get());
        }
        return true;
    }

    private boolean isDoneWith(AlertRecipient to, Alert alert) {
        Problem problem = offer(to, alert);
        failure = problem;
        if (problem == null) {
            return true;
        }
        // Those who have it must not get it every minute for the sake of one whose address is wrong.
        boolean done = problem.code() == AlertRecipient.TAKEN_BY_SOME;
        LOG.warn("{} Alert {} {} be sent again.", problem.message(), alert.id(), done ? "will not" : "will");
        return done;
    }
}
