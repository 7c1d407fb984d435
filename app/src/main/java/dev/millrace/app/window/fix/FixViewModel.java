package dev.millrace.app.window.fix;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.CellView;
import dev.millrace.api.ChangeView;
import dev.millrace.api.Decision;
import dev.millrace.api.DecisionRecord;
import dev.millrace.api.Hold;
import dev.millrace.api.Repairs;
import dev.millrace.api.SchemaChange;
import dev.millrace.api.StoppedChange;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.workspace.Feedback;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.SubscriptionActions;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.collections.ObservableMap;
import org.jspecify.annotations.Nullable;

final class FixViewModel {
    /** A schema change, and the question that it answers. */
    record Restructure(Hold hold, SchemaChange change) {}

    private record Case(Optional<StoppedChange> stopped, Optional<Restructure> restructure, List<DecisionRecord> log) {}

    private static final int MAX_BANNERS = 3;

    final ObservableValue<@Nullable SubscriptionStatus> status;
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();
    final ObjectProperty<@Nullable StoppedChange> stopped = new SimpleObjectProperty<>();
    final ObjectProperty<@Nullable Restructure> restructure = new SimpleObjectProperty<>();

    /** The questions that wait beside the one in view. */
    final ObservableList<Advice> otherProblems = FXCollections.observableArrayList();

    final ObservableList<DecisionRecord> log = FXCollections.observableArrayList();
    /** Values typed over the change's own, by column. */
    final ObservableMap<String, @Nullable String> edits = FXCollections.observableHashMap();

    final BooleanProperty deciding = new SimpleBooleanProperty();
    private final SubscriptionActions actions;
    private final OpenDictionary dictionary;
    private final Feedback feedback;
    private final Latest reads = Latest.answerOnly();

    private String preferredTable = "";

    FixViewModel(SubscriptionActions actions, Lifetime life) {
        this.actions = actions;
        dictionary = actions.dictionary();
        feedback = actions.workspace().feedback();
        status = dictionary.statusOf(actions.name());
        life.watch(whenPresent(status).map(FixViewModel::trouble), _ -> read());
        life.watch(dictionary.finishedJobs(), _ -> read());
        whenPresent(stopped).map(change -> change.change().lsn()).subscribe(_ -> edits.clear());
    }

    /** What makes it worth reading again. The problem of a stopped change names its LSN. */
    private static List<Object> trouble(SubscriptionStatus now) {
        return List.of(Optional.ofNullable(now.problem()), now.holds(), now.skipped(), now.differences());
    }

    static boolean isAllWell(SubscriptionStatus now) {
        return now.problem() == null && now.holds().isEmpty() && !now.differs();
    }

    /** Asks first if values in the target would be lost. */
    void answer(Restructure asked, SchemaChange.Option option) {
        Runnable work = () -> actions.answer(asked.hold(), option.answer());
        if (option.destroys()) {
            SchemaChange change = asked.change();
            feedback.confirm(
                    text("schema.confirm.title", change.table()),
                    text("schema.confirm.message", String.join("; ", option.effects()), change.rows()),
                    Action.destructive("schema.confirm", work));
        } else {
            work.run();
        }
    }

    /** The change's value, or what has been typed over it. */
    @Nullable
    String after(CellView cell) {
        return edits.containsKey(cell.column()) ? edits.get(cell.column()) : cell.after();
    }

    void edit(CellView cell, String typed) {
        edits.put(cell.column(), typed.isEmpty() ? null : typed);
    }

    void decide(Decision.Kind kind) {
        StoppedChange at = stopped.get();
        if (at == null) {
            return;
        }
        ChangeView change = at.change();
        Decision decision =
                new Decision(change.lsn(), kind, kind == Decision.Kind.EDIT ? new HashMap<>(edits) : Map.of());
        String loss = switch (kind) {
            case RETRY, EDIT, INSERT -> "";
            case OVERWRITE -> text("fix.overwrite", change.table(), change.key());
            case SKIP -> text("fix.skip", change.table());
            case SKIP_TRANSACTION -> text("fix.skipTransaction", at.transactionSize());
            case APPROVE -> text("fix.approve", at.problem().message());
        };
        if (loss.isEmpty()) {
            resolve(decision);
        } else {
            feedback.confirm(
                    text("fix.confirm", text(kind)),
                    loss,
                    new Action(text(kind), Tone.DANGER, () -> resolve(decision)));
        }
    }

    static boolean canReplay(DecisionRecord record) {
        return record.skipped() > 0 && record.replayedAt() == null;
    }

    void replay(DecisionRecord record) {
        feedback.confirm(
                text("fix.replay.title"),
                text("fix.replay.message", record.skipped()),
                Action.destructive(
                        "fix.replay.confirm",
                        () -> dictionary.run(text("job.replaying"), engine -> {
                            engine.repairs()
                                    .replay(actions.name(), record.decision().lsn());
                            actions.log(
                                    "resolve",
                                    "--replay",
                                    Long.toString(record.decision().lsn()));
                        })));
    }

