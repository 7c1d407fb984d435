package dev.millrace.app.window.fix;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.CellView;
import dev.millrace.api.ChangeView;
import dev.millrace.api.Decision;
import dev.millrace.api.DecisionRecord;
import dev.millrace.api.StoppedChange;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.StateBadge;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.StatusText;
import dev.millrace.app.window.workspace.SubscriptionActions;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import javafx.beans.binding.Bindings;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.Tab;
import javafx.scene.control.TabPane;
import javafx.scene.control.TableView;
import javafx.scene.layout.Pane;
import org.jspecify.annotations.Nullable;

public final class FixController {
    private final SubscriptionActions actions;
    private final Lifetime life;
    private final FixViewModel viewModel;

    @FXML
    private Label subject;

    @FXML
    private StateBadge state;

    @FXML
    private Label queued;

    @FXML
    private Banner problem;

    @FXML
    private Pane otherProblems;

    @FXML
    private Pane restructure;

    @FXML
    private Label allWell;

    @FXML
    private Node change;

    @FXML
    private Label type;

    @FXML
    private Label what;

    @FXML
    private Label where;

    @FXML
    private Label editHint;

    @FXML
    private TableView<CellView> cells;

    @FXML
    private Pane choices;

    @FXML
    private TabPane tabs;

    @FXML
    private Tab transactionTab;

    @FXML
    private Tab logTab;

    @FXML
    private TableView<ChangeView> transaction;

    @FXML
    private TableView<DecisionRecord> log;

    public FixController(SubscriptionActions actions, Lifetime life) {
        this.actions = actions;
        this.life = life;
        viewModel = new FixViewModel(actions, life);
    }

    @FXML
    private void initialize() {
        subject.setText(actions.name());
        life.watch(viewModel.status, state::show);
        life.watch(whenPresent(viewModel.status).map(status -> text("state.queued", status.behind())), queued::setText);
        life.watch(viewModel.status, now -> {
            Views.show(allWell, now != null && FixViewModel.isAllWell(now));
            boolean flows = now != null
                    && now.state() != SubscriptionStatus.State.UNKNOWN
                    && now.state() != SubscriptionStatus.State.PAUSED;
            Views.verdict(allWell, flows ? Tone.SUCCESS : Tone.PLAIN, text(flows ? "fix.nothing" : "fix.nothingKnown"));
        });
        viewModel.otherProblems.subscribe(() -> {
            otherProblems
                    .getChildren()
                    .setAll(viewModel.otherProblems.stream().map(Banner::of).toList());
            Views.show(otherProblems, !viewModel.otherProblems.isEmpty());
        });
        Views.show(otherProblems, false);
        viewModel.restructure.subscribe(this::showRestructure);
        problem.bind(viewModel.problem);
        choices.disableProperty().bind(viewModel.deciding);
        Grid<ChangeView> changes = new Grid<>(transaction, actions.workspace(), "transaction");
        changes.column("column.lsn", 80, ChangeView::lsn).counted().fixed();
        changes.column("column.type", 90, ChangeView::type).fixed().toned(each -> Tone.ofChange(each.type()));
        changes.column("column.table", 120, ChangeView::table);
        changes.column("column.key", 140, ChangeView::key);
        changes.column("column.changes", 320, each -> StatusText.of(each.cells()));
        bindLog();
        viewModel.stopped.subscribe(this::show);
        viewModel.edits.subscribe(cells::refresh);
    }

    private void bindLog() {
        log.setItems(viewModel.log);
        Grid<DecisionRecord> grid = new Grid<>(log, actions.workspace(), "decisions");
        grid.column("column.time", 120, DecisionRecord::time).shown(record -> Formats.time(record.time()));
        grid.column("target.user", 80, DecisionRecord::user);
        grid.column("fix.decision", 140, record -> record.decision().kind());
        grid.column("column.lsn", 70, record -> record.decision().lsn()).counted();
        grid.column("column.table", 100, DecisionRecord::table);
        grid.column("fix.cause", 260, record -> record.cause().message());
        grid.column("fix.replayed", 110, DecisionRecord::replayedAt)
                .control(record -> FixViewModel.canReplay(record)
                        ? Views.button(Action.of("fix.replay", () -> viewModel.replay(record)))
                        : null);
    }

    private void showRestructure(FixViewModel.@Nullable Restructure asked) {
        Views.show(restructure, asked != null);
        Views.show(tabs, asked == null);
        restructure.getChildren().clear();
        if (asked != null) {
            restructure
                    .getChildren()
                    .add(Views.load(
                            "schema-change",
                            new SchemaChangeController(
                                    actions.workspace(), asked.change(), option -> viewModel.answer(asked, option))));
        }
    }

    private void show(@Nullable StoppedChange stopped) {
        Views.show(change, stopped != null);
        transactionTab.setDisable(stopped == null);
        tabs.getSelectionModel().select(stopped == null ? logTab : transactionTab);
        transaction.getItems().setAll(stopped == null ? List.of() : stopped.transaction());
        if (stopped == null) {
            return;
        }
        ChangeView view = stopped.change();
        type.setText(view.type());
        Views.tone(type, Tone.ofChange(view.type()));
        what.setText(view.table() + "  " + view.key());
        where.setText(text("fix.where", view.lsn(), stopped.transactionSize()));
        transaction.getSelectionModel().select(view);
        boolean editable = stopped.choices().contains(Decision.Kind.EDIT);
        Views.show(editHint, editable);
        cells.setEditable(editable);
        Grid<CellView> grid = new Grid<>(cells, actions.workspace(), "change");
        grid.replaceColumns(() -> addColumns(grid, stopped));
        cells.getItems().setAll(stopped.change().cells());
        choices.getChildren()
                .setAll(stopped.choices().stream().map(this::choice).toList());
    }

    private void addColumns(Grid<CellView> grid, StoppedChange stopped) {
        grid.column("column.column", 120, CellView::column);
        grid.column("column.before", 180, CellView::before)
                .setVisible(!stopped.change().type().equals("INSERT"));
        grid.column("column.after", 180, viewModel::after)
                .editable(viewModel::edit)
                .toned(cell -> viewModel.edits.containsKey(cell.column())
                        ? Tone.ACCENT
                        : cell.changed() && cell.after() != null ? Tone.SUCCESS : Tone.PLAIN)
                .getStyleClass()
                .add("diff");
        if (stopped.targetRows().isEmpty() && !stopped.change().key().isEmpty()) {
            grid.column(
                            "fix.inTarget",
                            180,
                            cell -> cell.equals(stopped.change().cells().getFirst()) ? text("fix.noRow") : "")
                    .toned(_ -> Tone.WARNING);
        }
        for (List<CellView> row : stopped.targetRows()) {
            Function<CellView, Optional<CellView>> inTarget = cell -> row.stream()
                    .filter(other -> other.column().equalsIgnoreCase(cell.column()))
                    .findFirst();
            grid.column(
                            "fix.inTarget",
                            180,
                            cell -> inTarget.apply(cell).map(CellView::before).orElse(null))
                    .toned(cell ->
                            inTarget.apply(cell).filter(CellView::changed).isPresent() ? Tone.WARNING : Tone.PLAIN)
                    .getStyleClass()
                    .add("diff");
        }
    }

    private Button choice(Decision.Kind kind) {
        Button button = Views.button(new Action(
                text(kind), kind == Decision.Kind.EDIT ? Tone.ACCENT : Tone.PLAIN, () -> viewModel.decide(kind)));
        if (kind == Decision.Kind.EDIT) {
            button.disableProperty().bind(Bindings.isEmpty(viewModel.edits));
        }
        return button;
    }
}
