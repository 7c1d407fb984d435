package dev.millrace.app.window.ui;

import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.workspace.Item;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;

/** The icon that stands for each kind of thing, so that it is the same everywhere. */
public final class Icons {
    private Icons() {}

    public static Ikon of(Item.Kind kind) {
        return switch (kind) {
            case DICTIONARY -> Feather.DATABASE;
            case PUBLICATIONS, ARTICLES, SUBSCRIPTIONS, TABLES -> Feather.FOLDER;
            case SOURCE -> Feather.HARD_DRIVE;
            case PUBLICATION -> Feather.RADIO;
            case ARTICLE -> Feather.FILE_TEXT;
            case SUBSCRIPTION, DUPLICATE -> Feather.SERVER;
            case TABLE, NEW_TABLES -> Feather.GRID;
        };
    }

    public static Ikon of(Tone tone) {
        return switch (tone) {
            case PLAIN, ACCENT -> Feather.INFO;
            case SUCCESS -> Feather.CHECK_CIRCLE;
            case WARNING -> Feather.ALERT_CIRCLE;
            case DANGER -> Feather.ALERT_TRIANGLE;
        };
    }
}
