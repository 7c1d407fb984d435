package dev.millrace.app.window.shell;

import static dev.millrace.app.window.support.Observables.whenPresent;

import dev.millrace.app.window.ui.Views;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;

final class StatusBarController {
    private final StatusBarViewModel viewModel;

    @FXML
    private Label engine;

    @FXML
    private Label source;

    @FXML
    private Label lsn;

    @FXML
    private Node work;

    @FXML
    private Label workLabel;

    @FXML
    private ProgressBar progress;

    @FXML
    private Button cancel;

    StatusBarController(StatusBarViewModel viewModel) {
        this.viewModel = viewModel;
    }

    @FXML
    private void initialize() {
        Views.say(engine, viewModel.engine);
        Views.say(source, viewModel.source);
        Views.say(lsn, viewModel.lsn);
        Views.showWhen(work, viewModel.work.isNotNull());
        workLabel.textProperty().bind(whenPresent(viewModel.work).map(StatusBarViewModel.Work::label));
        progress.progressProperty()
                .bind(whenPresent(viewModel.work)
                        .map(StatusBarViewModel.Work::share)
                        .orElse(0.0));
        Views.showWhen(cancel, whenPresent(viewModel.work).map(now -> now.cancel() != null));
    }

    @FXML
    private void cancel() {
        viewModel.cancel();
    }
}
