package dev.millrace.bench;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Asks the FX thread to answer every few milliseconds, and keeps the longest wait. */
final class StallMeter {
    private static final long PING_NANOS = 5_000_000;

    private final CompletableFuture<String> longest = CompletableFuture.supplyAsync(
            this::measure, work -> Thread.ofPlatform().daemon().start(work));
    private volatile boolean stopped;

    /** The second figure is the most that the thread itself worked in one stall, which other load does not inflate. */
    String stop() {
        stopped = true;
        return longest.join();
    }

    private String measure() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long fxThread = WindowProbe.fxThread();
        long wait = 0;
        long work = 0;
        do {
            long worked = threads.getThreadCpuTime(fxThread);
            long sent = System.nanoTime();
            wait = Math.max(wait, WindowProbe.onFx(System::nanoTime) - sent);
            work = Math.max(work, threads.getThreadCpuTime(fxThread) - worked);
            LockSupport.parkNanos(PING_NANOS);
        } while (!stopped);
        return "%d ms (%d ms CPU)".formatted(wait / 1_000_000, work / 1_000_000);
    }
}
