package dev.millrace.app.window.history;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.ChangeView;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Grid;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Changes and their counts in words. */
final class ChangeWords {
    private static final int MAX_NAMES = 3;
    private static final int MAX_VALUE_LENGTH = 60;

    private ChangeWords() {}

    /** Such as "1,200 updates, 3 deletes". */
    static String counts(long inserts, long updates, long deletes, long others) {
        return Stream.of(
                        Map.entry("flashback.inserts", inserts),
                        Map.entry("flashback.updates", updates),
                        Map.entry("flashback.deletes", deletes),
                        Map.entry("flashback.others", others))
                .filter(count -> count.getValue() > 0)
                .map(count -> text(count.getKey(), count.getValue()))
                .collect(Collectors.joining(", "));
    }

    static String names(List<String> names) {
        String first = String.join(", ", names.subList(0, Math.min(names.size(), MAX_NAMES)));
        return names.size() > MAX_NAMES ? text("flashback.andMore", first, names.size() - MAX_NAMES) : first;
    }

    /** The cells that a change sets, or the row that it adds or takes away. */
    static String cells(ChangeView change) {
        boolean both = change.type().equals("UPDATE") || change.type().equals("ALTER");
        return change.cells().stream()
                .filter(cell -> both ? cell.changed() : cell.before() != null || cell.after() != null)
                .map(cell -> cell.column() + " "
                        + (both
                                ? brief(cell.before()) + " → " + brief(cell.after())
                                : brief(cell.after() == null ? cell.before() : cell.after())))
                .collect(Collectors.joining("  ·  "));
    }

    /** Adds the columns that every list of changes has. */
    static <T> void addColumns(Grid<T> grid, Function<T, ChangeView> change) {
        grid.column("column.type", 84, row -> change.apply(row).type())
                .fixed()
                .toned(row -> Tone.ofChange(change.apply(row).type()));
        grid.column("column.table", 100, row -> change.apply(row).table());
        grid.column("column.key", 120, row -> change.apply(row).key());
        grid.column("column.changes", 340, row -> cells(change.apply(row)));
    }

    private static String brief(@Nullable String value) {
        if (value == null || value.isEmpty()) {
            return text("flashback.blank");
        }
        return value.length() > MAX_VALUE_LENGTH ? value.substring(0, MAX_VALUE_LENGTH) + "…" : value;
    }
}
