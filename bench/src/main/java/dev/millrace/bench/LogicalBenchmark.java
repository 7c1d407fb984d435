package dev.millrace.bench;

import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;

/**
 * PostgreSQL to PostgreSQL, against its own logical replication of the same backlog. {@code MILLRACE_BENCH_SCALE} scales
 * the sizes, and {@code MILLRACE_BENCH_WORKLOADS} picks among bulk, pgbench and scatter.
 */
final class LogicalBenchmark implements Benchmark {
    private static final int ROUNDS = 3;
    private static final int LIVE_COMMITS = 500;
    private static final Duration LIVE_INTERVAL = Duration.ofMillis(10);

    @Override
    public void run(Path folder, Report report) throws Exception {
        String chosen = System.getenv()
                .getOrDefault("MILLRACE_BENCH_WORKLOADS", "bulk,pgbench,scatter")
                .toUpperCase(Locale.ROOT);
        try (PostgresServer from = server();
                PostgresServer to = server()) {
            for (Workload workload : Workload.values()) {
                if (chosen.contains(workload.name())) {
                    run(workload, from.newDatabase(), to, folder, report);
                }
            }
        }
    }

    private static void run(Workload workload, TestDatabase source, PostgresServer to, Path folder, Report report)
            throws Exception {
        workload.create(source);
        workload.fill(source);
        source.execute("CREATE PUBLICATION everything FOR ALL TABLES");
        Timings theirCopy = new Timings();
        Timings ourCopy = new Timings();
        Subscriber theirs = loaded(nativeCopy(workload, source, to), theirCopy);
        Subscriber ours = loaded(new Subscriber.Ours(source, to.newDatabase(), folder, false), ourCopy);
        Subscriber queued = loaded(new Subscriber.Ours(source, to.newDatabase(), folder, true), new Timings());
        if (workload == Workload.SCATTER) {
            for (int round = 1; round < ROUNDS; round++) {
                loaded(nativeCopy(workload, source, to), theirCopy).drop();
                loaded(new Subscriber.Ours(source, to.newDatabase(), folder, false), ourCopy)
                        .drop();
            }
            report.ratio("First copy of %,d rows".formatted(Workload.WIDE_ROWS), ourCopy, "native", theirCopy, 1.5);
        }
        List<Subscriber> all = List.of(theirs, ours, queued);
        List<Timings> times = List.of(new Timings(), new Timings(), new Timings());
        for (int round = 1; round <= ROUNDS; round++) {
            workload.write(source, round);
            for (int i = 0; i < all.size(); i++) {
                all.get(i).runUntil("SELECT true FROM done WHERE round = " + round, times.get(i));
            }
        }
        List<String> digest = source.query(workload.digest());
        if (!all.stream()
                .allMatch(
                        subscriber -> subscriber.target.query(workload.digest()).equals(digest))) {
            throw new IllegalStateException("A copy differs after " + workload);
        }
        report.ratio("End to end: " + workload.describe(), times.get(1), "native", times.get(0), workload.endToEndGoal);
        report.ratio(
                "From our queue: " + workload.describe(), times.get(2), "native", times.get(0), workload.queuedGoal);
        if (workload == Workload.PGBENCH) {
            report.figure("Commit to visible at 100/s, p50 / p99: native", latency(theirs, ROUNDS + 1), "");
            report.figure("Commit to visible at 100/s, p50 / p99", latency(ours, 10 * LIVE_COMMITS), "p99 < 10 ms");
        }
        all.forEach(Subscriber::drop);
    }

    /** From the moment that a commit returns until a query on the target finds its row. The first half warms up. */
    private static String latency(Subscriber subscriber, int firstKey) throws Exception {
        List<Long> nanos = new ArrayList<>();
        subscriber.prepare();
        subscriber.start();
        try (Connection source = subscriber.source.connect();
                Statement writer = source.createStatement();
                Connection target = subscriber.target.connect();
                Statement reader = target.createStatement()) {
            for (int key = firstKey; key < firstKey + 2 * LIVE_COMMITS; key++) {
                long due = System.nanoTime() + LIVE_INTERVAL.toNanos();
                writer.execute("INSERT INTO done VALUES (" + key + ")");
                long committed = System.nanoTime();
                Subscriber.await(reader, "SELECT true FROM done WHERE round = " + key, Duration.ofNanos(100_000));
                nanos.add(System.nanoTime() - committed);
                LockSupport.parkNanos(due - System.nanoTime());
            }
        }
        subscriber.stop();
        List<Long> sorted = nanos.stream().skip(LIVE_COMMITS).sorted().toList();
        return String.format(
                Locale.ROOT,
                "%.1f / %.1f ms",
                sorted.get(LIVE_COMMITS / 2) / 1e6,
                sorted.get(LIVE_COMMITS * 99 / 100) / 1e6);
    }

    private static Subscriber nativeCopy(Workload workload, TestDatabase source, PostgresServer to) throws Exception {
        TestDatabase target = to.newDatabase();
        workload.create(target);
        return new Subscriber.Native(source, target);
    }

    private static Subscriber loaded(Subscriber subscriber, Timings timings) throws Exception {
        subscriber.runUntil(subscriber.loaded(), timings);
        return subscriber;
    }

    private static PostgresServer server() {
        PostgresServer server = PostgresServer.start(true);
        server.newDatabase()
                .execute(
                        "ALTER SYSTEM SET wal_level = logical",
                        "ALTER SYSTEM SET max_wal_size = '20GB'",
                        // Or the peer's workers would wait for seconds before they start.
                        "ALTER SYSTEM SET wal_retrieve_retry_interval = '10ms'");
        server.restart();
        return server;
    }
}
