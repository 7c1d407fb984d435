package dev.millrace.app.window.conflicts;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.ConflictRule;
import java.util.List;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.beans.value.ObservableValue;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;

/** A conflict rule as it is being chosen. */
public final class RuleChoice {
    /** The rules on offer, with no column. */
    final List<ConflictRule> offered;

    final ObjectProperty<ConflictRule> rule;
    final StringProperty column = new SimpleStringProperty("");

    /** Those that can tell which row is newer. */
    public final ObservableList<String> columns = FXCollections.observableArrayList();

    private RuleChoice(Stream<ConflictRule> offered) {
        this.offered = offered.toList();
        rule = new SimpleObjectProperty<>(this.offered.getFirst());
    }

    public static RuleChoice forArticle() {
        return new RuleChoice(Stream.concat(
                Stream.of(ConflictRule.DEFAULT),
                Stream.of(ConflictRule.Kind.values()).map(ConflictRule::of)));
    }

    /** A new two-way copy always compares its rows, and has no extension yet. */
    public static RuleChoice forTwoWay() {
        return new RuleChoice(Stream.of(ConflictRule.Kind.values())
                .filter(kind -> kind != ConflictRule.Kind.EXTENSION)
                .map(ConflictRule::of));
    }

    public void onChange(Runnable listener) {
        Stream.<ObservableValue<?>>of(rule, column).forEach(field -> field.subscribe((_, _) -> listener.run()));
    }

    public void load(ConflictRule stored) {
        rule.set(stored.compares() ? ConflictRule.of(stored.kind()) : ConflictRule.DEFAULT);
        column.set(stored.column());
    }

    public ConflictRule value() {
        return rule.get().kind() == ConflictRule.Kind.NEWEST ? ConflictRule.newest(column.get()) : rule.get();
    }

    static String label(ConflictRule rule) {
        return rule.compares() ? text(rule.kind()) : text("rule.none");
    }

    static String hint(ConflictRule rule) {
        return text(
                switch (rule.kind()) {
                    case STOP -> rule.compares() ? "rule.stop.hint" : "rule.none.hint";
                    case SOURCE_WINS, TARGET_WINS -> "rule.wins.hint";
                    case NEWEST -> "rule.newest.hint";
                    case MERGE -> "rule.merge.hint";
                    case EXTENSION -> "rule.extension.hint";
                });
    }
}
