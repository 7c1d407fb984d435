package dev.millrace.apply;

import dev.millrace.api.Progress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What a subscription's thread tells the threads that watch it. */
public final class ApplyProgress {
    private final AtomicLong written = new AtomicLong();
    private final Map<String, Long> changes = new ConcurrentHashMap<>();
    private final Map<String, Progress> passes = new ConcurrentHashMap<>();
    private final Map<String, Long> loaded = new HashMap<>();
    private volatile @Nullable Progress progress;

    /** Changes and loaded rows committed so far. */
    public long written() {
        return written.get();
    }

    public @Nullable Progress progress() {
        return progress;
    }

    public void wrote(long count) {
        written.addAndGet(count);
    }

    public void show(@Nullable Progress now) {
        progress = now;
        if (now != null && now.work() != Progress.Work.COMPARE) {
            passes.put(now.table(), now);
        }
    }

    /** The changes committed so far to a table, by its name in the target. */
    public long changes(String table) {
        return changes.getOrDefault(table, 0L);
    }

    void applied(String table, long count) {
        changes.merge(table, count, Long::sum);
        wrote(count);
    }

    /** How far a table's latest load or repair came. */
    public @Nullable Progress pass(String table) {
        return passes.get(table);
    }

    /** A load has ended, and its table has so many rows. */
    public void loaded(String table, long rows) {
        loaded.put(table, rows);
    }

    /** The loads that have ended since the last call. It is for the subscription's own thread. */
    public Map<String, Long> takeLoaded() {
        Map<String, Long> taken = Map.copyOf(loaded);
        loaded.clear();
        return taken;
    }
}
