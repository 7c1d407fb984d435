package dev.millrace.app.window.tables;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.LoadProgress;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.TableStatus;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.GridColumn;
import dev.millrace.app.window.ui.LiveRows;
import dev.millrace.app.window.ui.StateBadge;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.StatusText;
import dev.millrace.app.window.workspace.SubscriptionActions;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.MenuItem;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.SeparatorMenuItem;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;
import javafx.scene.layout.Pane;
import org.jspecify.annotations.Nullable;

public final class TablesController {
    private final SubscriptionActions actions;
    private final Lifetime life;
    private final TablesViewModel viewModel;
    private List<String> offeredFor = List.of();
    private List<MenuItem> offeredItems = List.of();
    private boolean offeredBack;

    @FXML
    private StateBadge state;

    @FXML
    private Label detail;

    @FXML
    private ProgressBar load;

    @FXML
    private Button fix;

    @FXML
    private TextField tableFilter;

    @FXML
    private CheckBox onlyTroubled;

    @FXML
    private Label count;

    @FXML
    private TableView<String> tableGrid;

    @FXML
    private Label chosenDetail;

    @FXML
    private Pane tableActions;

    public TablesController(SubscriptionActions actions, Lifetime life) {
        this.actions = actions;
        this.life = life;
        viewModel = new TablesViewModel(actions.dictionary(), actions.name(), life);
    }

    @FXML
    private void initialize() {
        life.watch(actions.dictionary().statusOf(actions.name()), this::show);
        Views.revealWhenCut(detail);
        tableFilter.textProperty().bindBidirectional(viewModel.filter);
        onlyTroubled.selectedProperty().bindBidirectional(viewModel.onlyTroubled);
        count.textProperty().bind(viewModel.count);
        addColumns();
        viewModel.names.subscribe(names -> LiveRows.show(tableGrid, names));
        viewModel.version.subscribe(_ -> showChosen());
        tableGrid.getSelectionModel().getSelectedItems().subscribe(this::showChosen);
    }

    private void addColumns() {
        Grid<String> grid = new Grid<>(tableGrid, actions.workspace(), actions.name() + "-tables");
        grid.column("column.table", 140, name -> name);
        column(grid, "subscription.state", 116, TableLine::state)
                .fixed()
                .control(name -> viewModel
                        .line(name)
                        .map(line -> StateBadge.of(line.health(), line.state()))
                        .orElse(null));
        column(grid, "column.rows", 86, line -> line.table().rows()).counted();
        column(
                        grid,
                        "column.changes",
                        80,
                        line -> line.table().state() == TableStatus.State.UNKNOWN
                                ? null
                                : line.table().changes())
                .counted();
        column(grid, "tables.lastCompare", 124, TableLine::lastCompare).fixed();
        column(grid, "tables.detail", 230, TableLine::detail);
    }

    private GridColumn<String> column(
            Grid<String> grid, String key, double width, Function<TableLine, @Nullable Object> value) {
        return grid.column(key, width, name -> viewModel.line(name).map(value).orElse(null))
                .live(viewModel.version);
    }

    private void show(@Nullable SubscriptionStatus status) {
        LoadProgress progress = status == null ? null : status.load();
        state.show(status);
        detail.setText(status == null ? "" : StatusText.detail(status));
        Views.show(load, progress != null);
        load.setProgress(progress == null ? 0 : progress.share());
        Views.show(fix, status != null && (status.problem() != null || status.skipped() > 0));
    }

    private void showChosen() {
        List<String> chosen = List.copyOf(tableGrid.getSelectionModel().getSelectedItems());
        chosenDetail.setText(chosen.isEmpty() ? text("tables.choose") : text("tables.chosen", chosen.size()));
        boolean aside = !chosen.isEmpty() && chosen.stream().allMatch(viewModel::isSetAside);
        if (!chosen.equals(offeredFor)
                || aside != offeredBack
                || tableActions.getChildren().isEmpty()) {
            offeredFor = chosen;
            offeredBack = aside;
            offer(List.of(
                    actions.compareTables(chosen),
                    actions.repairTables(chosen),
                    actions.reloadTables(chosen),
                    aside ? actions.bringBack(chosen) : actions.setAside(chosen)));
        }
    }

    /** Each action is a button and an item of the grid's menu. Without a selection it would take all tables. */
    private void offer(List<Action> all) {
        List<MenuItem> menu = tableGrid.getContextMenu().getItems();
        menu.removeAll(offeredItems);
        offeredItems = offeredFor.isEmpty()
                ? List.of()
                : Stream.concat(all.stream().map(Views::menuItem), Stream.of(new SeparatorMenuItem()))
                        .toList();
        menu.addAll(0, offeredItems);
        tableActions.getChildren().setAll(all.stream().map(Views::button).toList());
        tableActions.setDisable(offeredFor.isEmpty());
    }

    @FXML
    private void fix() {
        actions.fix().work().run();
    }
}
