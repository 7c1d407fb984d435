package com.example.millrace;

import dev.millrace.api.extension.Answer;
import dev.millrace.api.extension.Conflict;
import dev.millrace.api.extension.Context;
import dev.millrace.api.extension.Extension;
import dev.millrace.api.extension.Resolution;
import dev.millrace.change.Change;
import dev.millrace.change.Row;
import java.math.BigDecimal;

/** Resolves a conflict: the row with the higher number in one column wins. Setting: {@code column}. */
public final class HighestWins implements Extension {
    private String column = "";

    @Override
    public int apiVersion() {
        return API_VERSION;
    }

    @Override
    public Answer start(Context context) {
        column = context.setting("column");
        return Answer.PROCEED;
    }

    @Override
    public Resolution conflict(Conflict conflict) {
        Row existing = conflict.existing();
        Row incoming = switch (conflict.incoming()) {
            case Change.Insert insert -> insert.after();
            case Change.Update update -> update.after();
            default -> null;
        };
        if (existing == null || incoming == null) {
            // One side deleted the row, and a person should look at that.
            return Resolution.UNDECIDED;
        }
        return number(incoming).compareTo(number(existing)) >= 0 ? Resolution.SOURCE_WINS : Resolution.TARGET_WINS;
    }

    private BigDecimal number(Row row) {
        Object value = row.value(column);
        return value == null ? BigDecimal.ZERO : new BigDecimal(value.toString());
    }
}
