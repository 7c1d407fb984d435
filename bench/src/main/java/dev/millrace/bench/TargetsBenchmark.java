package dev.millrace.bench;

import dev.millrace.testing.MariaDbServer;
import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.TestDatabase;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.Supplier;

/** The rates of load, apply and compare for each kind of target, all with durable commits. */
final class TargetsBenchmark implements Benchmark {
    private static final int ROWS = 500_000;
    private static final int CHANGED = 50_000;
    private static final int RUNS = 3;

    @Override
    public void run(Path folder, Report report) throws Exception {
        Customers source = new Customers(folder.resolve("source"), ROWS);
        try (PostgresServer server = PostgresServer.start(true)) {
            measure("PostgreSQL", () -> server.newDatabase().address(), source, folder, report);
        }
        try (MariaDbServer server = MariaDbServer.start(true)) {
            measure("MariaDB", () -> server.newDatabase().address(), source, folder, report);
        }
        measure("SQLite", () -> TestDatabase.Kind.SQLITE.create(folder).address(), source, folder, report);
        measure("A folder", () -> folder.resolve(UUID.randomUUID().toString()).toString(), source, folder, report);
    }

    private static void measure(String kind, Supplier<String> newTarget, Customers source, Path folder, Report report)
            throws Exception {
        Timings load = new Timings();
        Timings apply = new Timings();
        Timings compare = new Timings();
        for (int run = 0; run < RUNS; run++) {
            try (Replica replica = new Replica(folder, source, newTarget.get())) {
                load.time(replica::process);
                source.change(CHANGED);
                apply.time(replica::process);
                compare.time(replica::compare);
            }
        }
        report.rate(kind + ": first load of 500k rows", load, ROWS, "rows");
        report.rate(kind + ": 50k scattered updates, sweep included", apply, CHANGED, "rows");
        report.rate(kind + ": compare", compare, ROWS, "rows");
    }
}
