package dev.millrace.app.window.ui;

import javafx.animation.AnimationTimer;
import javafx.application.Platform;

/** Spreads the first drawing of a large screen over several frames, so that input is answered in between. */
public final class Frames {
    private Frames() {}

    public static void afterNext(Runnable work) {
        new AnimationTimer() {
            @Override
            public void handle(long now) {
                stop();
                Platform.runLater(work);
            }
        }.start();
    }
}
