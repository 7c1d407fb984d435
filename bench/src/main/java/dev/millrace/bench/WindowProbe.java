package dev.millrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.app.window.Launcher;
import java.io.BufferedReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import javafx.application.Platform;
import javafx.scene.Scene;
import javafx.scene.input.KeyCombination;
import javafx.scene.shape.Rectangle;
import javafx.stage.Window;

/** The real window in a process of its own, which says when it has drawn and then obeys commands on its input. */
final class WindowProbe {
    private static final long PING_NANOS = 5_000_000;

    private WindowProbe() {}

    public static void main(String[] arguments) {
        Platform.startup(() -> Window.getWindows().subscribe(new Runnable() {
            private boolean seen;

            @Override
            public void run() {
                if (!seen) {
                    seen = true;
                    afterFirstFrame(Window.getWindows().getFirst().getScene());
                }
            }
        }));
        Launcher.open(arguments.length == 0 ? null : Path.of(arguments[0]));
    }

    // A snapshot waits for the renderer, and so for the frame that the first pulse has given it.
    private static void afterFirstFrame(Scene scene) {
        AtomicBoolean first = new AtomicBoolean(true);
        scene.addPostLayoutPulseListener(() -> {
            if (first.getAndSet(false)) {
                Platform.runLater(() -> {
                    new Rectangle(1, 1).snapshot(null, null);
                    System.out.println("drawn");
                    Thread.ofPlatform().daemon().start(() -> obey(scene));
                });
            }
        });
    }

    /** Each line is a key to press, or a number of seconds over which to find the FX thread's longest stall. */
    private static void obey(Scene scene) {
        new BufferedReader(new java.io.InputStreamReader(System.in, UTF_8))
                .lines()
                .forEach(command -> {
                    if (command.matches("\\d+")) {
                        System.out.println(longestStall(Duration.ofSeconds(Long.parseLong(command))));
                    } else {
                        while (!CompletableFuture.supplyAsync(() -> scene.lookup("#routes") != null, Platform::runLater)
                                .join()) {
                            LockSupport.parkNanos(PING_NANOS);
                        }
                        Platform.runLater(
                                Objects.requireNonNull(scene.getAccelerators().get(KeyCombination.valueOf(command))));
                        System.out.println("pressed");
                    }
                });
        Platform.exit();
    }

    // The second figure is the most that the thread itself worked in one stall, which other load does not inflate.
    private static String longestStall(Duration period) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long fxThread = CompletableFuture.supplyAsync(
                        () -> Thread.currentThread().threadId(), Platform::runLater)
                .join();
        long longest = 0;
        long mostWork = 0;
        for (long end = System.nanoTime() + period.toNanos();
                System.nanoTime() < end;
                LockSupport.parkNanos(PING_NANOS)) {
            long worked = threads.getThreadCpuTime(fxThread);
            long sent = System.nanoTime();
            longest = Math.max(
                    longest,
                    CompletableFuture.supplyAsync(System::nanoTime, Platform::runLater)
                                    .join()
                            - sent);
            mostWork = Math.max(mostWork, threads.getThreadCpuTime(fxThread) - worked);
        }
        return "%d ms (%d ms CPU)".formatted(longest / 1_000_000, mostWork / 1_000_000);
    }
}
