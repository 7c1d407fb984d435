package dev.millrace.app.window.ui;

import dev.millrace.api.QueueReader;
import dev.millrace.app.window.support.RowWindow;
import javafx.scene.control.ScrollBar;
import javafx.scene.control.TablePosition;
import javafx.scene.control.TableView;
import javafx.scene.control.TextInputControl;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.ScrollEvent;

/** Moves a {@link RowWindow} by the wheel, the keys and a scroll bar, as if the table held all of its rows. */
final class Scroller<T> {
    // The header, and room for a scroll bar along the bottom.
    private static final int FRAME_HEIGHT = 42;

    private final TableView<T> table;
    private final RowWindow<T> window;
    private final ScrollBar bar;
    private boolean updating;
    private double wheelRest;

    Scroller(TableView<T> table, RowWindow<T> window, ScrollBar bar) {
        this.table = table;
        this.window = window;
        this.bar = bar;
    }

    void bind() {
        table.getStyleClass().add("windowed");
        table.heightProperty()
                .subscribe((_, height) -> window.capacity()
                        .set(Math.max(1, (int) ((height.doubleValue() - FRAME_HEIGHT) / table.getFixedCellSize()))));
        window.rows().subscribe(this::showRows);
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

    private void showRows() {
        quietly(() -> {
            TablePosition<?, ?> focus = table.getFocusModel().getFocusedCell();
            table.getItems().setAll(window.rows());
            table.getSelectionModel().clearSelection();
            table.getFocusModel().focus(0, table.getVisibleLeafColumn(focus.getColumn()));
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
