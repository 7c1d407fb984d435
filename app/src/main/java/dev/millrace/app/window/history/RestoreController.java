package dev.millrace.app.window.history;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.app.window.connection.TargetController;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Views;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.TextField;
import javafx.scene.layout.Pane;

public final class RestoreController {
    private final RestoreViewModel viewModel;
    private final Runnable dismiss;

    @FXML
    private Node form;

    @FXML
    private TextField moment;

    @FXML
    private Label momentHint;

    @FXML
    private CheckBox onlySelected;

    @FXML
    private Pane place;

    @FXML
    private Banner refusal;

    @FXML
    private Label outcome;

    @FXML
    private Label notes;

    @FXML
    private ProgressBar progress;

    @FXML
    private Label doing;

    @FXML
    private Button leave;

    @FXML
    private Button runRestore;

    RestoreController(RestoreViewModel viewModel, Runnable dismiss) {
        this.viewModel = viewModel;
        this.dismiss = dismiss;
    }

    @FXML
    private void initialize() {
        moment.textProperty().bindBidirectional(viewModel.moment);
        momentHint.textProperty().bind(viewModel.momentHint);
        onlySelected.setText(text("flashback.restore.only", ChangeWords.names(viewModel.selectedTables)));
        onlySelected.selectedProperty().bindBidirectional(viewModel.onlySelected);
        Views.show(onlySelected, !viewModel.selectedTables.isEmpty());
        place.getChildren().add(Views.load("target", new TargetController(viewModel.target)));
        refusal.bind(viewModel.problem);
        Views.verdict(outcome, Tone.SUCCESS, "");
        Views.say(outcome, viewModel.outcome);
        Views.say(notes, viewModel.notes);
        Views.tone(notes, Tone.WARNING);
        progress.progressProperty().bind(viewModel.work.share);
        doing.textProperty().bind(viewModel.work.words);
        Stream.of(progress, doing).forEach(node -> Views.showWhen(node, viewModel.work.busy));
        Stream.of(form, runRestore).forEach(node -> {
            Views.showWhen(node, viewModel.outcome.isEmpty());
            node.disableProperty().bind(viewModel.work.busy);
        });
        leave.textProperty()
                .bind(viewModel.outcome.map(done -> text(done.isEmpty() ? "action.cancel" : "action.close")));
    }

    @FXML
    private void restore() {
        viewModel.restore();
    }

    @FXML
    private void dismiss() {
        dismiss.run();
    }
}
