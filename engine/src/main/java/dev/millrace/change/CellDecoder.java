package dev.millrace.change;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Turns a cell's bytes into its value. */
final class CellDecoder {
    private CellDecoder() {}

    static @Nullable Object decode(TableSchema schema, int column, byte[] bytes, int start, int length) {
        Column field = schema.column(column);
        if (isBlank(field, bytes, start, start + length)) {
            return null;
        }
        Object value = read(schema, field, bytes, start, length);
        if (value == null) {
            throw dirty(schema, field);
        }
        return value;
    }

    /** Whether the bytes say "no value". Empty text is a value. */
    static boolean isBlank(Column field, byte[] bytes, int start, int end) {
        return switch (field.encoding()) {
            case DIGITS -> {
                // dBASE leaves the point in a blank field that has decimals.
                int first = Bytes.startAfterPadding(bytes, start, end);
                yield first == end || (bytes[first] == '.' && Bytes.endBeforePadding(bytes, first, end) == first + 1);
            }
            case DATE_DIGITS -> {
                int at = start;
                while (at < end && (bytes[at] == ' ' || bytes[at] == '0' || bytes[at] == 0)) {
                    at++;
                }
                yield at == end;
            }
            case LOGICAL_LETTER -> Bytes.startAfterPadding(bytes, start, end) == end || bytes[start] == '?';
            case JULIAN_DAY, DOUBLE_TIMESTAMP ->
                Bytes.allAre(bytes, start, end, 0) || Bytes.allAre(bytes, start, end, ' ');
            case JULIAN_TIMESTAMP ->
                Bytes.allAre(bytes, start, Math.min(end, start + 4), 0) || Bytes.allAre(bytes, start, end, ' ');
            case SORTABLE_INTEGER, SORTABLE_DOUBLE -> Bytes.allAre(bytes, start, end, 0);
            // Harbour has no null, and reads zero as its empty time.
            case DAY_MILLIS -> !field.nullable() && Bytes.allAre(bytes, start, end, 0);
            case SIGNED, UNSIGNED, IEEE_DOUBLE, NEGATED_DOUBLE, GUID -> start == end;
            case PLAIN, PADDED_TEXT, EXACT_TEXT, PADDED_UTF16, EXACT_UTF16, BYTES -> false;
        };
    }

    /** Null if the bytes encode no value. */
    static @Nullable Object read(TableSchema schema, Column field, byte[] bytes, int start, int length) {
        int end = start + length;
        return switch (field.encoding()) {
            case PLAIN -> plain(field, bytes, start, end);
            case PADDED_TEXT -> text(schema.charset(), bytes, start, Bytes.endBeforePadding(bytes, start, end));
            case EXACT_TEXT -> TypedMemo.isOne(bytes, start, length) ? null : text(schema.charset(), bytes, start, end);
            case PADDED_UTF16 -> {
                String text = CodePages.UTF_16.decode(bytes, start, length);
                yield text == null ? null : withoutPadding(text);
            }
            case EXACT_UTF16 -> CodePages.UTF_16.decode(bytes, start, length);
            case BYTES -> Arrays.copyOfRange(bytes, start, end);
            case DIGITS -> {
                int first = Bytes.startAfterPadding(bytes, start, end);
                yield typed(field, Numbers.parse(bytes, first, Bytes.endBeforePadding(bytes, first, end)));
            }
            case DATE_DIGITS -> Calendars.date(bytes, start, Bytes.endBeforePadding(bytes, start, end) - start);
            case LOGICAL_LETTER -> logical(bytes[start]);
            case SIGNED -> scaled(field, Bytes.signed(bytes, start, length));
            case UNSIGNED -> {
                long value = Bytes.unsigned(bytes, start, length);
                yield value >= 0 ? scaled(field, value) : typed(field, new BigDecimal(Long.toUnsignedString(value)));
            }
            case SORTABLE_INTEGER ->
                scaled(field, (bigEndian(bytes, start, length) ^ Long.MIN_VALUE) >> (Long.SIZE - Byte.SIZE * length));
            case IEEE_DOUBLE -> Double.longBitsToDouble(Bytes.unsigned(bytes, start, length));
            case NEGATED_DOUBLE -> 0.0 - Double.longBitsToDouble(bigEndian(bytes, start, length));
            case SORTABLE_DOUBLE -> {
                long bits = bigEndian(bytes, start, length);
                yield Double.longBitsToDouble(bits < 0 ? bits ^ Long.MIN_VALUE : ~bits);
            }
            case JULIAN_DAY -> Calendars.date(Bytes.unsigned(bytes, start, length) - Calendars.JULIAN_EPOCH);
            case DAY_MILLIS -> Calendars.time(Bytes.unsigned(bytes, start, length));
            case JULIAN_TIMESTAMP ->
                length < 8
                        ? null
                        : Calendars.timestamp(
                                Bytes.unsigned(bytes, start, 4) - Calendars.JULIAN_EPOCH,
                                Bytes.unsigned(bytes, start + 4, 4));
            case DOUBLE_TIMESTAMP -> {
                long millis = (long) Double.longBitsToDouble(bigEndian(bytes, start, length));
                yield Calendars.timestamp(
                        millis / Calendars.MILLIS_PER_DAY - Calendars.DBASE_EPOCH, millis % Calendars.MILLIS_PER_DAY);
            }
            case GUID ->
                length < 16
                        ? null
                        : new UUID(
                                Bytes.unsigned(bytes, start, 4) << 32
                                        | Bytes.unsigned(bytes, start + 4, 2) << 16
                                        | Bytes.unsigned(bytes, start + 6, 2),
                                bigEndian(bytes, start + 8, 8));
        };
    }

