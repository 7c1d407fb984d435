package dev.millrace.app.window.wizard;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.HistoryLimit;
import dev.millrace.app.window.conflicts.RuleController;
import dev.millrace.app.window.connection.TargetController;
import dev.millrace.app.window.ui.Views;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.layout.Pane;

/** The target, and whether its own changes flow back. */
final class TargetPageController {
    private final WizardViewModel viewModel;

    @FXML
    private Pane target;

    @FXML
    private CheckBox twoWay;

    @FXML
    private Label meaning;

    @FXML
    private Pane rule;

    @FXML
    private Node direction;

    @FXML
    private Node ownRows;

    @FXML
    private CheckBox keepExtra;

    @FXML
    private CheckBox historyOnly;

    @FXML
    private Label history;

    TargetPageController(WizardViewModel viewModel) {
        this.viewModel = viewModel;
    }

    @FXML
    private void initialize() {
        target.getChildren().add(Views.load("target", new TargetController(viewModel.target)));
        rule.getChildren().add(Views.load("conflict-rule", new RuleController(viewModel.conflicts)));
        twoWay.selectedProperty().bindBidirectional(viewModel.target.twoWay);
        twoWay.disableProperty().bind(viewModel.target.kind.map(kind -> !kind.sendsBack()));
        meaning.textProperty()
                .bind(viewModel.target.kind.map(kind -> text(kind.sendsBack() ? "twoWay.hint" : "twoWay.impossible")));
        keepExtra.selectedProperty().bindBidirectional(viewModel.target.keepExtra);
        historyOnly.selectedProperty().bindBidirectional(viewModel.historyOnly);
        history.setText(
                text("wizard.historyOnly.hint", HistoryLimit.DEFAULT.age().toDays()));
        Stream.of(target, direction).forEach(node -> node.disableProperty().bind(viewModel.historyOnly));
        ownRows.disableProperty().bind(viewModel.historyOnly.or(viewModel.target.twoWay));
        Views.showWhen(rule, viewModel.target.twoWay);
    }
}
