package dev.millrace.queue;

import dev.millrace.change.Code;
import java.time.Duration;

/**
 * How much a queue keeps.
 *
 * @param segmentBytes the size at which the next transaction starts a new segment; at twice that, one under way does
 * @param mostBytes the size at which the oldest segments go, though somebody needs them
 * @param grace how long segments that nobody needs are kept, for targets that are restored from a backup
 */
public record QueueLimits(long segmentBytes, long mostBytes, Duration grace) {
    public static final QueueLimits DEFAULT = new QueueLimits(8L << 20, 10L << 30, Duration.ofDays(1));

    /** The defaults, but for what the system properties {@code millrace.queue.*} say. */
    public static QueueLimits configured() {
        return new QueueLimits(
                DEFAULT.segmentBytes,
                property("megabytes", DEFAULT.mostBytes >> 20) << 20,
                Duration.ofMinutes(property("minutes", DEFAULT.grace.toMinutes())));
    }

    // A mistyped limit must not quietly become the default, which may be smaller.
    private static long property(String unit, long otherwise) {
        String name = "millrace.queue." + unit;
        String value = System.getProperty(name, Long.toString(otherwise));
        if (!value.matches("[1-9]\\d{0,8}")) {
            throw Code.INVALID_ARGUMENT.exception(
                    "%s is no number of %s.".formatted(name, unit), "Give a whole number from 1 to 999999999.");
        }
        return Long.parseLong(value);
    }
}
