package dev.millrace.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The times of several runs of one piece of work. */
final class Timings {
    interface Work {
        void run() throws Exception;
    }

    private final List<Double> seconds = new ArrayList<>();

    /** Runs the work once and notes its time. */
    Timings time(Work work) throws Exception {
        long start = System.nanoTime();
        work.run();
        return add(Duration.ofNanos(System.nanoTime() - start));
    }

    /** Notes a time that was taken elsewhere, as by a peer's own clock. */
    Timings add(Duration time) {
        seconds.add(time.toNanos() / 1e9);
        return this;
    }

    double medianSeconds() {
        List<Double> sorted = seconds.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }
}
