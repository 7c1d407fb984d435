package dev.millrace.app.window.workspace;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Engine;
import dev.millrace.api.TableEntry;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The problems of a dictionary that are no one subscription's: its definitions, and its capture. */
public record SourceProblems(Workspace workspace, OpenDictionary dictionary) {

    public Advice advice(Problem problem) {
        if (dictionary.isLost()) {
            return Advice.of(
                    problem,
                    Action.preferred(
                            "action.reopen",
                            () -> workspace.close(dictionary, () -> new Opener(workspace).open(dictionary.path()))));
        } else if (problem.code() == Code.DEFINITIONS_VANISHED) {
            return Advice.of(
                    problem,
                    Action.preferred(
                            "vanished.restore",
                            () -> run(engine -> engine.setup().restoreVanished(), "restore")),
                    Action.of(
                            "vanished.forget",
                            () -> workspace
                                    .feedback()
                                    .confirm(
                                            text("vanished.forget.title"),
                                            text("vanished.forget.message", problem.message()),
                                            Action.destructive(
                                                    "vanished.forget.confirm",
                                                    () -> run(
                                                            engine -> engine.setup()
                                                                    .forgetVanished(),
                                                            "restore",
                                                            "--forget")))));
        } else if (problem.code().yieldsToApproval()) {
            return HoldActions.of(workspace, dictionary, problem)
                    .map(held -> new Advice(problem, held.answers()))
                    .orElseGet(() -> Advice.of(problem, Action.preferred("action.approve", this::approve)));
        } else if (dictionary.idleSlot().filter(problem::equals).isPresent()) {
            return Advice.of(
                    problem,
                    Action.of(
                            "slot.drop",
                            () -> workspace
                                    .feedback()
                                    .confirm(
                                            text("slot.drop.title"),
                                            text("slot.drop.message"),
                                            Action.destructive(
                                                    "drop.confirm",
                                                    () -> run(
                                                            engine -> engine.replication()
                                                                    .dropSlot(),
                                                            "drop-slot")))));
        } else if (problem.code() == Code.SOURCE_LOGIN_FAILED) {
            return Advice.of(
                    problem,
                    Action.preferred("action.changeLogin", () -> workspace.select(Item.source(dictionary))),
                    Action.of("action.tryAgain", dictionary::process));
        } else if (problem.code() == Code.ORPHAN) {
            return Advice.of(
                    problem, Action.of("action.openConsole", () -> workspace.show(new Page.Console(dictionary))));
        }
        Optional<TableEntry> table = dictionary.status().get().source().troubles().stream()
                .filter(trouble -> trouble.problem().equals(problem))
                .findFirst()
                .flatMap(trouble -> dictionary.definitions().get().table(trouble.table()));
        return new Advice(
                problem,
                Stream.concat(
                                table
                                        .map(found -> Action.of("action.showTable", () -> {
                                            workspace.show(new Page.Rows(dictionary, found.name()));
                                            workspace.select(Item.of(dictionary, found));
                                        }))
                                        .stream(),
                                Stream.of(Action.of("action.tryAgain", dictionary::process)))
                        .toList());
    }

    private void run(Consumer<Engine> work, String command, String... options) {
        dictionary.run(text("job.saving"), work.andThen(_ -> dictionary.log().command(command, options)));
    }

    // No subscription waits for this question. It is answered with all the others, so all are put to the user.
    private void approve() {
        String questions = Stream.concat(
                        dictionary.problems().stream(),
                        dictionary.status().get().subscriptions().stream()
                                .flatMap(status -> Stream.ofNullable(status.problem())))
                .filter(problem -> problem.code().yieldsToApproval())
                .map(Problem::message)
                .distinct()
                .collect(Collectors.joining("\n"));
        workspace
                .feedback()
                .confirm(
                        text("approve.title"),
                        questions,
                        Action.destructive(
                                "approve.confirm",
                                () -> dictionary.ask(
                                        text("job.approving"),
                                        engine -> engine.replication().approve(""),
                                        _ -> {
                                            dictionary.log().command("approve");
                                            dictionary.process();
                                        })));
    }
}
