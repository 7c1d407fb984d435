package dev.millrace.app.window.properties;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.app.window.ui.Views;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.Pane;
import javafx.scene.layout.VBox;

/** The values that a form asks for on behalf of filters, each with a field. */
final class ValueFields {
    /** One subscription's value for one name, which is in lower case. */
    record Slot(String subscription, String name) {}

    private final ObjectProperty<List<Slot>> asked = new SimpleObjectProperty<>(List.of());
    private final Map<Slot, StringProperty> values = new HashMap<>();
    private final Runnable onChange;

    ValueFields(Runnable onChange) {
        this.onChange = onChange;
    }

    void ask(List<Slot> slots) {
        if (!slots.equals(asked.get())) {
            asked.set(slots);
        }
    }

    void load(String subscription, List<String> names, Map<String, String> stored) {
        ask(names.stream().map(name -> new Slot(subscription, name)).toList());
        values.values().forEach(value -> value.set(""));
        stored.forEach((name, value) ->
                of(new Slot(subscription, name.toLowerCase(Locale.ROOT))).set(value));
    }

    /** A subscription's stored values with those typed for it. A field that was emptied leaves it without. */
    Map<String, String> over(String subscription, Map<String, String> stored) {
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        all.putAll(stored);
        for (Slot slot : asked.get()) {
            String typed = of(slot).get();
            if (slot.subscription().equals(subscription) && !typed.equals(all.getOrDefault(slot.name(), ""))) {
                all.compute(slot.name(), (_, _) -> typed.isEmpty() ? null : typed);
            }
        }
        return Map.copyOf(all);
    }

    /** Present while a subscription's values lack one that is asked for. */
    Optional<Problem> lackIn(String subscription, Map<String, String> stored) {
        Set<String> given = over(subscription, stored).keySet();
        return asked.get().stream()
                .filter(slot -> slot.subscription().equals(subscription)
                        && given.stream().noneMatch(slot.name()::equalsIgnoreCase))
                .findFirst()
                .map(slot -> Code.INVALID_ARGUMENT.problem(
                        text("values.missing", slot.name()), text("values.missing.remedy")));
    }

    /** Keeps a field in the pane for each value that is asked for. */
    void showIn(Pane pane, Function<Slot, String> caption) {
        asked.subscribe(slots -> {
            Views.show(pane, !slots.isEmpty());
            pane.getChildren()
                    .setAll(slots.stream()
                            .map(slot -> fieldOf(slot, caption.apply(slot)))
                            .toList());
        });
    }

    private Node fieldOf(Slot slot, String words) {
        TextField value = new TextField();
        value.setAccessibleText(words);
        value.textProperty().bindBidirectional(of(slot));
        Label caption = new Label(words);
        caption.setMnemonicParsing(false);
        caption.getStyleClass().add("caption");
        caption.setLabelFor(value);
        value.setId("value-" + slot.name());
        VBox field = new VBox(caption, value);
        field.getStyleClass().add("field");
        return field;
    }

    private StringProperty of(Slot slot) {
        return values.computeIfAbsent(slot, _ -> {
            StringProperty value = new SimpleStringProperty("");
            value.subscribe((_, _) -> onChange.run());
            return value;
        });
    }
}
