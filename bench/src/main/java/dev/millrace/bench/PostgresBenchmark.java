package dev.millrace.bench;

import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;

/** A folder into PostgreSQL against {@code pgdbf} piped to {@code psql}, whose only refresh is to load again. */
final class PostgresBenchmark implements Benchmark {
    private static final int ROWS = 1_000_000;
    private static final int CHANGED = 1000;
    private static final int RUNS = 5;
    private static final String PEER = "pgdbf";

    @Override
    public void run(Path folder, Report report) throws Exception {
        Programs.prepareMillrace(folder);
        Customers source = new Customers(folder.resolve("source"), ROWS);
        Timings peer = new Timings();
        Timings load = new Timings();
        Timings refresh = new Timings();
        Timings loadByCommand = new Timings();
        Timings refreshByCommand = new Timings();
        try (PostgresServer server = PostgresServer.start(true)) {
            for (int run = 0; run < RUNS; run++) {
                TestDatabase database = server.newDatabase();
                database.execute("CREATE SCHEMA api", "CREATE SCHEMA command");
                try (Replica api = new Replica(folder, source, database.address() + "?currentSchema=api");
                        Replica command = new Replica(folder, source, database.address() + "?currentSchema=command")) {
                    time(database, load, api::process);
                    time(database, loadByCommand, command::processByCommand);
                    source.change(CHANGED);
                    time(database, refresh, api::process);
                    time(database, refreshByCommand, command::processByCommand);
                }
                time(database, peer, () -> pgdbf(source, database));
                requireEqualToPeer(database, "api");
                requireEqualToPeer(database, "command");
                database.execute("DROP TABLE customers, api.customers, command.customers");
            }
        }
        report.ratio("First load of 1M rows with key, running JVM", load, PEER, peer, 1.3);
        report.ratio("First load of 1M rows with key, command line", loadByCommand, PEER, peer, 1.3);
        report.ratio("Refresh after 1,000 changed rows, running engine", refresh, PEER, peer, 10);
        report.ratio("Refresh after 1,000 changed rows, command line", refreshByCommand, PEER, peer, 10);
    }

    /** No run pays for writing out what an earlier one left in memory. */
    private static void time(TestDatabase database, Timings timings, Timings.Work work) throws Exception {
        database.execute("CHECKPOINT");
        timings.time(work);
    }

    private static void pgdbf(Customers source, TestDatabase database) throws Exception {
        Programs.run(List.of(
                List.of("pgdbf", "-D", "-s", "cp1252", source.file().toString()),
                List.of(PostgresServer.program("psql"), "-X", "-q", "-v", "ON_ERROR_STOP=1", database.address())));
        database.execute("ALTER TABLE customers ADD PRIMARY KEY (id)");
    }

    private static void requireEqualToPeer(TestDatabase database, String schema) {
        List<String> counts = database.query(
                "SELECT count(*), count(*) FILTER (WHERE ours::text = theirs::text) FROM %s.customers ours FULL JOIN public.customers theirs USING (id)"
                        .formatted(schema));
        if (!counts.equals(List.of(ROWS + "|" + ROWS))) {
            throw new IllegalStateException("Of all rows, so many equal the peer's: " + counts);
        }
    }
}
