package dev.millrace.app.window.properties;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Direction;
import dev.millrace.app.window.conflicts.RuleController;
import dev.millrace.app.window.support.Words;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.Views;
import java.util.List;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;
import javafx.scene.layout.Pane;
import org.jspecify.annotations.Nullable;

final class ArticleController {
    private final ArticleForm form;

    @FXML
    private TextField name;

    @FXML
    private ComboBox<@Nullable String> table;

    @FXML
    private TableView<ColumnChoices.Choice> columns;

    @FXML
    private Label keyNote;

    @FXML
    private Pane columnRules;

    @FXML
    private Button addRule;

    @FXML
    private TextField filter;

    @FXML
    private TextField targetTable;

    @FXML
    private CheckBox enabled;

    @FXML
    private CheckBox insertMerge;

    @FXML
    private CheckBox updateMerge;

    @FXML
    private Pane conflicts;

    @FXML
    private Pane values;

    @FXML
    private ComboBox<Direction> direction;

    ArticleController(ArticleForm form) {
        this.form = form;
    }

    @FXML
    private void initialize() {
        name.textProperty().bindBidirectional(form.name);
        table.getItems().setAll(form.tables());
        table.valueProperty().bindBidirectional(form.pickedTable);
        filter.textProperty().bindBidirectional(form.filter);
        targetTable.textProperty().bindBidirectional(form.targetTable);
        enabled.selectedProperty().bindBidirectional(form.enabled);
        insertMerge.selectedProperty().bindBidirectional(form.insertMerge);
        updateMerge.selectedProperty().bindBidirectional(form.updateMerge);
        Views.choose(direction, List.of(Direction.values()), Words::text, form.direction);
        form.values.showIn(values, slot -> text("values.ofFor", slot.name(), slot.subscription()));
        Views.say(keyNote, form.keyNote);
        ColumnRulesController rules = new ColumnRulesController(form.choices, columnRules);
        addRule.setOnAction(_ -> rules.add());
        conflicts.getChildren().add(Views.load("conflict-rule", new RuleController(form.conflicts)));
        columns.setItems(form.choices.lines);
        Grid<ColumnChoices.Choice> grid = new Grid<>(columns, form.workspace, "columns");
        grid.column("column.column", 96, ColumnChoices.Choice::column);
        grid.column("column.key", 42, line -> line.key().get())
                .checks(ColumnChoices.Choice::key, ColumnChoices.Choice::column);
        grid.column("article.sent", 48, line -> line.sent().get())
                .checks(ColumnChoices.Choice::sent, ColumnChoices.Choice::column);
        grid.column("article.renamed", 84, line -> line.renamed().get()).control(ArticleController::renameField);
    }

    private static Node renameField(ColumnChoices.Choice line) {
        TextField field = new TextField();
        field.setAccessibleText(text("article.renameOf", line.column()));
        field.textProperty().bindBidirectional(line.renamed());
        return field;
    }
}
