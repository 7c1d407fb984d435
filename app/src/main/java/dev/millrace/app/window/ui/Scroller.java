package dev.millrace.app.window.ui;

import dev.millrace.api.QueueReader;
import dev.millrace.app.window.support.RowWindow;
import java.util.ArrayList;
import java.util.List;
import javafx.application.Platform;
import javafx.scene.control.ScrollBar;
import javafx.scene.control.TablePosition;
import javafx.scene.control.TableView;
import javafx.scene.control.TextInputControl;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.ScrollEvent;
import javafx.scene.layout.Region;

/** Moves a {@link RowWindow} by the wheel, the keys and a scroll bar, as if the table held all of its rows. */
final class Scroller<T> {
    private static final int HEADER_HEIGHT = 30;
    private static final int TYPED_HEADER_HEIGHT = 44;
    private static final int SIDEWAYS_BAR_HEIGHT = 10;

    private final TableView<T> table;
    private final RowWindow<T> window;
    private final ScrollBar bar;
    private boolean updating;
    private double wheelRest;
    private long shownTop;

    Scroller(TableView<T> table, RowWindow<T> window, ScrollBar bar) {
        this.table = table;
        this.window = window;
        this.bar = bar;
    }

    void bind() {
        table.getStyleClass().add("windowed");
        bar.setMinWidth(Region.USE_PREF_SIZE);
        int frame = (table.getStyleClass().contains("typed") ? TYPED_HEADER_HEIGHT : HEADER_HEIGHT)
                + (TableView.UNCONSTRAINED_RESIZE_POLICY.equals(table.getColumnResizePolicy())
                        ? SIDEWAYS_BAR_HEIGHT
                        : 0);
        table.heightProperty()
                .subscribe((_, height) -> window.capacity()
                        .set(Math.max(1, (int) ((height.doubleValue() - frame) / table.getFixedCellSize()))));
        window.rows().subscribe(this::showRows);
        table.editingCellProperty().subscribe((_, _) -> Platform.runLater(this::showRows));
        window.extent().subscribe(this::placeBar);
        window.top().subscribe(this::placeBar);
        window.capacity().subscribe(this::placeBar);
        window.selected().subscribe((_, _) -> quietly(this::showSelection));
        bar.valueProperty().subscribe((_, value) -> {
            if (!updating) {
                window.scrollTo(Math.round(value.doubleValue()));
            }
        });
        table.getSelectionModel().selectedIndexProperty().subscribe((_, index) -> {
            if (!updating
                    && index.intValue() >= 0
                    && index.intValue() < window.rows().size()) {
                window.select(index.intValue());
            }
        });
        table.addEventFilter(ScrollEvent.SCROLL, this::wheel);
        table.addEventFilter(KeyEvent.KEY_PRESSED, this::key);
    }

    // New contents of the same rows must neither end an edit nor lose the selection.
    private void showRows() {
        boolean inPlace = shownTop == window.top().get();
        if ((inPlace && table.getEditingCell() != null) || table.getItems().equals(window.rows())) {
            return;
        }
        shownTop = window.top().get();
        quietly(() -> {
            int focusedColumn = table.getFocusModel().getFocusedCell().getColumn();
            List<TablePosition<?, ?>> chosen = new ArrayList<>();
            table.getSelectionModel().getSelectedCells().forEach(chosen::add);
            table.getSelectionModel().clearSelection();
            table.getItems().setAll(window.rows());
            if (inPlace) {
                chosen.forEach(cell ->
                        table.getSelectionModel().select(cell.getRow(), table.getVisibleLeafColumn(cell.getColumn())));
            }
            table.getFocusModel().focus(Math.max(0, window.selectedIndex()), table.getVisibleLeafColumn(focusedColumn));
            showSelection();
        });
    }

    private void showSelection() {
        int index = window.selectedIndex();
        if (index >= 0 && index != table.getSelectionModel().getSelectedIndex()) {
            table.getSelectionModel()
                    .clearAndSelect(
                            index,
                            table.getVisibleLeafColumn(
                                    table.getFocusModel().getFocusedCell().getColumn()));
        }
    }

    private void placeBar() {
        QueueReader.Extent all = window.extent().getValue();
        double size = (double) (all.end() - all.first());
        int fit = window.capacity().get();
        quietly(() -> {
            bar.setMin((double) all.first());
            bar.setMax(all.first() + Math.max(0, size - fit));
            bar.setVisibleAmount(Math.max(0, size - fit) * Math.max(0.05, fit / Math.max(1, size)));
            bar.setBlockIncrement(fit);
            bar.setVisible(size > fit);
            if (!bar.isPressed()) {
                bar.setValue((double) window.top().get());
            }
        });
    }

    private void wheel(ScrollEvent turn) {
        if (Math.abs(turn.getDeltaY()) > Math.abs(turn.getDeltaX())) {
            wheelRest -= 2 * turn.getDeltaY() / table.getFixedCellSize();
            window.scrollBy((long) wheelRest);
            wheelRest %= 1;
            turn.consume();
        }
    }

    private void key(KeyEvent press) {
        int at = window.selectedIndex();
        long all = window.extent().getValue().end();
        long distance = switch (press.getCode()) {
            case UP -> at <= 0 ? -1 : 0;
            case DOWN -> at < 0 || at == window.rows().size() - 1 ? 1 : 0;
            case PAGE_UP -> -window.capacity().get();
            case PAGE_DOWN -> window.capacity().get();
            case HOME -> -all;
            case END -> all;
            default -> 0;
        };
        if (distance != 0 && !(press.getTarget() instanceof TextInputControl)) {
            window.moveSelection(distance);
            press.consume();
        }
    }

    private void quietly(Runnable change) {
        boolean was = updating;
        updating = true;
        change.run();
        updating = was;
    }
}
