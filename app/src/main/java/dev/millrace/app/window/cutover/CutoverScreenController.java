package dev.millrace.app.window.cutover;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.CutoverReport;
import dev.millrace.api.NotCopied;
import dev.millrace.api.Progress;
import dev.millrace.app.window.cutover.CutoverViewModel.Outcome;
import dev.millrace.app.window.cutover.CutoverViewModel.WayBack;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.StateBadge;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.StatusText;
import dev.millrace.app.window.workspace.SubscriptionActions;
import java.util.List;
import javafx.beans.binding.Bindings;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.Tab;
import javafx.scene.control.TabPane;
import javafx.scene.control.TableView;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.Region;
import org.jspecify.annotations.Nullable;

public final class CutoverScreenController {
    private final SubscriptionActions actions;
    private final Lifetime life;
    private final CutoverViewModel viewModel;

    @FXML
    private Label subject;

    @FXML
    private StateBadge state;

    @FXML
    private Button save;

    @FXML
    private Button runChecklist;

    @FXML
    private Node working;

    @FXML
    private Label step;

    @FXML
    private ProgressBar progress;

    @FXML
    private Banner problem;

    @FXML
    private Label verdict;

    @FXML
    private TabPane tabs;

    @FXML
    private Tab checklistTab;

    @FXML
    private Node introduction;

    @FXML
    private GridPane steps;

    @FXML
    private Tab notCopiedTab;

    @FXML
    private TableView<NotCopied> items;

    @FXML
    private Label reason;

    @FXML
    private Button acceptSelected;

    @FXML
    private Button acceptAll;

    @FXML
    private Node wayBack;

    @FXML
    private Label wayBackState;

    @FXML
    private Button keepWayBack;

    public CutoverScreenController(SubscriptionActions actions, Lifetime life) {
        this.actions = actions;
        this.life = life;
        viewModel = new CutoverViewModel(actions, life);
    }

    @FXML
    private void initialize() {
        subject.setText(text("page.cutover", actions.name()));
        life.watch(viewModel.status, state::show);
        life.watch(viewModel.progress, _ -> showProgress());
        viewModel.running.subscribe(_ -> showProgress());
        runChecklist.disableProperty().bind(working.visibleProperty());
        keepWayBack.disableProperty().bind(working.visibleProperty());
        save.disableProperty().bind(viewModel.report.isNull());
        problem.bind(viewModel.problem);
        viewModel.report.subscribe(this::showSteps);
        viewModel.outcome.subscribe(outcome -> Views.verdict(verdict, CutoverViewModel.toneOf(outcome), text(outcome)));
        viewModel.wayBack.subscribe(way -> {
            Views.verdict(wayBackState, CutoverViewModel.toneOf(way), text(way));
            Views.show(keepWayBack, way == WayBack.OFFERED);
        });
        Views.showWhen(
                wayBack, viewModel.outcome.isEqualTo(Outcome.GO).or(viewModel.wayBack.isEqualTo(WayBack.STALLED)));
        bindNotCopied();
    }

    private void bindNotCopied() {
        Grid<NotCopied> grid = new Grid<>(items, actions.workspace(), "not-copied");
        grid.column("takeover.kind", 110, NotCopied::kind);
        grid.column("takeover.name", 220, NotCopied::label);
        grid.column("takeover.reason", 500, NotCopied::reason);
        viewModel.notCopied.subscribe(all -> {
            items.getItems().setAll(all);
            notCopiedTab.setText(text("takeover.notCopied", all.size()));
        });
        Views.say(
                reason,
                items.getSelectionModel()
                        .selectedItemProperty()
                        .map(NotCopied::toString)
                        .orElse(""));
        acceptAll.disableProperty().bind(Bindings.isEmpty(items.getItems()).or(viewModel.running));
        acceptSelected
                .disableProperty()
                .bind(Bindings.isEmpty(items.getSelectionModel().getSelectedItems())
                        .or(viewModel.running));
        if (!items.getItems().isEmpty()) {
            tabs.getSelectionModel().select(notCopiedTab);
        }
    }

    private void showSteps(@Nullable CutoverReport report) {
        Views.show(introduction, report == null);
        steps.getChildren().clear();
        if (report == null) {
            return;
        }
        for (CutoverReport.Step each : report.steps()) {
            Label result = new Label();
            result.getStyleClass().add("toned");
            Views.verdict(
                    result,
                    each.passed() ? Tone.SUCCESS : Tone.DANGER,
                    text(each.passed() ? "takeover.passed" : "takeover.failed"));
            Label name = new Label(each.name());
            name.getStyleClass().add("strong");
            Label detail = new Label(each.detail());
            detail.setWrapText(true);
            detail.setMinHeight(Region.USE_PREF_SIZE);
            steps.addRow(
                    steps.getChildren().size() / steps.getColumnConstraints().size(), result, name, detail);
        }
        tabs.getSelectionModel().select(checklistTab);
    }

    private void showProgress() {
        Progress now = viewModel.progress.getValue();
        Views.show(working, now != null || viewModel.running.get());
        step.setText(now == null ? text("takeover.working") : StatusText.of(now));
        progress.setProgress(now == null ? 0 : StatusText.share(now));
    }

    @FXML
    private void run() {
        viewModel.confirm();
    }

    @FXML
    private void cancel() {
        viewModel.cancel();
    }

    @FXML
    private void save() {
        viewModel.save();
    }

    @FXML
    private void acceptSelected() {
        viewModel.confirmWithout(List.copyOf(items.getSelectionModel().getSelectedItems()));
    }

    @FXML
    private void acceptAll() {
        viewModel.confirmWithout(List.copyOf(items.getItems()));
    }

    @FXML
    private void keepWayBack() {
        viewModel.confirmWayBack();
    }
}
