package dev.millrace.app.window.support;

import javafx.beans.value.ObservableValue;
import org.jspecify.annotations.Nullable;

/** Tells the null checker what JavaFX's own types do not. */
public final class Observables {
    private Observables() {}

    /** The same value, to be followed by {@code map} or {@code flatMap}, which do not call their function for null. */
    @SuppressWarnings("NullAway")
    public static <T> ObservableValue<T> whenPresent(ObservableValue<@Nullable T> value) {
        return value;
    }
}
