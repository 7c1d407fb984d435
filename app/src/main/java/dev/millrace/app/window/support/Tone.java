package dev.millrace.app.window.support;

import dev.millrace.change.Problem;
import java.util.Locale;

/** What a colour means. */
public enum Tone {
    PLAIN,
    ACCENT,
    SUCCESS,
    WARNING,
    DANGER;

    public static Tone of(Problem problem) {
        return switch (problem.code().effect()) {
            case PASSES, ASKS -> WARNING;
            case STOPS, CLASHES -> DANGER;
        };
    }

    /** The colour of a queue record's type. */
    public static Tone ofChange(String type) {
        return switch (type) {
            case "INSERT" -> SUCCESS;
            case "UPDATE" -> ACCENT;
            case "DELETE", "TRUNCATE" -> DANGER;
            case "ALTER", "TX_ABORT" -> WARNING;
            default -> PLAIN;
        };
    }

    public String styleClass() {
        return name().toLowerCase(Locale.ROOT);
    }
}
