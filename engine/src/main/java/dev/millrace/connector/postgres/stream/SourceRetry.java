package dev.millrace.connector.postgres.stream;

import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.state.Backoff;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The failure that holds up the whole source, and when to try again. One that needs the DBA is tried again too. */
final class SourceRetry {
    private static final Logger LOG = LoggerFactory.getLogger(SourceRetry.class);
    /** Each try would fill the disk or the heap again. */
    private static final Duration AFTER_A_LIMIT = Duration.ofMinutes(5);

    private final InstantSource clock;
    private final Backoff backoff = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(8));
    private @Nullable Problem problem;
    private Duration pause = Duration.ZERO;
    private Instant retryAt = Instant.MIN;

    SourceRetry(InstantSource clock) {
        this.clock = clock;
    }

    boolean isOver() {
        return !clock.instant().isBefore(retryAt);
    }

    /** Notes what holds up an attempt that is still under way. */
    void waits(Problem cause) {
        log(cause);
        problem = cause;
        pause = Duration.ZERO;
        backoff.reset();
    }

    void failed(Problem cause) {
        log(cause);
        pause = cause.code() == Code.LIMIT_EXCEEDED ? AFTER_A_LIMIT : backoff.nextWait();
        problem = cause;
        retryAt = clock.instant().plus(pause);
    }

    void skipPause() {
        retryAt = Instant.MIN;
    }

    void clear() {
        problem = null;
        backoff.reset();
        retryAt = Instant.MIN;
    }

    /** The failure, with the pause if it may pass by itself. */
    Optional<Problem> problem() {
        return Optional.ofNullable(problem)
                .map(cause -> cause.code().effect() != Code.Effect.PASSES || pause.isZero()
                        ? cause
                        : cause.code()
                                .problem(
                                        cause.message(),
                                        "%s Millrace tries again after %,d ms."
                                                .formatted(cause.remedy(), pause.toMillis())));
    }

    private void log(Problem cause) {
        if (!cause.equals(problem)) {
            LOG.warn("Capture {}: {}", cause.code().effect() == Code.Effect.PASSES ? "waits" : "stopped", cause);
        }
    }
}
