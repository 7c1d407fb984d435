package dev.millrace.app.window.workspace;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Monitor;
import dev.millrace.api.SourceHealth;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.support.Tone;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.beans.property.ReadOnlyBooleanProperty;
import javafx.beans.property.ReadOnlyBooleanWrapper;
import javafx.beans.property.ReadOnlyIntegerProperty;
import javafx.beans.property.ReadOnlyIntegerWrapper;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.beans.value.ObservableValue;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import org.jspecify.annotations.Nullable;

/** An engine, and the last that was heard from it. Screens read these values and so never wait for the engine. */
public final class OpenDictionary {
    private record News(Status status, Definitions definitions, List<Monitor.Alert> alerts) {}

    private static final int MAX_ALERTS = 1000;

    private final Engine engine;
    private final Path path;
    private final boolean attached;
    private final Runnable closing;
    private final Feedback feedback;
    private final ActionLog log;
    private final ReadOnlyObjectWrapper<Status> status;
    private final ReadOnlyObjectWrapper<Definitions> definitions;
    private final ObservableList<Monitor.Alert> alerts = FXCollections.observableArrayList();
    private final ReadOnlyIntegerWrapper finishedJobs = new ReadOnlyIntegerWrapper();
    private final ReadOnlyBooleanWrapper processing = new ReadOnlyBooleanWrapper();
    private final Latest polls = Latest.everyAnswer();
    private final List<Runnable> awaitingNews = new ArrayList<>();
    private @Nullable Problem unreachable;

    /** Call it off the FX thread. {@code closing} gives up the engine and whatever came with it. */
    public OpenDictionary(Engine engine, Runnable closing, Feedback feedback) {
        this.engine = engine;
        this.closing = closing;
        path = engine.dictionary();
        log = new ActionLog(path);
        attached = engine.isAttached();
        this.feedback = feedback;
        status = new ReadOnlyObjectWrapper<>(engine.replication().status());
        definitions = new ReadOnlyObjectWrapper<>(engine.setup().definitions());
        alerts.setAll(engine.monitor().alertsAfter(0).reversed());
    }

    /** For work in the background only. */
    public Engine engine() {
        return engine;
    }

    public Path path() {
        return path;
    }

    public ActionLog log() {
        return log;
    }

    /** Changes the definitions, and logs the statements that do the same. For work in the background only. */
    public void apply(List<Edit> edits) {
        // A statement names only what differs, so it is written before the change.
        String script = engine.statements().show(edits);
        engine.setup().apply(edits);
        if (!script.isBlank()) {
            log.add(script);
        }
    }

    /** Whether another process does the work, and goes on when the window closes. */
    public boolean isAttached() {
        return attached;
    }

    /** Whether the engine has stopped answering, so that nothing is known. */
    public boolean isLost() {
        return unreachable != null;
    }

    public Path folder() {
        return Objects.requireNonNull(path().toAbsolutePath().getParent());
    }

    public String name() {
        return Formats.fileName(path());
    }

    public ReadOnlyObjectProperty<Status> status() {
        return status.getReadOnlyProperty();
    }

    public ObservableValue<@Nullable SubscriptionStatus> statusOf(String subscription) {
        return status.map(all -> all.subscription(subscription).orElse(null));
    }

    public ReadOnlyObjectProperty<Definitions> definitions() {
        return definitions.getReadOnlyProperty();
    }

    /** Those that are no one subscription's: of the engine, of the definitions, and of capture. */
    public List<Problem> problems() {
        if (unreachable != null) {
            return List.of(unreachable);
        }
        return Stream.of(
                        definitions.get().problems().stream(),
                        status.get().source().troubles().stream().map(SourceHealth.Trouble::problem),
                        idleSlot().stream())
                .flatMap(some -> some)
                .distinct()
                .toList();
    }

    /** A slot that nobody reads fills its server's disk in the end. */
    Optional<Problem> idleSlot() {
        return Optional.ofNullable(status.get().source().retention())
                .filter(_ -> definitions.get().subscriptions().isEmpty())
                .filter(_ -> !definitions.get().recordsHistory())
                .map(slot -> Code.ORPHAN.problem(text("slot.idle", slot.slot()), text("slot.idle.remedy")));
    }

    /** What stops or fills up once the engine in this window has closed. */
    List<String> effectsOfClosing() {
        Status now = status.get();
        List<String> effects = new ArrayList<>();
        if (now.interval() != null) {
            effects.add(text("close.running", name(), now.subscriptions().size()));
        }
        Optional.ofNullable(now.source().retention()).ifPresent(slot -> effects.add(text("close.slot", slot.slot())));
        return effects;
    }

    /** The newest first. */
    public ObservableList<Monitor.Alert> alerts() {
        return alerts;
    }

