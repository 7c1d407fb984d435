package dev.millrace.app.window.cutover;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.CutoverReport;
import dev.millrace.api.Edit;
import dev.millrace.api.NotCopied;
import dev.millrace.api.Progress;
import dev.millrace.api.Replication;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.report.Reports;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.SubscriptionActions;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import org.jspecify.annotations.Nullable;

final class CutoverViewModel {
    /** What the last run of the checklist still allows us to say. */
    enum Outcome {
        NOT_RUN,
        GO,
        NO_GO,
        /** It said go, and the source has changed or the subscription has met trouble since. */
        OUTDATED
    }

    /** Whether what is written to the target after the cutover reaches the old tables. */
    enum WayBack {
        OFFERED,
        STARTING,
        OPEN,
        /** It is set up, and the timer is off or the subscription is held up. */
        STALLED,
        IMPOSSIBLE
    }

    final ObservableValue<@Nullable SubscriptionStatus> status;
    final ObservableValue<@Nullable Progress> progress;
    final ObjectProperty<@Nullable CutoverReport> report = new SimpleObjectProperty<>();
    final ObjectProperty<Outcome> outcome = new SimpleObjectProperty<>(Outcome.NOT_RUN);
    final ObjectProperty<WayBack> wayBack = new SimpleObjectProperty<>(WayBack.IMPOSSIBLE);
    final ObjectProperty<List<NotCopied>> notCopied = new SimpleObjectProperty<>(List.of());
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();
    final BooleanProperty running = new SimpleBooleanProperty();
    private final SubscriptionActions actions;
    private final Workspace workspace;
    private final OpenDictionary dictionary;
    private @Nullable Advice failure;
    private @Nullable Problem shownProblem;
    private long acceptedDifferences;

    CutoverViewModel(SubscriptionActions actions, Lifetime life) {
        this.actions = actions;
        workspace = actions.workspace();
        dictionary = actions.dictionary();
        status = dictionary.statusOf(actions.name());
        progress = whenPresent(status).map(SubscriptionStatus::progress);
        life.watch(dictionary.status(), _ -> update());
        life.watch(dictionary.definitions(), _ -> update());
    }

    String target() {
        return subscription().map(found -> Formats.address(found.target())).orElse("");
    }

    void confirm() {
        workspace
                .feedback()
                .confirm(
                        text("takeover.confirm.title"),
                        text("takeover.confirm.message"),
                        Action.preferred("takeover.confirm", () -> run(List.of())));
    }

    void confirmWithout(List<NotCopied> items) {
        List<String> patterns =
                items.stream().map(item -> item.kind() + ":" + item.label()).toList();
        workspace
                .feedback()
                .confirm(
                        text("takeover.without.title", items.size()),
                        text("takeover.without.message") + "\n\n" + text("takeover.confirm.message"),
                        Action.destructive("takeover.confirm", () -> run(patterns)));
    }

    void cancel() {
        actions.cancelCompare().work().run();
    }

    void save() {
        CutoverReport done = report.get();
        if (done != null) {
            workspace
                    .files()
                    .save(text("takeover.save.title"), Path.of("cutover.html"))
                    .ifPresent(file -> workspace
                            .feedback()
                            .write(file, _ -> writer -> writer.write(Reports.contentFor(file, done.markdown()))));
        }
    }

    void confirmWayBack() {
        workspace
                .feedback()
                .confirm(
                        text("takeover.back.title"),
                        text("takeover.back.message", target()),
                        Action.preferred("takeover.back.confirm", this::openWayBack));
    }

    private void openWayBack() {
        subscription()
                .ifPresent(found -> perform(text("takeover.back.job"), this::openWayBack, engine -> {
                    dictionary.apply(List.of(new Edit.AlterSubscription(found.name(), found.withTwoWay(true))));
                    engine.replication().process();
                    if (engine.replication().status().interval() == null) {
                        engine.replication().start(Replication.DEFAULT_INTERVAL);
                    }
                    return () -> {};
                }));
    }