    private void resolve(Decision decision) {
        deciding.set(true);
        log(decision);
        dictionary.ask(
                text("job.resuming", actions.name()),
                engine -> engine.repairs().resolve(actions.name(), decision),
                after -> {
                    deciding.set(false);
                    if (after.state() == SubscriptionStatus.State.STOPPED) {
                        feedback.tell(Tone.WARNING, text("notice.stoppedAgain", after.name()));
                    }
                },
                failure -> {
                    deciding.set(false);
                    feedback.fail(failure);
                });
    }

    private void log(Decision decision) {
        switch (decision.kind()) {
            case APPROVE -> actions.log("approve");
            case EDIT ->
                actions.log(
                        "resolve",
                        edits.entrySet().stream()
                                .flatMap(edit -> Stream.of(
                                        "--edit",
                                        edit.getKey() + (edit.getValue() == null ? "" : "=" + edit.getValue())))
                                .toArray(String[]::new));
            case RETRY, INSERT, OVERWRITE, SKIP, SKIP_TRANSACTION ->
                actions.log(
                        "resolve",
                        "--" + decision.kind().name().toLowerCase(Locale.ROOT).replace('_', '-'));
        }
    }

    private void read() {
        Repairs repairs = dictionary.engine().repairs();
        SubscriptionStatus now = status.getValue();
        if (now == null) {
            return;
        }
        Optional<Hold> inView = now.holds().stream()
                .filter(FixViewModel::asksAboutSchema)
                .min(Comparator.comparing(hold -> !hold.table().equals(preferredTable)));
        reads.run(
                () -> {
                    Optional<StoppedChange> change =
                            now.problem() == null ? Optional.empty() : repairs.stoppedChange(actions.name());
                    // A stopped row holds up every table, so it comes first.
                    Optional<Restructure> asked = inView.filter(
                                    hold -> hold.table().isEmpty()
                                            || change.filter(at -> at.problem().code() != Code.SCHEMA_CHANGED)
                                                    .isEmpty())
                            .flatMap(hold -> repairs.schemaChange(actions.name(), hold)
                                    .map(found -> new Restructure(hold, found)));
                    return new Case(
                            change.filter(_ -> asked.isEmpty()),
                            asked,
                            repairs.decisions(actions.name()).reversed());
                },
                found -> show(now, found),
                failure -> problem.set(actions.advice(failure)));
    }

    private void show(SubscriptionStatus now, Case found) {
        stopped.set(found.stopped().orElse(null));
        if (!found.restructure().equals(Optional.ofNullable(restructure.get()))) {
            restructure.set(found.restructure().orElse(null));
        }
        log.setAll(found.log());
        Advice first = found.restructure()
                .map(asked -> Advice.of(asked.hold().question()))
                .or(() -> found.stopped()
                        .filter(change -> change.problem().code() != Code.CONFLICT)
                        .map(this::adviceOn))
                .or(() -> Optional.ofNullable(now.problem()).map(this::adviceOn))
                .orElse(now.differs() ? difference(now) : null);
        problem.set(first);
        otherProblems.setAll(Stream.concat(
                        Stream.ofNullable(now.problem()), now.holds().stream().map(Hold::question))
                .distinct()
                .filter(question -> first == null || !question.equals(first.problem()))
                .limit(MAX_BANNERS)
                .map(this::adviceOn)
                .toList());
    }

    private Advice adviceOn(StoppedChange change) {
        List<String> table = List.of(change.change().table());
        boolean canSetAside = dictionary
                .definitions()
                .get()
                .subscription(actions.name())
                .filter(found -> !found.twoWay())
                .isPresent();
        return new Advice(
                change.problem(),
                Stream.concat(
                                Stream.of(actions.compare(), actions.repairTables(table)),
                                canSetAside ? Stream.of(actions.setAside(table)) : Stream.empty())
                        .toList());
    }

    private Advice adviceOn(Problem question) {
        Optional<Hold> hold = Stream.ofNullable(status.getValue())
                .flatMap(now -> now.holds().stream())
                .filter(each -> each.question().equals(question) && each.site() == Hold.Site.TARGET)
                .findFirst();
        return hold.filter(FixViewModel::asksAboutSchema)
                .map(asking -> Advice.of(question, Action.of("schema.review", () -> {
                    preferredTable = asking.table();
                    read();
                })))
                .orElseGet(() -> actions.advice(question));
    }

    /** Nothing is stopped, and yet the target is known to be wrong. */
    private Advice difference(SubscriptionStatus now) {
        Problem known = now.skipped() > 0
                ? Code.TARGET_DIFFERS.problem(text("fix.skipped", now.skipped()), text("fix.skipped.remedy"))
                : Code.TARGET_DIFFERS.problem(text("fix.differs", now.differences()), text("fix.differs.remedy"));
        return Advice.of(known, actions.compare(), actions.repair());
    }

    private static boolean asksAboutSchema(Hold hold) {
        return hold.site() == Hold.Site.TARGET
                && hold.question().code() == Code.SCHEMA_CHANGED
                && !hold.answers().isEmpty();
    }
}
