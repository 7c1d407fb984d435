package dev.millrace.flashback;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.PointInTime;
import dev.millrace.api.Rewind;
import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** PostgreSQL's own answers at each moment are the model. */
class PostgresRewindTest {
    private static PostgresServer server;

    @TempDir
    Path home;

    private TestDatabase source;
    private Engine engine;

    @BeforeAll
    static void startServer() {
        server = PostgresServer.start(false).logical();
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    @AfterEach
    void close() {
        if (engine != null) {
            engine.close();
        }
    }

    @Test
    void everyCommitComesBackThroughAddedRenamedAndWidenedColumns() {
        record Then(long lsn, List<String> rows) {}
        follow(
                "CREATE TABLE items (id serial PRIMARY KEY, name varchar(20), body text)",
                "CREATE INDEX by_name ON items (name)",
                "CREATE TABLE log (what text, n int)",
                "ALTER TABLE items REPLICA IDENTITY FULL",
                "ALTER TABLE log REPLICA IDENTITY FULL",
                "INSERT INTO items (name, body) SELECT 'n' || i, (SELECT string_agg(md5(i || '.' || j), '') FROM generate_series(1, 300) j) FROM generate_series(1, 5) i",
                "INSERT INTO log VALUES ('a', 1), ('a', 1), ('b', 2)");
        List<Then> states = new ArrayList<>(List.of(new Then(0, rowsOf(source))));
        for (String statement : List.of(
                "UPDATE items SET name = 'all'; INSERT INTO log VALUES ('a', 1)",
                "UPDATE items SET id = 9 WHERE id = 2; DELETE FROM log WHERE ctid = (SELECT min(ctid) FROM log)",
                "ALTER TABLE items ADD extra int; UPDATE items SET extra = id; UPDATE log SET n = n + 1",
                "ALTER TABLE items RENAME name TO title; DELETE FROM items WHERE id = 1",
                "ALTER TABLE items ALTER title TYPE varchar(40); INSERT INTO items VALUES (1, repeat('x', 30)); DELETE FROM log")) {
            source.execute(statement);
            states.add(new Then(capture(), rowsOf(source)));
        }
        engine.close();
        engine = Engine.open(home.resolve("shop.add"));

        for (Then state : states) {
            TestDatabase into = server.newDatabase();
            assertThat(Rewinds.to(engine, state.lsn(), into.address()).tables()).hasSize(2);
            assertThat(rowsOf(into)).as("LSN %d", state.lsn()).isEqualTo(state.rows());
            assertThat(into.query("SELECT count(*) FROM pg_indexes WHERE tablename = 'items'"))
                    .as("LSN %d", state.lsn())
                    .containsExactly("2");
        }
    }

    @Test
    void whatTheServerDidNotLogIsRefusedWithTheNearestMoment() {
        follow(
                "CREATE TABLE items (id int PRIMARY KEY, name text, city text)",
                "CREATE TABLE plain (id int PRIMARY KEY, name text)",
                "ALTER TABLE items REPLICA IDENTITY FULL",
                "INSERT INTO items VALUES (1, 'a', 'x')",
                "INSERT INTO plain VALUES (1, 'a')");
        Map<String, String> reasons = new LinkedHashMap<>();
        reasons.put("UPDATE plain SET name = 'b'", "REPLICA IDENTITY FULL");
        reasons.put("TRUNCATE items", "truncated");
        reasons.put("ALTER TABLE items DROP city; INSERT INTO items VALUES (0, 'z')", "items");
        int id = 1;
        for (Map.Entry<String, String> loss : reasons.entrySet()) {
            long before = capture();
            source.execute(loss.getKey());
            capture();
            List<String> rows = source.query("SELECT id, name FROM items ORDER BY id");
            source.execute("INSERT INTO items VALUES (%d, 'later')".formatted(++id));
            capture();

            Rewinds.Refusal refusal = Rewinds.refused(engine, new PointInTime.Lsn(before), home.resolve("refused"));

            assertThat(refusal.text()).contains(loss.getValue());
            TestDatabase into = TestDatabase.sqlite(home.resolve(id + ".db"));
            Rewinds.to(engine, refusal.nearest(), into.address());
            assertThat(into.query("SELECT id, name FROM items WHERE id > 0 ORDER BY id"))
                    .isEqualTo(rows.stream().filter(row -> !row.startsWith("0")).toList());
        }
    }

    @Test
    void aFolderGetsTheRowsAndWhatItCannotHoldIsSaid() {
        follow(
                "CREATE TABLE visits (id int PRIMARY KEY, name varchar(9), at timestamp)",
                "ALTER TABLE visits REPLICA IDENTITY FULL",
                "INSERT INTO visits VALUES (1, 'Müller', '2026-01-02 03:04:05.678901')");
        source.execute("DELETE FROM visits");
        capture();

        Rewind.Report report = Rewinds.to(engine, 0, home.resolve("then") + "?encoding=cp850");

        assertThat(TestTables.open(home.resolve("then/visits.dbf")).rows())
                .singleElement()
                .asString()
                .startsWith("1|Müller|");
        assertThat(report.notes()).anyMatch(note -> note.contains("millisecond"));
    }

    private void follow(String... statements) {
        source = server.newDatabase();
        source.execute(statements);
        engine = Millrace.load()
                .mirror(MirrorPlan.of(source.address(), "").toBuilder()
                        .historyOnly(true)
                        .dictionary(home.resolve("shop.add"))
                        .build())
                .engine();
        capture();
    }

    private long capture() {
        return engine.replication().process().lsn();
    }

    private static List<String> rowsOf(TestDatabase database) {
        return database.query(
                "SELECT to_json(i)::text FROM items i UNION ALL SELECT to_json(l)::text FROM log l ORDER BY 1");
    }
}
