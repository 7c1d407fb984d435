package dev.millrace.flashback.span;

import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.change.Values;
import dev.millrace.types.PostgresTypes;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A row's key as someone typed it: a value for each key column, with or without the columns' names. */
final class TypedKey {
    private final TableSchema table;
    private final List<String> values;

    TypedKey(TableSchema table, List<String> typed) {
        if (PostgresTypes.isKeyless(table)) {
            throw Code.NO_IDENTITY.exception(
                    "Table %s has no key by which to name a row.".formatted(table.name()), "Give it a primary key.");
        }
        this.table = table;
        values = valuesOf(table.keyNames(), typed);
        if (values.size() != table.key().size()) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The key of table %s is %s.".formatted(table.name(), String.join(", ", table.keyNames())),
                    "Give one value for each of these columns, in this order.");
        }
    }

    /** Whether a row has this key, but for letter case, padding and the way in which a number is written. */
    boolean resembles(Row row) {
        return matches(row, (typed, shown) -> typed.strip().equalsIgnoreCase(shown.strip()), true);
    }

    boolean isExactly(Row row) {
        return matches(row, String::equals, false);
    }

    /** A row to look up, unless a value is none that its column could hold. */
    Optional<Row> probe() {
        List<Column> columns = table.key().stream().map(table::column).toList();
        List<Integer> key = IntStream.range(0, columns.size()).boxed().toList();
        try {
            return Optional.of(Row.of(
                    new TableSchema(table.name(), columns, key, table.charset(), table.traits()),
                    key.stream()
                            .map(i -> Values.parse(columns.get(i), values.get(i)))
                            .toList()));
        } catch (ProblemException noSuchValue) {
            return Optional.empty();
        }
    }

    private boolean matches(Row row, BiPredicate<String, String> same, boolean byValue) {
        List<Integer> key = row.schema().key();
        if (key.size() != values.size()) {
            return false;
        }
        for (int i = 0; i < key.size(); i++) {
            String shown = Objects.requireNonNullElse(Values.display(row, key.get(i)), "");
            ColumnType type = row.schema().column(key.get(i)).type();
            boolean numeric = type == ColumnType.DECIMAL || type == ColumnType.INTEGER || type == ColumnType.DOUBLE;
            if (!same.test(values.get(i), shown)
                    && !(byValue && numeric && plain(values.get(i)).equals(plain(shown)))) {
                return false;
            }
        }
        return true;
    }

    /** A number without the zeros that do not count. */
    private static String plain(String number) {
        String text = number.strip();
        if (text.indexOf('.') >= 0) {
            text = text.replaceFirst("\\.?0*$", "");
        }
        return text.startsWith("0") ? text.replaceFirst("^0+(?=\\d)", "") : text;
    }

    private static List<String> valuesOf(List<String> columns, List<String> typed) {
        String named = columns.stream()
                .map(column -> Pattern.quote(column) + "=(.*?)")
                .collect(Collectors.joining(", ?", "(?is)", ""));
        Matcher parts = Pattern.compile(named).matcher(String.join(", ", typed));
        if (parts.matches()) {
            return IntStream.rangeClosed(1, columns.size())
                    .mapToObj(parts::group)
                    .toList();
        }
        return typed.size() == 1 && columns.size() > 1
                ? List.of(typed.getFirst().split(", ?", -1))
                : typed;
    }
}
