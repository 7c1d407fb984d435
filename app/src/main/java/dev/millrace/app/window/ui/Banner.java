package dev.millrace.app.window.ui;

import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Tone;
import java.util.stream.Stream;
import javafx.beans.value.ObservableValue;
import javafx.fxml.FXML;
import javafx.scene.Parent;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Priority;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.javafx.FontIcon;

/** A problem's cause and remedy, with a button for each way out. It is there only while it has one. */
public final class Banner extends HBox {
    @FXML
    private FontIcon icon;

    @FXML
    private Label cause;

    @FXML
    private Label remedy;

    @FXML
    private Pane buttons;

    @FXML
    private Pane help;

    public Banner() {
        Parent content = Views.load("banner", this);
        setHgrow(content, Priority.ALWAYS);
        getChildren().add(content);
        getStyleClass().addAll("banner", "toned");
        setMinHeight(USE_PREF_SIZE);
        Views.show(this, false);
        // A remedy may hold a statement to run.
        ContextMenu menu = new ContextMenu(
                Views.menuItem(Action.of("grid.copy", () -> Views.copy(cause.getText() + "\n" + remedy.getText()))));
        Stream.of(cause, remedy).forEach(label -> label.setContextMenu(menu));
    }

    public static Banner of(Advice advice) {
        Banner banner = new Banner();
        banner.show(advice);
        return banner;
    }

    public void bind(ObservableValue<@Nullable Advice> advice) {
        advice.subscribe(this::show);
    }

    public void show(@Nullable Advice advice) {
        Views.show(this, advice != null);
        if (advice != null) {
            Tone tone = Tone.of(advice.problem());
            Views.tone(this, tone);
            icon.setIconCode(Icons.of(tone));
            cause.setText(advice.problem().message());
            remedy.setText(advice.problem().remedy());
            buttons.getChildren()
                    .setAll(advice.remedies().stream().map(Views::button).toList());
            help.getChildren().setAll(HelpRequest.buttonFor(advice.problem().code()));
            Views.show(buttons, !advice.remedies().isEmpty());
        }
    }
}
