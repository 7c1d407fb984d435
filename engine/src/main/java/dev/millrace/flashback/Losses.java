package dev.millrace.flashback;

import dev.millrace.change.Change;
import dev.millrace.change.Column;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.types.PostgresTypes;
import java.util.Map;
import java.util.Optional;

/** What a change does not say of the rows before it. */
public final class Losses {
    private Losses() {}

    /** Why the table before a change cannot be had from the table after it, as a sentence that lacks its full stop. */
    public static Optional<String> of(Change change) {
        String table = change.table().name();
        return switch (change) {
            case Change.Insert _ -> Optional.empty();
            case Change.Update(Row before, Row _) -> ofImage(before);
            case Change.Delete(Row before) -> ofImage(before);
            case Change.Truncate _ ->
                Optional.of(
                        "Table %s was truncated, and the source did not log the rows that it lost".formatted(table));
            case Change.Alter(TableSchema before, TableSchema after) ->
                !before.charset().equals(after.charset())
                        ? Optional.of("The code page of table %s was changed".formatted(table))
                        : ofColumns(before, after);
        };
    }

    public static String gapIn(String table) {
        return "The history of table %s has a gap, in which its changes were not captured".formatted(table);
    }

    /** For each column before an Alter, its position after it, or -1 if its cells did not go on as they were. */
    public static int[] positions(TableSchema before, TableSchema after) {
        Map<String, String> renamed = PostgresTypes.renamedColumns(before, after);
        Map<String, String> numbersBefore = PostgresTypes.columnNumbers(before);
        Map<String, String> numbersAfter = PostgresTypes.columnNumbers(after);
        return before.columns().stream()
                .mapToInt(old -> {
                    String name = renamed.getOrDefault(old.name(), old.name());
                    int position = after.columnNames().indexOf(name);
                    String number = numbersBefore.get(old.name());
                    boolean replaced = number != null && !number.equals(numbersAfter.getOrDefault(name, number));
                    return position < 0 || replaced || !keepsCells(old, after.column(position)) ? -1 : position;
                })
                .toArray();
    }

    private static Optional<String> ofImage(Row before) {
        return before.isWhole()
                ? Optional.empty()
                : Optional.of("Table %s had no REPLICA IDENTITY FULL, so the source did not log a row's old values"
                        .formatted(before.schema().name()));
    }

    private static Optional<String> ofColumns(TableSchema before, TableSchema after) {
        int[] positions = positions(before, after);
        for (int column = 0; column < positions.length; column++) {
            if (positions[column] < 0) {
                return Optional.of("Column %s of table %s was dropped or redefined"
                        .formatted(before.column(column).name(), before.name()));
            }
        }
        boolean sameKey = PostgresTypes.isKeyless(before)
                ? PostgresTypes.isKeyless(after)
                : before.key().stream()
                        .map(column -> positions[column])
                        .toList()
                        .equals(after.key());
        return sameKey ? Optional.empty() : Optional.of("The key of table %s was changed".formatted(before.name()));
    }

    /** PostgreSQL widens a column without touching its values. */
    private static boolean keepsCells(Column old, Column now) {
        if (PostgresTypes.declared(old).isEmpty()) {
            return old.equals(now);
        }
        return old.nativeType().equals(now.nativeType())
                || (PostgresTypes.differOnlyInSize(old, now)
                        && old.encoding() == now.encoding()
                        && !PostgresTypes.declared(old).matches("(character|bit|bpchar)(\\(.*)?")
                        && old.scale() == now.scale()
                        && (now.length() == 0 || (old.length() > 0 && now.length() > old.length())));
    }
}