    private void run(List<String> without) {
        report.set(null);
        actions.log(
                "cutover",
                without.stream()
                        .flatMap(pattern -> Stream.of("--without", pattern))
                        .toArray(String[]::new));
        perform(text("job.cutover"), () -> run(without), engine -> {
            CutoverReport done = engine.repairs().cutover(actions.name(), without);
            return () -> {
                acceptedDifferences = Optional.ofNullable(status.getValue())
                        .map(CutoverViewModel::knownDifferences)
                        .orElse(0L);
                report.set(done);
            };
        });
    }

    /** The work answers with what is then to be done on the screen. */
    private void perform(String label, Runnable again, OpenDictionary.Question<Runnable> work) {
        running.set(true);
        failure = null;
        update();
        dictionary.ask(
                label,
                work,
                showing -> {
                    running.set(false);
                    showing.run();
                    update();
                },
                cause -> {
                    running.set(false);
                    failure = cause.code() == Code.CANCELLED
                            ? null
                            : Advice.of(cause, Action.of("action.tryAgain", again), actions.fix());
                    update();
                });
    }

    private void update() {
        SubscriptionStatus now = status.getValue();
        CutoverReport last = report.get();
        if (now == null) {
            return;
        }
        outcome.set(outcomeOf(last, now));
        wayBack.set(wayBackOf(now));
        // The status knows tables and columns. Only the checklist looks for schema objects and orphans.
        List<NotCopied> lacking = Stream.concat(
                        now.notCopied().stream(), last == null ? Stream.empty() : last.open().stream())
                .distinct()
                .toList();
        if (!lacking.equals(notCopied.get())) {
            notCopied.set(lacking);
        }
        Problem current = failure != null ? failure.problem() : now.problem();
        if (!Optional.ofNullable(current).equals(Optional.ofNullable(shownProblem))) {
            shownProblem = current;
            problem.set(failure != null || current == null ? failure : actions.advice(current));
        }
    }

    private Outcome outcomeOf(@Nullable CutoverReport last, SubscriptionStatus now) {
        if (last == null) {
            return Outcome.NOT_RUN;
        } else if (!last.go()) {
            return Outcome.NO_GO;
        }
        // Once changes flow back, the source is written to by design.
        boolean written = dictionary.status().get().lsn() > last.lsn()
                && subscription().filter(Subscription::twoWay).isEmpty();
        boolean troubled = now.problem() != null
                || now.state() == SubscriptionStatus.State.PAUSED
                || !now.notCopied().isEmpty()
                || knownDifferences(now) > acceptedDifferences;
        return written || troubled ? Outcome.OUTDATED : Outcome.GO;
    }

    private static long knownDifferences(SubscriptionStatus status) {
        return status.skipped() + status.differences();
    }

    private WayBack wayBackOf(SubscriptionStatus now) {
        if (subscription().filter(Subscription::twoWay).isEmpty()) {
            return subscription()
                            .filter(found -> workspace
                                    .millrace()
                                    .targetKindOf(found.target())
                                    .sendsBack())
                            .isPresent()
                    ? WayBack.OFFERED
                    : WayBack.IMPOSSIBLE;
        } else if (running.get() || now.state() == SubscriptionStatus.State.LOADING) {
            return WayBack.STARTING;
        }
        boolean flows = now.problem() == null
                && knownDifferences(now) <= acceptedDifferences
                && dictionary.status().get().interval() != null
                && (now.state() == SubscriptionStatus.State.CAUGHT_UP
                        || now.state() == SubscriptionStatus.State.BEHIND);
        return flows ? WayBack.OPEN : WayBack.STALLED;
    }

    static Tone toneOf(Outcome outcome) {
        return switch (outcome) {
            case NOT_RUN -> Tone.PLAIN;
            case GO -> Tone.SUCCESS;
            case NO_GO -> Tone.DANGER;
            case OUTDATED -> Tone.WARNING;
        };
    }

    static Tone toneOf(WayBack wayBack) {
        return switch (wayBack) {
            case OFFERED, STARTING -> Tone.ACCENT;
            case OPEN -> Tone.SUCCESS;
            case STALLED -> Tone.WARNING;
            case IMPOSSIBLE -> Tone.PLAIN;
        };
    }

    private Optional<Subscription> subscription() {
        return dictionary.definitions().get().subscription(actions.name());
    }
}
