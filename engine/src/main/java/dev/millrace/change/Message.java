package dev.millrace.change;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A logical message that a program emitted in the source. It travels through the queue as an insert into a table that
 * no database can have, so that it keeps its place among the rows and shows in the viewer.
 */
@SuppressWarnings("ArrayRecordComponent") // It is only passed along.
public record Message(String prefix, byte[] content) {
    private static final TableSchema TABLE = new TableSchema(
            "::messages",
            List.of(Column.plain("prefix", ColumnType.TEXT, 0, 0), Column.plain("content", ColumnType.BLOB, 0, 0)),
            List.of(0),
            "UTF-8",
            Map.of());

    private static final TableSchema ENTRIES = TABLE.named("::entries");

    /** Whether targets get it too. An entry that was written through the table API is for extensions alone. */
    public static boolean isForTargets(Change change) {
        return change.table().name().equals(TABLE.name());
    }

    /** Null for a change to a real table. */
    public static @Nullable Message in(Change change) {
        return change instanceof Change.Insert(Row row)
                        && (isForTargets(change) || row.schema().name().equals(ENTRIES.name()))
                        && row.value(0) instanceof String prefix
                        && row.value(1) instanceof byte[] content
                ? new Message(prefix, content)
                : null;
    }

    public static ProblemException refusal() {
        return Code.TARGET_UNFIT.exception(
                "The source's address asks for logical messages, which only a PostgreSQL target can take.",
                "Take messages= out of the address, have an extension skip them, or use another dictionary for this target.");
    }

    public Change asChange() {
        return new Change.Insert(Row.of(TABLE, List.of(prefix, content)));
    }

    public Change asEntry() {
        return new Change.Insert(Row.of(ENTRIES, List.of(prefix, content)));
    }

    /** Shows no content. */
    @Override
    public String toString() {
        return "message";
    }
}
