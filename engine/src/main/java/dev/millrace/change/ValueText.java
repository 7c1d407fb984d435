package dev.millrace.change;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Values as text, both ways. */
final class ValueText {
    private static final Pattern HEX_PREFIX = Pattern.compile("^(0[xX]|\\\\x)");
    private static final int UUID_LENGTH = 36;

    private ValueText() {}

    static String write(Object value) {
        return switch (value) {
            case String text -> text;
            case BigDecimal number -> number.toPlainString();
            case Double number
            when Double.isFinite(number) && number != 0 ->
                BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
            case Double number when number == 0 -> number.equals(-0.0) ? "-0" : "0";
            case byte[] bytes -> HexFormat.of().formatHex(bytes);
            case LocalTime time -> DateTimeFormatter.ISO_LOCAL_TIME.format(time);
            case LocalDateTime moment -> DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(moment);
            default -> value.toString();
        };
    }

    /** Null if the text is no value of this type. */
    static @Nullable Object read(ColumnType type, String text) {
        String bare = text.strip();
        try {
            return switch (type) {
                case TEXT, MEMO -> text;
                case BINARY, BLOB ->
                    HexFormat.of().parseHex(HEX_PREFIX.matcher(bare).replaceFirst(""));
                case INTEGER, DECIMAL -> {
                    BigDecimal number = Numbers.parse(bare);
                    yield number == null ? null : Coercion.to(type, number);
                }
                case DOUBLE -> floating(bare);
                case BOOLEAN -> logical(bare);
                case DATE -> date(bare);
                case TIME -> LocalTime.parse(bare);
                case TIMESTAMP ->
                    bare.contains(":")
                            ? LocalDateTime.parse(withoutUtc(bare).replace(' ', 'T'))
                            : date(bare).atStartOfDay();
                case UUID -> bare.length() == UUID_LENGTH ? UUID.fromString(bare) : null;
            };
        } catch (IllegalArgumentException | DateTimeException noValue) {
            return null;
        }
    }

    /** What {@link #read} expects, to complete "It takes ...". */
    static String form(ColumnType type) {
        return switch (type) {
            case TEXT, MEMO -> "text";
            case BINARY, BLOB -> "bytes in hex, such as 0a1bff";
            case INTEGER -> "a whole number, such as 42";
            case DECIMAL, DOUBLE -> "a number, such as -12.50";
            case BOOLEAN -> "true or false";
            case DATE -> "a date, such as 2024-12-31";
            case TIME -> "a time, such as 23:59:00";
            case TIMESTAMP -> "a date and time, such as 2024-12-31 23:59:00";
            case UUID -> "a UUID, such as 123e4567-e89b-12d3-a456-426614174000";
        };
    }

    /** PostgreSQL's moments with a time zone come in UTC. */
    private static String withoutUtc(String moment) {
        return moment.endsWith("+00") ? moment.substring(0, moment.length() - "+00".length()) : moment;
    }

    private static LocalDate date(String text) {
        return text.length() == 8 ? LocalDate.parse(text, DateTimeFormatter.BASIC_ISO_DATE) : LocalDate.parse(text);
    }

    private static @Nullable Double floating(String text) {
        if (text.equals("NaN") || text.equals("Infinity") || text.equals("-Infinity")) {
            return Double.valueOf(text);
        }
        // Double would also take "1d" and "0x1p3", and make 1e999 infinite.
        return Numbers.parse(text) != null && Double.isFinite(Double.parseDouble(text)) ? Double.valueOf(text) : null;
    }

    private static @Nullable Boolean logical(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", ".t.", "yes", "y", "1" -> Boolean.TRUE;
            case "false", "f", ".f.", "no", "n", "0" -> Boolean.FALSE;
            default -> null;
        };
    }
}
