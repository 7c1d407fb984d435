package dev.millrace.runtime.subscription;

import dev.millrace.api.Conflicts;
import dev.millrace.api.Hold;
import dev.millrace.api.HoldAnswer;
import dev.millrace.api.SchemaChange;
import dev.millrace.api.SourceHealth;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.twoway.Branch;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Lists the questions that a subscription waits for, each with the answers that suit it, and takes those answers. */
public final class Holds {
    private Holds() {}

    public static List<Hold> of(SubscriptionRunner runner, SourceHealth source) {
        List<Hold> holds = new ArrayList<>();
        for (SourceHealth.Trouble trouble : source.troubles()) {
            if (trouble.problem().code().yieldsToApproval()
                    && trouble.affects(runner.config().tables())) {
                holds.add(of(trouble, runner.isTwoWay()));
            }
        }
        holds.addAll(runner.branch().questions());
        Problem stop = runner.task().state().stoppedBy();
        if (stop != null
                && (stop.code() == Code.SCHEMA_CHANGED || stop.code() == Code.COUNTERS_COLLIDE)
                && holds.stream().noneMatch(hold -> hold.question().equals(stop))) {
            holds.add(runner.task().features().holds().questionOf(stop));
        }
        holds.addAll(ofTables(runner));
        return holds;
    }

    /** Approves the restructures that wait at the target, and returns their questions. */
    public static List<Problem> approveAtTarget(SubscriptionRunner runner) {
        List<Problem> answered = new ArrayList<>();
        // One that has no question may be waiting for a slow target, so its turn is not awaited.
        if (runner.task().state().stoppedBy() != null) {
            runner.locked(runner.stopDecisions()::approve).ifPresent(answered::add);
        }
        for (Hold hold : ofTables(runner)) {
            if (hold.answers().contains(HoldAnswer.APPROVE) && runner.config().enabled()) {
                answer(runner, hold, HoldAnswer.APPROVE);
                answered.add(hold.question());
            }
        }
        return answered;
    }

    public static Optional<SchemaChange> schemaChange(SubscriptionRunner runner, Hold hold) {
        if (hold.table().isEmpty()) {
            return runner.stopDecisions()
                    .stoppedAlter()
                    .flatMap(alter ->
                            runner.task().using(session -> session.held().schemaChange(alter)));
        }
        return ofTables(runner).contains(hold)
                ? runner.task().using(session -> session.held().schemaChange(hold))
                : Optional.empty();
    }

    private static List<Hold> ofTables(SubscriptionRunner runner) {
        return runner.task()
                .features()
                .holds()
                .questions(runner.config().assignment().articles());
    }

    /** Answers yes to the questions about a two-way subscription's branch, and returns them. */
    public static List<Problem> approveAtBranch(SubscriptionRunner runner) {
        return runner.locked(() -> {
            List<Problem> answered = new ArrayList<>(runner.branch().approve());
            Problem stop = runner.task().state().stoppedBy();
            if (stop != null && stop.code() == Code.COUNTERS_COLLIDE) {
                runner.branch().acceptCounters();
                answered.add(stop);
            }
            if (!answered.isEmpty()) {
                runner.task().retry();
            }
            return answered;
        });
    }

    /** Answers a question that is not the source's own to answer: one about the target, or one that takes a write. */
    public static void answer(SubscriptionRunner runner, Hold hold, HoldAnswer answer) {
        runner.run(() -> {
            if (ofTables(runner).contains(hold)) {
                runner.requireRunnable();
                runner.task().changingHolds(session -> {
                    if (answer != HoldAnswer.BRING_BACK) {
                        session.place();
                    }
                    session.held().answer(hold, answer);
                    return hold;
                });
            } else if (answer == HoldAnswer.BRING_FORWARD) {
                runner.requireRunnable();
                Conflicts.Side side = hold.site() == Hold.Site.SOURCE ? Conflicts.Side.SOURCE : Conflicts.Side.TARGET;
                runner.task().bringForward(side, hold.table());
            } else if (!hold.table().isEmpty()) {
                runner.branch().answer(hold.table(), answer);
            } else if (hold.question().code() == Code.COUNTERS_COLLIDE) {
                runner.branch().acceptCounters();
            } else {
                runner.stopDecisions().approve(answer);
            }
            runner.task().retry();
        });
    }

    private static Hold of(SourceHealth.Trouble question, boolean twoWay) {
        Code code = question.problem().code();
        List<HoldAnswer> answers = new ArrayList<>();
        // The answer that loses nothing comes first.
        if (twoWay && Branch.canBringForward(code)) {
            answers.add(HoldAnswer.BRING_FORWARD);
        }
        answers.add(HoldAnswer.APPROVE);
        if (code == Code.UNCOUNTED_RECORDS) {
            answers.add(HoldAnswer.IGNORE);
        }
        return new Hold(question.table(), Hold.Site.SOURCE, question.problem(), answers);
    }
}
