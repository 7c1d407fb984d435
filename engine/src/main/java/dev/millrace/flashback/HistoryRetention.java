package dev.millrace.flashback;

import dev.millrace.api.HistoryLimit;
import dev.millrace.queue.QueueLimits;
import dev.millrace.spi.SourceContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the queue how much history to keep: what the dictionary says, and less while the disk runs low. */
public final class HistoryRetention {
    private static final Logger LOG = LoggerFactory.getLogger(HistoryRetention.class);
    private static final long MAX_RESERVE_BYTES = 2L << 30;

    private final SourceContext context;
    private final Path folder;
    private final Supplier<HistoryLimit> setting;
    private boolean wasLow;

    /** {@code folder} lies on the queue's disk. */
    public HistoryRetention(SourceContext context, Path folder, Supplier<HistoryLimit> setting) {
        this.context = context;
        this.folder = folder;
        this.setting = setting;
    }

    /** The setting, but for what a Java option overrules. With none, the queue keeps its own day for restored targets. */
    public HistoryLimit limit() {
        QueueLimits own = context.queue().limits();
        HistoryLimit set = setting.get();
        return new HistoryLimit(
                set.keepsHistory() && own.grace().equals(QueueLimits.DEFAULT.grace()) ? set.age() : own.grace(),
                set.keepsHistory() && own.mostBytes() == QueueLimits.DEFAULT.mostBytes()
                        ? set.bytes()
                        : own.mostBytes());
    }

    public synchronized void update() {
        HistoryLimit limit = limit();
        long lacking = lackingBytes();
        if (lacking > 0 && !wasLow) {
            LOG.warn("The disk of {} runs low, so the oldest history gives way.", folder);
        }
        wasLow = lacking > 0;
        long room = wasLow ? context.queue().sizeBytes() - lacking : Long.MAX_VALUE;
        context.queue().keepHistory(limit.age(), limit.bytes(), room);
    }

    /** How much less is free than a tenth of the disk or 2 GB, whichever is smaller. */
    private long lackingBytes() {
        try {
            return context.disk()
                    .space(folder)
                    .map(space -> Math.min(space.total() / 10, MAX_RESERVE_BYTES) - space.free())
                    .orElse(0L);
        } catch (IOException e) {
            LOG.debug("Could not ask for the free space at {}: {}", folder, e.getMessage());
            return 0;
        }
    }
}
