package dev.millrace.app.window.rows;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.QueueReader;
import dev.millrace.api.TableBrowser;
import dev.millrace.api.TableReader;
import dev.millrace.app.window.history.RowHistoryController;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.GridColumn;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Column;
import dev.millrace.change.TableSchema;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.beans.binding.Bindings;
import javafx.fxml.FXML;
import javafx.scene.Parent;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollBar;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

public final class RowsController {
    private final Workspace workspace;
    private final String table;
    private final RowsViewModel viewModel;
    private final OpenDictionary dictionary;
    private final Lifetime life;
    private final StructureController structure;

    @FXML
    private VBox screen;

    @FXML
    private TextField find;

    @FXML
    private ToggleButton showStructure;

    @FXML
    private Button addRow;

    @FXML
    private Button deleteRow;

    @FXML
    private ToggleButton showHistory;

    @FXML
    private Label pending;

    @FXML
    private Button rollBack;

    @FXML
    private Button commit;

    @FXML
    private Banner problem;

    @FXML
    private TableView<Line> lines;

    @FXML
    private ScrollBar scroll;

    @FXML
    private Label count;

    @FXML
    private TextField recordField;

    public RowsController(Workspace workspace, OpenDictionary dictionary, String table, Lifetime life) {
        this.workspace = workspace;
        this.table = table;
        viewModel = new RowsViewModel(workspace, dictionary, table, life);
        structure = new StructureController(workspace, dictionary, table);
        this.dictionary = dictionary;
        this.life = life;
    }

    @FXML
    private void initialize() {
        Grid<Line> grid = new Grid<>(lines, workspace, table);
        grid.scrollSideways();
        grid.scroll(viewModel.lines, scroll);
        lines.getSelectionModel().setCellSelectionEnabled(true);
        viewModel.schema.subscribe(schema -> showColumns(grid, schema));

        problem.bind(viewModel.problem);
        count.textProperty()
                .bind(Bindings.createStringBinding(
                        this::countText,
                        viewModel.lines.extent(),
                        viewModel.found,
                        viewModel.schema,
                        viewModel.isReading()));
        bindSearch();
        bindStructure();
        pending.textProperty()
                .bind(viewModel.pendingCount.map(rows -> rows.intValue() == 0 ? "" : text("rows.pending", rows)));
        Stream.of(rollBack, commit)
                .forEach(button -> button.disableProperty()
                        .bind(viewModel.pendingCount.isEqualTo(0).or(viewModel.committing)));
        lines.editableProperty()
                .bind(viewModel.committing.or(viewModel.readOnly).not());
        addRow.disableProperty()
                .bind(viewModel
                        .schema
                        .isNull()
                        .or(lines.editableProperty().not())
                        .or(viewModel.found.isNotNull()));
        deleteRow
                .disableProperty()
                .bind(lines.getSelectionModel()
                        .selectedItemProperty()
                        .isNull()
                        .or(lines.editableProperty().not()));
        deleteRow
                .textProperty()
                .bind(viewModel
                        .revision
                        .flatMap(_ -> whenPresent(viewModel.lines.selected()).map(viewModel::isDeleted))
                        .orElse(false)
                        .map(deleted -> text(deleted ? "rows.recall" : "rows.delete")));
        bindHistory();
    }

    private String countText() {
        TableBrowser.Found found = viewModel.found.get();
        if (viewModel.isReading().getValue() && !viewModel.search.get().equals(TableBrowser.Search.ALL)) {
            return text("rows.searching");
        } else if (viewModel.schema.get() == null) {
            return "";
        } else if (found == null) {
            QueueReader.Extent all = viewModel.lines.extent().getValue();
            return text("rows.count", all.end() - all.first());
        }
        return found.count() > found.first().size()
                ? text("rows.found.first", found.first().size(), found.count())
                : text("rows.found", found.count());
    }

    private void bindSearch() {
        find.textProperty().subscribe((_, typed) -> viewModel.find(typed));
        recordField.disableProperty().bind(viewModel.found.isNotNull());
        // The table holds only the rows in sight, so the engine sorts.
        lines.setSortPolicy(view -> {
            view.getSortOrder().stream()
                    .findFirst()
                    .ifPresentOrElse(
                            first -> viewModel.sort(
                                    first.getText(), first.getSortType() == TableColumn.SortType.DESCENDING),
                            () -> viewModel.sort("", false));
            return true;
        });
    }

    private void bindStructure() {
        Parent pane = Views.load("structure", structure);
        screen.getChildren().add(pane);
        Views.showWhen(pane, showStructure.selectedProperty());
        Runnable read = () -> Optional.ofNullable(viewModel.schema.get())
                .filter(_ -> showStructure.isSelected())
                .ifPresent(structure::show);
        viewModel.schema.subscribe(read);
        showStructure.selectedProperty().subscribe((_, _) -> read.run());
    }

    private void showColumns(Grid<Line> grid, @Nullable TableSchema schema) {
        lines.getColumns().clear();
        if (schema == null) {
            return;
        }
        grid.column("rows.record", 84, line -> line.stored() == null ? null : line.number())
                .counted()
                .getStyleClass()
                .add("gutter");
        grid.column("rows.deleted", 66, viewModel::isDeleted)
                .shown(line -> viewModel.isDeleted(line) ? text("rows.deleted") : "")
                .toned(_ -> Tone.DANGER)
                .live(viewModel.revision)
                .getStyleClass()
                .add("gutter");
        for (Column column : schema.columns()) {
            GridColumn<Line> made = grid.data(column, line -> viewModel.value(line, column))
                    .editable((line, typed) -> viewModel.edit(line, column, typed))
                    .toned(line -> viewModel.tone(line, column.name()))
                    .live(viewModel.revision);
            made.getStyleClass().add("diff");
            made.setSortable(true);
            Label type = new Label(column.describe().toLowerCase(Locale.ROOT));
            type.getStyleClass().add("column-type");
            if (schema.keyNames().contains(column.name())) {
                type.setGraphic(new FontIcon(Feather.KEY));
            }
            made.setGraphic(type);
            made.setPrefWidth(
                    Math.max(made.getPrefWidth() + 16, 44 + 6 * type.getText().length()));
        }
    }

    private void bindHistory() {
        screen.getChildren()
                .add(Views.load(
                        "row-history",
                        new RowHistoryController(
                                workspace,
                                dictionary,
                                table,
                                whenPresent(whenPresent(viewModel.lines.selected())
                                                .map(Line::stored))
                                        .map(TableReader.Entry::row),
                                showHistory.selectedProperty(),
                                life)));
    }

    @FXML
    private void add() {
        viewModel.add();
        lines.requestFocus();
    }

    @FXML
    private void toggleDeleted() {
        viewModel.toggleDeleted(
                lines.getSelectionModel().getSelectedItems().stream().distinct().toList());
    }

    @FXML
    private void rollBack() {
        viewModel.rollBack();
    }

    @FXML
    private void commit() {
        viewModel.commit();
    }

    @FXML
    private void jump() {
        viewModel.jumpTo(recordField.getText());
    }
}
