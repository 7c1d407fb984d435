package dev.millrace.app.window.history;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.ChangeView;
import dev.millrace.api.Undo;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Workspace;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.Tab;
import javafx.scene.control.TableView;

public final class UndoController {
    private final Workspace workspace;
    private final UndoViewModel viewModel;
    private final Runnable dismiss;

    @FXML
    private Label summary;

    @FXML
    private Label leftNote;

    @FXML
    private Label sampleNote;

    @FXML
    private CheckBox wholeTransaction;

    @FXML
    private Banner problem;

    @FXML
    private TableView<ChangeView> undoChanges;

    @FXML
    private TableView<Undo.TableCounts> undoTables;

    @FXML
    private TableView<Undo.Left> undoLeft;

    @FXML
    private Tab leftTab;

    @FXML
    private ProgressBar progress;

    @FXML
    private Label doing;

    @FXML
    private Button applyUndo;

    UndoController(Workspace workspace, UndoViewModel viewModel, Runnable dismiss) {
        this.workspace = workspace;
        this.viewModel = viewModel;
        this.dismiss = dismiss;
    }

    @FXML
    private void initialize() {
        Views.say(summary, viewModel.summary);
        Views.say(leftNote, viewModel.leftNote);
        Views.tone(leftNote, Tone.WARNING);
        sampleNote.textProperty().bind(viewModel.sampleNote);
        Views.show(wholeTransaction, viewModel.isOneChange());
        wholeTransaction.selectedProperty().bindBidirectional(viewModel.wholeTransaction);
        wholeTransaction.disableProperty().bind(viewModel.work.busy);
        problem.bind(viewModel.problem);
        progress.progressProperty().bind(viewModel.work.share);
        doing.textProperty().bind(viewModel.work.words);
        Stream.of(progress, doing).forEach(node -> Views.showWhen(node, viewModel.work.busy));
        applyUndo.textProperty().bind(viewModel.rows.map(rows -> text("flashback.undo.apply", rows)));
        applyUndo.disableProperty().bind(viewModel.work.busy.or(viewModel.rows.isEqualTo(0)));
        leftTab.textProperty().bind(viewModel.leftCount.map(count -> text("flashback.undo.leftTab", count)));
        bindGrids();
    }

    private void bindGrids() {
        undoChanges.setItems(viewModel.changes);
        ChangeWords.addColumns(new Grid<>(undoChanges, workspace, "undo"), change -> change);
        undoTables.setItems(viewModel.tables);
        Grid<Undo.TableCounts> tables = new Grid<>(undoTables, workspace, "undo");
        tables.column("column.table", 200, Undo.TableCounts::table);
        tables.column("flashback.column.inserts", 80, Undo.TableCounts::inserts).counted();
        tables.column("flashback.column.updates", 80, Undo.TableCounts::updates).counted();
        tables.column("flashback.column.deletes", 80, Undo.TableCounts::deletes).counted();
        tables.column("flashback.column.left", 80, Undo.TableCounts::left).counted();
        undoLeft.setItems(viewModel.left);
        Grid<Undo.Left> left = new Grid<>(undoLeft, workspace, "left");
        left.column("column.table", 100, Undo.Left::table);
        left.column("column.key", 120, Undo.Left::key);
        left.column("column.column", 100, Undo.Left::column);
        left.column("flashback.column.why", 300, Undo.Left::reason);
    }

    @FXML
    private void apply() {
        viewModel.apply();
    }

    @FXML
    private void dismiss() {
        dismiss.run();
    }
}
