package dev.millrace.app.window.compare;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.CellView;
import dev.millrace.api.CompareReport;
import dev.millrace.api.Progress;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.StateBadge;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.StatusText;
import dev.millrace.app.window.workspace.SubscriptionActions;
import dev.millrace.app.window.workspace.Workspace;
import java.util.List;
import java.util.function.Function;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.Tab;
import javafx.scene.control.TabPane;
import javafx.scene.control.TableView;
import org.jspecify.annotations.Nullable;

public final class CompareController {
    private final SubscriptionActions actions;
    private final Lifetime life;
    private final CompareViewModel viewModel;

    @FXML
    private Label subject;

    @FXML
    private StateBadge state;

    @FXML
    private Button saveReport;

    @FXML
    private Button repair;

    @FXML
    private Button compareNow;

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
    private Tab tablesTab;

    @FXML
    private Tab differencesTab;

    @FXML
    private TableView<CompareReport.TableCounts> tables;

    @FXML
    private TableView<CompareReport.Difference> differences;

    @FXML
    private TableView<CellView> cells;

    public CompareController(SubscriptionActions actions, Lifetime life) {
        this.actions = actions;
        this.life = life;
        viewModel = new CompareViewModel(actions, life);
    }

    @FXML
    private void initialize() {
        subject.setText(actions.name());
        life.watch(viewModel.status, state::show);
        life.watch(viewModel.progress, _ -> showProgress());
        viewModel.running.subscribe(_ -> showProgress());
        compareNow.disableProperty().bind(working.visibleProperty());
        saveReport.disableProperty().bind(viewModel.report.isNull());
        repair.disableProperty()
                .bind(whenPresent(viewModel.report)
                        .map(report -> !CompareViewModel.needsRepair(report))
                        .orElse(true));
        problem.bind(viewModel.problem);
        bindGrids(actions.workspace());
        viewModel.report.subscribe(this::show);
        life.watch(whenPresent(viewModel.status).map(now -> now.verifiedAt() == null), _ -> showVerdict());
    }

    private void bindGrids(Workspace workspace) {
        Grid<CompareReport.TableCounts> counts = new Grid<>(tables, workspace, "tables");
        counts.column("column.table", 220, CompareReport.TableCounts::table);
        counts.column("column.rows", 100, CompareReport.TableCounts::rows).counted();
        faults(counts, CompareReport.Kind.MISSING, CompareReport.TableCounts::missing);
        faults(counts, CompareReport.Kind.EXTRA, CompareReport.TableCounts::extra);
        faults(counts, CompareReport.Kind.DIFFERENT, CompareReport.TableCounts::different);
        counts.titled("", 170, _ -> "").fixed().control(this::repairButton);
        Grid<CompareReport.Difference> rows = new Grid<>(differences, workspace, "differences");
        rows.column("compare.kind", 90, CompareReport.Difference::kind)
                .fixed()
                .toned(row -> row.kind() == CompareReport.Kind.DIFFERENT ? Tone.WARNING : Tone.DANGER);
        rows.column("column.table", 120, CompareReport.Difference::table);
        rows.column("column.key", 140, CompareReport.Difference::key);
        rows.column(
                "compare.repairWould",
                400,
                row -> text(
                        switch (row.kind()) {
                            case MISSING -> "compare.insert";
                            case EXTRA -> "compare.delete";
                            case DIFFERENT -> "compare.set";
                        },
                        StatusText.of(row.cells())));
        Grid.ofCells(cells, workspace, "fix.inTarget", "compare.inSource");
        differences
                .getSelectionModel()
                .selectedItemProperty()
                .map(CompareReport.Difference::cells)
                .orElse(List.of())
                .subscribe(row -> cells.getItems().setAll(row));
    }

    private static void faults(
            Grid<CompareReport.TableCounts> grid,
            CompareReport.Kind kind,
            Function<CompareReport.TableCounts, Long> count) {
        grid.titled(text(kind), 100, count::apply)
                .counted()
                .toned(table -> count.apply(table) > 0 ? Tone.DANGER : Tone.PLAIN);
    }

    private void showProgress() {
        Progress now = viewModel.progress.getValue();
        Views.show(working, now != null || viewModel.running.get());
        step.setText(now == null ? text("compare.starting") : StatusText.of(now));
        progress.setProgress(now == null ? 0 : StatusText.share(now));
    }

    private void showVerdict() {
        CompareReport report = viewModel.report.get();
        if (report == null) {
            Views.verdict(verdict, Tone.PLAIN, text("compare.never"));
        } else {
            Views.verdict(verdict, viewModel.toneOf(report), viewModel.verdict(report));
        }
    }

    private void show(@Nullable CompareReport report) {
        showVerdict();
        if (report != null) {
            tables.getItems().setAll(report.tables());
            tables.refresh();
            differences.getItems().setAll(report.differences());
            differences.getSelectionModel().selectFirst();
            // With several tables to choose from, the choice comes first.
            boolean oneTable = report.tables().stream()
                            .filter(table -> table.differenceCount() > 0)
                            .count()
                    == 1;
            tabs.getSelectionModel().select(oneTable && !report.differences().isEmpty() ? differencesTab : tablesTab);
        }
    }

    private @Nullable Node repairButton(CompareReport.TableCounts table) {
        CompareReport report = viewModel.report.get();
        if (report == null || report.repaired() || table.differenceCount() == 0) {
            return null;
        }
        Button button =
                Views.button(Action.of("compare.repairTable", () -> viewModel.previewRepair(List.of(table.table()))));
        button.setAccessibleText(text("compare.repairTable.named", table.table()));
        return button;
    }

    @FXML
    private void compare() {
        viewModel.compare();
    }

    @FXML
    private void cancel() {
        viewModel.cancel();
    }

    @FXML
    private void repair() {
        viewModel.previewRepair(List.of());
    }

    @FXML
    private void saveReport() {
        viewModel.saveReport();
    }

    @FXML
    private void cutover() {
        actions.cutover().work().run();
    }
}
