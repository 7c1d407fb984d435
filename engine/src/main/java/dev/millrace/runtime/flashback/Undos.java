package dev.millrace.runtime.flashback;

import dev.millrace.api.Flashback;
import dev.millrace.api.Tables;
import dev.millrace.api.Undo;
import dev.millrace.change.Code;
import dev.millrace.flashback.Past;

/** Makes the undo of a span. */
record Undos(Past past, Tables tables) {
    @SuppressWarnings("DoNotCallSuggester")
    Undo of(Flashback.Span span) {
        throw Code.NOT_SUPPORTED.exception(
                "The changes after %s cannot be undone in this source.".formatted(span.after()),
                "Rewind the tables into another place.");
    }
}
