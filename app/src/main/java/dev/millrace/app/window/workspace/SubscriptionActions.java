package dev.millrace.app.window.workspace;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.CompareReport;
import dev.millrace.api.Definitions;
import dev.millrace.api.Engine;
import dev.millrace.api.Hold;
import dev.millrace.api.HoldAnswer;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Tone;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What can be done to a subscription from any screen, and which of it answers a problem. */
public record SubscriptionActions(Workspace workspace, OpenDictionary dictionary, String name) {
    public Action fix() {
        return Action.preferred("action.fix", () -> workspace.show(Page.toFix(dictionary, name)));
    }

    public Action conflicts() {
        return Action.of("action.conflicts", () -> workspace.show(new Page.Conflicts(dictionary, name)));
    }

    public Action compare() {
        return Action.of("action.compare", () -> workspace.show(new Page.Compare(dictionary, name)));
    }

    public Action extensions() {
        return Action.of("action.extensions", () -> workspace.show(new Page.Extensions(dictionary, name)));
    }

    public Action cancelCompare() {
        return Action.of(
                "action.cancel",
                () -> dictionary.run(
                        text("job.cancelling"), engine -> engine.repairs().cancel(name)));
    }

    public Action pause() {
        return Action.of(
                "action.pause",
                () -> dictionary.run(
                        text("job.pausing", name),
                        logged(engine -> engine.replication().pause(name), "pause")));
    }

    public Action resume() {
        return Action.of("action.resume", () -> dictionary.run(text("job.resuming", name), resuming()));
    }

    public Action cutover() {
        return Action.of("action.cutover", () -> workspace.show(new Page.Cutover(dictionary, name)));
    }

    public Action repair() {
        return repairTables(List.of());
    }

    public Action reload() {
        return reloadTables(List.of());
    }

    /** Here and below, tables go by their names in the target, and none means all. */
    public Action compareTables(List<String> tables) {
        return Action.of("tables.compare", () -> {
            log("compare", tables);
            dictionary.ask(
                    text("job.comparing", name), engine -> engine.repairs().compare(name, tables), report -> {
                        if (report.differenceCount() > 0) {
                            workspace.show(new Page.Compare(dictionary, name));
                        } else {
                            workspace
                                    .feedback()
                                    .tell(
                                            Tone.SUCCESS,
                                            text(
                                                    "tables.equal",
                                                    subject(tables),
                                                    report.total().rows()));
                        }
                    });
        });
    }

    /** Compares first, so that the question can say what the repair would write. */
    public Action repairTables(List<String> tables) {
        return Action.of("action.repair", () -> new RepairPrompts(this, tables).countAndConfirmRepair());
    }

    /** Asks with the counts of a compare that the user has before them. */
    public void confirmRepair(CompareReport found, List<String> tables) {
        new RepairPrompts(this, tables).confirmRepair(found);
    }

    public Action reloadTables(List<String> tables) {
        return Action.of("action.reload", () -> new RepairPrompts(this, tables).countAndConfirmReload());
    }

    public Action setAside(List<String> tables) {
        return Action.of(
                "setAside.action",
                () -> workspace
                        .feedback()
                        .confirm(
                                text("setAside.title", subject(tables)),
                                text("setAside.message", tables.size()),
                                Action.preferred(
                                        "setAside.confirm",
                                        () -> goOn(engine -> {
                                            tables.forEach(
                                                    table -> engine.repairs().setAside(name, table));
                                            log("resolve", tables, "--set-aside");
                                        }))));
    }

    /** Ends the wait of those of the tables that were set aside. */
    public Action bringBack(List<String> tables) {
        return Action.preferred(
                "setAside.bringBack",
                () -> goOn(engine -> {
                    engine.replication().status().subscription(name).stream()
                            .flatMap(status -> status.holds().stream())
                            .filter(hold ->
                                    hold.answers().contains(HoldAnswer.BRING_BACK) && tables.contains(hold.table()))
                            .forEach(hold -> engine.replication().answer(name, hold, HoldAnswer.BRING_BACK));
                    log("resolve", tables, "--bring-back");
                }));
    }

    /** Shows what must be edited before a held table can go on: its code page, or else its article. */
    Action editTable(Hold hold) {
        boolean codePage = hold.question().code() == Code.UNKNOWN_CODE_PAGE;
        return Action.preferred(codePage ? "hold.editTable" : "hold.editArticle", () -> {
            Definitions definitions = dictionary.definitions().get();
            definitions.subscription(name).stream()
                    .flatMap(subscription -> definitions.articlesOf(subscription.publication()).stream())
                    .filter(article -> article.nameInTarget().equals(hold.table()))
                    .findFirst()
                    .flatMap(article -> codePage
                            ? definitions.table(article.table()).map(table -> Item.of(dictionary, table))
                            : Optional.of(Item.of(dictionary, article)))
                    .ifPresent(workspace::select);
        });
    }

    /** Gives an answer that needs no further confirmation. */
    public void answer(Hold hold, HoldAnswer answer) {
        goOn(new HoldActions(this, hold).giving(answer));
    }

