package dev.millrace.catalog;

import java.nio.charset.StandardCharsets;

/**
 * One object of the dictionary. The file records no character set, so each part is kept <em>raw</em>: one char per
 * stored byte. What we do not change thus goes back as it came, be it UTF-8 or not.
 */
record DictionaryRow(String type, String rawName, String rawKey, String rawJson) {

    static String raw(String text) {
        return new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);
    }

    static String text(String raw) {
        return new String(raw.getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8);
    }

    String name() {
        return text(rawName);
    }

    String key() {
        return text(rawKey);
    }

    FlatJson json() {
        return FlatJson.parse(rawJson)
                .orElseThrow(() ->
                        DictionaryFormat.damaged("the properties of %s %s cannot be read".formatted(type, name())));
    }

    DictionaryRow withName(String name) {
        return name.equals(name()) ? this : new DictionaryRow(type, raw(name), rawKey, rawJson);
    }

    DictionaryRow withKey(String key) {
        return key.equals(key()) ? this : new DictionaryRow(type, rawName, raw(key), rawJson);
    }

    DictionaryRow withJson(FlatJson json) {
        return new DictionaryRow(type, rawName, rawKey, json.raw());
    }

    /** Leaves out the properties, which may hold a password. */
    @Override
    public String toString() {
        return type + " " + name();
    }
}
