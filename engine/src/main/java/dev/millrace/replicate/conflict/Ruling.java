package dev.millrace.replicate.conflict;

import dev.millrace.api.ConflictRecord;
import dev.millrace.change.Row;
import org.jspecify.annotations.Nullable;

/** The row that a key is to have, or null for none, and the rule or user that said so. */
public record Ruling(
        ConflictRecord.Outcome outcome, @Nullable Row result, String by) {
    static final Ruling OPEN = new Ruling(ConflictRecord.Outcome.OPEN, null, "");

    boolean isOpen() {
        return outcome == ConflictRecord.Outcome.OPEN;
    }
}
