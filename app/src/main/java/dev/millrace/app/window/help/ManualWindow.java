package dev.millrace.app.window.help;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.app.window.ui.Views;
import java.net.URI;
import java.util.List;
import javafx.beans.binding.Bindings;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.fxml.FXML;
import javafx.geometry.Rectangle2D;
import javafx.scene.Scene;
import javafx.scene.control.Button;
import javafx.scene.control.ScrollPane;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCodeCombination;
import javafx.scene.layout.Region;
import javafx.stage.Screen;
import javafx.stage.Stage;

/** Shows the manual beside the main window, so that it can be read while a prompt is open. */
public final class ManualWindow {
    private final Stage stage = new Stage();
    private final ObservableList<URI> visited = FXCollections.observableArrayList();

    @FXML
    private Button back;

    @FXML
    private ScrollPane scroll;

    public ManualWindow(Scene main) {
        Rectangle2D screen = Screen.getPrimary().getVisualBounds();
        Scene scene = new Scene(
                Views.load("manual", this), Math.min(880, screen.getWidth()), Math.min(700, screen.getHeight() - 40));
        scene.getStylesheets().setAll(main.getStylesheets());
        Views.onKey(scene.getRoot(), new KeyCodeCombination(KeyCode.ESCAPE), stage::hide);
        stage.initOwner(main.getWindow());
        stage.setTitle(text("manual.title"));
        stage.setScene(scene);
        back.disableProperty().bind(Bindings.size(visited).lessThan(2));
    }

    public void show(URI place) {
        visited.add(place);
        stage.show();
        stage.toFront();
        ManualPage page = new ManualPage(place, this::show);
        scroll.setContent(page.view());
        scroll.applyCss();
        scroll.layout();
        List<Region> wanted = page.at(Manual.anchorOf(place));
        wanted.forEach(part -> part.getStyleClass().add("wanted"));
        double top = wanted.isEmpty()
                ? 0
                : page.view()
                        .sceneToLocal(wanted.getFirst().localToScene(0, -12))
                        .getY();
        double hidden = page.view().getHeight() - scroll.getViewportBounds().getHeight();
        scroll.setVvalue(Math.clamp(top / Math.max(1, hidden), 0, 1));
        scroll.requestFocus();
    }

    @FXML
    private void back() {
        visited.removeLast();
        show(visited.removeLast());
    }

    @FXML
    private void contents() {
        show(Manual.CONTENTS);
    }

    @FXML
    private void close() {
        stage.hide();
    }
}
