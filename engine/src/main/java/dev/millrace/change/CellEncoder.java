package dev.millrace.change;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Turns a value into a cell's bytes, or null for a real null. */
final class CellEncoder {
    private final TableSchema schema;
    private final Column field;

    private CellEncoder(TableSchema schema, Column field) {
        this.schema = schema;
        this.field = field;
    }

    static byte @Nullable [] encode(TableSchema schema, int column, @Nullable Object value) {
        Column field = schema.column(column);
        if (value == null) {
            return field.nullable() ? null : blank(field);
        }
        return new CellEncoder(schema, field).bytesOf(value);
    }

    /** What a field holds before anything is assigned to it. Null where there is no such state but a real null. */
    static byte @Nullable [] blank(Column field) {
        return switch (field.encoding()) {
            case PLAIN -> null;
            case PADDED_TEXT, EXACT_TEXT, PADDED_UTF16, EXACT_UTF16, BYTES, DIGITS -> new byte[0];
            case DATE_DIGITS -> ascii("        ");
            case LOGICAL_LETTER -> ascii(" ");
            case SIGNED,
                    UNSIGNED,
                    SORTABLE_INTEGER,
                    IEEE_DOUBLE,
                    SORTABLE_DOUBLE,
                    NEGATED_DOUBLE,
                    JULIAN_DAY,
                    DAY_MILLIS,
                    JULIAN_TIMESTAMP,
                    DOUBLE_TIMESTAMP,
                    GUID -> new byte[field.length()];
        };
    }

    /** Whether a column can say "no value" without a real null. */
    static boolean hasBlank(Column field) {
        byte[] blank = blank(field);
        return blank != null && CellDecoder.isBlank(field, blank, 0, blank.length);
    }

    static void requireRoom(TableSchema schema, Column field, int bytes) {
        if (!Values.holdsBytes(field, bytes)) {
            throw Values.doesNotFit(schema, field, "it is longer than the column's length of " + field.length());
        }
    }

    private byte[] bytesOf(Object given) {
        Object value = Coercion.to(field.type(), given);
        if (value == null) {
            throw unfit("it takes " + ValueText.form(field.type()));
        }
        return switch (field.encoding()) {
            case PLAIN -> value instanceof byte[] bytes ? bytes : encoded(CodePages.UTF_8, ValueText.write(value));
            case PADDED_TEXT -> bounded(text(CellDecoder.withoutPadding((String) value)));
            case EXACT_TEXT -> bounded(text((String) value));
            case PADDED_UTF16 -> bounded(encoded(CodePages.UTF_16, CellDecoder.withoutPadding((String) value)));
            case EXACT_UTF16 -> bounded(encoded(CodePages.UTF_16, (String) value));
            case BYTES -> bounded((byte[]) value);
            case DIGITS -> digits(atScale(value).toPlainString());
            case DATE_DIGITS -> ascii(DateTimeFormatter.BASIC_ISO_DATE.format(held((LocalDate) value)));
            case LOGICAL_LETTER -> ascii((Boolean) value ? "T" : "F");
            case SIGNED -> Bytes.littleEndian(unscaled(value, true), field.length());
            case UNSIGNED -> Bytes.littleEndian(unscaled(value, false), field.length());
            case SORTABLE_INTEGER ->
                bigEndian(unscaled(value, true) << (Long.SIZE - Byte.SIZE * field.length()) ^ Long.MIN_VALUE);
            case IEEE_DOUBLE -> Bytes.littleEndian(Double.doubleToRawLongBits((Double) value), Double.BYTES);
            case NEGATED_DOUBLE -> bigEndian(Double.doubleToRawLongBits(-(Double) value));
            case SORTABLE_DOUBLE -> {
                long bits = Double.doubleToRawLongBits((Double) value);
                yield bigEndian(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE);
            }
            case JULIAN_DAY ->
                Bytes.littleEndian(held((LocalDate) value).toEpochDay() + Calendars.JULIAN_EPOCH, field.length());
            case DAY_MILLIS -> Bytes.littleEndian(millis((LocalTime) value), field.length());
            case JULIAN_TIMESTAMP -> {
                LocalDateTime moment = (LocalDateTime) value;
                long day = held(moment.toLocalDate()).toEpochDay() + Calendars.JULIAN_EPOCH;
                yield Bytes.littleEndian(millis(moment.toLocalTime()) << 32 | day, Long.BYTES);
            }
            case DOUBLE_TIMESTAMP -> {
                LocalDateTime moment = (LocalDateTime) value;
                long day = held(moment.toLocalDate()).toEpochDay() + Calendars.DBASE_EPOCH;
                yield bigEndian(Double.doubleToLongBits(
                        (double) (day * Calendars.MILLIS_PER_DAY + millis(moment.toLocalTime()))));
            }
            case GUID -> guid((UUID) value);
        };
    }

    private byte[] text(String text) {
        if (!schema.charset().isEmpty()) {
            return encoded(CodePages.named(schema.charset()), text);
        }
        byte[] bytes = CodePages.named("US-ASCII").encode(text);
        if (bytes == null) {
            throw new ProblemException(CellDecoder.noCodePage(schema, field)).inTable(schema.name());
        }
        return bytes;
    }

    private byte[] encoded(CodePage codePage, String text) {
        byte[] bytes = codePage.encode(text);
        if (bytes == null) {
            throw unfit("it has a character that %s lacks".formatted(codePage.name()));
        }
        return bytes;
    }

    private byte[] bounded(byte[] bytes) {
        requireRoom(schema, field, bytes.length);
        return bytes;
    }

    private byte[] digits(String number) {
        // FoxPro fits a fraction into N(3,2) by leaving out the zero before the point.
        boolean tight = number.length() == field.length() + 1;
        return bounded(ascii(tight ? number.replaceFirst("^(-?)0\\.", "$1.") : number));
    }

    private BigDecimal atScale(Object value) {
        BigDecimal number = Numbers.exact(value);
        if (number == null) {
            throw unfit("it is no finite number");
        }
        try {
            return number.setScale(field.scale(), RoundingMode.UNNECESSARY);
        } catch (ArithmeticException inexact) {
            throw unfit("it has more than %d digits after the point".formatted(field.scale()));
        }
    }

    private long unscaled(Object value, boolean signed) {
        BigInteger number = atScale(value).unscaledValue();
        int bits = Byte.SIZE * field.length() - (signed ? 1 : 0);
        if (number.bitLength() > bits || (!signed && number.signum() < 0)) {
            throw unfit("it is outside the range of %d bytes".formatted(field.length()));
        }
        return number.longValue();
    }

    private LocalDate held(LocalDate date) {
        if (!Calendars.holds(date.toEpochDay())) {
            throw unfit("its year is not between 1 and 9999");
        }
        return date;
    }

    private long millis(LocalTime time) {
        if (time.toNanoOfDay() % Calendars.NANOS_PER_MILLI != 0) {
            throw unfit("it is finer than a millisecond");
        }
        return time.toNanoOfDay() / Calendars.NANOS_PER_MILLI;
    }

    private byte[] bigEndian(long topAligned) {
        return Bytes.littleEndian(Long.reverseBytes(topAligned), field.length());
    }

    private static byte[] guid(UUID id) {
        long high = id.getMostSignificantBits();
        return ByteBuffer.allocate(16)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt((int) (high >>> 32))
                .putShort((short) (high >>> 16))
                .putShort((short) high)
                .order(ByteOrder.BIG_ENDIAN)
                .putLong(id.getLeastSignificantBits())
                .array();
    }

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }

    private ProblemException unfit(String reason) {
        return Values.doesNotFit(schema, field, reason);
    }
}
