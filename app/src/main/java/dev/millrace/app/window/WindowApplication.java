package dev.millrace.app.window;

import dev.millrace.api.Millrace;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.Preferences;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.workspace.Opener;
import dev.millrace.app.window.workspace.Workspace;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javafx.application.Application;
import javafx.stage.Stage;
import org.jspecify.annotations.Nullable;

/** The window's life from start to stop. */
public final class WindowApplication extends Application {
    private final CompletableFuture<Millrace> millrace = CompletableFuture.supplyAsync(Millrace::load);
    private final CompletableFuture<Preferences> preferences =
            millrace.thenApply(loaded -> new Preferences(loaded.dataFolder()));
    private @Nullable MainWindow window;

    @Override
    public void start(Stage stage) {
        window = new MainWindow(stage, new Workspace(millrace.join(), preferences.join(), new SystemFilePicker(stage)));
        Opener opener = new Opener(window.workspace());
        Thread.currentThread()
                .setUncaughtExceptionHandler((_, failure) -> opener.workspace()
                        .feedback()
                        .tell(Tone.DANGER, Background.problemOf(failure).toString()));
        window.show();
        Optional.ofNullable(getParameters().getNamed().get("open"))
                .map(Path::of)
                .ifPresent(opener::open);
        if (getParameters().getUnnamed().contains("--demo")) {
            opener.demo();
        }
    }

    @Override
    public void stop() throws Exception {
        if (window != null) {
            window.workspace().end();
            window.workspace().preferences().saving().call();
        }
    }
}
