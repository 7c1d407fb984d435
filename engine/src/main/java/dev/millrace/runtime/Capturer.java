package dev.millrace.runtime;

import dev.millrace.replicate.Source;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/** Lets the timer and requests take turns at capturing. */
final class Capturer {
    private final ReentrantLock lock = new ReentrantLock(true);
    private final Source source;
    private volatile boolean hasLooked;
    private volatile boolean closed;

    Capturer(Source source) {
        this.source = source;
    }

    /** Whether a pass has ended since the engine opened. Until then a backlog may be half taken over. */
    boolean hasLooked() {
        return hasLooked;
    }

    /** One step of the timer. Returns whether another should follow at once. */
    boolean step() {
        return locked(() -> step(false));
    }

    Duration rest(Duration interval) {
        return source.rest(interval);
    }

    /** Queues everything that was written before the call. */
    void captureAll() {
        locked(() -> {
            boolean more = true;
            while (more) {
                more = step(true);
            }
            return true;
        });
    }

    /** Waits for the step under way, and allows no other. */
    void close() {
        closed = true;
        locked(() -> true);
    }

    private boolean step(boolean thorough) {
        boolean more = !closed && source.capture(thorough);
        hasLooked |= !more;
        return more;
    }

    private boolean locked(BooleanSupplier work) {
        lock.lock();
        try {
            return work.getAsBoolean();
        } finally {
            lock.unlock();
        }
    }
}
