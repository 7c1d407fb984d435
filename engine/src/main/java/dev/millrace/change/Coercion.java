package dev.millrace.change;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Brings a value to the Java type of a column, where that loses nothing. */
final class Coercion {
    private Coercion() {}

    /** Null if a column of this type cannot hold the value exactly. */
    static @Nullable Object to(ColumnType type, Object value) {
        if (value instanceof String text && type != ColumnType.TEXT && type != ColumnType.MEMO) {
            return type == ColumnType.BINARY || type == ColumnType.BLOB ? null : ValueText.read(type, text);
        }
        return switch (type) {
            case TEXT, MEMO -> value instanceof byte[] ? null : ValueText.write(value);
            case BINARY, BLOB -> value instanceof byte[] ? value : null;
            case DECIMAL -> Numbers.exact(value);
            case INTEGER -> value instanceof Long ? value : narrowed(value, Numbers::whole);
            case DOUBLE -> value instanceof Double ? value : narrowed(value, Numbers::floating);
            case BOOLEAN -> value instanceof Boolean ? value : null;
            case DATE ->
                switch (value) {
                    case LocalDate date -> date;
                    case LocalDateTime moment
                    when moment.toLocalTime().equals(LocalTime.MIDNIGHT) -> moment.toLocalDate();
                    default -> null;
                };
            case TIME -> value instanceof LocalTime ? value : null;
            case TIMESTAMP ->
                switch (value) {
                    case LocalDateTime moment -> moment;
                    case LocalDate date -> date.atStartOfDay();
                    default -> null;
                };
            case UUID -> value instanceof UUID ? value : null;
        };
    }

    private static @Nullable Object narrowed(Object value, Function<BigDecimal, @Nullable Object> narrow) {
        BigDecimal number = Numbers.exact(value);
        return number == null ? null : narrow.apply(number);
    }
}
