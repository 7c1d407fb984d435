package dev.millrace.app.window.history;

import dev.millrace.api.ChangeView;
import dev.millrace.api.Flashback;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Row;
import java.util.Set;
import javafx.beans.value.ObservableValue;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.TableView;
import org.jspecify.annotations.Nullable;

/** The history of the row that is selected in a table's view. It shows while it is wanted. */
public final class RowHistoryController {
    private static final Set<String> UNDOABLE = Set.of("INSERT", "UPDATE", "DELETE");

    private final Workspace workspace;
    private final HistoryPrompts prompts;
    private final RowHistoryViewModel viewModel;
    private final ObservableValue<Boolean> wanted;

    @FXML
    private TableView<Flashback.Version> history;

    @FXML
    private Label historyNote;

    public RowHistoryController(
            Workspace workspace,
            OpenDictionary dictionary,
            String table,
            ObservableValue<@Nullable Row> row,
            ObservableValue<Boolean> wanted,
            Lifetime life) {
        this.workspace = workspace;
        this.wanted = wanted;
        prompts = new HistoryPrompts(workspace, dictionary);
        viewModel = new RowHistoryViewModel(dictionary, table, row, wanted, life);
    }

    @FXML
    private void initialize() {
        Views.showWhen(history, wanted);
        historyNote.textProperty().bind(viewModel.note);
        history.setItems(viewModel.changes);
        Grid<Flashback.Version> grid = new Grid<>(history, workspace, "history");
        grid.column("column.lsn", 84, version -> version.change().lsn())
                .counted()
                .fixed();
        grid.column("column.time", 140, Flashback.Version::time).fixed();
        grid.column("column.type", 84, version -> version.change().type())
                .fixed()
                .toned(version -> Tone.ofChange(version.change().type()));
        grid.column("column.changes", 400, version -> ChangeWords.cells(version.change()));
        grid.titled("", 84, _ -> null).fixed().control(version -> undoButton(version.change()));
    }

    private @Nullable Node undoButton(ChangeView change) {
        return UNDOABLE.contains(change.type())
                ? Views.button(Action.of("flashback.undo", () -> prompts.undoChange(change.lsn(), change.table())))
                : null;
    }
}
