package dev.millrace.bench;

import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The tables of a PostgreSQL source, and the backlog that is written to them. */
enum Workload {
    BULK(1.0, 2.0),
    PGBENCH(2.0, 3.0),
    SCATTER(2.0, 2.0);

    /** The part of the full size to run, from {@code MILLRACE_BENCH_SCALE}. */
    static final double SCALE = Double.parseDouble(System.getenv().getOrDefault("MILLRACE_BENCH_SCALE", "1"));

    static final int WIDE_ROWS = scaled(1_000_000);

    private static final String WIDE =
            "CREATE TABLE wide (id bigint PRIMARY KEY, customer int, name text, city varchar(30), amount numeric(12,2),"
                    + " ratio float8, active bool, day date, seen timestamptz, note text)";
    private static final String FILL =
            "INSERT INTO wide SELECT g, g %% 5000, 'Customer ' || g, 'City ' || g %% 300, g %% 100000 / 100.0, g / 8.0, g %% 2 = 0,"
                    + " date '2020-01-01' + (g %% 1500)::int, timestamptz '2024-01-01' + g * interval '1 second', md5(g::text) FROM generate_series(%s, %s) g";

    final double endToEndGoal;
    final double queuedGoal;

    Workload(double endToEndGoal, double queuedGoal) {
        this.endToEndGoal = endToEndGoal;
        this.queuedGoal = queuedGoal;
    }

    String describe() {
        return switch (this) {
            case BULK -> "bulk, %,d inserts".formatted(1000 * transactions());
            case PGBENCH -> "pgbench, %,d transactions".formatted(transactions());
            case SCATTER -> "scatter, %,d updates".formatted(10 * transactions());
        };
    }

    /** Makes the tables, empty. A row in {@code done} ends each backlog. */
    void create(TestDatabase database) throws Exception {
        if (this == PGBENCH) {
            pgbench(database, "-i", "-I", "dtp");
            // A table that is replicated needs a key.
            database.execute("ALTER TABLE pgbench_history ADD id bigserial PRIMARY KEY");
        } else {
            database.execute(WIDE);
        }
        database.execute("CREATE TABLE done (round int PRIMARY KEY)");
    }

    void fill(TestDatabase source) throws Exception {
        switch (this) {
            case BULK -> {}
            case PGBENCH -> pgbench(source, "-i", "-I", "G", "-s", Integer.toString(scaled(10)));
            case SCATTER -> source.execute(FILL.formatted("1::bigint", WIDE_ROWS));
        }
        source.execute("INSERT INTO done VALUES (0)", "VACUUM ANALYZE");
    }

    void write(TestDatabase source, int round) throws Exception {
        String loop = "DO $$ BEGIN SET synchronous_commit = off; FOR t IN %d..%d LOOP %s; COMMIT; END LOOP; END $$";
        int first = round * transactions();
        int last = first + transactions() - 1;
        switch (this) {
            case BULK ->
                source.execute(loop.formatted(first, last, FILL.formatted("1000::bigint * t", "1000 * t + 999")));
            case PGBENCH ->
                pgbench(source, "-n", "-M", "prepared", "-c", "4", "-t", Integer.toString(transactions() / 4));
            case SCATTER ->
                source.execute(loop.formatted(
                        first,
                        last,
                        "UPDATE wide SET amount = amount + 1, seen = now() WHERE id = ANY (ARRAY(SELECT 1 + floor(random() * %d)::bigint FROM generate_series(1, 10)))"
                                .formatted(WIDE_ROWS)));
        }
        // A slot that passes a checkpoint need not read the WAL before it again.
        source.execute("CHECKPOINT", "INSERT INTO done VALUES (" + round + ")");
    }

    /** A query whose result is the same in two databases if their tables are. */
    String digest() {
        return (this == PGBENCH
                        ? Stream.of("accounts", "branches", "tellers", "history")
                                .map(name -> "pgbench_" + name)
                        : Stream.of("wide"))
                .map(table -> "SELECT count(*), sum(hashtext(t::text)) FROM " + table + " t")
                .collect(Collectors.joining(" UNION ALL ", "", " ORDER BY 1, 2"));
    }

    private int transactions() {
        return scaled(
                switch (this) {
                    case BULK -> 500;
                    case PGBENCH -> 50_000;
                    case SCATTER -> 20_000;
                });
    }

    private static int scaled(int count) {
        return (int) Math.max(1, count * SCALE);
    }

    private static void pgbench(TestDatabase database, String... options) throws Exception {
        List<String> command = new ArrayList<>(List.of(PostgresServer.program("pgbench")));
        command.addAll(List.of(options));
        command.add(database.address() + "?options=-csynchronous_commit%3Doff%20-cclient_min_messages%3Derror");
        if (new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .start()
                        .waitFor()
                != 0) {
            throw new IllegalStateException(command + " failed");
        }
    }
}
