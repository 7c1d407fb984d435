package dev.millrace.app.window.fix;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.CellView;
import dev.millrace.api.SchemaChange;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Workspace;
import java.util.Comparator;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.RadioButton;
import javafx.scene.control.TableView;
import javafx.scene.control.TextArea;
import javafx.scene.control.ToggleGroup;
import javafx.scene.layout.Pane;

/** Shows how a table's columns have changed, and what each answer would do in the target. */
public final class SchemaChangeController {
    private final Workspace workspace;
    private final SchemaChange change;
    private final Consumer<SchemaChange.Option> answer;
    private SchemaChange.Option chosen;

    @FXML
    private TableView<CellView> columns;

    @FXML
    private Pane answers;

    @FXML
    private Label effects;

    @FXML
    private Node statements;

    @FXML
    private TextArea sql;

    SchemaChangeController(Workspace workspace, SchemaChange change, Consumer<SchemaChange.Option> answer) {
        this.workspace = workspace;
        this.change = change;
        this.answer = answer;
        chosen = change.options().getFirst();
    }

    @FXML
    private void initialize() {
        Grid<CellView> grid = new Grid<>(columns, workspace, "columns");
        grid.column("column.column", 160, CellView::column);
        grid.column("schema.inTarget", 180, CellView::before)
                .toned(cell -> cell.changed() && cell.before() != null ? Tone.DANGER : Tone.PLAIN)
                .getStyleClass()
                .add("diff");
        grid.column("schema.inSource", 180, CellView::after)
                .toned(cell -> cell.changed() && cell.after() != null ? Tone.SUCCESS : Tone.PLAIN)
                .getStyleClass()
                .add("diff");
        grid.column("compare.kind", 160, SchemaChangeController::difference);
        // A table may have hundreds of columns.
        columns.getItems()
                .setAll(change.columns().stream()
                        .sorted(Comparator.comparing(cell -> !cell.changed()))
                        .toList());
        ToggleGroup group = new ToggleGroup();
        for (SchemaChange.Option option : change.options()) {
            RadioButton button = new RadioButton(text(
                    switch (option.answer()) {
                        case RENAME -> "schema.rename";
                        case KEEP_COLUMNS -> "schema.keep";
                        case APPROVE, BRING_BACK, BRING_FORWARD, IGNORE -> "schema.follow";
                    }));
            button.setToggleGroup(group);
            button.setSelected(option.equals(chosen));
            button.selectedProperty().subscribe(selected -> {
                if (selected) {
                    choose(option);
                }
            });
            answers.getChildren().add(button);
        }
    }

    private void choose(SchemaChange.Option option) {
        chosen = option;
        String what = option.effects().isEmpty()
                ? text("schema.noEffect")
                : text("schema.effects", String.join("; ", option.effects()));
        effects.setText(option.destroys() ? what + " " + text("schema.destroys", change.rows()) : what);
        Views.tone(effects, option.destroys() ? Tone.DANGER : Tone.PLAIN);
        sql.setText(option.sql().stream().map(statement -> statement + ";").collect(Collectors.joining("\n")));
        Views.show(statements, !option.sql().isEmpty());
    }

    private static String difference(CellView cell) {
        return !cell.changed()
                ? ""
                : text(
                        cell.before() == null
                                ? "schema.added"
                                : cell.after() == null ? "schema.gone" : "schema.changed");
    }

    @FXML
    private void apply() {
        answer.accept(chosen);
    }
}