    /** Compares as soon as the first load is over, so that a new copy is proved right without being asked. */
    public void verifyOnceLoaded() {
        Lifetime waiting = new Lifetime();
        waiting.watch(dictionary.status(), all -> {
            if (all.subscription(name)
                    .filter(status -> status.progress() == null && isLoaded(status))
                    .isPresent()) {
                waiting.end();
                if (all.subscription(name).filter(StatusText::isComparable).isPresent()) {
                    dictionary.ask(
                            text("job.comparing", name),
                            engine -> engine.repairs().compare(name),
                            this::announce);
                }
            }
        });
    }

    /** The ways out of a problem that holds this subscription up. */
    public Advice advice(Problem problem) {
        Action settings = Action.of(
                "action.editSubscription",
                () -> dictionary
                        .definitions()
                        .get()
                        .subscription(name)
                        .ifPresent(found -> workspace.select(Item.of(dictionary, found))));
        Action retry = Action.of("action.tryAgain", () -> goOn(resuming()));
        return new Advice(
                problem,
                switch (problem.code()) {
                    case TARGET_DIFFERS ->
                        answers(problem).isEmpty()
                                ? List.of(repair(), compare(), reload(), changesOnly())
                                : Stream.concat(Stream.of(compare()), answers(problem).stream())
                                        .toList();
                    case SOURCE_GAP, CHANGES_EXPIRED, CHECKPOINT_MISMATCH, RECOVERY_CONFLICT, QUEUE_DAMAGED ->
                        List.of(repair(), reload(), retry);
                    case TABLE_SET_ASIDE -> answers(problem);
                    case UNKNOWN_CODE_PAGE -> answers(problem).isEmpty() ? List.of(retry, settings) : answers(problem);
                    case CONFLICT -> List.of(conflicts());
                    case COUNTERS_COLLIDE ->
                        Stream.concat(Stream.of(retry), answers(problem).stream())
                                .toList();
                    case EXTENSION_REFUSED, EXTENSION_FAILED, EXTENSION_SHUT_DOWN -> List.of(retry, extensions());
                    case STATE_MOVED -> List.of(resume(), settings);
                    default ->
                        switch (problem.code().effect()) {
                            case ASKS -> answers(problem).isEmpty() ? List.of(retry) : answers(problem);
                            case CLASHES -> List.of(retry, repair(), settings);
                            case PASSES, STOPS -> List.of(retry, settings);
                        };
                });
    }

    /** Notes the command that does to this subscription what the user has asked for. */
    public void log(String command, String... options) {
        dictionary
                .log()
                .command(
                        command,
                        Stream.concat(Stream.of(name), Stream.of(options)).toArray(String[]::new));
    }

    void log(String command, List<String> tables, String... options) {
        log(
                command,
                Stream.concat(tables.stream().flatMap(table -> Stream.of("--table", table)), Stream.of(options))
                        .toArray(String[]::new));
    }

    /** What a title calls some tables. */
    String subject(List<String> tables) {
        return tables.isEmpty() ? name : text("tables.subject", tables.size(), tables.getFirst());
    }

    private Consumer<Engine> logged(Consumer<Engine> work, String command, String... options) {
        return work.andThen(_ -> log(command, options));
    }

    private Consumer<Engine> resuming() {
        return logged(engine -> engine.replication().resume(name), "resume");
    }

    /** Changes something, and then lets the subscription go on even while the timer is off. */
    void goOn(Consumer<Engine> work) {
        dictionary.run(text("job.resuming", name), engine -> {
            work.accept(engine);
            if (engine.replication().status().interval() == null) {
                engine.replication().process();
            }
        });
    }

    private List<Action> answers(Problem question) {
        return dictionary.status().get().subscription(name).stream()
                .flatMap(status -> status.holds().stream())
                .filter(hold -> hold.question().equals(question))
                .limit(1)
                .flatMap(hold -> new HoldActions(this, hold).answers().stream())
                .toList();
    }

    private Action changesOnly() {
        return confirmed(
                "action.changesOnly",
                text("changesOnly.title"),
                text("changesOnly.message", target()),
                "changesOnly.confirm",
                logged(engine -> engine.repairs().followChangesOnly(name), "resolve", "--changes-only"));
    }

    Action confirmed(String labelKey, String title, String message, String confirmKey, Consumer<Engine> work) {
        return Action.of(
                labelKey,
                () -> workspace.feedback().confirm(title, message, Action.destructive(confirmKey, () -> goOn(work))));
    }

    // The copy of a busy source may never be seen caught up.
    private static boolean isLoaded(SubscriptionStatus status) {
        return status.state() == SubscriptionStatus.State.CAUGHT_UP
                || (status.state() == SubscriptionStatus.State.BEHIND && status.lsn() > 0);
    }

    private void announce(CompareReport report) {
        if (report.differenceCount() == 0) {
            if (report.leftOut().isEmpty()) {
                workspace
                        .feedback()
                        .tell(
                                Tone.SUCCESS,
                                text("notice.verified", name, report.total().rows()));
            }
        } else {
            workspace.feedback().tell(Tone.DANGER, text("notice.differs", name), compare());
        }
    }

    String target() {
        return dictionary
                .definitions()
                .get()
                .subscription(name)
                .map(found -> Formats.address(found.target()))
                .orElse(name);
    }
}
