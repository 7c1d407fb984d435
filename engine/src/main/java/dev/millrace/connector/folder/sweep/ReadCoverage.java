package dev.millrace.connector.folder.sweep;

import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** When each run of a table's records was last read. The last run includes any records that are added. Immutable. */
final class ReadCoverage {
    /** The start of a pass. Passes are compared by number, since a clock may stand still or go back. */
    record Moment(long pass, Instant time) {
        static final Moment NEVER = new Moment(0, Instant.EPOCH);

        Moment orEarlier(Moment other) {
            return pass <= other.pass ? this : other;
        }

        Moment orLater(Moment other) {
            return pass >= other.pass ? this : other;
        }
    }

    static final long END = Long.MAX_VALUE;
    static final ReadCoverage NONE = new ReadCoverage(new TreeMap<>(Map.of(1L, Moment.NEVER)));

    private final NavigableMap<Long, Moment> byFirstRecord;
    private final Moment oldest;

    private ReadCoverage(NavigableMap<Long, Moment> byFirstRecord) {
        this.byFirstRecord = byFirstRecord;
        this.oldest = Collections.min(byFirstRecord.values(), Comparator.comparingLong(Moment::pass));
    }

    /** With the records from {@code first} up to but not including {@code end} read at a moment. */
    ReadCoverage with(long first, long end, Moment moment) {
        if (first >= end) {
            return this;
        }
        NavigableMap<Long, Moment> next = new TreeMap<>(byFirstRecord);
        if (end != END) {
            next.put(end, Objects.requireNonNull(next.floorEntry(end)).getValue());
        }
        next.subMap(first, end).clear();
        next.put(first, moment);
        return new ReadCoverage(next);
    }

    Moment oldest() {
        return oldest;
    }
}
