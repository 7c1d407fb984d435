package dev.millrace.app.window.connection;

import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Views;
import javafx.fxml.FXML;
import javafx.scene.control.Label;

final class TrialController {
    private final ConnectionTrial trial;

    @FXML
    private Label reached;

    @FXML
    private Label testing;

    @FXML
    private Banner problem;

    TrialController(ConnectionTrial trial) {
        this.trial = trial;
    }

    @FXML
    private void initialize() {
        Views.showWhen(reached, trial.reached);
        Views.showWhen(testing, trial.running());
        problem.bind(trial.problem);
    }

    @FXML
    private void test() {
        trial.run(() -> {});
    }
}
