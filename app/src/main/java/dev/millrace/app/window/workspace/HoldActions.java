package dev.millrace.app.window.workspace;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Engine;
import dev.millrace.api.Hold;
import dev.millrace.api.HoldAnswer;
import dev.millrace.app.window.support.Action;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The answers to a held question, each of which is confirmed with the question's counts in view. */
record HoldActions(SubscriptionActions subscription, Hold hold) {
    /** For the first subscription that waits for this question. */
    static Optional<HoldActions> of(Workspace workspace, OpenDictionary dictionary, Problem question) {
        return dictionary.status().get().subscriptions().stream()
                .flatMap(status -> status.holds().stream()
                        .filter(hold -> hold.question().equals(question))
                        .map(hold ->
                                new HoldActions(new SubscriptionActions(workspace, dictionary, status.name()), hold)))
                .findFirst();
    }

    /** A schema change is answered only where its difference and its SQL are in view. */
    List<Action> answers() {
        if (hold.answers().isEmpty()) {
            return List.of(subscription.editTable(hold));
        }
        return hold.question().code() == Code.SCHEMA_CHANGED && hold.site() == Hold.Site.TARGET
                ? List.of(subscription.fix())
                : hold.answers().stream().flatMap(this::actionsFor).toList();
    }

    private Stream<Action> actionsFor(HoldAnswer answer) {
        String question = hold.question().message();
        List<String> table = List.of(hold.table());
        return switch (answer) {
            case APPROVE ->
                Stream.of(subscription.confirmed(
                        "action.approve",
                        text("approve.title"),
                        hold.question().toString(),
                        "approve.confirm",
                        giving(answer)));
            case BRING_FORWARD ->
                Stream.of(subscription.confirmed(
                        "action.bringForward",
                        text("bringForward.title"),
                        text("bringForward.message", question),
                        "bringForward.confirm",
                        giving(answer)));
            case IGNORE ->
                Stream.of(subscription.confirmed(
                        "action.ignore",
                        text("ignore.title"),
                        text("ignore.message", question),
                        "ignore.confirm",
                        giving(answer)));
            case BRING_BACK ->
                Stream.of(
                        subscription.bringBack(table),
                        subscription.repairTables(table),
                        subscription.reloadTables(table));
            case KEEP_COLUMNS, RENAME -> Stream.empty();
        };
    }

    Consumer<Engine> giving(HoldAnswer answer) {
        String[] options = answer == HoldAnswer.APPROVE
                ? new String[0]
                : new String[] {"--" + answer.name().toLowerCase(Locale.ROOT).replace('_', '-')};
        return engine -> {
            engine.replication().answer(subscription.name(), hold, answer);
            subscription.log("approve", hold.table().isEmpty() ? List.of() : List.of(hold.table()), options);
        };
    }
}
