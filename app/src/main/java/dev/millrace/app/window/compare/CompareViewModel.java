package dev.millrace.app.window.compare;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.CompareReport;
import dev.millrace.api.Progress;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.report.Reports;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.JsonExport;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.StatusText;
import dev.millrace.app.window.workspace.SubscriptionActions;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Code;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import org.jspecify.annotations.Nullable;

final class CompareViewModel {
    final ObservableValue<@Nullable SubscriptionStatus> status;
    final ObservableValue<@Nullable Progress> progress;
    final ObjectProperty<@Nullable CompareReport> report = new SimpleObjectProperty<>();
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();
    final BooleanProperty running = new SimpleBooleanProperty();
    private final SubscriptionActions actions;
    private final OpenDictionary dictionary;
    private final Latest reads = Latest.answerOnly();

    CompareViewModel(SubscriptionActions actions, Lifetime life) {
        this.actions = actions;
        dictionary = actions.dictionary();
        status = dictionary.statusOf(actions.name());
        progress = whenPresent(status).map(SubscriptionStatus::progress);
        life.watch(
                whenPresent(status).map(now -> List.of(now.progress() == null, Optional.ofNullable(now.verifiedAt()))),
                _ -> read());
        life.watch(dictionary.finishedJobs(), _ -> read());
    }

    static boolean needsRepair(CompareReport report) {
        return !report.repaired() && report.differenceCount() > 0;
    }

    /** A compare that found nothing is green only while it covers every table, and still holds. */
    Tone toneOf(CompareReport found) {
        return needsRepair(found)
                ? Tone.DANGER
                : found.repaired()
                        ? Tone.ACCENT
                        : !found.leftOut().isEmpty() || isOutdated(found) ? Tone.WARNING : Tone.SUCCESS;
    }

    String verdict(CompareReport found) {
        List<String> leftOut = found.leftOut();
        return (isOutdated(found) ? text("compare.outdated", Formats.time(found.time())) : outcome(found))
                + (leftOut.isEmpty() ? "" : " " + text("compare.leftOut", leftOut.size(), leftOut.getFirst()))
                + found.unjudged().entrySet().stream()
                        .map(table -> " " + text("compare.unjudged", table.getKey(), table.getValue()))
                        .collect(Collectors.joining());
    }

    private boolean isOutdated(CompareReport found) {
        SubscriptionStatus now = status.getValue();
        return !found.repaired()
                && found.differenceCount() == 0
                && found.leftOut().isEmpty()
                && (now == null || now.verifiedAt() == null);
    }

    private static String outcome(CompareReport report) {
        String when = Formats.time(report.time());
        if (report.resent()) {
            return StatusText.resent(report);
        } else if (report.repaired()) {
            return text("compare.repaired", report.differenceCount(), when);
        } else if (report.differenceCount() == 0) {
            return text(
                    report.leftOut().isEmpty() ? "compare.equal" : "compare.equalSoFar",
                    report.total().rows(),
                    when);
        }
        return text(
                        "compare.differs",
                        report.total().missing(),
                        report.total().extra(),
                        report.total().different(),
                        when)
                + (report.drained() ? "" : " " + text("compare.notDrained"))
                + (report.differenceCount() > report.differences().size()
                        ? " " + text("compare.cut", report.differences().size())
                        : "");
    }

    void compare() {
        actions.log("compare");
        run(
                text("job.comparing", actions.name()),
                engine -> engine.repairs().compare(actions.name()),
                report::set,
                this::compare);
    }

    void cancel() {
        actions.cancelCompare().work().run();
    }

    /** No table means all. */
    void previewRepair(List<String> tables) {
        CompareReport found = report.get();
        if (found != null && (!tables.isEmpty() || found.leftOut().isEmpty())) {
            actions.confirmRepair(found, tables);
        } else {
            actions.repairTables(tables).work().run();
        }
    }

    void saveReport() {
        CompareReport found = report.get();
        Workspace workspace = actions.workspace();
        if (found != null) {
            workspace
                    .files()
                    .save(text("compare.save.title"), Path.of("compare.html"))
                    .ifPresent(file -> workspace.feedback().write(file, _ -> writer -> {
                        if (file.toString().toLowerCase(Locale.ROOT).endsWith(".json")) {
                            JsonExport.write(writer, found);
                        } else {
                            writer.write(Reports.contentFor(file, Reports.markdown(found)));
                        }
                    }));
        }
    }

    private <T> void run(String label, OpenDictionary.Question<T> work, Consumer<T> done, Runnable again) {
        running.set(true);
        problem.set(null);
        dictionary.ask(
                label,
                work,
                result -> {
                    running.set(false);
                    done.accept(result);
                },
                failure -> {
                    running.set(false);
                    problem.set(
                            failure.code() == Code.CANCELLED
                                    ? null
                                    : Advice.of(failure, Action.of("action.tryAgain", again), actions.fix()));
                });
    }

    private void read() {
        reads.run(
                () -> dictionary.engine().repairs().lastCompare(actions.name()),
                last -> last.filter(found -> !found.equals(report.get())).ifPresent(report::set),
                failure -> problem.set(Advice.of(failure)));
    }
}
