package dev.millrace.api;

import dev.millrace.change.Problem;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One subscription at one moment.
 *
 * @param lsn the last commit that the target has
 * @param behind how many changes are queued after it
 * @param lag the age of the oldest of those
 * @param applied how many changes and loaded rows have been written since the engine opened
 * @param contactAt when the target last answered
 * @param problem why it is stopped, waiting or paused
 * @param progress of the load, compare or repair under way
 * @param guarantee null until the kind of target is known
 * @param verifiedAt when the last compare ended, if it found no difference
 */
public record SubscriptionStatus(
        String name,
        State state,
        long lsn,
        long behind,
        Duration lag,
        long applied,
        @Nullable Instant contactAt,
        @Nullable Problem problem,
        @Nullable Progress progress,
        @Nullable Guarantee guarantee,
        @Nullable Instant verifiedAt) {

    /** The same figures under another state. */
    public SubscriptionStatus in(State other) {
        return new SubscriptionStatus(
                name, other, lsn, behind, lag, applied, contactAt, problem, progress, guarantee, verifiedAt);
    }

    /** A subscription is in exactly one state. A disabled one is paused. */
    public enum State {
        CAUGHT_UP,
        BEHIND,
        LOADING,
        WAITING,
        PAUSED,
        STOPPED,
        UNKNOWN
    }
}
