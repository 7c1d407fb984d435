package dev.millrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.app.Main;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import javafx.application.Platform;
import javafx.event.ActionEvent;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.Scene;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCombination;
import javafx.scene.shape.Rectangle;
import javafx.scene.text.Text;
import javafx.stage.Window;

/** The real window in a process of its own, which says when it has drawn and then answers each line of its input. */
final class WindowProbe {
    private static final long LOOK_NANOS = 20_000_000;
    private static volatile long fxThread;

    private final Scene scene;
    private StallMeter meter = new StallMeter();

    private WindowProbe(Scene scene) {
        this.scene = scene;
    }

    public static void main(String[] arguments) {
        Platform.startup(() -> Window.getWindows().subscribe(() -> {
            if (fxThread == 0) {
                fxThread = Thread.currentThread().threadId();
                afterFirstFrame(Window.getWindows().getFirst().getScene());
            }
        }));
        Main.main(arguments);
    }

    static long fxThread() {
        return fxThread;
    }

    static <T> T onFx(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, Platform::runLater).join();
    }

    // A snapshot waits for the renderer, and so for the frame that the first pulse has given it.
    private static void afterFirstFrame(Scene scene) {
        AtomicBoolean first = new AtomicBoolean(true);
        scene.addPostLayoutPulseListener(() -> {
            if (first.getAndSet(false)) {
                Platform.runLater(() -> {
                    new Rectangle(1, 1).snapshot(null, null);
                    System.out.println("drawn");
                    Thread.ofPlatform().daemon().start(() -> new WindowProbe(scene).obey());
                });
            }
        });
    }

    private void obey() {
        new BufferedReader(new InputStreamReader(System.in, UTF_8))
                .lines()
                .forEach(line -> System.out.println(answer(line.split(" ", 2))));
        Platform.exit();
    }

    /** The first watch begins with the first frame. */
    private String answer(String[] command) {
        switch (command[0]) {
            case "watch" -> meter = new StallMeter();
            case "stall" -> {
                return meter.stop();
            }
            case "press" ->
                Platform.runLater(
                        Objects.requireNonNull(scene.getAccelerators().get(KeyCombination.valueOf(command[1]))));
            case "jump" ->
                Platform.runLater(() -> {
                    TextField field = (TextField) scene.lookup("#lsnField");
                    field.setText(command[1]);
                    field.fireEvent(new ActionEvent());
                });
            case "await" -> {
                while (!onFx(() -> shows(scene.getRoot(), command[1]))) {
                    LockSupport.parkNanos(LOOK_NANOS);
                }
            }
            default -> throw new IllegalArgumentException(command[0]);
        }
        return "done";
    }

    private static boolean shows(Node node, String words) {
        return node instanceof Parent parent
                ? parent.getChildrenUnmodifiable().stream().anyMatch(child -> shows(child, words))
                : node instanceof Text text && words.equals(text.getText());
    }
}