    /** Goes up whenever something that the user asked for has ended. */
    public ReadOnlyIntegerProperty finishedJobs() {
        return finishedJobs.getReadOnlyProperty();
    }

    public ReadOnlyBooleanProperty processing() {
        return processing.getReadOnlyProperty();
    }

    /** Does what the user asked for, with a prompt if it fails. */
    public void run(String label, Consumer<Engine> work) {
        ask(label, _ -> Background.doing(() -> work.accept(engine)).call(), _ -> {});
    }

    public <T> void ask(String label, Question<T> work, Consumer<T> done) {
        ask(
                label,
                work,
                done,
                problem ->
                        feedback.fail(Advice.of(problem, Action.of("action.tryAgain", () -> ask(label, work, done)))));
    }

    /** Either answer comes once the status and the definitions show what the work did. */
    public <T> void ask(String label, Question<T> work, Consumer<T> done, Consumer<Problem> failed) {
        feedback.run(
                label,
                () -> work.putTo(engine),
                result -> finish(() -> done.accept(result)),
                problem -> finish(() -> failed.accept(problem)));
    }

    /** Work on the engine that has a result. */
    public interface Question<T> {
        T putTo(Engine engine) throws Exception;
    }

    public void process() {
        long before = applied(status.get());
        processing.set(true);
        log.command("process");
        ask(
                text("job.processing"),
                e -> e.replication().process(),
                after -> {
                    processing.set(false);
                    long stuck = after.subscriptions().stream()
                            .filter(s -> s.state() == SubscriptionStatus.State.STOPPED
                                    || s.state() == SubscriptionStatus.State.WAITING)
                            .count();
                    String wrote = text("notice.processed", applied(after) - before);
                    long differing = after.subscriptions().stream()
                            .filter(SubscriptionStatus::differs)
                            .count();
                    if (stuck > 0) {
                        feedback.tell(Tone.WARNING, text("notice.processedStuck", wrote, stuck));
                    } else if (differing > 0) {
                        feedback.tell(Tone.WARNING, text("notice.processedDiffers", wrote, differing));
                    } else {
                        feedback.tell(Tone.SUCCESS, wrote);
                    }
                },
                problem -> {
                    processing.set(false);
                    feedback.fail(Advice.of(problem, Action.of("action.tryAgain", this::process)));
                });
    }

    /** Runs the timer with this period, or with null stops it. */
    public void setTimer(@Nullable Duration interval) {
        run(text("job.timer"), e -> {
            if (interval == null) {
                e.replication().stop();
            } else {
                e.replication().start(interval);
                log.command("process", "--follow");
            }
        });
    }

    void poll() {
        long seen = lastAlert();
        List<Runnable> waiters = List.copyOf(awaitingNews);
        Runnable answer = () -> waiters.stream().filter(awaitingNews::remove).forEach(Runnable::run);
        polls.run(
                () -> new News(
                        engine.replication().status(),
                        engine.setup().definitions(),
                        engine.monitor().alertsAfter(seen)),
                news -> {
                    unreachable = null;
                    accept(news);
                    answer.run();
                },
                problem -> {
                    lose(problem);
                    answer.run();
                });
    }

    /** Waits for the batches under way. */
    void close() {
        closing.run();
    }

    private void finish(Runnable answer) {
        awaitingNews.add(() -> {
            finishedJobs.set(finishedJobs.get() + 1);
            answer.run();
        });
        poll();
    }

    private void accept(News news) {
        definitions.set(news.definitions());
        status.set(news.status());
        news.alerts().stream().filter(alert -> alert.id() > lastAlert()).forEach(alerts::addFirst);
        if (alerts.size() > MAX_ALERTS) {
            alerts.remove(MAX_ALERTS, alerts.size());
        }
    }

    // What was last heard must not go on showing as if it were so.
    private void lose(Problem problem) {
        if (unreachable == null) {
            unreachable = problem;
            Status last = status.get();
            List<SubscriptionStatus> unknown = last.subscriptions().stream()
                    .map(s -> s.unheard().toBuilder()
                            .state(SubscriptionStatus.State.UNKNOWN)
                            .problem(null)
                            .progress(null)
                            .holds(List.of())
                            .build())
                    .toList();
            status.set(new Status(Instant.now(), false, null, last.lsn(), last.queueBytes(), last.source(), unknown));
            feedback.tell(Tone.DANGER, problem.message());
        }
    }

    private long lastAlert() {
        return alerts.isEmpty() ? 0 : alerts.getFirst().id();
    }

    /** How many changes all subscriptions have written. */
    public static long applied(Status status) {
        return status.subscriptions().stream()
                .mapToLong(SubscriptionStatus::applied)
                .sum();
    }
}
