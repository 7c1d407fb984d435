package dev.millrace.app.window.support;

import dev.millrace.change.Problem;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import javafx.beans.property.ReadOnlyBooleanProperty;
import javafx.beans.property.ReadOnlyBooleanWrapper;
import org.jspecify.annotations.Nullable;

/** Asks one question at a time in the background, and drops those that a newer one has overtaken. FX thread only. */
public final class Latest {
    private final boolean dropsStaleAnswers;
    private final ReadOnlyBooleanWrapper busy = new ReadOnlyBooleanWrapper();
    private @Nullable Runnable waiting;

    private Latest(boolean dropsStaleAnswers) {
        this.dropsStaleAnswers = dropsStaleAnswers;
    }

    /** For checking input, where an answer about what was typed earlier would mislead. */
    public static Latest answerOnly() {
        return new Latest(true);
    }

    /** For polling and scrolling, where a late answer is better than none. */
    public static Latest everyAnswer() {
        return new Latest(false);
    }

    public ReadOnlyBooleanProperty busy() {
        return busy.getReadOnlyProperty();
    }

    public <T> void run(Callable<T> work, Consumer<T> done, Consumer<Problem> failed) {
        Runnable start = () -> Background.run(
                work, result -> answer(() -> done.accept(result)), problem -> answer(() -> failed.accept(problem)));
        if (busy.get()) {
            waiting = start;
        } else {
            busy.set(true);
            start.run();
        }
    }

    private void answer(Runnable delivery) {
        try {
            if (waiting == null || !dropsStaleAnswers) {
                delivery.run();
            }
        } finally {
            Runnable next = waiting;
            waiting = null;
            if (next == null) {
                busy.set(false);
            } else {
                next.run();
            }
        }
    }
}
