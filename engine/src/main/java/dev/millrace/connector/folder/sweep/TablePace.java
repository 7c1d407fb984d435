package dev.millrace.connector.folder.sweep;

import dev.millrace.connector.folder.read.FileWatch;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.SequencedSet;

/** How much of one table a look may read, and where and how often the table has changed lately. */
final class TablePace {
    private static final Duration BUSY_FOR = Duration.ofMinutes(10);
    private static final Duration MAX_SAVINGS = Duration.ofSeconds(8);

    private final SweepLimits limits;
    private final SequencedSet<Integer> recentBlocks = new LinkedHashSet<>();
    private boolean trusted = true;
    private long bytes;
    private long granted;
    private Duration saved = Duration.ZERO;
    private Duration step = Duration.ZERO;
    private Instant grantedAt = Instant.EPOCH;
    private Instant changedAt = Instant.EPOCH;
    // Counts the changes, each with half its weight after BUSY_FOR.
    private double activity;

    TablePace(SweepLimits limits) {
        this.limits = limits;
    }

    /** The size of its files, and whether their times show every write. */
    void describe(long size, boolean timesShowWrites) {
        bytes = size;
        trusted = timesShowWrites;
    }

    boolean isTrusted() {
        return trusted;
    }

    boolean isLarge() {
        return bytes > limits.smallBytes();
    }

    void beginPass(Duration sinceLast) {
        granted = 0;
        step = sinceLast;
        saved = saved.compareTo(MAX_SAVINGS) < 0 ? saved.plus(sinceLast) : saved;
    }

    /** Gives the table its turn in this pass, and returns what that costs. */
    long grant(long slice, Instant now) {
        grantedAt = now;
        granted = isLarge() ? slice : Long.MAX_VALUE;
        return limits.lookBytes() + Math.min(bytes, isLarge() ? slice + nearBytes() : bytes);
    }

    boolean hasTurn() {
        return granted > 0;
    }

    /**
     * How many bytes a look may read besides the tail and the recent blocks. If that is all of the table, it is read
     * whole.
     *
     * @param size what a whole look would read
     * @param catchingUp whether the table has changed since it was last read through
     */
    long spend(long size, boolean catchingUp) {
        if (!trusted || !catchingUp) {
            return size - nearBytes() <= granted ? Long.MAX_VALUE : granted;
        }
        long rate = limits.catchUpBytesPerSecond();
        boolean whole = size <= Math.max(limits.smallBytes(), RereadBudget.bytesIn(saved, rate));
        saved = Duration.ZERO;
        return whole ? Long.MAX_VALUE : Math.max(limits.sliceBytes(), RereadBudget.bytesIn(step, rate));
    }

    /** How long the table takes to read at a rate. */
    Duration timeToRead(long bytesPerSecond) {
        return Duration.ofMillis(1000 * bytes / bytesPerSecond);
    }

    long tailBytes() {
        return limits.tailBytes(trusted);
    }

    void noteChange(Instant now) {
        double age = (double) Duration.between(changedAt, now).abs().toSeconds() / BUSY_FOR.toSeconds();
        activity = 1 + activity * Math.pow(0.5, age);
        changedAt = now;
    }

    void noteChangeIn(int block) {
        recentBlocks.addLast(block);
        while (recentBlocks.size() > limits.recentBlocks(trusted)) {
            recentBlocks.removeFirst();
        }
    }

    BitSet recentBlocks() {
        BitSet blocks = new BitSet();
        recentBlocks.forEach(blocks::set);
        return blocks;
    }

    boolean isBusy(Instant now) {
        return !FileWatch.apart(changedAt, now, BUSY_FOR);
    }

    /** Grows with the time since its last turn, and faster the more often the table changes. */
    double urgency(Instant now) {
        double waited = Duration.between(grantedAt, now).abs().toMillis();
        return isBusy(now) ? waited * (1 + Math.log(activity)) : waited;
    }

    private long nearBytes() {
        return tailBytes() + (long) recentBlocks.size() * limits.digestBytes();
    }
}
