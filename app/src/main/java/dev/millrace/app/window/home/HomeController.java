package dev.millrace.app.window.home;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.GridColumn;
import dev.millrace.app.window.ui.LiveRows;
import dev.millrace.app.window.ui.StateBadge;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import javafx.beans.value.ObservableValue;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.OverrunStyle;
import javafx.scene.control.TableView;
import org.jspecify.annotations.Nullable;

public final class HomeController {
    private static final double TWO_LINES = 44;

    private final Workspace workspace;
    private final HomeViewModel viewModel;

    @FXML
    private Label summary;

    @FXML
    private Banner problem;

    @FXML
    private TableView<HomeLine.Key> replications;

    @FXML
    private Label chosen;

    @FXML
    private Button openChosen;

    public HomeController(Workspace workspace, Lifetime life) {
        this.workspace = workspace;
        viewModel = new HomeViewModel(workspace, life);
    }

    /** The dictionaries that it lists. */
    public ObservableValue<Set<Path>> dictionaries() {
        return viewModel.lines.map(
                lines -> lines.keySet().stream().map(HomeLine.Key::dictionary).collect(Collectors.toSet()));
    }

    @FXML
    private void initialize() {
        summary.textProperty().bind(viewModel.summary);
        problem.bind(viewModel.problem);
        Grid<HomeLine.Key> grid = new Grid<>(replications, workspace, "replications");
        column(grid, "subscription.state", 112, HomeLine::state)
                .fixed()
                .control(key -> viewModel
                        .line(key)
                        .map(line -> StateBadge.of(line.health(), line.state()))
                        .orElse(null));
        column(grid, "home.source", 190, HomeLine::source).control(key -> place(key, HomeLine::source));
        column(grid, "home.target", 190, HomeLine::target).control(key -> place(key, HomeLine::target));
        column(grid, "overview.behind", 80, HomeLine::behind).right().fixed();
        column(grid, "home.conflicts", 72, line -> line.conflicts() == 0 ? null : line.conflicts())
                .counted()
                .fixed();
        column(grid, "tables.detail", 290, HomeLine::detail).control(this::detail);
        replications.setFixedCellSize(TWO_LINES);
        viewModel.lines.subscribe(lines -> {
            LiveRows.show(replications, List.copyOf(lines.keySet()));
            showChosen();
        });
        replications.getSelectionModel().selectedItemProperty().subscribe(this::showChosen);
        Views.onOpen(replications, this::open);
    }

    private GridColumn<HomeLine.Key> column(
            Grid<HomeLine.Key> grid, String key, double width, Function<HomeLine, @Nullable Object> value) {
        return grid.column(key, width, row -> viewModel.line(row).map(value).orElse(null))
                .live(viewModel.lines);
    }

    /** Addresses differ at their ends, so a long one loses its start. */
    private Node place(HomeLine.Key key, Function<HomeLine, String> address) {
        Label label = new Label(viewModel.line(key).map(address).orElse(""));
        label.setTextOverrun(OverrunStyle.LEADING_ELLIPSIS);
        label.setMnemonicParsing(false);
        return label;
    }

    private Node detail(HomeLine.Key key) {
        Label label = new Label(viewModel.line(key).map(HomeLine::detail).orElse(""));
        label.setWrapText(true);
        label.setMaxHeight(TWO_LINES);
        label.setMnemonicParsing(false);
        return label;
    }

    private void showChosen() {
        openChosen.setDisable(selected().isEmpty());
        chosen.setText(selected()
                .flatMap(viewModel::line)
                .map(HomeController::describe)
                .orElse(text("home.choose")));
    }

    private static String describe(HomeLine line) {
        HomeLine.Key key = line.key();
        String file = Formats.fileName(key.dictionary());
        return key.subscription().isEmpty()
                ? text("home.chosenBare", file, line.source(), line.detail())
                : text("home.chosen", key.subscription(), file, line.source(), line.target(), line.detail());
    }

    private Optional<HomeLine.Key> selected() {
        return Optional.ofNullable(replications.getSelectionModel().getSelectedItem());
    }

    @FXML
    private void open() {
        selected().ifPresent(viewModel::open);
    }
}
