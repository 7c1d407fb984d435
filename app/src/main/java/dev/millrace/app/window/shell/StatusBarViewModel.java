package dev.millrace.app.window.shell;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.LoadProgress;
import dev.millrace.api.Progress;
import dev.millrace.api.Status;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.StatusText;
import dev.millrace.app.window.workspace.SubscriptionActions;
import dev.millrace.app.window.workspace.Workspace;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import org.jspecify.annotations.Nullable;

/** The current dictionary in one line, and the most recent work under way. */
final class StatusBarViewModel {
    private static final Duration JUST_NOW = Duration.ofSeconds(2);

    /** {@code share} is negative if nobody knows how much is done. */
    record Work(String label, double share, @Nullable Runnable cancel) {}

    final ObservableValue<String> engine;
    final ObservableValue<String> source;
    final ObservableValue<String> lsn;
    final ObjectProperty<@Nullable Work> work = new SimpleObjectProperty<>();
    private final Workspace workspace;

    StatusBarViewModel(Workspace workspace) {
        this.workspace = workspace;
        ObservableValue<Status> status = whenPresent(workspace.current()).flatMap(OpenDictionary::status);
        engine = whenPresent(workspace.current())
                .flatMap(open -> open.status().map(now -> engineOf(open, now)))
                .orElse(text("status.none"));
        source = status.map(StatusBarViewModel::sourceChecked);
        lsn = status.map(now -> text("status.lsn", now.lsn()));
        // Work that is over within a tick never shows, so the bar does not flicker.
        workspace.ticks().subscribe(_ -> findWork());
        workspace.feedback().jobs().subscribe(() -> {
            if (work.get() != null) {
                findWork();
            }
        });
    }

    void cancel() {
        Optional.ofNullable(work.get()).map(Work::cancel).ifPresent(Runnable::run);
    }

    private void findWork() {
        Stream<Work> jobs = workspace.feedback().jobs().reversed().stream()
                .map(job -> new Work(job.label(), job.share(), job.cancellable() ? job::cancel : null));
        Stream<Work> passes = Stream.ofNullable(workspace.current().getValue())
                .flatMap(open -> open.status().get().subscriptions().stream()
                        .flatMap(status -> Stream.ofNullable(status.progress())
                                .map(progress -> pass(
                                        new SubscriptionActions(workspace, open, status.name()),
                                        progress,
                                        status.load()))));
        work.set(Stream.concat(jobs, passes)
                .min(Comparator.comparing(each -> each.cancel() == null))
                .orElse(null));
    }

    private static Work pass(SubscriptionActions actions, Progress progress, @Nullable LoadProgress load) {
        Action stop = progress.work() == Progress.Work.LOAD ? actions.pause() : actions.cancelCompare();
        if (load != null && load.tables() > 1) {
            return new Work(text("status.pass", actions.name(), StatusText.of(load)), load.share(), stop.work());
        }
        return new Work(
                text("status.pass", actions.name(), StatusText.of(progress)), StatusText.share(progress), stop.work());
    }

    private static String engineOf(OpenDictionary open, Status status) {
        String where = text(open.isAttached() ? "status.attached" : "status.own");
        return open.isLost()
                ? text("status.lost")
                : text(status.interval() == null ? "status.onRequest" : "status.timed", where);
    }

    private static String sourceChecked(Status status) {
        Instant checked = status.source().checkedAt();
        if (checked == null) {
            return text("status.unchecked");
        }
        Duration age = Duration.between(checked, status.time());
        String when = status.interval() == null
                ? text("status.checked", Formats.time(checked))
                : age.compareTo(JUST_NOW) < 0
                        ? text("status.checkedNow")
                        : text("state.checkedAgo", Formats.duration(age.truncatedTo(ChronoUnit.SECONDS)));
        return status.source().failures() == 0
                ? when
                : text("status.failures", when, status.source().failures());
    }
}
