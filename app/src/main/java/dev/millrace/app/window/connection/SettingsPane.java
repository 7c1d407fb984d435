package dev.millrace.app.window.connection;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.AddressKind;
import dev.millrace.api.AddressSetting;
import dev.millrace.app.window.ui.Views;
import javafx.beans.property.StringProperty;
import javafx.beans.value.ObservableValue;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Control;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.VBox;

/** A field for each setting that a kind of address has, above the explanation of the one in use. */
public final class SettingsPane extends VBox {
    private static final double FIELD_WIDTH = 150;

    private final FlowPane fields = new FlowPane(8, 8);
    private final Label hint = new Label();

    public SettingsPane() {
        getStyleClass().add("field");
        hint.getStyleClass().add("hint");
        hint.setWrapText(true);
        hint.setMinHeight(USE_PREF_SIZE);
        Views.showWhen(hint, hint.textProperty().isNotEmpty());
        fields.prefWrapLengthProperty().bind(widthProperty());
        getChildren().addAll(fields, hint);
    }

    public void bind(ObservableValue<AddressKind> kind, AddressSettings settings) {
        kind.subscribe(now -> {
            hint.setText("");
            fields.getChildren()
                    .setAll(now.settings().stream()
                            .map(setting -> fieldOf(setting, settings.of(setting)))
                            .toList());
            Views.show(this, !now.settings().isEmpty());
        });
    }

    private Node fieldOf(AddressSetting setting, StringProperty value) {
        Control control = setting.choices().isEmpty() ? textField(value) : box(setting, value);
        control.setId(setting.key());
        control.setAccessibleText(setting.label());
        control.setAccessibleHelp(setting.hint());
        control.setTooltip(new Tooltip(setting.hint()));
        control.setMaxWidth(Double.MAX_VALUE);
        // The explanation stays when the focus goes, or the button that is being clicked would move away.
        control.focusedProperty().subscribe((_, focused) -> {
            if (focused) {
                hint.setText(setting.hint());
            }
        });
        Label caption = new Label(setting.label());
        caption.getStyleClass().add("caption");
        caption.setLabelFor(control);
        VBox field = new VBox(caption, control);
        field.getStyleClass().add("field");
        // As many to a line as fit, which then share all of it.
        field.prefWidthProperty().bind(widthProperty().map(width -> {
            double room = width.doubleValue() + fields.getHgap();
            int perLine = Math.clamp(
                    (int) (room / FIELD_WIDTH),
                    1,
                    Math.max(1, fields.getChildren().size()));
            return Math.max(FIELD_WIDTH - fields.getHgap(), Math.floor(room / perLine - fields.getHgap()) - 1);
        }));
        return field;
    }

    private static Control textField(StringProperty value) {
        TextField field = new TextField();
        field.setPromptText(text("setting.default"));
        field.textProperty().bindBidirectional(value);
        return field;
    }

    private static Control box(AddressSetting setting, StringProperty value) {
        ComboBox<String> box = new ComboBox<>(FXCollections.observableArrayList(setting.choices()));
        box.setEditable(true);
        box.setPromptText(text("setting.default"));
        box.valueProperty().bindBidirectional(value);
        // What is typed counts at once, and not only after Enter.
        box.getEditor().textProperty().subscribe((_, typed) -> value.set(typed));
        return box;
    }
}
