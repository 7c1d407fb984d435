package dev.millrace.xbase.lock;

/** One way of placing a table's header lock and record locks. */
enum RecordArea {
    CLIPPER(1_000_000_000L),
    FOXPRO_UNINDEXED(0x40000000L),
    FOXPRO(0x7FFFFFFEL),
    EXTENDED(4_000_000_000L),
    HARBOUR_64(0x7F00000000000000L);

    private final long header;

    RecordArea(long header) {
        this.header = header;
    }

    ByteRange header() {
        return ByteRange.at(header);
    }

    /** Whether a file of this size has data where the area begins. */
    boolean liesIn(long size) {
        return size > header;
    }

    /** The range that covers {@code count} records from {@code first} on, and no other record. */
    ByteRange records(long first, long count, long headerLength, int recordLength) {
        return switch (this) {
            case CLIPPER, EXTENDED, HARBOUR_64 -> new ByteRange(header + first, count);
            case FOXPRO -> new ByteRange(header - first - count + 1, count);
            case FOXPRO_UNINDEXED ->
                new ByteRange(header + headerLength + (first - 1) * recordLength, (count - 1) * recordLength + 1);
        };
    }
}
