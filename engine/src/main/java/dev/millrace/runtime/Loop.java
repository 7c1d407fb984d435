package dev.millrace.runtime;

import dev.millrace.replicate.Faults;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** A thread that repeats some work. It is never interrupted, because that would close the files it is using. */
final class Loop {
    private final Semaphore wakeUps = new Semaphore(0);
    private final Thread thread;
    private volatile boolean running = true;

    /** {@code work} returns how long to rest before the next round. */
    Loop(String name, Supplier<Duration> work) {
        thread = Thread.ofPlatform().name(name).daemon().unstarted(() -> run(work));
    }

    Loop start() {
        thread.start();
        return this;
    }

    void wake() {
        if (wakeUps.availablePermits() == 0) {
            wakeUps.release();
        }
    }

    void askToEnd() {
        running = false;
        wake();
    }

    /** Waits for the round under way. */
    void end() {
        askToEnd();
        Waits.join(thread);
    }

    private void run(Supplier<Duration> work) {
        while (running) {
            Duration rest = Duration.ofSeconds(1);
            try {
                rest = work.get();
            } catch (RuntimeException | OutOfMemoryError fault) {
                LoggerFactory.getLogger(Loop.class)
                        .warn("{}: {}", thread.getName(), Faults.of(fault).problem());
            }
            try {
                if (running && wakeUps.tryAcquire(rest.toNanos(), TimeUnit.NANOSECONDS)) {
                    wakeUps.drainPermits();
                }
            } catch (InterruptedException e) {
                return;
            }
        }
    }
}
