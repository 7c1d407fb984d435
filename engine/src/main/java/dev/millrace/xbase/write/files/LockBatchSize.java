package dev.millrace.xbase.write.files;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.locks.LockSupport;

/** How many records to write under one lock, so that the lock is held for about ten milliseconds. */
final class LockBatchSize {
    private static final int MIN_RECORDS = 16;
    private static final int MAX_RECORDS = 4096;
    private static final int TIMES_THE_FASTEST = 3;
    private static final long PAUSE_NANOS = 50_000;
    private static final Duration TARGET_HOLD_TIME = Duration.ofMillis(10);

    private final InstantSource clock;
    private final boolean sharesTrips;
    private int size = MIN_RECORDS;
    private Instant started = Instant.EPOCH;
    private long fastestNanos = Long.MAX_VALUE;

    /**
     * @param sharesTrips whether a slice costs the same round trips to a server however many records it has. These alone
     *     may take ten milliseconds, so it may then take some times as long as the fastest
     */
    LockBatchSize(InstantSource clock, boolean sharesTrips) {
        this.clock = clock;
        this.sharesTrips = sharesTrips;
    }

    int size() {
        return size;
    }

    void locked() {
        started = clock.instant();
    }

    /** Whether to stage no more records, since these cost more than the last ones did. */
    boolean isOver() {
        return Duration.between(started, clock.instant()).toNanos() > targetNanos();
    }

    void unlocked(int written) {
        long nanos = Math.max(1, Duration.between(started, clock.instant()).toNanos());
        fastestNanos = Math.min(fastestNanos, nanos);
        if (written == size || nanos > targetNanos()) {
            size = Math.clamp(Math.min(2L * size, written * targetNanos() / nanos), MIN_RECORDS, MAX_RECORDS);
        }
        // A program that waits for the lock should get it before we ask again.
        if (nanos > TARGET_HOLD_TIME.toNanos() / 4) {
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    private long targetNanos() {
        boolean measured = sharesTrips && fastestNanos < Long.MAX_VALUE;
        return Math.max(TARGET_HOLD_TIME.toNanos(), measured ? TIMES_THE_FASTEST * fastestNanos : 0);
    }
}
