package dev.millrace.app.window.connection;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.DirtRule;
import dev.millrace.app.window.support.Words;
import dev.millrace.app.window.ui.Views;
import dev.millrace.change.Dirt;
import java.util.List;
import javafx.scene.control.ComboBox;

/** The choice of a rule for one kind of dirty cell. */
public final class RuleBox extends ComboBox<DirtRule> {
    public RuleBox(Rules rules, Dirt dirt) {
        Views.choose(this, List.of(DirtRule.values()), Words::text, rules.of(dirt));
        setAccessibleText(text("rules.for", text(dirt)));
        setPrefWidth(140);
        setMinWidth(USE_PREF_SIZE);
    }
}
