package dev.millrace.bench;

import dev.millrace.api.Millrace;
import dev.millrace.api.Receiver;
import dev.millrace.testing.DelayingProxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;

/** A receiver in front of SQLite at a round trip of 100 ms, against the same on plain loopback. */
final class ReceiverBenchmark implements Benchmark {
    private static final int ROWS = 500_000;
    private static final int CHANGED = 100_000;
    private static final int RUNS = 3;
    private static final Duration ROUND_TRIP = Duration.ofMillis(100);
    private static final double GOAL = 0.5;

    private record Times(Timings load, Timings apply) {
        Times() {
            this(new Timings(), new Timings());
        }
    }

    @Override
    public void run(Path folder, Report report) throws Exception {
        Customers source = new Customers(folder.resolve("source"), ROWS);
        Times near = new Times();
        Times far = new Times();
        String usualHome = System.getProperty("millrace.home", "");
        System.setProperty("millrace.home", folder.resolve("home").toString());
        try {
            for (int run = 0; run < RUNS; run++) {
                measure(folder, source, false, near, run == 0);
                measure(folder, source, true, far, false);
            }
        } finally {
            System.setProperty("millrace.home", usualHome);
        }
        report.ratio("Receiver at 100 ms: first load of 500k rows", far.load(), "loopback", near.load(), GOAL);
        report.ratio("Receiver at 100 ms: 100k updates, sweep included", far.apply(), "loopback", near.apply(), GOAL);
    }

    private static void measure(Path folder, Customers source, boolean delayed, Times times, boolean verify)
            throws Exception {
        String target = "sqlite:" + folder.resolve(UUID.randomUUID() + ".db");
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (Receiver receiver = Millrace.load().receive(target, "", anyPort, false);
                DelayingProxy line = new DelayingProxy(receiver.address(), ROUND_TRIP);
                Replica replica =
                        new Replica(folder, source, delayed ? line.before(receiver.address()) : receiver.address())) {
            times.load().time(replica::process);
            source.change(CHANGED);
            times.apply().time(replica::process);
            if (verify) {
                replica.compare();
            }
        }
    }
}
