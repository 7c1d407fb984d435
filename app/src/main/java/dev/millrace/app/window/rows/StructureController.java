package dev.millrace.app.window.rows;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.TableBrowser;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Column;
import dev.millrace.change.TableSchema;
import javafx.fxml.FXML;
import javafx.scene.control.Label;
import javafx.scene.control.TableView;

/** A table's columns and indexes. */
final class StructureController {
    private final Workspace workspace;
    private final OpenDictionary dictionary;
    private final String table;
    private final Latest reads = Latest.answerOnly();

    @FXML
    private TableView<Column> columns;

    @FXML
    private TableView<TableBrowser.Index> indexes;

    @FXML
    private Label noIndexes;

    StructureController(Workspace workspace, OpenDictionary dictionary, String table) {
        this.workspace = workspace;
        this.dictionary = dictionary;
        this.table = table;
    }

    @FXML
    private void initialize() {
        Grid<Column> fields = new Grid<>(columns, workspace, table + "-columns");
        fields.column("rows.column", 140, Column::name);
        fields.column("rows.type", 140, Column::describe);
        fields.column(
                "rows.notes",
                100,
                column -> column.autoIncrement()
                        ? text("rows.autoIncrement")
                        : column.nullable() ? text("rows.nullable") : "");
        Grid<TableBrowser.Index> tags = new Grid<>(indexes, workspace, table + "-indexes");
        tags.column("rows.index", 110, TableBrowser.Index::name);
        tags.column("rows.index.key", 190, TableBrowser.Index::key);
        tags.column("rows.index.condition", 110, TableBrowser.Index::condition);
        tags.column("rows.notes", 90, TableBrowser.Index::kind);
        tags.column("rows.index.file", 110, TableBrowser.Index::file);
    }

    void show(TableSchema schema) {
        columns.getItems().setAll(schema.columns());
        reads.run(
                () -> dictionary.engine().browser().indexes(table),
                found -> {
                    noIndexes.setText(text("rows.index.none"));
                    indexes.getItems().setAll(found);
                },
                failure -> {
                    noIndexes.setText(failure.message());
                    indexes.getItems().clear();
                });
    }
}
