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
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Ordered apply of one backlog, with and without an extension that does nothing. The two take turns to go first. */
final class ExtensionBenchmark implements Benchmark {
    private static final int ROWS = (int) (100_000 * Workload.SCALE);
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

    private static void measure(String kind, Path home, Function<Path, TestDatabase> databases, Report report)
            throws Exception {
        Map<String, Timings> timings = Map.of("plain", new Timings(), "extended", new Timings());
        Timings idle = new Timings();
        try (Rig rig = new Rig(home)) {
            Customers source = new Customers(home.resolve("source"), ROWS);
            rig.sql("""
                    EXECUTE PROCEDURE sp_AddTable('customers', 'customers.dbf');
                    EXECUTE PROCEDURE sp_CreateArticle('all', 'customers', 'customers', '', 'ID');""");
            List<TestDatabase> targets = new ArrayList<>();
            for (String name : timings.keySet()) {
                targets.add(databases.apply(home.resolve(name + ".db")));
                rig.subscribe(name, targets.getLast().address());
            }
            ExtensionJars.pack(home.resolve("source/idle.jar"), IdleExtension.class);
            rig.sql("EXECUTE PROCEDURE sp_AddExtension('extended', 'idle', 'idle.jar')");
            rig.settle();
            // A second unique index rules folding out.
            targets.forEach(target -> target.execute("CREATE UNIQUE INDEX ordered ON customers (code, id)"));
            Replication replication = rig.engine().replication();
            timings.keySet().forEach(replication::pause);
            for (int run = 0; run < WARM_UPS + RUNS; run++) {
                changeEveryRow(source.file());
                replication.process();
                idle.time(replication::process);
                List<String> order = List.of("plain", "extended");
                for (String name : run % 2 == 0 ? order : order.reversed()) {
                    replication.resume(name);
                    (run < WARM_UPS ? new Timings() : Objects.requireNonNull(timings.get(name)))
                            .time(replication::process);
                    requireApplied(rig.status(name));
                    replication.pause(name);
                }
            }
            timings.keySet().forEach(replication::resume);
            if (rig.engine().monitor().extensions("extended").getFirst().events() < (long) RUNS * ROWS
                    || rig.repairs().compare("extended").differenceCount() > 0) {
                throw new IllegalStateException("The extension missed changes, or its copy differs");
            }
        }
        Timings plain = Objects.requireNonNull(timings.get("plain"));
        Timings extended = Objects.requireNonNull(timings.get("extended"));
        // Each run begins with a look at the source, which is no part of the apply and would flatter the figure.
        double percent = 100
                * (extended.medianSeconds() - plain.medianSeconds())
                / (plain.medianSeconds() - idle.medianSeconds());
        report.rate("Ordered apply into " + kind, plain, ROWS, "changes");
        report.rate("The same with an extension that does nothing", extended, ROWS, "changes");
        report.figure(
                "Cost of that extension",
                String.format(Locale.ROOT, "%+.1f%%", percent),
                String.format(
                        Locale.ROOT, "under %.0f%%, %s", GOAL_PERCENT, percent < GOAL_PERCENT ? "met" : "MISSED"));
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
