package dev.millrace.app.window.history;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Progress;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Code;
import java.util.Optional;
import java.util.function.Supplier;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.DoubleProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleDoubleProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import org.jspecify.annotations.Nullable;

/** The long call of a dialog: how far it is, and its cancelling when the dialog goes or another call takes its place. */
final class RunningWork {
    /** What can be asked of the engine's handle while its call runs. */
    record Handle(Supplier<Optional<Progress>> progress, Runnable close) {}

    final BooleanProperty busy = new SimpleBooleanProperty();
    final StringProperty words = new SimpleStringProperty("");
    /** From 0 to 1, or negative if nobody knows. */
    final DoubleProperty share = new SimpleDoubleProperty(-1);

    /** One call. Its worker and the FX thread may each come first. */
    static final class Call {
        private @Nullable Handle handle;
        private boolean cancelled;

        synchronized void uses(Handle opened) {
            handle = opened;
            if (cancelled) {
                throw Code.CANCELLED.exception(text("action.cancel"), "");
            }
        }

        private synchronized Optional<Handle> handle() {
            return Optional.ofNullable(handle);
        }

        private synchronized Optional<Handle> cancel() {
            cancelled = true;
            return handle();
        }
    }

    private final Latest polls = Latest.everyAnswer();
    private @Nullable Call call;

    RunningWork(Workspace workspace, Lifetime life) {
        life.watch(workspace.ticks(), _ -> poll());
        life.onEnd(this::cancel);
    }

    Call begin(String label) {
        cancel();
        Call next = new Call();
        call = next;
        busy.set(true);
        words.set(label);
        share.set(-1);
        return next;
    }

    /** Returns false if the call has been cancelled, so that its answer no longer matters. */
    boolean end(Call ended) {
        if (!ended.equals(call)) {
            return false;
        }
        call = null;
        busy.set(false);
        return true;
    }

    private void cancel() {
        Call old = call;
        call = null;
        if (old != null) {
            old.cancel().ifPresent(handle -> Background.run(Background.doing(handle.close()), _ -> {}, _ -> {}));
        }
    }

    private void poll() {
        Call asked = call;
        if (asked != null) {
            // A handle that has just been closed answers with a failure, and the call's own answer follows.
            polls.run(
                    () -> asked.handle().flatMap(handle -> handle.progress().get()),
                    found -> found.filter(_ -> asked.equals(call)).ifPresent(this::show),
                    _ -> {});
        }
    }

    private void show(Progress progress) {
        words.set(text(progress.work()) + " " + progress.table());
        share.set(progress.total() > 0 ? (double) progress.done() / progress.total() : -1);
    }
}
