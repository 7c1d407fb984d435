package dev.millrace.app.window.ui;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import javafx.scene.control.TableView;

/** Keeps the user's selection in a grid whose rows come, go and change places by themselves. */
public final class LiveRows {
    private LiveRows() {}

    /** Leaves the grid alone if it has these rows already. */
    public static <T> void show(TableView<T> table, List<T> rows) {
        if (table.getItems().equals(rows)) {
            return;
        }
        Set<T> chosen = new HashSet<>(table.getSelectionModel().getSelectedItems());
        table.getSelectionModel().clearSelection();
        table.getItems().setAll(rows);
        int[] again = IntStream.range(0, rows.size())
                .filter(i -> chosen.contains(rows.get(i)))
                .toArray();
        if (again.length > 0) {
            table.getSelectionModel().selectIndices(again[0], again);
        }
    }
}
