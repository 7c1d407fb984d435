package dev.millrace.api.extension;

import dev.millrace.change.Row;

/** How an extension settles a {@link Conflict}. The losing row is kept on record either way. */
public sealed interface Resolution {
    /** The next extension is asked. If none decides, the subscription stops at the change. */
    Resolution UNDECIDED = new Undecided();

    Resolution SOURCE_WINS = new SourceWins();
    Resolution TARGET_WINS = new TargetWins();

    record Undecided() implements Resolution {}

    record SourceWins() implements Resolution {}

    record TargetWins() implements Resolution {}

    /** The target gets this row, which has the columns and key of the incoming one. */
    record Merged(Row row) implements Resolution {}
}
