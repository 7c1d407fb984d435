package dev.millrace.runtime.subscription;

import dev.millrace.runtime.thread.Scheduler;
import dev.millrace.spi.Source;
import java.time.Duration;
import java.util.concurrent.locks.Lock;
import java.util.function.BooleanSupplier;

/** Lets the timer and requests take turns at capturing. */
public final class CaptureRunner {
    private final Lock lock;
    private final Source source;
    private volatile boolean hasLooked;
    private volatile boolean closed;
    private volatile Runnable listener = () -> {};

    public CaptureRunner(Source source, Scheduler scheduler) {
        lock = scheduler.newLock();
        this.source = source;
    }

    /** Whether a pass has ended since the engine opened. Until then a backlog may be half taken over. */
    public boolean hasLooked() {
        return hasLooked;
    }

    /** Runs after each step, before the next can begin. */
    public void afterEachStep(Runnable next) {
        listener = next;
    }

    /** One step of the timer. Returns whether another should follow at once. */
    public boolean step() {
        return locked(() -> step(false));
    }

    Duration rest(Duration interval) {
        return source.rest(interval);
    }

    /** Queues everything that was written before the call. */
    public void captureAll() {
        locked(() -> {
            boolean more = true;
            while (more) {
                more = step(true);
            }
            return true;
        });
    }

    /** Waits for the step under way, and allows no other. */
    public void close() {
        closed = true;
        locked(() -> true);
    }

    private boolean step(boolean thorough) {
        boolean more = !closed && source.capture(thorough);
        listener.run();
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
