package dev.millrace.connector.folder.target;

import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.xbase.index.file.TagDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The tag on the key of a table whose source has none to copy. It is an ordinary one, since a candidate tag would count
 * deleted records and refuse a key that comes back.
 */
final class KeyTag {
    private static final int MAX_KEY_BYTES = 240;
    /** A longer start of a text finds its row no faster, and leaves room for few keys in a page. */
    private static final int MAX_TEXT_BYTES = 100;

    private static final int INTEGER_DIGITS = 11;
    private static final int LONG_DIGITS = 20;

    private record Part(String expression, int length) {}

    private KeyTag() {}

    /** Empty if the key has a field that programs index in different ways, or not at all. */
    static Optional<TagDefinition> on(List<Column> key, String file) {
        List<Part> parts = new ArrayList<>();
        for (Column column : key) {
            (key.size() == 1 ? alone(column) : asText(column)).ifPresent(parts::add);
        }
        int length = parts.stream().mapToInt(Part::length).sum();
        if (parts.size() < key.size() || length > MAX_KEY_BYTES || key.stream().anyMatch(Column::nullable)) {
            return Optional.empty();
        }
        return Optional.of(new TagDefinition(
                file + ".cdx",
                key.size() == 1 ? key.getFirst().name().toUpperCase(Locale.ROOT) : "PK",
                parts.stream().map(Part::expression).collect(Collectors.joining("+")),
                "",
                TagDefinition.Kind.PLAIN,
                false,
                length,
                0,
                key.stream().map(Column::name).toList(),
                List.of()));
    }

    private static Optional<Part> alone(Column column) {
        return switch (column.type()) {
            case INTEGER -> Optional.of(new Part(column.name(), isSmall(column) ? Integer.BYTES : Long.BYTES));
            case DECIMAL, DOUBLE, DATE -> Optional.of(new Part(column.name(), Long.BYTES));
            default -> asText(column);
        };
    }

    private static Optional<Part> asText(Column column) {
        String name = column.name();
        return Optional.ofNullable(
                switch (column.type()) {
                    case INTEGER -> digits(name, isSmall(column) ? INTEGER_DIGITS : LONG_DIGITS, 0);
                    case DECIMAL -> digits(name, column.length() + 2, column.scale());
                    case DATE -> new Part("DTOS(%s)".formatted(name), Long.BYTES);
                    case BOOLEAN -> new Part("IIF(%s,\"T\",\"F\")".formatted(name), 1);
                    case TEXT -> text(column);
                    case MEMO, BINARY, BLOB, DOUBLE, TIME, TIMESTAMP, UUID -> null;
                });
    }

    private static Part digits(String name, int width, int decimals) {
        return new Part("STR(%s,%d%s)".formatted(name, width, decimals == 0 ? "" : "," + decimals), width);
    }

    /** A varchar's value has no fixed length, which a key needs. */
    private static Part text(Column column) {
        int length = Math.min(column.length(), MAX_TEXT_BYTES);
        boolean asItIs = column.nativeType().equals("C") && length == column.length();
        return new Part(asItIs ? column.name() : "PADR(%s,%d)".formatted(column.name(), length), length);
    }

    private static boolean isSmall(Column column) {
        return column.type() == ColumnType.INTEGER && column.length() > 0 && column.length() <= Integer.BYTES;
    }
}
