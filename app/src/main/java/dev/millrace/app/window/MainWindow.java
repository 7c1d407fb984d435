package dev.millrace.app.window;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import atlantafx.base.theme.PrimerDark;
import atlantafx.base.theme.PrimerLight;
import dev.millrace.app.window.shell.ShellController;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.Preferences;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Workspace;
import java.util.List;
import java.util.Objects;
import javafx.application.Application;
import javafx.application.ColorScheme;
import javafx.application.Platform;
import javafx.geometry.Rectangle2D;
import javafx.scene.Scene;
import javafx.scene.image.Image;
import javafx.stage.Screen;
import javafx.stage.Stage;

/** A stage that shows a workspace, in the theme and at the size that the user left it. */
public record MainWindow(Stage stage, Workspace workspace) {
    public void show() {
        prepare();
        stage.show();
    }

    void prepare() {
        Preferences preferences = workspace.preferences();
        preferences.appearance().subscribe(_ -> applyTheme());
        Platform.getPreferences().colorSchemeProperty().subscribe((_, _) -> applyTheme());
        Rectangle2D screen = Screen.getPrimary().getVisualBounds();
        Scene scene = new Scene(
                Views.load("shell", new ShellController(workspace)),
                Math.min(screen.getWidth(), preferences.size("width", 1280)),
                Math.min(screen.getHeight(), preferences.size("height", 720)));
        scene.getStylesheets().add(resource("window.css"));
        stage.setScene(scene);
        stage.getIcons().add(new Image(resource("/icons/millrace.png"), 128, 128, true, true));
        stage.titleProperty()
                .bind(whenPresent(workspace.current())
                        .map(open -> text("app.titleWith", open.name()))
                        .orElse(text("app.title")));
        stage.setMinWidth(Math.min(screen.getWidth(), 1000));
        stage.setMinHeight(Math.min(screen.getHeight(), 520));
        stage.setMaximized(preferences.size("maximized", 0) > 0);
        stage.setOnCloseRequest(request -> {
            request.consume();
            workspace.confirmClosing(List.copyOf(workspace.dictionaries()), this::close);
        });
        preferences
                .recent()
                .subscribe(() -> Background.run(
                        preferences.saving(),
                        _ -> {},
                        problem -> workspace.feedback().tell(Tone.WARNING, problem.toString())));
        preferences.problem().ifPresent(problem -> workspace.feedback().tell(Tone.WARNING, problem.toString()));
    }

    private void close() {
        Preferences preferences = workspace.preferences();
        preferences.setSize("maximized", stage.isMaximized() ? 1 : 0);
        if (!stage.isMaximized()) {
            preferences.setSize("width", stage.getScene().getWidth());
            preferences.setSize("height", stage.getScene().getHeight());
        }
        stage.hide();
    }

    private void applyTheme() {
        boolean dark = switch (workspace.preferences().appearance().get()) {
            case SYSTEM -> Platform.getPreferences().getColorScheme() == ColorScheme.DARK;
            case LIGHT -> false;
            case DARK -> true;
        };
        Application.setUserAgentStylesheet((dark ? new PrimerDark() : new PrimerLight()).getUserAgentStylesheetBSS());
    }

    private static String resource(String name) {
        return Objects.requireNonNull(MainWindow.class.getResource(name)).toExternalForm();
    }
}
