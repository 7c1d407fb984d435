package dev.millrace.api;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A setting that an address carries after its {@code ?}, as a form offers it. An empty value leaves it out.
 *
 * @param hint what it is for and what holds without it, for a person
 * @param choices the usual values; others may be typed
 */
public record AddressSetting(String key, String label, String hint, List<String> choices) {
    // A folder's name may hold a question mark, and a database's setting may be a path.
    private static final Pattern OF_PATH = Pattern.compile("(?s)(.*)\\?(\\w+=[^/\\\\]*)");
    private static final Pattern OF_DATABASE = Pattern.compile("(?is)((?:jdbc:)?postgres(?:ql)?://[^?]*)\\?(.*)");

    public AddressSetting {
        choices = List.copyOf(choices);
    }

    /** An address without its settings. */
    public static String placeIn(String address) {
        Matcher settings = split(address);
        return settings.matches() ? settings.group(1) : address;
    }

    /** An address's settings, each as {@code key=value}. */
    public static List<String> allIn(String address) {
        Matcher settings = split(address);
        return settings.matches() ? Arrays.asList(settings.group(2).split("&", -1)) : List.of();
    }

    public String valueIn(String address) {
        return allIn(address).stream()
                .filter(this::isSetBy)
                .map(setting -> setting.substring(key.length() + 1))
                .reduce("", (_, later) -> later);
    }

    public String with(String address, String value) {
        if (value.strip().equals(valueIn(address))) {
            return address;
        }
        List<String> settings = new ArrayList<>(allIn(address));
        settings.removeIf(this::isSetBy);
        if (!value.isBlank()) {
            settings.add(key + "=" + value.strip());
        }
        return placeIn(address) + (settings.isEmpty() ? "" : "?" + String.join("&", settings));
    }

    private static Matcher split(String address) {
        Matcher database = OF_DATABASE.matcher(address);
        return database.matches() ? database : OF_PATH.matcher(address);
    }

    private boolean isSetBy(String setting) {
        return setting.regionMatches(true, 0, key + "=", 0, key.length() + 1);
    }
}
