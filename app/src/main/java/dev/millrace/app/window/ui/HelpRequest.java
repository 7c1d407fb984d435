package dev.millrace.app.window.ui;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.change.Code;
import java.net.URI;
import javafx.event.Event;
import javafx.event.EventType;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Tooltip;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** Asks the window, from any control in it, to show a place in the manual. */
public final class HelpRequest extends Event {
    public static final EventType<HelpRequest> TYPE = new EventType<>(Event.ANY, "HELP");

    private final URI place;

    private HelpRequest(URI place) {
        super(TYPE);
        this.place = place;
    }

    /** {@code topic} is a file of {@code docs}, with an anchor or without. */
    public static void send(Node from, String topic) {
        from.fireEvent(new HelpRequest(URI.create("docs/" + topic)));
    }

    /** A button that opens the manual at a kind of problem. */
    public static Button buttonFor(Code code) {
        Button help = new Button("", new FontIcon(Feather.HELP_CIRCLE));
        help.getStyleClass().addAll("flat", "button-icon");
        help.setAccessibleText(text("manual.problem"));
        help.setTooltip(new Tooltip(text("manual.problem")));
        help.setOnAction(_ -> send(help, "problems.md#" + code.name()));
        return help;
    }

    public URI place() {
        return place;
    }
}
