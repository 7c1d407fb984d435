package dev.millrace.app.window.wizard;

import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Views;
import javafx.fxml.FXML;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;

final class SourceController {
    private final SourceStep step;

    @FXML
    private TextField folder;

    @FXML
    private Label found;

    @FXML
    private Banner problem;

    SourceController(SourceStep step) {
        this.step = step;
    }

    @FXML
    private void initialize() {
        folder.textProperty().bindBidirectional(step.folder);
        Views.say(found, step.found);
        problem.bind(step.problem);
    }

    @FXML
    private void browse() {
        step.browse();
    }
}
