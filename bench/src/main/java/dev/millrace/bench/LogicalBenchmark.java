package dev.millrace.bench;

import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;

/**
 * PostgreSQL to PostgreSQL, against its own logical replication and Debezium, on the same backlog. {@code MILLRACE_BENCH_SCALE} scales
 * the sizes, and {@code MILLRACE_BENCH_WORKLOADS} picks among bulk, pgbench and scatter.
 */
final class LogicalBenchmark implements Benchmark {
    private static final int ROUNDS = 3;
    private static final int LIVE_COMMITS = 500;
    private static final Duration LIVE_INTERVAL = Duration.ofMillis(10);

    /** What each contestant took for one piece of work. */
    private static final class Times {
        final Timings ours = new Timings();
        final Timings queued = new Timings();
        final Timings theirs = new Timings();
        final Timings debezium = new Timings();
    }

    /** What all workloads share. */
    private record Contest(
            PostgresServer to, Debezium debezium, Path folder, Report report, List<Double> leadsOverDebezium) {
        Subscriber mirror(TestDatabase source, boolean queuesFirst) throws IOException {
            return new Subscriber.Ours(source, to.newDatabase(), folder, queuesFirst);
        }

        void compare(String work, Times times, double goal) {
            report.ratio(work, times.ours, "native", times.theirs, goal);
            report.ratio(work, times.ours, "Debezium", times.debezium);
            leadsOverDebezium.add(times.debezium.medianSeconds() / times.ours.medianSeconds());
        }
    }

    @Override
    public void run(Path folder, Report report) throws Exception {
        String chosen = System.getenv()
                .getOrDefault("MILLRACE_BENCH_WORKLOADS", "bulk,pgbench,scatter")
                .toUpperCase(Locale.ROOT);
        try (PostgresServer from = server();
                PostgresServer to = server();
                Debezium debezium = new Debezium(folder)) {
            Contest contest = new Contest(to, debezium, folder, report, new ArrayList<>());
            for (Workload workload : Workload.values()) {
                if (chosen.contains(workload.name())) {
                    run(workload, from.newDatabase(), contest);
                }
            }
            double mean = Math.exp(contest.leadsOverDebezium().stream()
                    .mapToDouble(Math::log)
                    .average()
                    .orElseThrow());
            report.ratio(
                    "End to end against Debezium, geometric mean of "
                            + contest.leadsOverDebezium().size(),
                    mean,
                    4);
        }
    }

    private static void run(Workload workload, TestDatabase source, Contest contest) throws Exception {
        workload.create(source);
        workload.fill(source);
        source.execute("CREATE PUBLICATION everything FOR ALL TABLES");
        contest.debezium().subscribe(source);
        Times copy = new Times();
        Subscriber theirs = loaded(nativeCopy(workload, source, contest.to()), copy.theirs);
        Subscriber queued = loaded(contest.mirror(source, true), copy.queued);
        Subscriber ours = loaded(contest.mirror(source, false), copy.ours);
        if (workload == Workload.SCATTER) {
            for (int round = 1; round <= ROUNDS; round++) {
                if (round > 1) {
                    loaded(nativeCopy(workload, source, contest.to()), copy.theirs)
                            .drop();
                    loaded(contest.mirror(source, false), copy.ours).drop();
                }
                copy.debezium.add(contest.debezium().copy(source));
            }
            contest.compare("First copy of %,d rows".formatted(Workload.WIDE_ROWS), copy, 1.5);
        }

        Times backlog = new Times();
        for (int round = 1; round <= ROUNDS; round++) {
            workload.write(source, round);
            String arrived = "SELECT true FROM done WHERE round = " + round;
            theirs.runUntil(arrived, backlog.theirs);
            queued.runUntil(arrived, backlog.queued);
            ours.runUntil(arrived, backlog.ours);
            backlog.debezium.add(contest.debezium().follow(source, round));
        }
        List<Subscriber> all = List.of(theirs, ours, queued);
        List<String> digest = source.query(workload.digest());
        if (!all.stream()
                .allMatch(
                        subscriber -> subscriber.target.query(workload.digest()).equals(digest))) {
            throw new IllegalStateException("A copy differs after " + workload);
        }
        Report report = contest.report();
        contest.compare("End to end: " + workload.describe(), backlog, workload.endToEndGoal);
        report.ratio(
                "From our queue: " + workload.describe(),
                backlog.queued,
                "native",
                backlog.theirs,
                workload.queuedGoal);
        if (workload == Workload.PGBENCH) {
            report.figure("Commit to visible at 100/s, p50 / p99: native", latency(theirs, ROUNDS + 1), "");
            report.figure("Commit to visible at 100/s, p50 / p99", latency(ours, 10 * LIVE_COMMITS), "p99 < 10 ms");
        }
        all.forEach(Subscriber::drop);
        contest.debezium().unsubscribe(source);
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
