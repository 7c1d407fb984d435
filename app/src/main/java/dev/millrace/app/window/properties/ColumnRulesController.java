package dev.millrace.app.window.properties;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.ColumnRule;
import dev.millrace.app.window.ui.Views;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javafx.beans.binding.Bindings;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** The lines of the article form for masked, constant and computed columns. */
final class ColumnRulesController {
    private static final double CAPTION_WIDTH = 58;

    private final ColumnChoices choices;
    private final Pane pane;
    private final List<RuleLine> lines = new ArrayList<>();

    private final class RuleLine {
        final ComboBox<String> column = new ComboBox<>();
        final ComboBox<ColumnRule.Kind> kind = new ComboBox<>();
        final TextField value = new TextField();
        final TextField type = new TextField();
        final Node node;

        RuleLine(ColumnRule rule) {
            column.setEditable(true);
            column.setPromptText(text("column.column"));
            column.setAccessibleText(text("column.column"));
            column.setOnShowing(_ -> column.getItems().setAll(choices.ruleColumns()));
            column.setValue(rule.column());
            column.getEditor().setText(rule.column());
            column.setMaxWidth(Double.MAX_VALUE);
            column.setPrefWidth(0);
            kind.getItems().setAll(ColumnRule.Kind.values());
            Views.label(kind, each -> text(each));
            kind.setValue(rule.kind());
            kind.setAccessibleText(text("rules.kind"));
            kind.setMinWidth(Region.USE_PREF_SIZE);
            value.setId("ruleValue");
            value.setText(rule.value());
            value.promptTextProperty().bind(kind.valueProperty().map(RuleLine::promptFor));
            HBox valueLine = captioned(value, kind.valueProperty().map(RuleLine::captionFor));
            HBox typeLine = captioned(type, new SimpleStringProperty(text("rules.type")));
            type.setText(rule.type());
            type.setPromptText(text("rules.type.prompt"));
            Views.showWhen(
                    typeLine,
                    Bindings.createBooleanBinding(
                            () -> !type.getText().isEmpty() || isNewColumn(),
                            type.textProperty(),
                            kind.valueProperty(),
                            column.getEditor().textProperty(),
                            choices.lines));
            Button remove = new Button(null, new FontIcon(Feather.X));
            remove.setAccessibleText(text("rules.remove"));
            remove.setTooltip(new Tooltip(text("rules.remove")));
            remove.getStyleClass().addAll("flat", "button-icon");
            HBox.setHgrow(column, Priority.ALWAYS);
            VBox box = new VBox(4, new HBox(4, column, kind, remove), valueLine, typeLine);
            box.getStyleClass().addAll("panel");
            node = box;
            remove.setOnAction(_ -> {
                lines.remove(this);
                pane.getChildren().remove(box);
                collect();
            });
            Stream.<ObservableValue<?>>of(
                            column.getEditor().textProperty(),
                            kind.valueProperty(),
                            value.textProperty(),
                            type.textProperty())
                    .forEach(field -> field.subscribe((_, _) -> collect()));
        }

        ColumnRule rule() {
            return new ColumnRule(
                    column.getEditor().getText().strip(),
                    kind.getValue(),
                    value.getText(),
                    type.getText().strip());
        }

        private boolean isNewColumn() {
            return kind.getValue() != ColumnRule.Kind.MASK
                    && choices.ruleColumns().stream().noneMatch(rule().column()::equalsIgnoreCase);
        }

        private static HBox captioned(TextField field, ObservableValue<String> caption) {
            Label label = new Label();
            label.textProperty().bind(caption);
            label.setLabelFor(field);
            label.setMinWidth(CAPTION_WIDTH);
            label.getStyleClass().add("caption");
            HBox.setHgrow(field, Priority.ALWAYS);
            HBox line = new HBox(label, field);
            line.getStyleClass().add("row");
            return line;
        }

        private static String captionFor(ColumnRule.Kind kind) {
            return switch (kind) {
                case MASK -> text("rules.mask");
                case CONSTANT -> text("rules.constant");
                case COMPUTED -> text("rules.computed");
            };
        }

        private static String promptFor(ColumnRule.Kind kind) {
            return switch (kind) {
                case MASK -> text("rules.mask.prompt");
                case CONSTANT -> text("rules.constant.prompt");
                case COMPUTED -> text("rules.computed.prompt");
            };
        }
    }

    ColumnRulesController(ColumnChoices choices, Pane pane) {
        this.choices = choices;
        this.pane = pane;
        Views.showWhen(pane, Bindings.isNotEmpty(pane.getChildren()));
        choices.columns.subscribe(columns -> {
            if (!columns.rules().equals(typed())) {
                lines.clear();
                pane.getChildren().clear();
                columns.rules().forEach(this::show);
            }
        });
    }

    void add() {
        show(new ColumnRule("", ColumnRule.Kind.MASK, "", ""));
        lines.getLast().column.requestFocus();
    }

    private void show(ColumnRule rule) {
        lines.add(new RuleLine(rule));
        pane.getChildren().add(lines.getLast().node);
    }

    private void collect() {
        choices.columns.set(choices.columns.get().withRules(typed()));
    }

    /** A line in which nothing has been typed yet is no rule. */
    private List<ColumnRule> typed() {
        return lines.stream()
                .map(RuleLine::rule)
                .filter(rule -> !rule.column().isEmpty() || !rule.value().isEmpty())
                .toList();
    }
}
