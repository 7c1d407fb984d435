package dev.millrace.app.window.welcome;

import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.ui.Cells;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Opener;
import dev.millrace.app.window.workspace.Workspace;
import java.nio.file.Path;
import java.util.Optional;
import javafx.beans.binding.Bindings;
import javafx.collections.ObservableList;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.ListView;
import javafx.scene.image.Image;
import javafx.scene.image.ImageView;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCodeCombination;
import org.kordamp.ikonli.feather.Feather;

public final class WelcomeController {
    private static final int RECENT_IN_SIGHT = 4;

    private final Opener opener;

    @FXML
    private ImageView logo;

    @FXML
    private Node recentPane;

    @FXML
    private ListView<Path> recent;

    public WelcomeController(Workspace workspace) {
        opener = new Opener(workspace);
    }

    @FXML
    private void initialize() {
        ObservableList<Path> paths = opener.workspace().preferences().recent();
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
