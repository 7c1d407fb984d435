package dev.millrace.api;

import dev.millrace.change.Code;
import java.util.Locale;

/**
 * What an article does when a change does not find the target's row as the source had it. In a two-way subscription
 * the source is the hub.
 *
 * @param detect whether rows are compared under {@link Kind#STOP} too. Any other rule compares, and so does a two-way
 *     subscription
 * @param column for {@link Kind#NEWEST}, the source's column that its programs set at every edit; otherwise empty
 */
public record ConflictRule(boolean detect, Kind kind, String column) {
    public static final ConflictRule DEFAULT = new ConflictRule(false, Kind.STOP, "");

    public enum Kind {
        /** Stop until someone chooses a side. */
        STOP,
        SOURCE_WINS,
        TARGET_WINS,
        /** The row with the greater value in a column wins, the source's if they are equal, and any row over a delete. */
        NEWEST,
        /** Keep both edits if they changed different columns, and otherwise stop. */
        MERGE,
        /** Ask the subscription's extensions, and stop if none decides. */
        EXTENSION
    }

    public static ConflictRule of(Kind kind) {
        return new ConflictRule(true, kind, "");
    }

    public static ConflictRule newest(String column) {
        return new ConflictRule(true, Kind.NEWEST, column);
    }

    /** Reads what {@link #text} writes, in any letter case, and with hyphens for underscores. */
    public static ConflictRule parse(String text) {
        String[] parts = text.strip().split("\\s*:\\s*", 2);
        String name = parts[0].toUpperCase(Locale.ROOT).replace('-', '_');
        if (parts.length == 1 && (name.isEmpty() || name.equals("DEFAULT"))) {
            return DEFAULT;
        }
        boolean hasColumn = parts.length == 2 && !parts[1].isEmpty();
        for (Kind kind : Kind.values()) {
            if (kind.name().equals(name) && hasColumn == (kind == Kind.NEWEST)) {
                return hasColumn ? newest(parts[1]) : of(kind);
            }
        }
        throw Code.INVALID_ARGUMENT.exception(
                "That is no conflict rule.",
                "Use one of: default, stop, source_wins, target_wins, newest:COLUMN, merge, extension.");
    }

    /** Whether a one-way subscription compares the target's rows with the before images. */
    public boolean compares() {
        return detect || kind != Kind.STOP;
    }

    /** Such as {@code source_wins} or {@code newest:CHANGED_AT}. */
    public String text() {
        return compares()
                ? kind.name().toLowerCase(Locale.ROOT) + (kind == Kind.NEWEST ? ":" + column : "")
                : "default";
    }
}
