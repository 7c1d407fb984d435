package dev.millrace.app.window.ticks;

import static dev.millrace.app.window.support.Words.text;

import atlantafx.base.controls.CustomTextField;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.ui.Views;
import java.util.List;
import javafx.geometry.Pos;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.TableView;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCodeCombination;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.FlowPane;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** What stands above a table of {@link Ticks}: a box for all that are shown, the count, and the filter. */
public final class TickBar extends FlowPane {
    private final CheckBox all = new CheckBox();
    private final Label count = new Label();
    private final CustomTextField filter = new CustomTextField();

    public TickBar() {
        super(12, 6);
        setAlignment(Pos.CENTER_LEFT);
        all.setId("all");
        count.getStyleClass().add("hint");
        filter.setId("tableFilter");
        filter.setLeft(new FontIcon(Feather.FILTER));
        filter.setPromptText(text("tree.filter"));
        filter.setAccessibleText(text("ticks.filter"));
        filter.setPrefWidth(170);
        getChildren().addAll(filter, all, count);
    }

    /** For a table that is a grid already. Space and its menu then tick the rows that are selected. */
    public <T> void bind(Ticks<T> ticks, TableView<T> table) {
        table.setItems(ticks.shown);
        filter.textProperty().bindBidirectional(ticks.filter);
        all.setOnAction(_ -> ticks.toggle(List.copyOf(ticks.shown)));
        ticks.changes().subscribe(_ -> show(ticks));
        Runnable toggle =
                () -> ticks.toggle(List.copyOf(table.getSelectionModel().getSelectedItems()));
        table.addEventFilter(KeyEvent.KEY_PRESSED, press -> {
            if (press.getCode() == KeyCode.SPACE && table.isFocused() && !press.isShortcutDown()) {
                press.consume();
                toggle.run();
            }
        });
        table.getContextMenu()
                .getItems()
                .addAll(
                        0,
                        List.of(
                                Views.menuItem(Action.of(
                                        "ticks.tick",
                                        () -> ticks.set(
                                                List.copyOf(table.getSelectionModel()
                                                        .getSelectedItems()),
                                                true))),
                                Views.menuItem(Action.of(
                                        "ticks.clear",
                                        () -> ticks.set(
                                                List.copyOf(table.getSelectionModel()
                                                        .getSelectedItems()),
                                                false)))));
        Views.onKey(filter, new KeyCodeCombination(KeyCode.DOWN), table::requestFocus);
    }

    private <T> void show(Ticks<T> ticks) {
        boolean filtered = ticks.shown.size() < ticks.all.size();
        boolean every = ticks.areTicked(ticks.shown);
        all.setText(filtered ? text("ticks.allShown", ticks.shown.size()) : text("ticks.all"));
        all.setSelected(every);
        all.setIndeterminate(!every && ticks.shown.stream().anyMatch(ticks::isTicked));
        count.setText(text("ticks.count", ticks.ticked().size(), ticks.all.size()));
    }
}
