package dev.millrace.app.window.wizard;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Focus;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Workspace;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.Pane;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

public final class WizardController {
    private final WizardViewModel viewModel;
    private final Runnable dismiss;
    private final Map<WizardViewModel.Step, Parent> pages = new EnumMap<>(WizardViewModel.Step.class);

    @FXML
    private Pane steps;

    @FXML
    private Label title;

    @FXML
    private Label lead;

    @FXML
    private Pane page;

    @FXML
    private Banner problem;

    @FXML
    private Button command;

    @FXML
    private Node busy;

    @FXML
    private Button back;

    @FXML
    private Button next;

    public WizardController(Workspace workspace, @Nullable Path folder, Runnable dismiss, Lifetime life) {
        this.dismiss = dismiss;
        viewModel = new WizardViewModel(workspace, folder, dismiss, life);
    }

    @FXML
    private void initialize() {
        WizardViewModel.STEPS.stream().map(this::marker).forEach(steps.getChildren()::add);
        problem.bind(viewModel.problem);
        // Next is never disabled: it would lose the focus to Cancel, which the next Enter would then press.
        Views.showWhen(busy, viewModel.busy);
        back.disableProperty()
                .bind(viewModel.step.isEqualTo(WizardViewModel.Step.SOURCE).or(viewModel.starting));
        Views.showWhen(command, viewModel.step.isEqualTo(WizardViewModel.Step.CHECK));
        viewModel.step.subscribe(this::show);
    }

    private Node marker(WizardViewModel.Step step) {
        Label number = new Label();
        number.getStyleClass().add("step-number");
        Label marker = new Label(text(step), number);
        marker.getStyleClass().add("step");
        viewModel.step.subscribe(now -> {
            boolean done = now.compareTo(step) > 0;
            number.setText(done ? "" : Integer.toString(WizardViewModel.STEPS.indexOf(step) + 1));
            number.setGraphic(done ? new FontIcon(Feather.CHECK) : null);
            Views.tone(marker, done ? Tone.SUCCESS : now == step ? Tone.ACCENT : Tone.PLAIN);
        });
        return marker;
    }

    private void show(WizardViewModel.Step step) {
        switch (step) {
            case SOURCE -> head("wizard.source", "wizard.source.lead");
            case TABLES -> head("wizard.tables", "wizard.tables.lead");
            case TARGET -> head("wizard.target", "wizard.target.lead");
            case CHECK -> {
                if (viewModel.historyOnly.get()) {
                    head("wizard.checkHistory", "wizard.checkHistory.lead");
                } else {
                    head("wizard.check", "wizard.check.lead");
                }
            }
        }
        next.setText(text(step == WizardViewModel.Step.CHECK ? "wizard.start" : "wizard.next"));
        page.getChildren().setAll(pages.computeIfAbsent(step, this::load));
        // Enter is to start the copy, and not to stop its check.
        if (step == WizardViewModel.Step.CHECK || !Focus.first(page)) {
            next.requestFocus();
        }
    }

    private void head(String titleKey, String leadKey) {
        title.setText(text(titleKey));
        lead.setText(text(leadKey));
    }

    private Parent load(WizardViewModel.Step step) {
        return switch (step) {
            case SOURCE -> Views.load("wizard-source", new SourceController(viewModel.workspace, viewModel.source));
            case TABLES -> Views.load("wizard-tables", new TablesController(viewModel.workspace, viewModel.source));
            case TARGET -> Views.load("wizard-target", new TargetPageController(viewModel));
            case CHECK -> Views.load("wizard-check", new CheckController(viewModel));
        };
    }

    @FXML
    private void cancel() {
        dismiss.run();
    }

    @FXML
    private void showCommand() {
        viewModel.showCommand();
    }

    @FXML
    private void back() {
        viewModel.back();
    }

    @FXML
    private void next() {
        viewModel.next();
    }
}