    static String withoutPadding(String text) {
        int end = text.length();
        while (end > 0 && (text.charAt(end - 1) == ' ' || text.charAt(end - 1) == 0)) {
            end--;
        }
        return text.substring(0, end);
    }

    private static @Nullable Object plain(Column field, byte[] bytes, int start, int end) {
        return switch (field.type()) {
            case TEXT, MEMO -> text("UTF-8", bytes, start, end);
            case BINARY, BLOB -> Arrays.copyOfRange(bytes, start, end);
            case INTEGER, DECIMAL -> typed(field, Numbers.parse(bytes, start, end));
            case DOUBLE, BOOLEAN, DATE, TIME, TIMESTAMP, UUID ->
                ValueText.read(field.type(), new String(bytes, start, end - start, StandardCharsets.ISO_8859_1));
        };
    }

    private static @Nullable String text(String charset, byte[] bytes, int start, int end) {
        if (Bytes.isAscii(bytes, start, end)) {
            return new String(bytes, start, end - start, StandardCharsets.ISO_8859_1);
        }
        return charset.isEmpty() ? null : CodePages.named(charset).decode(bytes, start, end - start);
    }

    private static @Nullable Boolean logical(byte letter) {
        return switch (letter) {
            case 'T', 't', 'Y', 'y' -> Boolean.TRUE;
            case 'F', 'f', 'N', 'n' -> Boolean.FALSE;
            default -> null;
        };
    }

    private static @Nullable Object scaled(Column field, long unscaled) {
        return field.type() == ColumnType.INTEGER && field.scale() == 0
                ? Long.valueOf(unscaled)
                : typed(field, BigDecimal.valueOf(unscaled, field.scale()));
    }

    private static @Nullable Object typed(Column field, @Nullable BigDecimal number) {
        return number == null ? null : Coercion.to(field.type(), number);
    }

    /** The bytes at the top of a long, first byte highest. */
    private static long bigEndian(byte[] bytes, int start, int length) {
        return Long.reverseBytes(Bytes.unsigned(bytes, start, length));
    }

    static DirtyValueException dirty(TableSchema schema, Column field) {
        return switch (field.type()) {
            case INTEGER, DECIMAL, DOUBLE -> DirtyValueException.of(Dirt.BAD_NUMBER, schema, field);
            case DATE, TIME, TIMESTAMP -> DirtyValueException.of(Dirt.BAD_DATE, schema, field);
            case BOOLEAN -> DirtyValueException.of(Dirt.BAD_LOGICAL, schema, field);
            case TEXT, MEMO, BINARY, BLOB, UUID ->
                field.encoding().usesCodePage() && schema.charset().isEmpty()
                        ? (DirtyValueException)
                                new DirtyValueException(Dirt.BAD_TEXT, noCodePage(schema, field)).inTable(schema.name())
                        : DirtyValueException.of(Dirt.BAD_TEXT, schema, field);
        };
    }

    static Problem noCodePage(TableSchema schema, Column field) {
        return Code.UNKNOWN_CODE_PAGE.problem(
                "Column %s of table %s has text beyond ASCII, and the table does not state its code page."
                        .formatted(field.name(), schema.name()),
                "Set the table's encoding, such as cp850 for a DOS program or windows-1252 for a Windows one. For mirror and check, that is --encoding %s=cp850, or for the table of a folder target --target-encoding cp850."
                        .formatted(schema.name()));
    }
}
