package dev.millrace.flashback.timeline;

import dev.millrace.api.Flashback;
import dev.millrace.queue.CommitCounts;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Sums buckets into slots of a round length, which start at round times so that bars stay put as time goes on. */
final class TimelineBuilder implements BucketFiles.Visitor {
    private static final long[] ROUND_SECONDS = {
        1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400
    };
    private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

    private static final class Slot {
        final CommitCounts.Counts counts = new CommitCounts.Counts();
        long afterLsn = Long.MAX_VALUE;
        long toLsn;
    }

    private final long slotMillis;
    private final long startMillis;
    private final int slots;
    private final Map<String, Map<Integer, Slot>> tables = new HashMap<>();

    TimelineBuilder(Instant from, Instant to, int most) {
        slotMillis = slotMillis(from, to, most);
        startMillis = Math.floorDiv(from.toEpochMilli(), slotMillis) * slotMillis;
        slots = (int) ((to.toEpochMilli() - startMillis) / slotMillis) + 1;
    }

    private static long slotMillis(Instant from, Instant to, int most) {
        // Rounding the start down may take one slot more.
        long least = (to.toEpochMilli() - from.toEpochMilli()) / Math.max(1, most - 1) + 1;
        return LongStream.of(ROUND_SECONDS)
                .map(seconds -> 1000 * seconds)
                .filter(millis -> millis >= least)
                .findFirst()
                .orElse(Math.ceilDiv(least, DAY_MILLIS) * DAY_MILLIS);
    }

    long startMillis() {
        return startMillis;
    }

    long endMillis() {
        return startMillis + slots * slotMillis;
    }

    @Override
    public void visit(long afterLsn, long toLsn, long millis, String table, CommitCounts.Counts counts) {
        if (millis >= startMillis && millis < endMillis()) {
            Slot slot = tables.computeIfAbsent(table, _ -> new HashMap<>())
                    .computeIfAbsent((int) ((millis - startMillis) / slotMillis), _ -> new Slot());
            slot.counts.add(counts);
            slot.afterLsn = Math.min(slot.afterLsn, afterLsn);
            slot.toLsn = Math.max(slot.toLsn, toLsn);
        }
    }

    Flashback.Timeline build() {
        IdentityHashMap<Flashback.Lane, Long> totals = new IdentityHashMap<>();
        tables.forEach((table, filled) -> {
            List<Flashback.Bar> bars = filled.entrySet().stream()
                    .sorted(Map.Entry.comparingByKey())
                    .map(slot -> barOf(slot.getKey(), slot.getValue()))
                    .toList();
            totals.put(
                    new Flashback.Lane(table, bars),
                    bars.stream().mapToLong(Flashback.Bar::total).sum());
        });
        return new Flashback.Timeline(
                Instant.ofEpochMilli(startMillis),
                Duration.ofMillis(slotMillis),
                slots,
                totals.entrySet().stream()
                        .sorted(Map.Entry.<Flashback.Lane, Long>comparingByValue()
                                .reversed()
                                .thenComparing(lane -> lane.getKey().table()))
                        .map(Map.Entry::getKey)
                        .toList());
    }

    private static Flashback.Bar barOf(int index, Slot slot) {
        CommitCounts.Counts counts = slot.counts;
        return new Flashback.Bar(
                index, counts.inserts, counts.updates, counts.deletes, counts.others, slot.afterLsn, slot.toLsn);
    }
}
