package dev.millrace.app.window;

import dev.millrace.api.Definitions;
import dev.millrace.api.Millrace;
import dev.millrace.api.Subscription;
import dev.millrace.app.demo.Demo;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.Preferences;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Page;
import dev.millrace.app.window.workspace.Prompt;
import dev.millrace.app.window.workspace.Workspace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import javafx.application.Application;
import javafx.application.Platform;
import javafx.scene.Scene;
import javafx.stage.Stage;

/**
 * Draws each screen of the demo once, in a window that never shows. A JVM that records this run starts the real window
 * from its cache, and so has no classes to load when a screen first opens.
 */
public final class Rehearsal extends Application {
    // Time for the engine's answers, which a screen asks for in the background.
    private static final Duration STEP = Duration.ofMillis(150);

    @Override
    public void start(Stage stage) {
        Millrace millrace = Millrace.load();
        Workspace workspace =
                new Workspace(millrace, new Preferences(millrace.dataFolder()), new SystemFilePicker(stage));
        new MainWindow(stage, workspace).prepare();
        stage.getScene().snapshot(null);
        Background.run(
                () -> {
                    Demo demo = Demo.start(millrace);
                    return new OpenDictionary(demo.engine(), demo::close, workspace.feedback());
                },
                demo -> play(stage.getScene(), steps(workspace, demo).iterator()),
                _ -> Platform.exit());
    }

    private static List<Runnable> steps(Workspace workspace, OpenDictionary demo) {
        Definitions all = demo.definitions().get();
        Subscription subscription = all.subscriptions().getFirst();
        List<Runnable> steps = new ArrayList<>(List.of(() -> workspace.add(demo)));
        Stream.of(
                        Item.root(demo),
                        Item.of(demo, all.publications().getFirst()),
                        Item.of(demo, all.articles().getFirst()),
                        Item.of(demo, all.tables().getFirst()),
                        Item.of(demo, subscription))
                .forEach(item -> steps.add(() -> workspace.select(item)));
        Stream.of(
                        new Page.Queue(demo),
                        new Page.Console(demo),
                        new Page.Alerts(demo),
                        new Page.Rows(demo, all.tables().getFirst().name()),
                        new Page.Fix(demo, subscription.name()),
                        new Page.Conflicts(demo, subscription.name()),
                        new Page.Extensions(demo, subscription.name()),
                        new Page.Home(),
                        new Page.Events(demo),
                        new Page.Timeline(demo),
                        new Page.Tables(demo, subscription.name()),
                        new Page.Cutover(demo, subscription.name()),
                        new Page.Compare(demo, subscription.name()))
                .forEach(page -> steps.add(() -> workspace.show(page)));
        steps.add(demo::process);
        steps.add(() -> workspace.feedback().show(new Prompt.Palette()));
        steps.add(() -> workspace.feedback().show(new Prompt.NewReplication(demo.folder())));
        steps.add(() -> workspace.feedback().confirm("", "", Action.of("action.close", () -> {})));
        steps.add(workspace::end);
        return steps;
    }

    private static void play(Scene scene, Iterator<Runnable> steps) {
        if (!steps.hasNext()) {
            Platform.exit();
            return;
        }
        // Asked for first, so that a step that fails cannot leave the build waiting.
        Background.after(STEP, () -> play(scene, steps));
        scene.snapshot(null);
        steps.next().run();
        scene.snapshot(null);
    }
}
