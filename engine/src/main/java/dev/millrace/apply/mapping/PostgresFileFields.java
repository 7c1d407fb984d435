package dev.millrace.apply.mapping;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Encoding;
import dev.millrace.types.PostgresTypes;
import java.text.Normalizer;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * What a column from PostgreSQL is in a table file. A value that no field of its kind holds exactly stays the server's
 * text. The fields are those of a table in UTF-8.
 */
final class PostgresFileFields {
    private static final int MAX_NAME_LENGTH = 10;
    private static final int HASH_LETTERS = 3;
    private static final int MAX_FIELD_LENGTH = 254;
    private static final int BYTES_PER_CHARACTER = 4;
    private static final int MAX_DIGITS = 18;
    private static final int MAX_TEMPORAL_LENGTH = 36;
    private static final Pattern TO_THE_MILLISECOND = Pattern.compile("timestamp\\([0-3]\\).*");

    private PostgresFileFields() {}

    /** It depends on the column's own name alone, so it stays when others are added, dropped or moved. */
    static String shortName(String column) {
        String name = column.toUpperCase(Locale.ROOT);
        if (name.matches("[A-Z][A-Z0-9_]*") && name.length() <= MAX_NAME_LENGTH) {
            return name;
        }
        String stem = Normalizer.normalize(name, Normalizer.Form.NFD)
                .replaceAll("[^A-Z0-9]", "")
                .replaceFirst("^(?![A-Z])", "F");
        String hash = Long.toUnsignedString(
                        Hashing.xxh3_64().hashCharsToLong(name) | Long.MIN_VALUE, Character.MAX_RADIX)
                .toUpperCase(Locale.ROOT);
        return stem.substring(0, Math.min(stem.length(), MAX_NAME_LENGTH - HASH_LETTERS - 1)) + "_"
                + hash.substring(hash.length() - HASH_LETTERS);
    }

    /** Whether a datetime field would drop digits of this column's values. */
    static boolean isFinerThanDatetime(Column column) {
        return column.type() == ColumnType.TIMESTAMP
                && !TO_THE_MILLISECOND.matcher(PostgresTypes.declared(column)).matches();
    }

    /** {@code cut} says that a timestamp's values have been cut to the millisecond. */
    static Column of(Column column, boolean key, boolean cut) {
        Column same = Column.plain(column.name(), column.type(), column.length(), column.scale());
        return switch (column.type()) {
            case TEXT, MEMO -> text(column, BYTES_PER_CHARACTER * column.length(), key);
            case BINARY, BLOB ->
                Column.plain(column.name(), key ? ColumnType.BINARY : ColumnType.BLOB, key ? MAX_FIELD_LENGTH : 0, 0);
            case DECIMAL -> column.length() > 0 && column.length() <= MAX_DIGITS ? same : text(column, 0, key);
            case TIMESTAMP -> (cut || !isFinerThanDatetime(column)) ? same : text(column, MAX_TEMPORAL_LENGTH, key);
            case TIME, UUID -> text(column, MAX_TEMPORAL_LENGTH, key);
            case INTEGER, DOUBLE, BOOLEAN, DATE -> same;
        };
    }

    /** {@code bytes} is 0 where there is no bound. A key cannot be a memo, so one that is too long for a field is refused. */
    private static Column text(Column column, int bytes, boolean key) {
        boolean fits = bytes > 0 && bytes <= MAX_FIELD_LENGTH;
        if (!fits && !key) {
            return Column.plain(column.name(), ColumnType.MEMO, 0, 0);
        }
        boolean padded = column.encoding() == Encoding.PADDED_TEXT;
        return new Column(
                column.name(),
                ColumnType.TEXT,
                padded ? Encoding.PADDED_TEXT : Encoding.EXACT_TEXT,
                fits ? bytes : MAX_FIELD_LENGTH,
                0,
                true,
                false,
                padded ? "C" : "V");
    }
}
