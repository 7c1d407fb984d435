package com.example.millrace;

import dev.millrace.api.extension.Answer;
import dev.millrace.api.extension.Context;
import dev.millrace.api.extension.Extension;
import dev.millrace.api.extension.RowEvent;
import dev.millrace.api.extension.RowImage;
import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;

/** Transforms for a newer schema: the target's table has FIRST_NAME and LAST_NAME for NAME. Setting: {@code table}. */
public final class SplitName implements Extension {
    private static final Column FIRST = Column.plain("FIRST_NAME", ColumnType.TEXT, 40, 0);
    private static final Column LAST = Column.plain("LAST_NAME", ColumnType.TEXT, 40, 0);

    private String table = "";

    @Override
    public int apiVersion() {
        return API_VERSION;
    }

    @Override
    public Answer start(Context context) {
        table = context.setting("table");
        return Answer.PROCEED;
    }

    @Override
    public Answer row(RowEvent event) {
        if (event.table().equalsIgnoreCase(table)
                && event.kind() != RowEvent.Kind.DELETE
                && !event.after().isAbsent("NAME")) {
            RowImage row = event.after();
            String name = row.get("NAME") instanceof String text ? text.strip() : "";
            int space = name.lastIndexOf(' ');
            row.add(FIRST, space < 0 ? null : name.substring(0, space));
            row.add(LAST, name.substring(space + 1));
        }
        return Answer.PROCEED;
    }
}
