package dev.millrace.app.cli.report;

import dev.millrace.api.Hold;
import dev.millrace.api.HoldAnswer;
import dev.millrace.api.SourceHealth;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.app.cli.output.Output;
import dev.millrace.app.cli.output.Wording;
import dev.millrace.app.window.support.ShellWords;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;

/** Prints each problem of a status once, and under a question the command for each of its answers. */
public final class ProblemReport {
    /** A question's counts may grow with every look, which is no news. */
    private record Topic(String table, Code code, String message) {
        static Topic of(String table, Problem problem) {
            boolean aboutTable = problem.code().effect() == Code.Effect.ASKS && !table.isEmpty();
            return aboutTable ? new Topic(table, problem.code(), "") : new Topic("", problem.code(), problem.message());
        }
    }

    private final Output output;
    private final Path dictionary;
    private Set<Topic> told = new HashSet<>();

    public ProblemReport(Output output, Path dictionary) {
        this.output = output;
        this.dictionary = dictionary;
    }

    /** Leaves out what the last call printed. {@code before} runs ahead of each problem. */
    public void print(Status status, Runnable before) {
        Set<Topic> earlier = told;
        told = new HashSet<>();
        Set<Problem> seen = new HashSet<>();
        BiPredicate<String, Problem> isNew = (table, problem) ->
                seen.add(problem) && told.add(Topic.of(table, problem)) && !earlier.contains(Topic.of(table, problem));
        for (SubscriptionStatus one : status.subscriptions()) {
            for (Hold hold : one.holds()) {
                // A question about a target is put to each subscription, in the same words or not.
                if (hold.site() == Hold.Site.TARGET
                        ? isNewAt(one, hold, earlier, seen)
                        : isNew.test(hold.table(), hold.question())) {
                    before.run();
                    output.problem(one.name(), hold.question());
                    if (hold.question().code() == Code.SCHEMA_CHANGED
                            && !hold.answers().isEmpty()) {
                        output.note("  To see the difference and the SQL: "
                                + ShellWords.line(List.of("millrace", "resolve", dictionary.toString(), one.name())));
                    }
                    hold.answers().forEach(answer -> output.note("  " + howToGive(answer, hold, one.name())));
                }
            }
            Problem problem = one.problem();
            if (problem != null && (one.state() != State.PAUSED || problem.code() == Code.STATE_MOVED)) {
                // Several subscriptions may stop in the same words, and each is named.
                Topic topic = new Topic(one.name(), problem.code(), problem.message());
                boolean asked =
                        one.holds().stream().anyMatch(hold -> hold.question().equals(problem));
                // The source's own trouble is the same for all of them.
                boolean repeated = !seen.add(problem) && problem.code() == Code.SOURCE_UNAVAILABLE;
                if (!asked && !repeated && told.add(topic) && !earlier.contains(topic)) {
                    before.run();
                    output.problem(one.name(), problem);
                }
            }
        }
        for (SourceHealth.Trouble trouble : status.source().troubles()) {
            if (isNew.test(trouble.table(), trouble.problem())) {
                before.run();
                output.problem(trouble.table(), trouble.problem());
            }
        }
    }

    private boolean isNewAt(SubscriptionStatus one, Hold hold, Set<Topic> earlier, Set<Problem> seen) {
        seen.add(hold.question());
        Topic topic = Topic.of(one.name() + "." + hold.table(), hold.question());
        return told.add(topic) && !earlier.contains(topic);
    }

    String howToGive(HoldAnswer answer, Hold hold, String subscription) {
        List<String> words = new ArrayList<>(List.of("millrace", "approve", dictionary.toString()));
        if (hold.site() == Hold.Site.TARGET
                && (hold.question().code() == Code.SCHEMA_CHANGED || answer == HoldAnswer.BRING_BACK)) {
            // Each subscription may want another answer.
            words.add(subscription);
        }
        if (!hold.table().isEmpty()) {
            words.addAll(List.of("--table", hold.table()));
        }
        if (answer != HoldAnswer.APPROVE) {
            words.add("--" + Wording.hyphenated(answer));
        }
        return switch (answer) {
                    case APPROVE ->
                        hold.question().code() == Code.SCHEMA_CHANGED
                                ? "To approve, and make the same change in the target: "
                                : "To approve: ";
                    case BRING_FORWARD -> "To bring the table forward from the other site: ";
                    case IGNORE -> "To ignore those records: ";
                    case KEEP_COLUMNS -> "To keep the old columns in the target: ";
                    case RENAME -> "To treat it as a renamed column: ";
                    case BRING_BACK -> "To bring it back: ";
                }
                + ShellWords.line(words);
    }
}
