package dev.millrace.app.window.connection;

import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.ui.Views;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.ReadOnlyBooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import javafx.scene.Parent;
import org.jspecify.annotations.Nullable;

/** The test of a connection, and what came of it. */
public final class ConnectionTrial {
    final BooleanProperty reached = new SimpleBooleanProperty();
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();
    private final Latest tests = Latest.answerOnly();
    private final Supplier<Runnable> connecting;
    private long edits;

    /** {@code connecting} is called on the FX thread, and gives the work that connects with what is typed. */
    public ConnectionTrial(Supplier<Runnable> connecting) {
        this.connecting = connecting;
    }

    public ReadOnlyBooleanProperty running() {
        return tests.busy();
    }

    /** An outcome holds only until one of these changes. */
    public void forgetWhenChanged(ObservableValue<?>... fields) {
        Stream.of(fields).forEach(field -> field.subscribe((_, _) -> forget()));
    }

    /** Goes on if it connects, unless the fields have changed meanwhile. */
    public void run(Runnable passed) {
        forget();
        long tested = edits;
        tests.run(
                Background.doing(connecting.get()),
                _ -> {
                    if (tested == edits) {
                        reached.set(true);
                        passed.run();
                    }
                },
                failure -> problem.set(Advice.of(failure, Action.of("action.tryAgain", () -> run(passed)))));
    }

    /** Its button, with the outcome beside and below it. */
    public Parent view() {
        return Views.load("connection-test", new TrialController(this));
    }

    private void forget() {
        edits++;
        reached.set(false);
        problem.set(null);
    }
}
