package com.example.millrace;

import dev.millrace.api.extension.Answer;
import dev.millrace.api.extension.Context;
import dev.millrace.api.extension.Extension;
import dev.millrace.api.extension.RowEvent;
import dev.millrace.api.extension.RowImage;

/**
 * Filters and redirects: rows without a COUNTRY stay behind, and those from abroad go to a table of their own. Settings:
 * {@code table} and {@code home}.
 */
public final class RouteByCountry implements Extension {
    private String table = "";
    private String home = "";

    @Override
    public int apiVersion() {
        return API_VERSION;
    }

    @Override
    public Answer start(Context context) {
        table = context.setting("table");
        home = context.setting("home");
        return Answer.PROCEED;
    }

    @Override
    public Answer row(RowEvent event) {
        if (event.table().equalsIgnoreCase(table)) {
            // Each image is judged alone, so an update of the country moves its row.
            for (RowImage row : event.images()) {
                if (!(row.get("COUNTRY") instanceof String country) || country.isBlank()) {
                    row.leaveOut();
                } else if (!country.equals(home)) {
                    row.redirect(table + "_abroad");
                }
            }
        }
        return Answer.PROCEED;
    }
}
