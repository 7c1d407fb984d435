package dev.millrace.app.window.connection;

import dev.millrace.api.DirtRule;
import dev.millrace.change.Dirt;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;

/** The rule for each kind of dirty cell, as properties that a form can bind. */
public final class Rules {
    private final Map<Dirt, ObjectProperty<DirtRule>> rules = new EnumMap<>(Dirt.class);

    public ObjectProperty<DirtRule> of(Dirt dirt) {
        return rules.computeIfAbsent(dirt, _ -> new SimpleObjectProperty<>(DirtRule.STOP));
    }

    public void onChange(Runnable listener) {
        Stream.of(Dirt.values()).forEach(dirt -> of(dirt).subscribe((_, _) -> listener.run()));
    }

    public void load(Map<Dirt, DirtRule> chosen) {
        Stream.of(Dirt.values()).forEach(dirt -> of(dirt).set(chosen.getOrDefault(dirt, DirtRule.STOP)));
    }

    /** Without the kinds that stop, as that is what absence means. */
    public Map<Dirt, DirtRule> chosen() {
        return Stream.of(Dirt.values())
                .filter(dirt -> of(dirt).get() != DirtRule.STOP)
                .collect(Collectors.toMap(dirt -> dirt, dirt -> of(dirt).get()));
    }
}
