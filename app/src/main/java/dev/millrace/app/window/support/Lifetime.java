package dev.millrace.app.window.support;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.value.ObservableValue;
import org.jspecify.annotations.Nullable;

/** How long a screen lives. What it watches reaches it only while it shows, so a hidden screen costs nothing. */
public final class Lifetime {
    private final BooleanProperty showing = new SimpleBooleanProperty(true);
    private final BooleanProperty unsaved = new SimpleBooleanProperty();
    private final List<Runnable> endings = new ArrayList<>();
    private boolean ended;

    public void setShowing(boolean now) {
        showing.set(now);
    }

    /** Whether closing the screen would lose edits. */
    public BooleanProperty unsaved() {
        return unsaved;
    }

    /** Tells the present value at once, and then each new one. */
    public <T extends @Nullable Object> void watch(ObservableValue<T> value, Consumer<T> listener) {
        value.when(showing).subscribe(listener);
    }

    /** Runs at once if the end has already come. */
    public void onEnd(Runnable ending) {
        if (ended) {
            ending.run();
        } else {
            endings.add(ending);
        }
    }

    public void end() {
        ended = true;
        showing.set(false);
        endings.forEach(Runnable::run);
        endings.clear();
    }
}
