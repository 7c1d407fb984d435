package dev.millrace.app.window.ui;

import java.util.ArrayDeque;
import java.util.Deque;
import javafx.animation.AnimationTimer;
import javafx.application.Platform;

/** Spreads the first drawing of a large screen over several frames, so that input is answered in between. FX thread only. */
public final class Frames {
    private static final Deque<Runnable> WAITING = new ArrayDeque<>();

    private Frames() {}

    /** Runs after a frame has been laid out, and before one that it shares with no other such work. */
    public static void inTurn(Runnable work) {
        WAITING.addLast(work);
        if (WAITING.size() == 1) {
            awaitFrame();
        }
    }

    private static void awaitFrame() {
        new AnimationTimer() {
            @Override
            public void handle(long now) {
                stop();
                Platform.runLater(Frames::runNext);
            }
        }.start();
    }

    private static void runNext() {
        Runnable work = WAITING.removeFirst();
        if (!WAITING.isEmpty()) {
            awaitFrame();
        }
        work.run();
    }
}
