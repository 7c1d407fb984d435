package dev.millrace.app.window.history;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Flashback;
import dev.millrace.api.PointInTime;
import dev.millrace.api.Rewind;
import dev.millrace.app.window.connection.TargetViewModel;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import org.jspecify.annotations.Nullable;

/** A rewind: the moment, the tables and the place, and how it came out. */
final class RestoreViewModel {
    private static final DateTimeFormatter FOLDER_TIME = DateTimeFormatter.ofPattern("yyyy-MM-dd-HHmmss");

    final StringProperty moment = new SimpleStringProperty();
    final StringProperty momentHint = new SimpleStringProperty("");
    final BooleanProperty onlySelected = new SimpleBooleanProperty();
    final StringProperty outcome = new SimpleStringProperty("");
    final StringProperty notes = new SimpleStringProperty("");
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();
    final List<String> selectedTables;
    final TargetViewModel target;
    final RunningWork work;

    private final Workspace workspace;
    private final OpenDictionary dictionary;

    RestoreViewModel(Workspace workspace, OpenDictionary dictionary, Flashback.@Nullable Span span, Lifetime life) {
        this.workspace = workspace;
        this.dictionary = dictionary;
        selectedTables = span == null ? List.of() : span.tables();
        String proposed = span == null ? "now" : span.after().toString();
        moment.set(proposed);
        momentHint.bind(moment.map(typed ->
                text(span != null && typed.equals(proposed) ? "flashback.restore.before" : "flashback.restore.forms")));
        work = new RunningWork(workspace, life);
        target = new TargetViewModel(
                workspace.millrace(),
                workspace.files(),
                login -> () ->
                        workspace.millrace().testConnection(home(), login.address(), login.user(), login.password()));
        String name = dictionary.name().replaceFirst("(?i)\\.add$", "");
        target.load(
                home().resolve(name + "-restored-" + FOLDER_TIME.format(LocalDateTime.now(ZoneId.systemDefault())))
                        .toString(),
                "");
    }

    void restore() {
        Rewind.Request request;
        try {
            TargetViewModel.Login login = target.login();
            request = new Rewind.Request(
                    PointInTime.parse(moment.get()),
                    onlySelected.get() ? selectedTables : List.of(),
                    login.address(),
                    home(),
                    login.user(),
                    login.password());
        } catch (ProblemException unclear) {
            problem.set(Advice.of(unclear.problem()));
            return;
        }
        problem.set(null);
        RunningWork.Call call = work.begin(text("flashback.restore.running"));
        AtomicReference<Optional<PointInTime>> nearest = new AtomicReference<>(Optional.empty());
        workspace
                .feedback()
                .run(
                        text("flashback.restore.running"),
                        () -> run(request, call, nearest::set),
                        report -> {
                            work.end(call);
                            show(report, request);
                        },
                        failure -> {
                            if (work.end(call)) {
                                problem.set(new Advice(
                                        failure,
                                        Objects.requireNonNull(nearest.get()).stream()
                                                .map(this::goTo)
                                                .toList()));
                            }
                        });
    }

    private Rewind.Report run(Rewind.Request request, RunningWork.Call call, Consumer<Optional<PointInTime>> nearest) {
        try (Rewind rewind = dictionary.engine().flashback().rewind(request)) {
            call.uses(new RunningWork.Handle(rewind::progress, rewind::close));
            try {
                Rewind.Report report = rewind.run();
                List<String> words = new ArrayList<>(
                        List.of("--to", request.to().typed(), "--into", Formats.address(request.target())));
                request.tables().forEach(table -> words.addAll(List.of("--table", table)));
                dictionary.log().command("rewind", words.toArray(String[]::new));
                return report;
            } catch (ProblemException failure) {
                if (failure.code() == Code.MOMENT_UNREACHABLE) {
                    nearest.accept(rewind.nearest());
                }
                throw failure;
            }
        }
    }

    private Action goTo(PointInTime nearest) {
        return Action.of("flashback.restore.nearest", () -> {
            moment.set(nearest.toString());
            problem.set(null);
        });
    }

    private void show(Rewind.Report report, Rewind.Request request) {
        notes.set(String.join("\n", report.notes()));
        outcome.set(text(
                "flashback.restore.done",
                report.tables().stream().mapToLong(Rewind.Written::rows).sum(),
                ChangeWords.names(
                        report.tables().stream().map(Rewind.Written::table).toList()),
                Formats.exactTime(report.moment().time()),
                Formats.address(request.target())));
    }

    private static Path home() {
        return Path.of(System.getProperty("user.home"));
    }
}
