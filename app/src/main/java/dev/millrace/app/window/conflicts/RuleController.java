package dev.millrace.app.window.conflicts;

import dev.millrace.api.ConflictRule;
import dev.millrace.app.window.ui.Views;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import org.jspecify.annotations.Nullable;

public final class RuleController {
    private final RuleChoice choice;

    @FXML
    private ComboBox<ConflictRule> conflictRule;

    @FXML
    private Node newest;

    @FXML
    private ComboBox<@Nullable String> newestColumn;

    @FXML
    private Label hint;

    public RuleController(RuleChoice choice) {
        this.choice = choice;
    }

    @FXML
    private void initialize() {
        Views.choose(conflictRule, choice.offered, RuleChoice::label, choice.rule);
        hint.textProperty().bind(choice.rule.map(RuleChoice::hint));
        Views.showWhen(newest, choice.rule.map(rule -> rule.kind() == ConflictRule.Kind.NEWEST));
        // The box forgets its value while the columns are read, and the choice must not.
        newestColumn.valueProperty().subscribe((_, picked) -> {
            if (picked != null) {
                choice.column.set(picked);
            }
        });
        choice.columns.subscribe(this::offerColumns);
        choice.column.subscribe(_ -> showColumn());
        offerColumns();
    }

    private void offerColumns() {
        newestColumn.setValue(null);
        newestColumn.getItems().setAll(choice.columns);
        showColumn();
    }

    private void showColumn() {
        newestColumn.setValue(choice.column.get().isEmpty() ? null : choice.column.get());
    }
}
