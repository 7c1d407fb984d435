package dev.millrace.app.window.connection;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.DirtRule;
import dev.millrace.app.window.support.Words;
import dev.millrace.app.window.ui.Views;
import dev.millrace.change.Dirt;
import javafx.beans.property.ObjectProperty;
import javafx.beans.value.ChangeListener;
import javafx.beans.value.WeakChangeListener;
import javafx.collections.FXCollections;
import javafx.scene.control.ComboBox;
import javafx.scene.input.KeyEvent;

/**
 * The choice of a rule for one kind of dirty cell. A rule counts only once the list has closed, since it may start a
 * check that replaces this very box.
 */
public final class RuleBox extends ComboBox<DirtRule> {
    private final ObjectProperty<DirtRule> rule;
    private final ChangeListener<DirtRule> follow = (_, _, now) -> setValue(now);

    public RuleBox(Rules rules, Dirt dirt) {
        super(FXCollections.observableArrayList(DirtRule.values()));
        rule = rules.of(dirt);
        Views.label(this, Words::text);
        setValue(rule.get());
        rule.addListener(new WeakChangeListener<>(follow));
        setOnHidden(_ -> rule.set(getValue()));
        addEventFilter(KeyEvent.KEY_PRESSED, press -> {
            if (!isShowing() && press.getCode().isNavigationKey()) {
                press.consume();
                show();
            }
        });
        setAccessibleText(text("rules.for", text(dirt)));
        setPrefWidth(140);
        setMinWidth(USE_PREF_SIZE);
    }
}
