package dev.millrace.app.window.wizard;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.CheckReport;
import dev.millrace.api.Millrace;
import dev.millrace.api.MirrorPlan;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.DoubleProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleDoubleProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import org.jspecify.annotations.Nullable;

/** The reading of every row before the start. A newer check, or the user, ends the one under way. */
final class CheckStep {
    /** One check, as its worker and the window share it. */
    private static final class Run {
        private volatile String table = "";
        private volatile long rows;
        private volatile boolean cancelled;

        void reached(String name, long read) {
            if (cancelled) {
                throw new CancellationException();
            }
            table = name;
            rows = read;
        }
    }

    /** Null until a check has come to its end. */
    final ObjectProperty<@Nullable CheckReport> report = new SimpleObjectProperty<>();

    final BooleanProperty running = new SimpleBooleanProperty();
    final StringProperty doing = new SimpleStringProperty("");
    final DoubleProperty share = new SimpleDoubleProperty();
    private final Millrace millrace;
    private Run run = new Run();
    private long rowsExpected;

    CheckStep(Workspace workspace, Lifetime life) {
        millrace = workspace.millrace();
        life.watch(workspace.ticks(), _ -> showProgress());
        life.onEnd(this::cancel);
    }

    void start(MirrorPlan plan, long rows, Consumer<Problem> failed) {
        run.cancelled = true;
        Run mine = new Run();
        run = mine;
        rowsExpected = rows;
        running.set(true);
        showProgress();
        Background.run(
                () -> {
                    try {
                        return millrace.check(plan, mine::reached);
                    } catch (CancellationException e) {
                        throw Code.CANCELLED.exception(text("wizard.unchecked"), "");
                    }
                },
                found -> {
                    if (!mine.cancelled) {
                        report.set(found);
                        running.set(false);
                    }
                },
                failure -> {
                    if (!mine.cancelled) {
                        cancel();
                        failed.accept(failure);
                    }
                });
    }

    void cancel() {
        run.cancelled = true;
        report.set(null);
        running.set(false);
    }

    boolean hasPassed() {
        CheckReport found = report.get();
        return found != null && !running.get() && found.findings().stream().noneMatch(CheckReport.Finding::blocking);
    }

    // A server only estimates its rows, and a folder may have grown.
    private void showProgress() {
        long read = run.rows;
        long all = Math.max(read, rowsExpected);
        doing.set(read == 0 ? text("wizard.checking") : text("wizard.checked", run.table, read, all));
        share.set(read / (double) Math.max(1, all));
    }
}
