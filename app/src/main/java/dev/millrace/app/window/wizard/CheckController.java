package dev.millrace.app.window.wizard;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.CheckReport;
import dev.millrace.api.CopyPlan;
import dev.millrace.api.NotCopied;
import dev.millrace.app.window.connection.RuleBox;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.GridColumn;
import dev.millrace.app.window.ui.Views;
import dev.millrace.change.Code;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.Tab;
import javafx.scene.control.TabPane;
import javafx.scene.control.TableView;
import javafx.scene.control.TextArea;
import javafx.scene.layout.Region;
import javafx.scene.text.Text;
import org.jspecify.annotations.Nullable;

final class CheckController {
    private static final int RECORDS_NAMED = 20;
    private static final int CELL_PADDING = 18;

    private record Renamed(String table, String column, String inTarget) {}

    private final WizardViewModel viewModel;

    @FXML
    private Node working;

    @FXML
    private Label doing;

    @FXML
    private ProgressBar progress;

    @FXML
    private Node unchecked;

    @FXML
    private Label verdict;

    @FXML
    private TableView<CheckReport.Finding> findings;

    @FXML
    private Banner finding;

    @FXML
    private TableView<CheckReport.Sample> samples;

    @FXML
    private TableView<CopyPlan.Copied> plan;

    @FXML
    private TableView<Renamed> renamed;

    @FXML
    private TableView<NotCopied> notCarried;

    @FXML
    private TableView<NotCopied> leftOut;

    @FXML
    private TextArea statements;

    @FXML
    private TabPane parts;

    @FXML
    private Tab findingsTab;

    @FXML
    private Tab planTab;

    @FXML
    private Tab renamedTab;

    @FXML
    private Tab notCarriedTab;

    @FXML
    private Tab leftOutTab;

    @FXML
    private Tab statementsTab;

    @FXML
    private Label from;

    @FXML
    private Label to;

    CheckController(WizardViewModel viewModel) {
        this.viewModel = viewModel;
    }

    @FXML
    private void initialize() {
        from.textProperty().bind(viewModel.source.folder.map(Formats::address));
        to.textProperty()
                .bind(viewModel.historyOnly.flatMap(only -> viewModel.target.address.map(
                        address -> only ? text("wizard.historyOnly") : Formats.address(address))));
        Grid<CheckReport.Finding> grid = new Grid<>(findings, viewModel.workspace, "findings");
        grid.column("column.table", 100, CheckReport.Finding::table);
        grid.column("column.column", 80, CheckReport.Finding::column);
        GridColumn<CheckReport.Finding> what = grid.column("wizard.finding", 290, CheckController::wording);
        wrap(
                what,
                CheckController::wording,
                found -> found.blocking() ? Tone.DANGER : asks(found) ? Tone.WARNING : Tone.PLAIN);
        grid.column("column.rows", 56, CheckReport.Finding::count)
                .counted()
                .shown(found -> found.count() == 0 ? "" : Formats.count(found.count()));
        grid.column("wizard.records", 84, found -> numbers(found, CheckReport.MAX_LISTED))
                .shown(found -> numbers(found, RECORDS_NAMED));
        grid.column(
                        "wizard.rule",
                        166,
                        found ->
                                text(found.blocking() ? "wizard.stops" : asks(found) ? "wizard.asks" : "wizard.passes"))
                .fixed()
                .control(found -> found.dirt() == null ? null : new RuleBox(viewModel.rules, found.dirt()));
        finding.bind(findings.getSelectionModel().selectedItemProperty().map(this::adviceOn));
        Grid<CheckReport.Sample> texts = new Grid<>(samples, viewModel.workspace, "samples");
        texts.column("column.table", 100, CheckReport.Sample::table);
        texts.column("table.encoding", 120, CheckReport.Sample::codePage);
        texts.column("wizard.samples", 500, sample -> String.join(" | ", sample.texts()));
        addPlanColumns();
        CheckStep checks = viewModel.checks;
        doing.textProperty().bind(checks.doing);
        progress.progressProperty().bind(checks.share);
        Views.showWhen(working, checks.running);
        Views.showWhen(verdict, checks.running.not().and(checks.report.isNotNull()));
        Views.showWhen(
                unchecked, checks.running.not().and(checks.report.isNull()).and(viewModel.problem.isNull()));
        checks.report.subscribe(this::show);
    }

    @FXML
    private void stopCheck() {
        viewModel.checks.cancel();
    }

    @FXML
    private void check() {
        viewModel.check();
    }

