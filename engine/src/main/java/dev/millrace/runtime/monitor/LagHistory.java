package dev.millrace.runtime.monitor;

import dev.millrace.api.Monitor.Sample;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.disk.Disk;
import dev.millrace.state.StateFile;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Each subscription's lag and rate over the last hour. One thread records, and any may read. */
final class LagHistory {
    private static final Duration SAMPLE_INTERVAL = Duration.ofSeconds(2);
    private static final Duration SAVE_INTERVAL = Duration.ofMinutes(5);
    private static final Duration SPAN = Duration.ofHours(1);

    /** Three numbers a sample, since fifty subscriptions make for many samples. */
    private record Stored(Map<String, List<List<Long>>> samples) {}

    private final StateFile<Stored> file;
    private final Map<String, Deque<Sample>> samples = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, Long> worstLagMillis = new HashMap<>();
    private @Nullable Status sampled;
    private Instant savedAt = Instant.MAX;
    private boolean loaded;
    private boolean unsaved;

    LagHistory(Disk disk, Path state) {
        file = new StateFile<>(disk, state.resolve("history.json"), Stored.class);
    }

    synchronized List<Sample> of(String subscription) {
        Deque<Sample> known = samples.get(subscription);
        return known == null ? List.of() : List.copyOf(known);
    }

    void record(Status status) {
        if (!loaded) {
            load(status.time());
        }
        status.subscriptions()
                .forEach(each -> worstLagMillis.merge(each.name(), each.lag().toMillis(), Math::max));
        Status last = sampled;
        if (last == null || !status.time().isBefore(last.time().plus(SAMPLE_INTERVAL))) {
            sampled = status;
            if (last != null) {
                sample(last, status);
            }
        }
        if (status.time().minus(SAVE_INTERVAL).isAfter(savedAt)) {
            savedAt = status.time();
            save();
        }
    }

    void save() {
        Map<String, List<List<Long>>> stored = new HashMap<>();
        synchronized (this) {
            if (!unsaved) {
                return;
            }
            unsaved = false;
            samples.forEach((name, known) -> stored.put(
                    name,
                    known.stream()
                            .map(sample -> List.of(
                                    sample.time().toEpochMilli(), sample.lagMillis(), Math.round(sample.rate())))
                            .toList()));
        }
        file.write(new Stored(stored));
    }

    private synchronized void sample(Status last, Status now) {
        double seconds = Duration.between(last.time(), now.time()).toMillis() / 1000.0;
        for (SubscriptionStatus each : now.subscriptions()) {
            // A lag that nobody measured is a gap in the chart, and no zero.
            if (!each.measured() && each.lag().isZero() && each.progress() == null) {
                continue;
            }
            long applied = each.applied()
                    - last.subscription(each.name())
                            .map(SubscriptionStatus::applied)
                            .orElse(0L);
            samples.computeIfAbsent(each.name(), _ -> new ArrayDeque<>())
                    .add(new Sample(
                            now.time(), worstLagMillis.getOrDefault(each.name(), 0L), Math.max(0, applied) / seconds));
        }
        worstLagMillis.clear();
        Instant oldest = now.time().minus(SPAN);
        for (Deque<Sample> known : samples.values()) {
            while (!known.isEmpty() && known.getFirst().time().isBefore(oldest)) {
                known.removeFirst();
            }
        }
        samples.values().removeIf(Deque::isEmpty);
        unsaved = true;
    }

    private void load(Instant now) {
        loaded = true;
        savedAt = now;
        Map<String, List<List<Long>>> stored = file.read().map(Stored::samples).orElse(Map.of());
        synchronized (this) {
            stored.forEach((name, known) -> samples.put(
                    name,
                    known.stream()
                            .map(numbers -> new Sample(
                                    Instant.ofEpochMilli(numbers.get(0)),
                                    numbers.get(1),
                                    numbers.get(2).doubleValue()))
                            .filter(sample -> sample.time().isAfter(now.minus(SPAN)))
                            .collect(Collectors.toCollection(ArrayDeque::new))));
        }
    }
}
