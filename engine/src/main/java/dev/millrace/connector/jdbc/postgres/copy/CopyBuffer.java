package dev.millrace.connector.jdbc.postgres.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.connector.jdbc.model.SqlType;
import dev.millrace.connector.jdbc.model.StoredValues;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.ByteConverter;

/** Cells in the binary format of COPY: each is its length in four bytes and then its value, highest byte first. */
final class CopyBuffer {
    /** PostgreSQL counts from 2000-01-01. */
    private static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();

    private static final long MICROS_PER_DAY = 86_400_000_000L;
    private static final int NUMERIC_BASE = 10_000;
    private static final int NUMERIC_NEGATIVE = 0x4000;
    private static final int[] TO_WHOLE_GROUP = {1, 1000, 100, 10};

    private ByteBuffer bytes;

    CopyBuffer(int capacity) {
        bytes = ByteBuffer.allocate(capacity);
    }

    int size() {
        return bytes.position();
    }

    /** The buffer, with room for so many more bytes. */
    ByteBuffer room(int more) {
        if (bytes.remaining() < more) {
            bytes = ByteBuffer.allocate(bytes.capacity() + Math.max(more, bytes.capacity() / 2))
                    .put(bytes.flip());
        }
        return bytes;
    }

    /** Adds a value that {@link StoredValues} has brought to the type. */
    void value(SqlType type, @Nullable Object value) {
        switch (value) {
            case null -> room(Integer.BYTES).putInt(-1);
            case String text -> raw(text.getBytes(UTF_8));
            case byte[] raw -> raw(raw);
            case Long number -> whole((SqlType.Whole) type, number);
            case BigDecimal number -> raw(ByteConverter.numeric(number));
            case Double number
            when type instanceof SqlType.Floating(int digits, boolean _) && digits == SqlType.FLOAT_DIGITS ->
                cell(Float.BYTES).putFloat(number.floatValue());
            case Double number -> cell(Double.BYTES).putDouble(number);
            case Boolean truth -> logical(truth);
            case LocalDate date -> date(date);
            case LocalTime time -> cell(Long.BYTES).putLong(micros(time));
            case LocalDateTime moment ->
                cell(Long.BYTES)
                        .putLong((moment.toLocalDate().toEpochDay() - EPOCH_DAY) * MICROS_PER_DAY
                                + micros(moment.toLocalTime()));
            case UUID id ->
                cell(2 * Long.BYTES).putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
            default -> throw new IllegalArgumentException(value.getClass().getName());
        }
    }

    void whole(SqlType.Whole type, long number) {
        if (type.max() == Short.MAX_VALUE) {
            cell(Short.BYTES).putShort((short) number);
        } else if (type.max() == Integer.MAX_VALUE) {
            cell(Integer.BYTES).putInt((int) number);
        } else {
            cell(Long.BYTES).putLong(number);
        }
    }

    /** Adds a numeric of at most 15 digits: groups of four, counted from the point. */
    void decimal(long unscaled, int scale) {
        long rest = Math.abs(unscaled) * TO_WHOLE_GROUP[scale % 4];
        int groups = 0;
        for (long left = rest; left > 0; left /= NUMERIC_BASE) {
            groups++;
        }
        int weight = groups == 0 ? 0 : groups - Math.ceilDiv(scale, 4) - 1;
        // As the server writes it, so that the two can be compared.
        for (; groups > 0 && rest % NUMERIC_BASE == 0; groups--) {
            rest /= NUMERIC_BASE;
        }
        ByteBuffer out = cell((4 + groups) * Short.BYTES)
                .putShort((short) groups)
                .putShort((short) weight)
                .putShort((short) (unscaled < 0 ? NUMERIC_NEGATIVE : 0))
                .putShort((short) scale);
        int first = out.position();
        for (int i = groups - 1; i >= 0; i--, rest /= NUMERIC_BASE) {
            out.putShort(first + i * Short.BYTES, (short) (rest % NUMERIC_BASE));
        }
        out.position(first + groups * Short.BYTES);
    }

    void logical(boolean truth) {
        cell(1).put((byte) (truth ? 1 : 0));
    }

    void date(LocalDate date) {
        cell(Integer.BYTES).putInt((int) (date.toEpochDay() - EPOCH_DAY));
    }

    private void raw(byte[] value) {
        cell(value.length).put(value);
    }

    private ByteBuffer cell(int length) {
        return room(Integer.BYTES + length).putInt(length);
    }

    private static long micros(LocalTime time) {
        return time.toNanoOfDay() / 1000;
    }
}
