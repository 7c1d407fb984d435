package dev.millrace.app.window.console;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.StatementResult;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Sheet;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Cells;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.GridColumn;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.ActionLog;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.collections.FXCollections;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.Tab;
import javafx.scene.control.TabPane;
import javafx.scene.control.TableView;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCodeCombination;
import javafx.scene.input.KeyCombination;
import javafx.scene.layout.Pane;
import org.fxmisc.flowless.VirtualizedScrollPane;
import org.fxmisc.richtext.CodeArea;
import org.jspecify.annotations.Nullable;

public final class ConsoleController {
    private static final int ROWS_MEASURED = 50;

    private final Workspace workspace;
    private final ActionLog actions;
    private final ConsoleViewModel viewModel;
    private final CodeArea area = SqlEditor.create(text("page.console"));
    private int linesBeforeScript;

    @FXML
    private Button run;

    @FXML
    private Pane editor;

    @FXML
    private Banner problem;

    @FXML
    private TabPane tabs;

    @FXML
    private Tab rowsTab;

    @FXML
    private Tab messagesTab;

    @FXML
    private TableView<List<@Nullable Object>> rows;

    @FXML
    private TableView<StatementResult> messages;

    @FXML
    private ListView<String> history;

    @FXML
    private TableView<ActionLog.Entry> done;

    @FXML
    private Label summary;

    public ConsoleController(Workspace workspace, OpenDictionary dictionary, Lifetime life) {
        this.workspace = workspace;
        actions = dictionary.log();
        viewModel = new ConsoleViewModel(workspace, dictionary, life);
    }

    @FXML
    private void initialize() {
        editor.getChildren().add(new VirtualizedScrollPane<>(area));
        area.replaceText("SELECT * FROM system.subscriptions;");
        new Completion(area, viewModel::wordsStartingWith).bind();
        Views.onKey(area, new KeyCodeCombination(KeyCode.ENTER, KeyCombination.SHORTCUT_DOWN), this::run);
        Views.onKey(
                area,
                new KeyCodeCombination(KeyCode.UP, KeyCombination.ALT_DOWN),
                () -> area.replaceText(viewModel.recall(1, area.getText())));
        Views.onKey(
                area,
                new KeyCodeCombination(KeyCode.DOWN, KeyCombination.ALT_DOWN),
                () -> area.replaceText(viewModel.recall(-1, area.getText())));
        run.disableProperty().bind(viewModel.running);
        history.setItems(viewModel.history);
        Cells.draw(history, (cell, script) -> cell.setText(script.strip().replaceAll("\\s+", " ")));
        Views.onOpen(
                history,
                () -> Optional.ofNullable(history.getSelectionModel().getSelectedItem())
                        .ifPresent(area::replaceText));
        Grid<StatementResult> log = new Grid<>(messages, workspace, "statements");
        log.column("console.line", 56, result -> result.line() + linesBeforeScript)
                .counted()
                .fixed();
        log.column(
                        "cutover.result",
                        800,
                        result -> result.problem() == null
                                ? result.summary()
                                : result.problem().toString())
                .toned(result -> result.problem() == null ? Tone.PLAIN : Tone.DANGER);
        messages.setItems(viewModel.results);
        Grid<List<@Nullable Object>> grid = new Grid<>(rows, workspace, "result");
        grid.scrollSideways();
        Views.onOpen(
                messages,
                () -> Optional.ofNullable(messages.getSelectionModel().getSelectedItem())
                        .ifPresent(result -> show(grid, result)));
        viewModel.results.subscribe(
                () -> viewModel.results.reversed().stream().findFirst().ifPresent(last -> show(grid, last)));
        done.setItems(actions.entries());
        Grid<ActionLog.Entry> asked = new Grid<>(done, workspace, "actions");
        asked.column("console.sameAs", 800, ActionLog.Entry::text);
        asked.column("column.time", 120, ActionLog.Entry::time)
                .shown(entry -> Formats.time(entry.time()))
                .fixed();
        Platform.runLater(area::requestFocus);
    }

    private void show(Grid<List<@Nullable Object>> grid, StatementResult result) {
        int line = result.line() + linesBeforeScript;
        problem.show(
                result.problem() == null
                        ? null
                        : Advice.of(result.problem(), new Action(text("console.goToLine", line), Tone.PLAIN, () -> {
                            area.moveTo(
                                    Math.clamp(
                                            line - 1L, 0, area.getParagraphs().size() - 1),
                                    0);
                            area.requestFollowCaret();
                            area.requestFocus();
                        })));
        summary.setText(
                result.problem() == null ? text("console.summary", result.summary(), viewModel.took.get()) : "");
        rows.setItems(FXCollections.observableArrayList());
        rows.getColumns().clear();
        IntStream.range(0, result.columns().size()).forEach(i -> {
            List<Object> sample = result.rows().stream()
                    .limit(ROWS_MEASURED)
                    .<Object>flatMap(row -> Stream.ofNullable(row.get(i)))
                    .toList();
            int longest = sample.stream()
                    .mapToInt(value -> Sheet.plain(value).length())
                    .max()
                    .orElse(0);
            GridColumn<List<@Nullable Object>> column =
                    grid.data(Column.plain(result.columns().get(i), ColumnType.TEXT, longest, 0), row -> row.get(i));
            if (sample.stream().anyMatch(Number.class::isInstance)) {
                column.right();
            }
        });
        rows.setItems(FXCollections.observableList(result.rows()));
        tabs.getSelectionModel().select(result.columns().isEmpty() ? messagesTab : rowsTab);
    }

    @FXML
    private void run() {
        boolean all = area.getSelectedText().isBlank();
        linesBeforeScript = all ? 0 : area.getCaretSelectionBind().getStartParagraphIndex();
        viewModel.run(all ? area.getText() : area.getSelectedText());
    }

    @FXML
    private void export() {
        viewModel.export();
    }
}
