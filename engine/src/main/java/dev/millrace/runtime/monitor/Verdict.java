package dev.millrace.runtime.monitor;

import dev.millrace.api.Hold;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What we may claim of a subscription. Every state that is shown, and so each exit code and alert, comes from here. */
public record Verdict(State state, @Nullable Problem problem) {
    /**
     * All that is known of a subscription at one moment.
     *
     * @param troubles what holds up the capture of its tables, at the source and at a two-way target
     * @param waitingFor the transient fault that holds up its target
     * @param lookedLately whether both sides were heard from within the last minute
     */
    record Facts(
            boolean paused,
            @Nullable Problem pausedBy,
            @Nullable Problem stoppedBy,
            List<Problem> troubles,
            @Nullable Problem waitingFor,
            Tables tables,
            long behind,
            boolean lookedLately) {
        private static final Set<Code> GAPS = Set.of(
                Code.TARGET_DIFFERS,
                Code.SOURCE_GAP,
                Code.CHANGES_EXPIRED,
                Code.CHECKPOINT_MISMATCH,
                Code.QUEUE_DAMAGED,
                Code.RECOVERY_CONFLICT,
                Code.ANOTHER_APPLIER);

        /** Whether what holds it up shows that the two sides have parted, so that an earlier compare proves nothing. */
        boolean showDifference() {
            return Stream.concat(Stream.ofNullable(stoppedBy), troubles.stream())
                    .map(Problem::code)
                    .anyMatch(code -> code.effect() == Code.Effect.CLASHES
                            || code.effect() == Code.Effect.ASKS
                            || GAPS.contains(code));
        }
    }

    /** How far the target's tables are from simply following the queue. */
    enum Tables {
        IN_STEP,
        /** One is being loaded, refreshed, verified or repaired. */
        SYNCING,
        /** One is not in step, or has not been looked at, and nothing is working on it. */
        UNCHECKED
    }

    static Verdict of(Facts facts) {
        if (facts.paused()) {
            return new Verdict(State.PAUSED, facts.pausedBy());
        }
        // Someone knows of a table that was set aside, so it must not hide what they do not know of.
        List<Problem> troubles = facts.troubles().stream()
                .filter(problem -> problem.code() != Code.TABLE_SET_ASIDE)
                .toList();
        Optional<Problem> stop = Optional.ofNullable(facts.stoppedBy())
                .or(() -> first(troubles, code -> code.effect() != Code.Effect.PASSES));
        if (stop.isPresent()) {
            return new Verdict(State.STOPPED, stop.get());
        }
        Optional<Problem> cause = first(troubles, Code::needsAttention)
                .or(() -> Optional.ofNullable(facts.waitingFor()))
                .or(() -> first(troubles, _ -> true));
        if (cause.isPresent()) {
            return new Verdict(State.WAITING, cause.get());
        }
        return facts.troubles().isEmpty()
                ? new Verdict(flowing(facts), null)
                : new Verdict(State.STOPPED, facts.troubles().getFirst());
    }

    /** Why a subscription that has just been drained cannot be judged for a cutover. Empty if it can. */
    public static List<String> objectionsToCutover(SubscriptionStatus status) {
        List<String> problems = Stream.concat(
                        Stream.ofNullable(status.problem()),
                        status.holds().stream().map(Hold::question))
                .distinct()
                .map(Problem::toString)
                .toList();
        if (!problems.isEmpty()) {
            return problems;
        }
        return switch (status.state()) {
            case CAUGHT_UP -> List.of();
            case PAUSED -> List.of("The subscription is paused or disabled. Resume it first.");
            case BEHIND, LOADING, WAITING, STOPPED, UNKNOWN ->
                List.of("%,d changes are still on their way. Stop the source's programs first."
                        .formatted(status.behind()));
        };
    }

    private static State flowing(Facts facts) {
        if (facts.tables() == Tables.SYNCING) {
            return State.LOADING;
        }
        if (facts.behind() > 0) {
            return State.BEHIND;
        }
        return facts.tables() == Tables.IN_STEP && facts.lookedLately() ? State.CAUGHT_UP : State.UNKNOWN;
    }

    private static Optional<Problem> first(List<Problem> problems, Predicate<Code> test) {
        return problems.stream().filter(problem -> test.test(problem.code())).findFirst();
    }
}
