package dev.millrace.api;

import dev.millrace.change.Code;
import java.util.Locale;

/** Which way an article's changes travel in a two-way subscription. */
public enum Direction {
    /** From the source to the target only, as prices go to a branch. */
    OUTWARD,
    /** From the target to the source only, as a branch's sales come in. */
    INWARD,
    BOTH;

    public static Direction parse(String typed) {
        try {
            return valueOf(typed.strip().toUpperCase(Locale.ROOT));
        } catch (IllegalArgumentException unknown) {
            throw Code.INVALID_ARGUMENT.exception("That is not a direction.", "Write outward, inward or both.");
        }
    }

    public String text() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean goesOut() {
        return this != INWARD;
    }

    public boolean comesIn() {
        return this != OUTWARD;
    }
}
