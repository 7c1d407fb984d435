package dev.millrace.app.window.ui;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.support.Tone;
import javafx.scene.control.Label;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** A subscription's state as icon, word and colour. */
public final class StateBadge extends Label {
    private final FontIcon icon = new FontIcon(Feather.HELP_CIRCLE);

    public StateBadge() {
        getStyleClass().addAll("badge", "toned");
        setMinWidth(USE_PREF_SIZE);
        setGraphic(icon);
    }

    public void show(@Nullable SubscriptionStatus status) {
        SubscriptionStatus.State state = status == null ? SubscriptionStatus.State.UNKNOWN : status.state();
        setText(text(state));
        icon.setIconCode(Icons.of(state));
        Views.tone(this, Tone.of(state));
    }
}
