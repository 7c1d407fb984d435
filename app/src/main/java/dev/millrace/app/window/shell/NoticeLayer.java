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
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** Shows notices below the tree. They take no focus. */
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
        message.setMaxSize(Double.MAX_VALUE, 90);
        Views.revealWhenCut(message);
        Button close = new Button("", new FontIcon(Feather.X));
        close.getStyleClass().addAll("flat", "button-icon");
        close.setAccessibleText(text("action.close"));
        close.setOnAction(_ -> dismiss.run());
        VBox content = new VBox(6, message);
        notice.actions().forEach(action -> content.getChildren().add(Views.button(action.after(dismiss))));
        HBox.setHgrow(content, Priority.ALWAYS);
        HBox card = new HBox(icon, content, close);
        card.getStyleClass().add("notice");
        return card;
    }
}
