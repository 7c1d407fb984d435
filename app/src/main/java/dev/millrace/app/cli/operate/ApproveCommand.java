package dev.millrace.app.cli.operate;

import dev.millrace.api.Engine;
import dev.millrace.api.Hold;
import dev.millrace.api.HoldAnswer;
import dev.millrace.api.Replication;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.cli.command.SubscriptionCommand;
import dev.millrace.app.cli.command.UsageException;
import dev.millrace.app.cli.output.Wording;
import dev.millrace.app.cli.report.ProblemReport;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "approve",
        description =
                "Answer a held question, such as a mass delete or a restored table, and go on. The answer is yes unless an option gives another.")
public final class ApproveCommand extends SubscriptionCommand {
    @Option(names = "--table", paramLabel = "NAME", description = "Answer only the question about this table.")
    String table = "";

    @Option(
            names = "--bring-forward",
            description = "Two-way: give a restored or damaged table back the rows that the other site still has.")
    boolean bringForward;

    @Option(names = "--all", description = "Approve questions of different kinds at once.")
    boolean all;

    @Option(names = "--ignore", description = "The records beyond a header's count are not rows.")
    boolean ignore;

    @Option(
            names = "--keep-columns",
            description =
                    "Schema change: the target keeps the columns that the source dropped or narrowed, with their values.")
    boolean keepColumns;

    @Option(
            names = "--rename",
            description =
                    "Schema change: the column that went and the one that came are the same, so the target renames it.")
    boolean rename;

    @Option(names = "--bring-back", description = "Bring a table that was set aside up to date, and let it flow again.")
    boolean bringBack;

    @Override
    protected boolean run(Engine engine) {
        HoldAnswer answer = chosenAnswer();
        if (answer == HoldAnswer.APPROVE && table.isEmpty() && !all) {
            refuseMixedQuestions(engine);
        }
        List<Problem> answered = answer == HoldAnswer.APPROVE && table.isEmpty()
                ? engine.replication()
                        .approve(subscription.isEmpty() ? "" : chosen(engine).getFirst())
                : answerEach(engine, answer);
        for (Problem question : answered) {
            output().text(switch (answer) {
                        case APPROVE -> "Approved: ";
                        case BRING_FORWARD -> "Brought forward: ";
                        case IGNORE -> "Ignored: ";
                        case KEEP_COLUMNS -> "Kept the old columns: ";
                        case RENAME -> "Renamed: ";
                        case BRING_BACK -> "Brought back: ";
                    }
                    + question.message());
            output().record("approved", question, "answer", Wording.hyphenated(answer));
        }
        if (answered.isEmpty() && (answer != HoldAnswer.APPROVE || !table.isEmpty())) {
            throw Code.NOT_FOUND.exception(
                    "No open question%s takes that answer.".formatted(table.isEmpty() ? "" : " about table " + table),
                    "The status shows each question with its answers.");
        }
        if (answered.isEmpty()) {
            output().text("Nothing waits for approval.");
            return true;
        }
        return ProcessCommand.deliver(this, engine, false);
    }

    private HoldAnswer chosenAnswer() {
        List<HoldAnswer> chosen = Stream.of(HoldAnswer.values())
                .filter(answer -> switch (answer) {
                    case APPROVE -> false;
                    case BRING_FORWARD -> bringForward;
                    case IGNORE -> ignore;
                    case KEEP_COLUMNS -> keepColumns;
                    case RENAME -> rename;
                    case BRING_BACK -> bringBack;
                })
                .toList();
        if (chosen.size() > 1) {
            throw new UsageException("Give only one of --%s and --%s."
                    .formatted(Wording.hyphenated(chosen.get(0)), Wording.hyphenated(chosen.get(1))));
        }
        return chosen.isEmpty() ? HoldAnswer.APPROVE : chosen.getFirst();
    }

    /** Whoever has seen one question about lost rows must not approve the loss of others unseen. */
    private void refuseMixedQuestions(Engine engine) {
        Status status = engine.replication().status();
        Set<Code> kinds = status.subscriptions().stream()
                .filter(one -> subscription.isEmpty() || one.name().equalsIgnoreCase(subscription))
                .flatMap(one -> one.holds().stream())
                .filter(hold -> !hold.table().isEmpty() && hold.answers().contains(HoldAnswer.APPROVE))
                .map(hold -> hold.question().code())
                .collect(Collectors.toSet());
        if (kinds.size() > 1) {
            new ProblemReport(output(), engine.dictionary()).print(status, () -> {});
            throw Code.INVALID_ARGUMENT.exception(
                    "Tables are held for different reasons, so nothing was approved.",
                    "Answer each with --table, or all of them with --all.");
        }
    }

    private List<Problem> answerEach(Engine engine, HoldAnswer answer) {
        Replication replication = engine.replication();
        Status asked = replication.status();
        List<Problem> answered = new ArrayList<>();
        for (String name : chosen(engine)) {
            for (Hold hold : holdsOf(asked, name)) {
                // Several subscriptions may share a question, which the first answer ends.
                if ((table.isEmpty() || table.equalsIgnoreCase(hold.table()))
                        && hold.answers().contains(answer)
                        && holdsOf(replication.status(), name).contains(hold)) {
                    replication.answer(name, hold, answer);
                    answered.add(hold.question());
                }
            }
        }
        return answered;
    }

    private static List<Hold> holdsOf(Status status, String subscription) {
        return status.subscription(subscription).map(SubscriptionStatus::holds).orElse(List.of());
    }
}
