package dev.millrace.app.window.shell;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.app.window.ui.Icons;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Feedback;
import javafx.collections.ObservableList;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** Shows notices in a corner. They take no focus. */
record NoticeLayer(ObservableList<Feedback.Notice> notices, Pane corner) {
    void bind() {
        notices.subscribe(() ->
                corner.getChildren().setAll(notices.stream().map(this::card).toList()));
    }

    private Node card(Feedback.Notice notice) {
        Runnable dismiss = () -> notices.remove(notice);
        Label icon = new Label("", new FontIcon(Icons.of(notice.tone())));
        icon.getStyleClass().add("toned");
        icon.setMinWidth(Region.USE_PREF_SIZE);
        Views.tone(icon, notice.tone());
        Label message = new Label(notice.message());
        message.setWrapText(true);
        message.setMaxSize(Double.MAX_VALUE, 120);
        HBox.setHgrow(message, Priority.ALWAYS);
        Button close = new Button("", new FontIcon(Feather.X));
        close.getStyleClass().addAll("flat", "button-icon");
        close.setAccessibleText(text("action.close"));
        close.setOnAction(_ -> dismiss.run());
        HBox card = new HBox(icon, message);
        notice.actions().forEach(action -> card.getChildren().add(Views.button(action.after(dismiss))));
        card.getChildren().add(close);
        card.getStyleClass().addAll("row", "notice");
        return card;
    }
}
