package dev.millrace.queue;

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
}
