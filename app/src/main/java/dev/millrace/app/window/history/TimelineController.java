package dev.millrace.app.window.history;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Flashback;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Words;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Workspace;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javafx.beans.binding.Bindings;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollBar;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;
import javafx.scene.layout.Pane;

public final class TimelineController {
    private final Workspace workspace;
    private final HistoryPrompts prompts;
    private final TimelineViewModel viewModel;

    @FXML
    private ComboBox<TimelineViewModel.Range> timeRange;

    @FXML
    private TextField laneFilter;

    @FXML
    private Button zoomIn;

    @FXML
    private Label reach;

    @FXML
    private Button limit;

    @FXML
    private Banner massChange;

    @FXML
    private Banner held;

    @FXML
    private Banner problem;

    @FXML
    private Pane timeline;

    @FXML
    private ScrollBar scroll;

    @FXML
    private Label whyEmpty;

    @FXML
    private Label readout;

    @FXML
    private TextField spanAfter;

    @FXML
    private TextField spanTo;

    @FXML
    private CheckBox inserts;

    @FXML
    private CheckBox updates;

    @FXML
    private CheckBox deletes;

    @FXML
    private TableView<Flashback.Version> spanChanges;

    @FXML
    private TableView<Flashback.TableEffect> spanTables;

    @FXML
    private Label sample;

    @FXML
    private Label summary;

    @FXML
    private Button undo;

    public TimelineController(Workspace workspace, OpenDictionary dictionary, Lifetime life) {
        this.workspace = workspace;
        prompts = new HistoryPrompts(workspace, dictionary);
        viewModel = new TimelineViewModel(workspace, dictionary, life);
    }

    @FXML
    private void initialize() {
        Views.choose(timeRange, List.of(TimelineViewModel.Range.values()), Words::text, viewModel.range);
        laneFilter.textProperty().bindBidirectional(viewModel.tableFilter);
        zoomIn.disableProperty().bind(viewModel.selection.isNull());
        reach.textProperty().bind(viewModel.reach);
        limit.textProperty().bind(viewModel.limit);
        massChange.bind(viewModel.massChange);
        held.bind(viewModel.held);
        problem.bind(viewModel.problem);
        Views.say(whyEmpty, viewModel.whyEmpty);
        new TimelineGestures(timeline, new TimelineChart(timeline, scroll, viewModel), viewModel, readout).bind();
        bindSelection();
        bindEffects();
    }

    private void bindSelection() {
        Map.of(Flashback.Kind.INSERT, inserts, Flashback.Kind.UPDATE, updates, Flashback.Kind.DELETE, deletes)
                .forEach((kind, box) -> box.selectedProperty().bindBidirectional(viewModel.kinds.get(kind)));
        viewModel.selection.subscribe(selected -> {
            spanAfter.setText(selected == null ? "" : selected.span().after().toString());
            spanTo.setText(selected == null ? "" : selected.span().to().toString());
        });
        summary.textProperty().bind(viewModel.summary);
        Views.revealWhenCut(summary);
        undo.disableProperty().bind(Bindings.isEmpty(viewModel.tables));
    }

    private void bindEffects() {
        spanChanges.setItems(viewModel.changes);
        Grid<Flashback.Version> changes = new Grid<>(spanChanges, workspace, "changes");
        changes.column("column.time", 110, Flashback.Version::time);
        ChangeWords.addColumns(changes, Flashback.Version::change);
        spanTables.setItems(viewModel.tables);
        Grid<Flashback.TableEffect> tables = new Grid<>(spanTables, workspace, "tables");
        tables.column("column.table", 140, Flashback.TableEffect::table);
        tables.column("flashback.column.inserts", 80, Flashback.TableEffect::inserts)
                .counted();
        tables.column("flashback.column.updates", 80, Flashback.TableEffect::updates)
                .counted();
        tables.column("flashback.column.deletes", 80, Flashback.TableEffect::deletes)
                .counted();
        tables.column("flashback.column.columns", 280, table -> String.join(", ", table.columns()));
        sample.textProperty()
                .bind(Bindings.createStringBinding(
                        () -> viewModel.tables.stream()
                                        .anyMatch(table -> table.inserts() + table.updates() + table.deletes()
                                                > TimelineViewModel.CHANGES_SHOWN)
                                ? text("flashback.sample", TimelineViewModel.CHANGES_SHOWN)
                                : "",
                        viewModel.tables));
    }

    @FXML
    private void selectTyped() {
        viewModel.selectTyped(spanAfter.getText(), spanTo.getText());
    }

    @FXML
    private void zoomIn() {
        viewModel.zoomToSelection();
    }

    @FXML
    private void zoomOut() {
        viewModel.zoom(4, 0.5);
    }

    @FXML
    private void chooseLimit() {
        prompts.limit();
    }

    @FXML
    private void restore() {
        Selection selected = viewModel.selection.get();
        prompts.restore(selected == null ? null : selected.span());
    }

    @FXML
    private void undo() {
        prompts.undo(Objects.requireNonNull(viewModel.selection.get()).span());
    }
}