    private void show(@Nullable CheckReport report) {
        List<CheckReport.Finding> all = report == null ? List.of() : report.findings();
        long blocking = all.stream().filter(CheckReport.Finding::blocking).count();
        if (parts.isFocusWithin()) {
            // The control that has the focus goes with its row, and the focus would then leave the wizard.
            findings.requestFocus();
        }
        findings.getItems().setAll(all);
        long questions = all.stream().filter(CheckController::asks).count();
        all.stream()
                .min(Comparator.comparing((CheckReport.Finding found) -> !found.blocking())
                        .thenComparing(found -> !asks(found)))
                .ifPresent(findings.getSelectionModel()::select);
        Views.show(parts, report != null);
        showPlan(report == null ? CopyPlan.EMPTY : report.plan());
        samples.getItems().setAll(report == null ? List.of() : report.samples());
        Views.show(samples, !samples.getItems().isEmpty());
        if (report == null) {
            return;
        }
        int lacking = report.plan().notCarried().size();
        String rest = lacking == 0 ? "" : " " + text("wizard.lacking", lacking);
        if (all.isEmpty()) {
            Views.verdict(
                    verdict,
                    lacking == 0 ? Tone.SUCCESS : Tone.WARNING,
                    text(
                                    viewModel.historyOnly.get() ? "wizard.cleanHistory" : "wizard.clean",
                                    report.rows(),
                                    report.tables())
                            + rest);
        } else {
            Views.verdict(
                    verdict,
                    blocking + questions + lacking == 0 ? Tone.SUCCESS : Tone.WARNING,
                    text("wizard.verdict", all.size(), report.rows(), blocking + questions) + rest);
        }
    }

    private void addPlanColumns() {
        Grid<CopyPlan.Copied> tables = new Grid<>(plan, viewModel.workspace, "plan");
        tables.column("column.table", 140, CopyPlan.Copied::name);
        tables.column("wizard.inTarget", 160, CopyPlan.Copied::targetName);
        tables.column("wizard.key", 160, table -> String.join(", ", table.key()));
        tables.column("wizard.note", 260, CopyPlan.Copied::keyReason);
        Grid<Renamed> columns = new Grid<>(renamed, viewModel.workspace, "names");
        columns.column("column.table", 200, Renamed::table);
        columns.column("column.column", 240, Renamed::column);
        columns.column("wizard.inTarget", 280, Renamed::inTarget);
        for (TableView<NotCopied> list : List.of(notCarried, leftOut)) {
            Grid<NotCopied> items = new Grid<>(list, viewModel.workspace, "not-copied");
            items.column("wizard.kind", 120, NotCopied::kind);
            items.column("wizard.name", 220, NotCopied::label);
            wrap(items.column("wizard.why", 380, NotCopied::reason), NotCopied::reason, _ -> Tone.PLAIN);
        }
    }

    /** Only the parts that have something to say get a tab. */
    private void showPlan(CopyPlan made) {
        plan.getItems().setAll(made.tables());
        renamed.getItems()
                .setAll(made.tables().stream()
                        .flatMap(table -> table.renamedColumns().entrySet().stream()
                                .map(column -> new Renamed(table.name(), column.getKey(), column.getValue())))
                        .toList());
        notCarried.getItems().setAll(made.notCarried());
        leftOut.getItems().setAll(made.leftOut());
        statements.setText(made.statements().stream().map(sql -> sql + ";").collect(Collectors.joining("\n")));
        renamedTab.setText(text("wizard.renamed", renamed.getItems().size()));
        notCarriedTab.setText(text("wizard.notCarried", made.notCarried().size()));
        leftOutTab.setText(text("wizard.leftOut", made.leftOut().size()));
        Map<Tab, List<?>> contents = new LinkedHashMap<>();
        contents.put(findingsTab, findings.getItems());
        contents.put(planTab, made.tables());
        contents.put(renamedTab, renamed.getItems());
        contents.put(notCarriedTab, made.notCarried());
        contents.put(leftOutTab, made.leftOut());
        contents.put(statementsTab, made.statements());
        contents.values().removeIf(List::isEmpty);
        if (!parts.getTabs().equals(List.copyOf(contents.keySet()))) {
            parts.getTabs().setAll(contents.keySet());
            parts.getSelectionModel().selectFirst();
        }
    }

    private Advice adviceOn(CheckReport.Finding found) {
        return found.problem().code() == Code.TARGET_DIFFERS && !viewModel.target.twoWay.get()
                ? Advice.of(found.problem(), Action.of("target.keepExtra", viewModel::keepTargetsRows))
                : Advice.of(found.problem());
    }

    private static String wording(CheckReport.Finding found) {
        return found.dirt() == null ? found.problem().message() : text(found.dirt());
    }

    /** A sentence often ends in its point, so its row grows to hold all of it. */
    private static <T> void wrap(GridColumn<T> column, Function<T, String> words, Function<T, Tone> tone) {
        column.getTableView().setFixedCellSize(Region.USE_COMPUTED_SIZE);
        column.getTableView().getStyleClass().add("wrapping");
        column.getStyleClass().add("wrapped");
        column.toned(tone).control(row -> {
            Text sentence = new Text(words.apply(row));
            sentence.wrappingWidthProperty().bind(column.widthProperty().subtract(CELL_PADDING));
            return sentence;
        });
    }

    /** Whether the copy would wait for an approval, which can be given only after the start. */
    private static boolean asks(CheckReport.Finding found) {
        return !found.blocking() && found.problem().code().effect() == Code.Effect.ASKS;
    }

    private static String numbers(CheckReport.Finding found, int limit) {
        return found.records().stream().limit(limit).map(String::valueOf).collect(Collectors.joining(", "));
    }
}
