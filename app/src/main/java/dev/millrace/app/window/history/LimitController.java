package dev.millrace.app.window.history;

import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Views;
import javafx.fxml.FXML;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;

public final class LimitController {
    private final LimitViewModel viewModel;
    private final Runnable dismiss;

    @FXML
    private TextField historyAge;

    @FXML
    private TextField historySize;

    @FXML
    private Label note;

    @FXML
    private Label shortens;

    @FXML
    private Banner problem;

    LimitController(LimitViewModel viewModel, Runnable dismiss) {
        this.viewModel = viewModel;
        this.dismiss = dismiss;
    }

    @FXML
    private void initialize() {
        historyAge.textProperty().bindBidirectional(viewModel.age);
        historySize.textProperty().bindBidirectional(viewModel.size);
        note.textProperty().bind(viewModel.note);
        Views.showWhen(shortens, viewModel.shortens);
        Views.tone(shortens, Tone.WARNING);
        problem.bind(viewModel.problem);
    }

    @FXML
    private void save() {
        viewModel.save();
    }

    @FXML
    private void dismiss() {
        dismiss.run();
    }
}
