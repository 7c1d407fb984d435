package dev.millrace.bench;

import dev.millrace.api.Replication;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.testing.ExtensionJars;
import dev.millrace.testing.IdleExtension;
import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Ordered apply of one backlog, with and without an extension that does nothing. The two take turns to go first. */
final class ExtensionBenchmark implements Benchmark {
    private static final int ROWS = (int) (50_000 * Workload.SCALE);
    private static final int WARM_UPS = 3;
    private static final int RUNS = 11;
    private static final double GOAL_PERCENT = 10;

    @Override
    public void run(Path folder, Report report) throws Exception {
        try (PostgresServer server = PostgresServer.start(true)) {
            measure("PostgreSQL", folder.resolve("postgres"), _ -> server.newDatabase(), report);
        }
        measure("SQLite", folder.resolve("sqlite"), TestDatabase::sqlite, report);
    }

    /** The time of some runs by the clock, and by this process's CPU, which other work on the machine disturbs less. */
    private record Runs(Timings wall, Timings cpu) {
        Runs() {
            this(new Timings(), new Timings());
        }

        void time(Timings.Work work) throws Exception {
            Duration before = cpuSoFar();
            wall.time(work);
            cpu.add(cpuSoFar().minus(before));
        }

        private static Duration cpuSoFar() {
            return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
        }
    }

    private static void measure(String kind, Path home, Function<Path, TestDatabase> databases, Report report)
            throws Exception {
        List<String> names = List.of("plain", "extended");
        Runs plain = new Runs();
        Runs extended = new Runs();
        Runs idle = new Runs();
        try (Rig rig = new Rig(home)) {
            Customers source = new Customers(home.resolve("source"), ROWS);
            rig.sql("""
                    EXECUTE PROCEDURE sp_AddTable('customers', 'customers.dbf');
                    EXECUTE PROCEDURE sp_CreateArticle('all', 'customers', 'customers', '', 'ID');""");
            List<TestDatabase> targets = new ArrayList<>();
            for (String name : names) {
                targets.add(databases.apply(home.resolve(name + ".db")));
                rig.subscribe(name, targets.getLast().address());
            }
            ExtensionJars.pack(home.resolve("source/idle.jar"), IdleExtension.class);
            rig.sql("EXECUTE PROCEDURE sp_AddExtension('extended', 'idle', 'idle.jar')");
            rig.settle();
            // A second unique index rules folding out.
            targets.forEach(target -> target.execute("CREATE UNIQUE INDEX ordered ON customers (code, id)", "ANALYZE"));
            Replication replication = rig.engine().replication();
            names.forEach(replication::pause);
            for (int run = 0; run < WARM_UPS + RUNS; run++) {
                changeEveryRow(source.file());
                replication.process();
                idle.time(replication::process);
                for (String name : run % 2 == 0 ? names : names.reversed()) {
                    Runs runs = run < WARM_UPS ? new Runs() : name.equals("plain") ? plain : extended;
                    replication.resume(name);
                    runs.time(replication::process);
                    requireApplied(rig.status(name));
                    replication.pause(name);
                }
            }
            names.forEach(replication::resume);
            if (rig.engine().monitor().extensions("extended").getFirst().events() < (long) RUNS * ROWS
                    || rig.repairs().compare("extended").differenceCount() > 0) {
                throw new IllegalStateException("The extension missed changes, or its copy differs");
            }
        }
        report.rate("Ordered apply into " + kind, plain.wall(), ROWS, "changes");
        report.rate("The same with an extension that does nothing", extended.wall(), ROWS, "changes");
        double percent = cost(plain.wall(), extended.wall(), idle.wall());
        report.figure(
                "Cost of that extension",
                String.format(Locale.ROOT, "%+.1f%%", percent),
                String.format(
                        Locale.ROOT, "under %.0f%%, %s", GOAL_PERCENT, percent < GOAL_PERCENT ? "met" : "MISSED"));
        report.figure(
                "Its cost in Millrace's own CPU time",
                String.format(
                        Locale.ROOT,
                        "%+.1f%% of %s",
                        cost(plain.cpu(), extended.cpu(), idle.cpu()),
                        Report.seconds(plain.cpu())),
                "");
    }

    /** In percent. Each run begins with a look at the source, which is no part of the apply and would flatter the figure. */
    private static double cost(Timings plain, Timings extended, Timings idle) {
        return 100
                * (extended.medianSeconds() - plain.medianSeconds())
                / (plain.medianSeconds() - idle.medianSeconds());
    }

    /** Turns ACTIVE over, which is the last byte of each record. */
    private static void changeEveryRow(Path table) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(table)).order(ByteOrder.LITTLE_ENDIAN);
        int recordLength = bytes.getShort(10);
        for (int at = bytes.getShort(8) + recordLength - 1; at < bytes.limit(); at += recordLength) {
            bytes.put(at, (byte) (bytes.get(at) == 'T' ? 'F' : 'T'));
        }
        Files.write(table, bytes.array(), StandardOpenOption.WRITE, StandardOpenOption.SYNC);
    }

    private static void requireApplied(SubscriptionStatus status) {
        if (status.state() != SubscriptionStatus.State.CAUGHT_UP) {
            throw new IllegalStateException(status.state() + ": " + status.problem());
        }
    }
}
