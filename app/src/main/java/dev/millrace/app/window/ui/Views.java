package dev.millrace.app.window.ui;

import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.support.Words;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import javafx.beans.property.Property;
import javafx.beans.value.ObservableValue;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.css.PseudoClass;
import javafx.fxml.FXMLLoader;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Control;
import javafx.scene.control.IndexedCell;
import javafx.scene.control.Label;
import javafx.scene.control.Labeled;
import javafx.scene.control.MenuItem;
import javafx.scene.control.Tooltip;
import javafx.scene.input.Clipboard;
import javafx.scene.input.DataFormat;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCodeCombination;
import javafx.scene.input.KeyCombination;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.MouseButton;
import javafx.scene.input.MouseEvent;
import javafx.scene.layout.Region;
import javafx.scene.text.Text;
import javafx.util.StringConverter;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.javafx.FontIcon;

/** Loads views, and binds them in the ways that every screen needs. */
public final class Views {
    private Views() {}

    public static Parent load(String name, Object controller) {
        FXMLLoader loader = new FXMLLoader(Views.class.getResource("/fxml/" + name + ".fxml"), Words.BUNDLE);
        loader.setController(controller);
        try {
            return loader.load();
        } catch (IOException e) {
            throw new IllegalStateException("The view " + name + " does not load", e);
        }
    }

    /** A node that is hidden takes no room either. */
    public static void showWhen(Node node, ObservableValue<Boolean> condition) {
        // Bound and not merely listened to, since nothing else may hold the condition.
        node.visibleProperty().bind(condition.orElse(false));
        node.managedProperty().bind(node.visibleProperty());
    }

    public static void show(Node node, boolean shown) {
        node.setVisible(shown);
        node.setManaged(shown);
    }

    /** Binds a label that is there only while it has something to say. */
    public static void say(Label label, ObservableValue<String> words) {
        label.textProperty().bind(words);
        showWhen(label, label.textProperty().isNotEmpty());
    }

    /** While the pointer is over text that is cut short, a tooltip has all of it. */
    public static void revealWhenCut(Labeled label) {
        label.setOnMouseEntered(_ -> label.setTooltip(
                label.getText() != null
                                && label.lookup(".text") instanceof Text drawn
                                && !drawn.getText().equals(label.getText())
                        ? new Tooltip(label.getText())
                        : null));
    }

    public static void tone(Node node, Tone tone) {
        for (Tone each : Tone.values()) {
            node.pseudoClassStateChanged(PseudoClass.getPseudoClass(each.styleClass()), each == tone);
        }
    }

    /** Makes a label say how something came out, by icon, word and colour. */
    public static void verdict(Label label, Tone tone, String words) {
        label.setText(words);
        label.setGraphic(new FontIcon(Icons.of(tone)));
        tone(label, tone);
    }

    public static Button button(Action action) {
        Button button = new Button(action.label());
        button.setMnemonicParsing(false);
        button.setMinWidth(Region.USE_PREF_SIZE);
        button.getStyleClass().add(action.tone().styleClass());
        button.setOnAction(_ -> action.work().run());
        return button;
    }

    public static MenuItem menuItem(Action action) {
        MenuItem item = new MenuItem(action.label());
        item.setMnemonicParsing(false);
        item.setOnAction(_ -> action.work().run());
        return item;
    }

    /** Fills a box with choices that read as {@code label} says, and binds it. */
    public static <T> void choose(ComboBox<T> box, List<T> choices, Function<T, String> label, Property<T> value) {
        box.setItems(choices instanceof ObservableList<T> live ? live : FXCollections.observableArrayList(choices));
        label(box, label);
        box.valueProperty().bindBidirectional(value);
    }

    public static <T> void label(ComboBox<T> box, Function<T, String> label) {
        box.setConverter(new StringConverter<T>() {
            @Override
            public String toString(@Nullable T value) {
                return value == null ? "" : label.apply(value);
            }

            @Override
            public T fromString(String typed) {
                return box.getItems().stream()
                        .filter(item -> label.apply(item).equals(typed))
                        .findFirst()
                        .orElse(box.getValue());
            }
        });
    }

    /** Runs on a double click on a row, and on Enter. */
    public static void onOpen(Control list, Runnable open) {
        list.addEventHandler(MouseEvent.MOUSE_CLICKED, click -> {
            if (click.getButton() == MouseButton.PRIMARY
                    && click.getClickCount() == 2
                    && inFilledCell(click.getPickResult().getIntersectedNode())) {
                open.run();
            }
        });
        onKey(list, new KeyCodeCombination(KeyCode.ENTER), open);
    }

    public static void onKey(Node node, KeyCombination keys, Runnable work) {
        node.addEventFilter(KeyEvent.KEY_PRESSED, press -> {
            if (keys.match(press)) {
                press.consume();
                work.run();
            }
        });
    }

    public static void copy(String contents) {
        Clipboard.getSystemClipboard().setContent(Map.<DataFormat, Object>of(DataFormat.PLAIN_TEXT, contents));
    }

    private static boolean inFilledCell(@Nullable Node node) {
        return node != null && (node instanceof IndexedCell<?> cell ? !cell.isEmpty() : inFilledCell(node.getParent()));
    }
}
