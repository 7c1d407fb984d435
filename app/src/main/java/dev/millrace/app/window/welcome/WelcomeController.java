package dev.millrace.app.window.welcome;

import dev.millrace.app.window.home.HomeController;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.ui.Cells;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Opener;
import dev.millrace.app.window.workspace.Workspace;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import javafx.beans.binding.Bindings;
import javafx.beans.value.ObservableValue;
import javafx.collections.transformation.FilteredList;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.ListView;
import javafx.scene.image.Image;
import javafx.scene.image.ImageView;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCodeCombination;
import javafx.scene.layout.Pane;
import org.kordamp.ikonli.feather.Feather;

public final class WelcomeController {
    private static final int RECENT_IN_SIGHT = 3;

    private final Opener opener;

    @FXML
    private ImageView logo;

    @FXML
    private Node greeting;

    @FXML
    private Pane homePane;

    @FXML
    private Node recentPane;

    @FXML
    private ListView<Path> recent;

    public WelcomeController(Workspace workspace) {
        opener = new Opener(workspace);
    }

    @FXML
    private void initialize() {
        Workspace workspace = opener.workspace();
        Lifetime life = new Lifetime();
        workspace.activePage().subscribe(page -> life.setShowing(page == null));
        HomeController home = new HomeController(workspace, life);
        homePane.getChildren().add(Views.load("home", home));
        ObservableValue<Set<Path>> listed = home.dictionaries();
        Views.showWhen(homePane, listed.map(all -> !all.isEmpty()));
        Views.showWhen(greeting, homePane.visibleProperty().not());
        FilteredList<Path> paths = new FilteredList<>(workspace.preferences().recent());
        paths.predicateProperty().bind(listed.map(all -> path -> !all.contains(path)));
        logo.setImage(new Image("/icons/millrace.png", 168, 168, true, true, true));
        recent.setItems(paths);
        recent.prefHeightProperty()
                .bind(Bindings.min(Bindings.size(paths), RECENT_IN_SIGHT)
                        .multiply(recent.getFixedCellSize())
                        .add(4));
        Views.showWhen(recentPane, Bindings.isNotEmpty(paths));
        Cells.draw(
                recent,
                (cell, path) -> Cells.twoPart(
                        cell, Feather.DATABASE, Formats.fileName(path), String.valueOf(path.getParent())));
        Views.onKey(recent, new KeyCodeCombination(KeyCode.ENTER), this::openRecent);
    }

    @FXML
    private void openRecent() {
        Optional.ofNullable(recent.getSelectionModel().getSelectedItem()).ifPresent(opener::open);
    }

    @FXML
    private void newReplication() {
        opener.newReplication();
    }

    @FXML
    private void open() {
        opener.chooseFile();
    }

    @FXML
    private void openFolder() {
        opener.chooseFolder();
    }

    @FXML
    private void demo() {
        opener.demo();
    }
}
