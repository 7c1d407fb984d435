package dev.millrace.app.window.ui;

import atlantafx.base.controls.Spacer;
import java.util.function.BiConsumer;
import javafx.scene.control.Label;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.control.OverrunStyle;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.javafx.FontIcon;

/** List cells that are drawn by a function. */
public final class Cells {
    private Cells() {}

    public static <T> void draw(ListView<T> list, BiConsumer<ListCell<T>, T> drawing) {
        list.setCellFactory(_ -> new ListCell<T>() {
            @Override
            protected void updateItem(@Nullable T item, boolean empty) {
                super.updateItem(item, empty);
                // Long text is cut, and does not make the list scroll sideways.
                setPrefWidth(0);
                setText(null);
                setGraphic(null);
                if (item != null && !empty) {
                    drawing.accept(this, item);
                }
            }
        });
    }

    /** A name with a quieter remark at the far end. */
    public static void twoPart(ListCell<?> cell, Ikon icon, String name, String remark) {
        Label first = new Label(name, new FontIcon(icon));
        first.setMinWidth(Region.USE_PREF_SIZE);
        first.setGraphicTextGap(8);
        Label second = new Label(remark);
        second.getStyleClass().add("hint");
        second.setTextOverrun(OverrunStyle.CENTER_ELLIPSIS);
        HBox line = new HBox(first, new Spacer(), second);
        line.getStyleClass().add("row");
        cell.setGraphic(line);
        cell.setAccessibleText(name + ", " + remark);
    }
}
