package dev.millrace.app.window.palette;

import dev.millrace.app.window.ui.Cells;
import dev.millrace.app.window.ui.Icons;
import dev.millrace.app.window.ui.Views;
import java.util.Optional;
import javafx.fxml.FXML;
import javafx.scene.control.ListView;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCodeCombination;
import org.kordamp.ikonli.feather.Feather;

public final class PaletteController {
    private final PaletteViewModel viewModel;

    @FXML
    private TextField typed;

    @FXML
    private ListView<Command> matches;

    public PaletteController(PaletteViewModel viewModel) {
        this.viewModel = viewModel;
    }

    @FXML
    private void initialize() {
        matches.setItems(viewModel.matches);
        Cells.draw(
                matches,
                (cell, command) -> Cells.twoPart(
                        cell,
                        command.kind() == null ? Feather.CHEVRON_RIGHT : Icons.of(command.kind()),
                        command.label(),
                        command.remark()));
        typed.textProperty().subscribe(query -> {
            viewModel.typed.set(query);
            matches.getSelectionModel().selectFirst();
        });
        Views.onKey(typed, new KeyCodeCombination(KeyCode.DOWN), () -> move(1));
        Views.onKey(typed, new KeyCodeCombination(KeyCode.UP), () -> move(-1));
    }

    @FXML
    private void run() {
        Optional.ofNullable(matches.getSelectionModel().getSelectedItem()).ifPresent(viewModel::run);
    }

    private void move(int step) {
        int index = Math.floorMod(
                matches.getSelectionModel().getSelectedIndex() + step, Math.max(1, viewModel.matches.size()));
        matches.getSelectionModel().select(index);
        matches.scrollTo(Math.max(0, index - 5));
    }
}
