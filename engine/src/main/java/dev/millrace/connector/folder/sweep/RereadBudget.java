package dev.millrace.connector.folder.sweep;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.stream.Collectors;

/**
 * Shares so many bytes a second among tables that are read again although their times have not moved. Tables that
 * changed lately get two thirds of it, the busiest most often. The rest keeps any table from going unread.
 */
final class RereadBudget {
    private static final Duration MAX_SAVINGS = Duration.ofSeconds(2);
    private static final int BUSY_TO_IDLE = 2;

    private final SweepLimits limits;
    private final long bytesPerSecond;
    private final Duration period;
    // Below zero after a table that was read whole.
    private long credit;
    // How far the busy tables are ahead of their share.
    private long busyLead;

    /** No table is read again sooner than {@code period} after its last complete look. */
    RereadBudget(SweepLimits limits, long bytesPerSecond, Duration period) {
        this.limits = limits;
        this.bytesPerSecond = bytesPerSecond;
        this.period = period;
    }

    static long bytesIn(Duration time, long bytesPerSecond) {
        return (long) (time.toNanos() / 1e9 * bytesPerSecond);
    }

    /** Gives some of the tables their turn in this pass, out of what has been earned in {@code step}. */
    void grant(List<WatchedTable> tables, Duration step, Instant now) {
        long earned = bytesIn(step, bytesPerSecond);
        credit = Math.min(credit + earned, Math.max(earned, bytesIn(MAX_SAVINGS, bytesPerSecond)));
        if (credit <= 0) {
            return;
        }
        List<WatchedTable> due = tables.stream()
                .filter(table -> table.isDueForReread(now, period, bytesPerSecond))
                .sorted(Comparator.comparingDouble(table -> -table.pace().urgency(now)))
                .toList();
        Queue<WatchedTable> busy = those(due, true, now);
        Queue<WatchedTable> idle = those(due, false, now);
        long slice = Math.max(limits.sliceBytes(), earned / Math.max(1, due.size()));
        while (credit > 0 && !(busy.isEmpty() && idle.isEmpty())) {
            boolean contested = !busy.isEmpty() && !idle.isEmpty();
            boolean toBusy = contested ? busyLead <= 0 : idle.isEmpty();
            long cost = (toBusy ? busy : idle).remove().pace().grant(slice, now);
            credit -= cost;
            if (contested) {
                busyLead += toBusy ? cost : -BUSY_TO_IDLE * cost;
            }
        }
    }

    private static Queue<WatchedTable> those(List<WatchedTable> tables, boolean busy, Instant now) {
        return tables.stream()
                .filter(table -> table.pace().isBusy(now) == busy)
                .collect(Collectors.toCollection(ArrayDeque::new));
    }
}
