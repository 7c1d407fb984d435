package dev.millrace.api;

import dev.millrace.change.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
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
 * @param verifiedAt since when every table is proven equal by a compare; null if one is not, or no longer
 * @param holds the questions that wait for an answer
 * @param notCopied the source's tables and columns that the target does not get, but for those that were excluded or
 *     whose absence was accepted at a cutover
 * @param skipped how many changes decisions have left out, and no replay, repair or reload has made up for
 * @param differences how many rows are known to differ: by the last compare of each table, or by a decision since
 * @param conflicts how many conflicts have been recorded
 * @param measured whether {@code behind} and {@code lag} are known; if not, they are the least that they can be
 * @param keepingUp whether the timer is delivering a busy source's changes within seconds
 * @param load null unless tables are being loaded or repaired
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
        @Nullable Instant verifiedAt,
        List<Hold> holds,
        List<NotCopied> notCopied,
        long skipped,
        long differences,
        long conflicts,
        boolean measured,
        boolean keepingUp,
        @Nullable LoadProgress load) {

    public SubscriptionStatus {
        holds = List.copyOf(holds);
        notCopied = List.copyOf(notCopied);
    }

    /** Starts from a subscription of which nothing is known. */
    public static Builder builder(String name) {
        return new Builder(name);
    }

    public Builder toBuilder() {
        return builder(name)
                .state(state)
                .lsn(lsn)
                .behind(behind)
                .lag(lag)
                .applied(applied)
                .contactAt(contactAt)
                .problem(problem)
                .progress(progress)
                .guarantee(guarantee)
                .verifiedAt(verifiedAt)
                .holds(holds)
                .notCopied(notCopied)
                .skipped(skipped)
                .differences(differences)
                .conflicts(conflicts)
                .measured(measured)
                .keepingUp(keepingUp)
                .load(load);
    }

    /** The same figures under another state. */
    public SubscriptionStatus in(State other) {
        return toBuilder().state(other).build();
    }

    /** Whether it will not go on until someone acts. What merely waits may still get through by itself. */
    public boolean needsAttention() {
        return state == State.STOPPED || (problem != null && problem.code().needsAttention());
    }

    /** Whether the target is known to differ from the source by more than the changes that are on their way. */
    public boolean differs() {
        return skipped > 0 || differences > 0;
    }

    /** What every badge, exit code and health check goes by. */
    public Health health() {
        return switch (state) {
            case STOPPED ->
                holds.stream()
                                .anyMatch(hold -> !hold.table().isEmpty()
                                        && hold.question().equals(problem))
                        ? Health.HELD
                        : Health.STOPPED;
            case WAITING -> Health.WAITING;
            case PAUSED -> Health.PAUSED;
            case LOADING -> Health.LOADING;
            case UNKNOWN -> differs() ? Health.DIFFERS : Health.UNKNOWN;
            case BEHIND, CAUGHT_UP -> {
                if (differs()) {
                    yield Health.DIFFERS;
                } else if (state == State.BEHIND && !keepingUp) {
                    yield Health.BEHIND;
                } else if (!notCopied.isEmpty()) {
                    yield Health.INCOMPLETE;
                }
                yield keepingUp ? Health.KEEPING_UP : Health.CAUGHT_UP;
            }
        };
    }

    /** The same, once nothing more is heard of it. What was known to be wrong still is. */
    public SubscriptionStatus unheard() {
        return toBuilder()
                .state(state == State.STOPPED || state == State.PAUSED ? state : State.UNKNOWN)
                .progress(null)
                .load(null)
                .measured(false)
                .keepingUp(false)
                .build();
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

    /** Sets the parts by name. */
    public static final class Builder {
        private final String name;
        private State state = State.UNKNOWN;
        private long lsn;
        private long behind;
        private Duration lag = Duration.ZERO;
        private long applied;
        private @Nullable Instant contactAt;
        private @Nullable Problem problem;
        private @Nullable Progress progress;
        private @Nullable Guarantee guarantee;
        private @Nullable Instant verifiedAt;
        private List<Hold> holds = List.of();
        private List<NotCopied> notCopied = List.of();
        private long skipped;
        private long differences;
        private long conflicts;
        private boolean measured;
        private boolean keepingUp;
        private @Nullable LoadProgress load;

        private Builder(String name) {
            this.name = name;
        }

        public Builder state(State value) {
            state = value;
            return this;
        }

        public Builder lsn(long value) {
            lsn = value;
            return this;
        }

        public Builder behind(long value) {
            behind = value;
            return this;
        }

        public Builder lag(Duration value) {
            lag = value;
            return this;
        }

        public Builder applied(long value) {
            applied = value;
            return this;
        }

        public Builder contactAt(@Nullable Instant value) {
            contactAt = value;
            return this;
        }

        public Builder problem(@Nullable Problem value) {
            problem = value;
            return this;
        }

        public Builder progress(@Nullable Progress value) {
            progress = value;
            return this;
        }

        public Builder guarantee(@Nullable Guarantee value) {
            guarantee = value;
            return this;
        }

        public Builder verifiedAt(@Nullable Instant value) {
            verifiedAt = value;
            return this;
        }

        public Builder holds(List<Hold> value) {
            holds = value;
            return this;
        }

        public Builder notCopied(List<NotCopied> value) {
            notCopied = value;
            return this;
        }

        public Builder skipped(long value) {
            skipped = value;
            return this;
        }

        public Builder differences(long value) {
            differences = value;
            return this;
        }

        public Builder conflicts(long value) {
            conflicts = value;
            return this;
        }

        public Builder measured(boolean value) {
            measured = value;
            return this;
        }

        public Builder keepingUp(boolean value) {
            keepingUp = value;
            return this;
        }

        public Builder load(@Nullable LoadProgress value) {
            load = value;
            return this;
        }

        public SubscriptionStatus build() {
            return new SubscriptionStatus(
                    name,
                    state,
                    lsn,
                    behind,
                    lag,
                    applied,
                    contactAt,
                    problem,
                    progress,
                    guarantee,
                    verifiedAt,
                    holds,
                    notCopied,
                    skipped,
                    differences,
                    conflicts,
                    measured,
                    keepingUp,
                    load);
        }
    }
}
