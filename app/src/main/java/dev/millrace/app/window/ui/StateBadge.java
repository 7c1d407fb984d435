package dev.millrace.app.window.ui;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Health;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.support.Tone;
import javafx.scene.control.Label;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** A subscription's health as icon, word and colour. */
public final class StateBadge extends Label {
    private final FontIcon icon = new FontIcon(Feather.HELP_CIRCLE);

    public StateBadge() {
        getStyleClass().addAll("badge", "toned");
        setMinWidth(USE_PREF_SIZE);
        setGraphic(icon);
    }

    /** For a cell of a grid. */
    public static StateBadge of(Health health, String word) {
        StateBadge badge = new StateBadge();
        badge.show(health, word);
        return badge;
    }

    public void show(@Nullable SubscriptionStatus status) {
        Health health = status == null ? Health.UNKNOWN : status.health();
        show(health, text(health));
    }

    public static Tone toneOf(Health health) {
        return switch (health) {
            case CAUGHT_UP -> Tone.SUCCESS;
            case KEEPING_UP, BEHIND, LOADING -> Tone.ACCENT;
            case HELD, WAITING, INCOMPLETE -> Tone.WARNING;
            case STOPPED, DIFFERS -> Tone.DANGER;
            case PAUSED, UNKNOWN -> Tone.PLAIN;
        };
    }

    public static Ikon iconOf(Health health) {
        return switch (health) {
            case CAUGHT_UP -> Feather.CHECK_CIRCLE;
            case KEEPING_UP -> Feather.ACTIVITY;
            case BEHIND -> Feather.FAST_FORWARD;
            case LOADING -> Feather.DOWNLOAD;
            case WAITING -> Feather.CLOCK;
            case PAUSED -> Feather.PAUSE_CIRCLE;
            case STOPPED -> Feather.ALERT_TRIANGLE;
            case HELD -> Feather.ALERT_CIRCLE;
            case DIFFERS -> Feather.X_CIRCLE;
            case INCOMPLETE -> Feather.MINUS_CIRCLE;
            case UNKNOWN -> Feather.HELP_CIRCLE;
        };
    }

    private void show(Health health, String word) {
        setText(word);
        icon.setIconCode(iconOf(health));
        Views.tone(this, toneOf(health));
    }
}
