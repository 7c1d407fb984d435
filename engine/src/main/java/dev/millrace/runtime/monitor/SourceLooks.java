package dev.millrace.runtime.monitor;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Judges whether the oldest complete look at one subscription's tables is recent. A look at a large table on a share
 * takes minutes, so it is late only once it is well older than it was when it ended.
 */
final class SourceLooks {
    private @Nullable Instant last;
    private Duration took = Duration.ZERO;

    /** @param timed whether looks follow one another, so that the next one is under way */
    synchronized boolean isRecent(@Nullable Instant checkedAt, Instant now, Instant staleBefore, boolean timed) {
        if (checkedAt == null) {
            return false;
        }
        if (!checkedAt.equals(last)) {
            last = checkedAt;
            took = Duration.between(checkedAt, now);
        }
        return checkedAt.isAfter(timed ? staleBefore.minus(took.multipliedBy(2)) : staleBefore);
    }
}
