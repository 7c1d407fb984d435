package dev.millrace.change;

/** What a column's values mean, whatever bytes hold them. Each names the Java type of a decoded value. */
public enum ColumnType {
    /** {@link String} of at most the column's length. */
    TEXT,
    /** {@link String} of any length. */
    MEMO,
    /** {@code byte[]} of at most the column's length. */
    BINARY,
    /** {@code byte[]} of any length. */
    BLOB,
    /** {@link Long}; the column's length is its width in bytes. */
    INTEGER,
    /** {@link java.math.BigDecimal}. */
    DECIMAL,
    /** {@link Double}. */
    DOUBLE,
    /** {@link Boolean}. */
    BOOLEAN,
    /** {@link java.time.LocalDate}. */
    DATE,
    /** {@link java.time.LocalTime}. */
    TIME,
    /** {@link java.time.LocalDateTime}. */
    TIMESTAMP,
    /** {@link java.util.UUID}. */
    UUID
}
