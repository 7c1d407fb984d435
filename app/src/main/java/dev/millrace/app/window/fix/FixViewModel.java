package dev.millrace.app.window.fix;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.CellView;
import dev.millrace.api.ChangeView;
import dev.millrace.api.Decision;
import dev.millrace.api.DecisionRecord;
import dev.millrace.api.Repairs;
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
    private record Case(Optional<StoppedChange> stopped, List<DecisionRecord> log) {}

    final ObservableValue<@Nullable SubscriptionStatus> status;
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();
    final ObjectProperty<@Nullable StoppedChange> stopped = new SimpleObjectProperty<>();
    final ObservableList<DecisionRecord> log = FXCollections.observableArrayList();
    /** Values typed over the change's own, by column. */
    final ObservableMap<String, @Nullable String> edits = FXCollections.observableHashMap();

    final BooleanProperty deciding = new SimpleBooleanProperty();
    private final SubscriptionActions actions;
    private final OpenDictionary dictionary;
    private final Feedback feedback;
    private final Latest reads = Latest.answerOnly();

    FixViewModel(SubscriptionActions actions, Lifetime life) {
        this.actions = actions;
        dictionary = actions.dictionary();
        feedback = actions.workspace().feedback();
        status = dictionary.statusOf(actions.name());
        life.watch(
                whenPresent(status).map(now -> now.problem() == null ? null : Map.entry(now.problem(), now.lsn())),
                _ -> read());
        life.watch(dictionary.finishedJobs(), _ -> read());
        whenPresent(stopped).map(change -> change.change().lsn()).subscribe(_ -> edits.clear());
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
        Problem cause = whenPresent(status).map(SubscriptionStatus::problem).getValue();
        reads.run(
                () -> new Case(
                        cause == null ? Optional.empty() : repairs.stoppedChange(actions.name()),
                        repairs.decisions(actions.name()).reversed()),
                found -> {
                    stopped.set(found.stopped().orElse(null));
                    log.setAll(found.log());
                    problem.set(found.stopped()
                            .filter(change -> change.problem().code() != Code.CONFLICT)
                            .map(change -> Advice.of(change.problem(), actions.compare(), actions.repair()))
                            .orElse(cause == null ? null : actions.advice(cause)));
                },
                failure -> problem.set(actions.advice(failure)));
    }
}
