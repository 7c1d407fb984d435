package dev.millrace.app.window.history;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.ChangeView;
import dev.millrace.api.Flashback;
import dev.millrace.api.Undo;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.LongProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleLongProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import org.jspecify.annotations.Nullable;

/** What undoing a span would do, and the undo itself. */
final class UndoViewModel {
    /** Where the dialog leads: away, to the undo of the undo, or to a restore in its place. */
    record Exits(Runnable dismiss, Consumer<Flashback.Span> undo, Consumer<Flashback.Span> restore) {}

    final BooleanProperty wholeTransaction = new SimpleBooleanProperty();
    final ObservableList<ChangeView> changes = FXCollections.observableArrayList();
    final ObservableList<Undo.TableCounts> tables = FXCollections.observableArrayList();
    final ObservableList<Undo.Left> left = FXCollections.observableArrayList();
    final StringProperty summary = new SimpleStringProperty("");
    final StringProperty leftNote = new SimpleStringProperty("");
    final StringProperty sampleNote = new SimpleStringProperty("");
    final LongProperty rows = new SimpleLongProperty();
    final LongProperty leftCount = new SimpleLongProperty();
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();
    final RunningWork work;

    private final Workspace workspace;
    private final OpenDictionary dictionary;
    private final Flashback.Span chosen;
    private final long changeLsn;
    private final Exits exits;

    /** {@code changeLsn} is that of the one change that the span is, or 0. */
    UndoViewModel(
            Workspace workspace,
            OpenDictionary dictionary,
            Flashback.Span chosen,
            long changeLsn,
            Exits exits,
            Lifetime life) {
        this.workspace = workspace;
        this.dictionary = dictionary;
        this.chosen = chosen;
        this.changeLsn = changeLsn;
        this.exits = exits;
        work = new RunningWork(workspace, life);
        wholeTransaction.subscribe(_ -> preview());
    }

    boolean isOneChange() {
        return changeLsn > 0;
    }

    void apply() {
        boolean whole = wholeTransaction.get();
        RunningWork.Call call = work.begin(text("flashback.undo.applying"));
        problem.set(null);
        dictionary.ask(
                text("flashback.undo.applying"),
                _ -> ask(call, whole, true),
                report -> {
                    work.end(call);
                    exits.dismiss().run();
                    tell(report);
                },
                failure -> {
                    if (work.end(call)) {
                        fail(failure, this::apply);
                    } else {
                        workspace.feedback().fail(failure);
                    }
                });
    }

    private void preview() {
        boolean whole = wholeTransaction.get();
        RunningWork.Call call = work.begin(text("flashback.undo.previewing"));
        problem.set(null);
        rows.set(0);
        Background.run(
                () -> ask(call, whole, false),
                report -> {
                    if (work.end(call)) {
                        show(report);
                    }
                },
                failure -> {
                    if (work.end(call)) {
                        fail(failure, this::preview);
                    }
                });
    }

    private Undo.Report ask(RunningWork.Call call, boolean whole, boolean applies) {
        Flashback flashback = dictionary.engine().flashback();
        Flashback.Span span = whole ? flashback.transactionOf(changeLsn) : chosen;
        try (Undo undo = flashback.undo(span)) {
            call.uses(new RunningWork.Handle(undo::progress, undo::close));
            if (!applies) {
                return undo.preview();
            }
            Undo.Report report = undo.apply();
            dictionary.log().command("undo", argumentsOf(span));
            return report;
        }
    }

    private void show(Undo.Report report) {
        changes.setAll(report.changes());
        tables.setAll(report.tables());
        left.setAll(report.left());
        rows.set(rowsOf(report));
        leftCount.set(sum(report, Undo.TableCounts::left));
        summary.set(
                rows.get() == 0
                        ? text("flashback.undo.nothing")
                        : text(
                                "flashback.undo.summary",
                                ChangeWords.counts(
                                        sum(report, Undo.TableCounts::inserts),
                                        sum(report, Undo.TableCounts::updates),
                                        sum(report, Undo.TableCounts::deletes),
                                        0),
                                ChangeWords.names(report.tables().stream()
                                        .map(Undo.TableCounts::table)
                                        .toList())));
        List<String> warnings = new ArrayList<>();
        if (leftCount.get() > 0) {
            warnings.add(text("flashback.undo.left", leftCount.get()));
        }
        // For one change, the box that takes in its transaction says as much.
        if (!isOneChange()) {
            warnings.addAll(report.notes());
        }
        leftNote.set(String.join("\n", warnings));
        sampleNote.set(rows.get() > changes.size() ? text("flashback.undo.sample", changes.size()) : "");
    }

    private void tell(Undo.Report report) {
        long kept = sum(report, Undo.TableCounts::left);
        workspace
                .feedback()
                .tell(
                        kept == 0 ? Tone.SUCCESS : Tone.WARNING,
                        text("flashback.undo.done", rowsOf(report), kept),
                        report.applied().stream()
                                .limit(report.applied().size() == 1 ? 1 : 0)
                                .map(span -> Action.of(
                                        "flashback.undo.again",
                                        () -> exits.undo().accept(span)))
                                .toArray(Action[]::new));
    }

    private void fail(Problem failure, Runnable again) {
        problem.set(Advice.of(
                failure,
                failure.code() == Code.MOMENT_UNREACHABLE
                        ? Action.of("flashback.restore", () -> exits.restore().accept(chosen))
                                .after(exits.dismiss())
                        : Action.of("action.tryAgain", again)));
    }

    private static String[] argumentsOf(Flashback.Span span) {
        List<String> words = new ArrayList<>(
                List.of("--after", span.after().typed(), "--to", span.to().typed()));
        span.tables().forEach(table -> words.addAll(List.of("--table", table)));
        if (span.kinds().size() < Flashback.Kind.values().length) {
            words.addAll(List.of(
                    "--only",
                    span.kinds().stream()
                            .sorted()
                            .map(kind -> kind.name().toLowerCase(Locale.ROOT))
                            .collect(Collectors.joining(","))));
        }
        words.add("--apply");
        return words.toArray(String[]::new);
    }

    private static long rowsOf(Undo.Report report) {
        return sum(report, table -> table.inserts() + table.updates() + table.deletes());
    }

    private static long sum(Undo.Report report, ToLongFunction<Undo.TableCounts> count) {
        return report.tables().stream().mapToLong(count).sum();
    }
}
