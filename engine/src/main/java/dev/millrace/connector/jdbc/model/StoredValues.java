package dev.millrace.connector.jdbc.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.ColumnType;
import dev.millrace.change.Values;
import dev.millrace.connector.jdbc.model.SqlType.Binary;
import dev.millrace.connector.jdbc.model.SqlType.Decimal;
import dev.millrace.connector.jdbc.model.SqlType.Flexible;
import dev.millrace.connector.jdbc.model.SqlType.Floating;
import dev.millrace.connector.jdbc.model.SqlType.Logical;
import dev.millrace.connector.jdbc.model.SqlType.Temporal;
import dev.millrace.connector.jdbc.model.SqlType.Text;
import dev.millrace.connector.jdbc.model.SqlType.Unsupported;
import dev.millrace.connector.jdbc.model.SqlType.Uuid;
import dev.millrace.connector.jdbc.model.SqlType.Whole;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import org.jspecify.annotations.Nullable;

/** Brings a value to a column's type exactly or not at all. Left to themselves, databases round and cut in silence. */
public final class StoredValues {

    private StoredValues() {}

    /** Null if the type cannot hold the value. */
    public static @Nullable Object of(SqlType type, Object value) {
        return switch (type) {
            case Text text ->
                text(text, format(value instanceof BigDecimal number ? number.stripTrailingZeros() : value));
            case Binary(long limit, boolean padded) ->
                value instanceof byte[] bytes && (padded ? bytes.length == limit : bytes.length <= limit)
                        ? bytes
                        : null;
            case Whole whole -> whole(whole, value);
            case Decimal decimal -> decimal(decimal, value);
            case Floating floating -> floating(floating, value);
            case Temporal temporal -> temporal(temporal, value);
            case Flexible(boolean untyped) -> flexible(untyped, value);
            case Logical _, Uuid _ -> value;
            case Unsupported _ -> null;
        };
    }

    /** A value as all three databases read it. */
    public static String format(Object value) {
        String text = Values.format(value);
        return value instanceof LocalDateTime ? text.replace('T', ' ') : text;
    }

    private static @Nullable String text(Text type, String text) {
        long length = type.countsBytes() ? text.getBytes(UTF_8).length : text.codePointCount(0, text.length());
        return length <= type.limit() && !(type.padded() && text.endsWith(" ")) ? text : null;
    }

    private static @Nullable BigDecimal exact(Object value) {
        return switch (value) {
            case BigDecimal number -> number;
            case Long number -> BigDecimal.valueOf(number);
            case Double number when Double.isFinite(number) -> BigDecimal.valueOf(number);
            case Boolean truth -> truth ? BigDecimal.ONE : BigDecimal.ZERO;
            default -> null;
        };
    }

    private static @Nullable Long whole(Whole type, Object value) {
        BigDecimal number = exact(value);
        if (number == null || (number.scale() > 0 && number.stripTrailingZeros().scale() > 0)) {
            return null;
        }
        boolean fits = number.compareTo(BigDecimal.valueOf(type.min())) >= 0
                && number.compareTo(BigDecimal.valueOf(type.max())) <= 0;
        return fits ? number.longValue() : null;
    }

    private static @Nullable BigDecimal decimal(Decimal type, Object value) {
        BigDecimal number = exact(value);
        if (number == null || number.signum() == 0) {
            return number;
        }
        boolean rounds =
                number.scale() > type.scale() && number.stripTrailingZeros().scale() > type.scale();
        return rounds || number.precision() - number.scale() > type.whole() ? null : number;
    }

    private static @Nullable Double floating(Floating type, Object value) {
        if (value instanceof Double number && (type.digits() >= SqlType.DOUBLE_DIGITS || !Double.isFinite(number))) {
            return Double.isFinite(number) || !type.finiteOnly() ? number : null;
        }
        BigDecimal number = exact(value);
        if (number == null || number.stripTrailingZeros().precision() > type.digits()) {
            return null;
        }
        // Very large and very small numbers lose digits, or all of them.
        double size = Math.abs(number.doubleValue());
        boolean single = type.digits() < SqlType.DOUBLE_DIGITS;
        boolean inRange = size >= (single ? Float.MIN_NORMAL : Double.MIN_NORMAL)
                && size <= (single ? Float.MAX_VALUE : Double.MAX_VALUE);
        return inRange || number.signum() == 0 ? number.doubleValue() : null;
    }

    private static @Nullable Object temporal(Temporal type, Object value) {
        long nanosPerStep = (long) Math.pow(10, 9 - type.fraction());
        if (value instanceof LocalTime time) {
            return time.toNanoOfDay() % nanosPerStep == 0 ? time : null;
        }
        LocalDateTime moment = value instanceof LocalDate date ? date.atStartOfDay() : (LocalDateTime) value;
        if (moment.getYear() < 1 || moment.getYear() > 9999) {
            return null;
        }
        if (type.kind() == ColumnType.DATE) {
            return moment.toLocalTime().equals(LocalTime.MIDNIGHT) ? moment.toLocalDate() : null;
        }
        return moment.toLocalTime().toNanoOfDay() % nanosPerStep == 0 ? moment : null;
    }

    /** A decimal is a number where an integer or a double holds it exactly, and is otherwise text. */
    private static @Nullable Object flexible(boolean untyped, Object value) {
        if (!(value instanceof Number)) {
            return value;
        }
        Object number = value instanceof Double ? null : whole(Whole.signed(Long.BYTES), value);
        if (number == null) {
            number = floating(new Floating(SqlType.DOUBLE_DIGITS, true), value);
        }
        return number == null && untyped && value instanceof BigDecimal decimal
                ? format(decimal.stripTrailingZeros())
                : number;
    }
}
