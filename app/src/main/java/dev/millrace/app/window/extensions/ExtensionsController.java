package dev.millrace.app.window.extensions;

import dev.millrace.api.ExtensionCounts;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.extensions.ExtensionsViewModel.Draft;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.SubscriptionActions;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import javafx.beans.binding.Bindings;
import javafx.beans.property.StringProperty;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.TableView;
import javafx.scene.control.TextArea;
import javafx.scene.control.TextField;
import javafx.scene.control.TextInputControl;
import org.jspecify.annotations.Nullable;

public final class ExtensionsController {
    private final SubscriptionActions subscription;
    private final Lifetime life;
    private final ExtensionsViewModel viewModel;
    private int lastPlace;

    @FXML
    private Banner trouble;

    @FXML
    private TableView<Draft> extensions;

    @FXML
    private Button extensionUp;

    @FXML
    private Button extensionDown;

    @FXML
    private Button removeExtension;

    @FXML
    private Node details;

    @FXML
    private TextField extensionName;

    @FXML
    private TextField jar;

    @FXML
    private TextField className;

    @FXML
    private TextField seconds;

    @FXML
    private TextArea settings;

    @FXML
    private Banner problem;

    @FXML
    private Button extensionsSql;

    @FXML
    private Button revertExtensions;

    @FXML
    private Button saveExtensions;

    public ExtensionsController(SubscriptionActions subscription, Lifetime life) {
        this.subscription = subscription;
        this.life = life;
        viewModel = new ExtensionsViewModel(subscription, life);
    }

    @FXML
    private void initialize() {
        extensions.setItems(viewModel.drafts);
        Grid<Draft> grid = new Grid<>(extensions, subscription.workspace(), "extensions");
        grid.column("extensions.order", 54, draft -> viewModel.drafts.indexOf(draft) + 1)
                .fixed()
                .live(viewModel.edits);
        grid.column("form.enabled", 70, draft -> draft.enabled.get())
                .fixed()
                .checks(draft -> draft.enabled, draft -> draft.name.get());
        grid.column("form.name", 170, draft -> draft.name.get()).live(viewModel.edits);
        count(grid, "extensions.events", ExtensionCounts::events);
        count(grid, "extensions.skipped", ExtensionCounts::skipped);
        count(grid, "extensions.rewritten", ExtensionCounts::rewritten);
        count(grid, "extensions.redirected", ExtensionCounts::redirected);
        count(grid, "extensions.failures", ExtensionCounts::failures);
        // The rows' order is the order in which they run.
        extensions.getColumns().forEach(column -> column.setSortable(false));

        var selection = extensions.getSelectionModel();
        selection.selectedItemProperty().subscribe(this::show);
        viewModel.edits.subscribe(_ -> {
            if (selection.isEmpty()) {
                selection.clearAndSelect(Math.min(lastPlace, viewModel.drafts.size() - 1));
            }
        });
        extensionUp.disableProperty().bind(selection.selectedIndexProperty().lessThan(1));
        extensionDown
                .disableProperty()
                .bind(selection
                        .selectedIndexProperty()
                        .isEqualTo(Bindings.size(viewModel.drafts).subtract(1)));
        removeExtension.disableProperty().bind(selection.selectedItemProperty().isNull());
        Views.showWhen(details, selection.selectedItemProperty().isNotNull());
        Stream.of(extensionsSql, revertExtensions, saveExtensions)
                .forEach(button -> button.disableProperty().bind(viewModel.dirty.not()));
        problem.bind(viewModel.problem);
        life.watch(subscription.dictionary().statusOf(subscription.name()), this::showTrouble);
    }

    @FXML
    private void add() {
        viewModel.add().ifPresent(added -> select(viewModel.drafts.indexOf(added)));
    }

    @FXML
    private void up() {
        move(-1);
    }

    @FXML
    private void down() {
        move(1);
    }

    @FXML
    private void remove() {
        viewModel.remove(extensions.getSelectionModel().getSelectedItem());
    }

    @FXML
    private void showSql() {
        viewModel.showSql();
    }

    @FXML
    private void revert() {
        viewModel.revert();
    }

    @FXML
    private void save() {
        viewModel.save();
    }

    private void move(int by) {
        int from = extensions.getSelectionModel().getSelectedIndex();
        viewModel.move(from, from + by);
        select(from + by);
    }

    private void select(int place) {
        extensions.getSelectionModel().clearAndSelect(place);
    }

    private void count(Grid<Draft> grid, String key, ToLongFunction<ExtensionCounts> which) {
        grid.column(key, 88, draft -> viewModel.countOf(draft, which)).counted().live(viewModel.counts);
    }

    private void show(@Nullable Draft old, @Nullable Draft now) {
        if (old != null) {
            fieldsOf(old).forEach((field, value) -> field.textProperty().unbindBidirectional(value));
        }
        if (now != null) {
            lastPlace = Math.max(0, viewModel.drafts.indexOf(now));
            fieldsOf(now).forEach((field, value) -> field.textProperty().bindBidirectional(value));
        }
    }

    private Map<TextInputControl, StringProperty> fieldsOf(Draft draft) {
        return Map.of(
                extensionName,
                draft.name,
                jar,
                draft.jar,
                className,
                draft.className,
                seconds,
                draft.seconds,
                settings,
                draft.settings);
    }

    private void showTrouble(@Nullable SubscriptionStatus status) {
        trouble.show(status == null || status.problem() == null ? null : subscription.advice(status.problem()));
    }
}
