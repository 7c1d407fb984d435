package dev.millrace.app.window.overview;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Monitor;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Frames;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.ItemActions;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Page;
import dev.millrace.app.window.workspace.Workspace;
import java.time.Duration;
import java.util.Optional;
import javafx.beans.binding.Bindings;
import javafx.css.PseudoClass;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TableView;
import javafx.scene.layout.VBox;

public final class OverviewController {
    private static final double TALLEST_PROBLEMS = 170;

    private final Workspace workspace;
    private final OpenDictionary dictionary;
    private final Lifetime life;
    private final OverviewViewModel viewModel;

    @FXML
    private Label behind;

    @FXML
    private Label lag;

    @FXML
    private Label rate;

    @FXML
    private Label queueSize;

    @FXML
    private Node retainedTile;

    @FXML
    private Label retained;

    @FXML
    private Label verified;

    @FXML
    private ScrollPane problemPane;

    @FXML
    private VBox problems;

    @FXML
    private Label summary;

    @FXML
    private Hyperlink historyFrom;

    @FXML
    private Button trace;

    @FXML
    private ListView<Route> routes;

    @FXML
    private Node charts;

    @FXML
    private Label lagTitle;

    @FXML
    private Chart lagChart;

    @FXML
    private Label lagFrom;

    @FXML
    private Label rateTitle;

    @FXML
    private Chart rateChart;

    @FXML
    private Label rateFrom;

    @FXML
    private Node tracer;

    @FXML
    private TableView<Monitor.Hop> hops;

    public OverviewController(Workspace workspace, OpenDictionary dictionary, Lifetime life) {
        this.workspace = workspace;
        this.dictionary = dictionary;
        this.life = life;
        viewModel = new OverviewViewModel(workspace, dictionary, life);
    }

    @FXML
    private void initialize() {
        behind.textProperty().bind(viewModel.behind);
        lag.textProperty().bind(viewModel.lag);
        rate.textProperty().bind(viewModel.rate);
        queueSize.textProperty().bind(viewModel.queue);
        verified.textProperty().bind(viewModel.verified);
        viewModel.differs.subscribe(
                differs -> verified.pseudoClassStateChanged(PseudoClass.getPseudoClass("differs"), differs));
        retained.textProperty().bind(viewModel.retained);
        Views.showWhen(retainedTile, viewModel.retained.isNotEmpty());
        historyFrom.textProperty().bind(viewModel.historyFrom);
        Views.showWhen(historyFrom, viewModel.historyFrom.isNotEmpty());
        summary.textProperty().bind(viewModel.summary);
        viewModel.problems.subscribe(this::showProblems);
        showProblems();
        problemPane.prefViewportHeightProperty().bind(Bindings.min(problems.heightProperty(), TALLEST_PROBLEMS));
        Node empty = routes.getPlaceholder();
        routes.setPlaceholder(null);
        Frames.inTurn(() -> {
            routes.setItems(viewModel.routes);
            routes.setPlaceholder(empty);
        });
        routes.prefHeightProperty()
                .bind(Bindings.size(viewModel.routes)
                        .multiply(routes.getFixedCellSize())
                        .add(4));
        routes.setCellFactory(_ -> new RouteCell(workspace, dictionary, life));
        Views.onOpen(routes, () -> selected().ifPresent(item -> new ItemActions(workspace, item).open()));
        routes.getSelectionModel()
                .selectedItemProperty()
                .subscribe((_, _) -> selected()
                        .ifPresent(item ->
                                viewModel.showHistoryOf(item.kind() == Item.Kind.SUBSCRIPTION ? item.name() : "")));
        routes.focusWithinProperty().subscribe((_, focused) -> {
            if (!focused) {
                routes.getSelectionModel().clearSelection();
                viewModel.showHistoryOf("");
            }
        });
        ContextMenu menu = new ContextMenu();
        routes.setOnContextMenuRequested(request -> selected().ifPresent(item -> {
            menu.getItems().setAll(Views.menuItem(Action.of("action.properties", () -> workspace.select(item))));
            new ItemActions(workspace, item)
                    .all()
                    .forEach(action -> menu.getItems().add(Views.menuItem(action)));
            menu.show(routes.getScene().getWindow(), request.getScreenX(), request.getScreenY());
        }));
        bindHistory();
        bindTracer();
    }

    private void bindHistory() {
        lagTitle.textProperty()
                .bind(viewModel.historyOf.map(
                        name -> name.isEmpty() ? text("overview.worstLag") : text("overview.lagOf", name)));
        rateTitle
                .textProperty()
                .bind(viewModel.historyOf.map(
                        name -> name.isEmpty() ? text("overview.allRate") : text("overview.rateOf", name)));
        lagFrom.textProperty().bind(whenPresent(viewModel.history).map(history -> Formats.shortTime(history.from())));
        rateFrom.textProperty().bind(lagFrom.textProperty());
        viewModel.history.subscribe(history -> {
            if (history != null) {
                lagChart.show(history.lagMillis(), 1000, millis -> Formats.duration(Duration.ofMillis((long) millis)));
                rateChart.show(history.rate(), 10, OverviewViewModel::perSecond);
            }
        });
    }

    private void bindTracer() {
        trace.disableProperty().bind(viewModel.tracing.or(viewModel.summary.isEmpty()));
        Views.showWhen(tracer, Bindings.isNotEmpty(viewModel.hops));
        Views.showWhen(charts, Bindings.isEmpty(viewModel.hops).and(viewModel.summary.isNotEmpty()));
        hops.setItems(viewModel.hops);
        Grid<Monitor.Hop> grid = new Grid<>(hops, workspace, "tracer");
        grid.column("tracer.from", 160, Monitor.Hop::from);
        grid.column("tracer.to", 160, Monitor.Hop::to);
        grid.column(
                        "tracer.took",
                        120,
                        hop -> hop.took() == null ? null : hop.took().toMillis())
                .right()
                .shown(hop -> hop.took() == null
                        ? text("tracer.lost")
                        : Formats.count(hop.took().toMillis()))
                .toned(hop -> hop.took() == null ? Tone.DANGER : Tone.PLAIN);
    }

    private void showProblems() {
        Views.show(problemPane, !viewModel.problems.isEmpty());
        problems.getChildren()
                .setAll(viewModel.problems.stream().map(Banner::of).toList());
    }

    private Optional<Item> selected() {
        return Optional.ofNullable(routes.getSelectionModel().getSelectedItem())
                .map(route -> route.subscription() == null
                        ? Item.of(dictionary, route.publication())
                        : Item.of(dictionary, route.subscription()));
    }

    @FXML
    private void trace() {
        viewModel.trace();
    }

    @FXML
    private void showTimeline() {
        workspace.show(new Page.Timeline(dictionary));
    }

    @FXML
    private void showEvents() {
        workspace.show(new Page.Events(dictionary));
    }

    @FXML
    private void closeTracer() {
        viewModel.hops.clear();
    }

    @FXML
    private void newPublication() {
        workspace.select(Item.root(dictionary).unnamed(Item.Kind.PUBLICATION));
    }
}
