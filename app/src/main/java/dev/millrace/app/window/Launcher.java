package dev.millrace.app.window;

import java.nio.file.Path;
import javafx.application.Application;
import org.jspecify.annotations.Nullable;

/** Opens the window, and returns when it has been closed. */
public final class Launcher {
    private Launcher() {}

    /** Starts at a dictionary, folder or queue file, or with null at the welcome screen. */
    public static void open(@Nullable Path path) {
        Application.launch(
                WindowApplication.class,
                path == null ? new String[0] : new String[] {"--open=" + path.toAbsolutePath()});
    }

    public static void demo() {
        Application.launch(WindowApplication.class, "--demo");
    }

    public static void rehearse() {
        Application.launch(Rehearsal.class);
    }

    public static boolean hasDisplay() {
        String system = System.getProperty("os.name");
        return system.startsWith("Windows")
                || system.startsWith("Mac")
                || !System.getenv().getOrDefault("DISPLAY", "").isEmpty();
    }
}
