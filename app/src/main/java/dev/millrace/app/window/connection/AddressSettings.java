package dev.millrace.app.window.connection;

import dev.millrace.api.AddressKind;
import dev.millrace.api.AddressSetting;
import java.util.HashMap;
import java.util.Map;
import javafx.beans.property.ReadOnlyIntegerProperty;
import javafx.beans.property.ReadOnlyIntegerWrapper;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;

/** The settings of an address, such as a folder's code page, as properties that a form can bind. */
public final class AddressSettings {
    private final Map<String, StringProperty> values = new HashMap<>();
    private final ReadOnlyIntegerWrapper edits = new ReadOnlyIntegerWrapper();
    private String loaded = "";
    private String loadedInOurOrder = "";

    /** Goes up with each change of a setting. */
    public ReadOnlyIntegerProperty edits() {
        return edits.getReadOnlyProperty();
    }

    /** Takes an address's settings in, and returns the rest of it. */
    public String load(String address, AddressKind kind) {
        String rest = address;
        for (AddressSetting setting : kind.settings()) {
            of(setting).set(setting.valueIn(address));
            rest = setting.with(rest, "");
        }
        loaded = address;
        loadedInOurOrder = joined(rest, kind);
        return rest;
    }

    /** The address with the settings. One that was loaded and not edited comes back letter for letter. */
    public String applyTo(String address, AddressKind kind) {
        String whole = joined(address, kind);
        return whole.equals(loadedInOurOrder) ? loaded : whole;
    }

    StringProperty of(AddressSetting setting) {
        return values.computeIfAbsent(setting.key(), _ -> {
            StringProperty value = new SimpleStringProperty("");
            value.subscribe((_, _) -> edits.set(edits.get() + 1));
            return value;
        });
    }

    private String joined(String address, AddressKind kind) {
        String whole = address;
        for (AddressSetting setting : kind.settings()) {
            String value = of(setting).getValueSafe();
            whole = address.isEmpty() || value.isBlank() ? whole : setting.with(whole, value);
        }
        return whole;
    }
}
