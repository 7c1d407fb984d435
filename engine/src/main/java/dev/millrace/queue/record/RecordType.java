package dev.millrace.queue.record;

/** What a record holds. The numbers are stored; the first six are OpenADS's. */
public enum RecordType {
    UNKNOWN(0),
    INSERT(1),
    UPDATE(2),
    DELETE(3),
    TX_BEGIN(4),
    TX_COMMIT(5),
    TX_ABORT(6),
    SCHEMA(7),
    TRUNCATE(8),
    ALTER(9),
    CONTINUATION(10),
    ANCHOR(11),
    OLD_ROW(12),
    OLD_ROWS_END(13),
    PACK(14);

    private static final RecordType[] BY_NUMBER = values();

    private final byte number;

    RecordType(int number) {
        this.number = (byte) number;
    }

    static RecordType of(byte number) {
        return number > 0 && number < BY_NUMBER.length ? BY_NUMBER[number] : UNKNOWN;
    }

    byte number() {
        return number;
    }

    /** Whether it is for readers of history alone. */
    public boolean isNote() {
        return this == OLD_ROW || this == OLD_ROWS_END || this == PACK;
    }

    public boolean isRow() {
        return this == INSERT || this == UPDATE || this == DELETE;
    }
}
