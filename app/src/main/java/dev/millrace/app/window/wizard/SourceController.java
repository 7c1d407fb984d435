package dev.millrace.app.window.wizard;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.AddressKind;
import dev.millrace.app.window.connection.SettingsPane;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Workspace;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;

final class SourceController {
    private final Workspace workspace;
    private final SourceStep step;

    @FXML
    private TextField folder;

    @FXML
    private ComboBox<AddressKind> sourceKind;

    @FXML
    private Button browseSource;

    @FXML
    private TextField sourceUser;

    @FXML
    private SettingsPane settings;

    @FXML
    private Label example;

    @FXML
    private Node server;

    @FXML
    private PasswordField sourcePassword;

    @FXML
    private CheckBox changesOnly;

    @FXML
    private Label found;

    @FXML
    private TableView<TableChoice> files;

    @FXML
    private Banner problem;

    SourceController(Workspace workspace, SourceStep step) {
        this.workspace = workspace;
        this.step = step;
    }

    @FXML
    private void initialize() {
        folder.textProperty().bindBidirectional(step.folder);
        Views.say(found, step.found);
        problem.bind(step.problem);
        sourcePassword.textProperty().bindBidirectional(step.password);
        changesOnly.selectedProperty().bindBidirectional(step.changesOnly);
        Views.choose(sourceKind, workspace.millrace().sourceKinds(), AddressKind::name, step.kind);
        sourceUser.textProperty().bindBidirectional(step.user);
        settings.bind(step.kind, step.settings);
        example.textProperty()
                .bind(step.kind.map(kind -> kind.takesLogin() ? kind.hint() : text("wizard.folder.hint")));
        Views.showWhen(server, step.kind.map(AddressKind::takesLogin));
        Views.showWhen(browseSource, step.kind.map(kind -> !kind.takesLogin()));
        Views.showWhen(changesOnly, step.readsFiles.not());
        files.setItems(step.tables);
        Grid<TableChoice> grid = new Grid<>(files, workspace, "tables");
        grid.column(
                "column.table",
                240,
                table -> table.isFile() ? Formats.fileName(table.survey().file()) : table.name());
        grid.column("column.rows", 90, table -> table.survey().rows()).counted().shown(TableChoice::rows);
        grid.column(
                        "wizard.columns",
                        80,
                        table -> table.survey().schema() == null
                                ? null
                                : table.survey().schema().columns().size())
                .counted();
        grid.column("table.encoding", 260, TableChoice::codePage)
                .toned(table ->
                        table.survey().schema() == null || table.survey().needsEncoding() ? Tone.WARNING : Tone.PLAIN);
    }

    @FXML
    private void browse() {
        step.browse();
    }
}
