package dev.millrace.connector.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.CheckReport;
import dev.millrace.api.DirtRule;
import dev.millrace.api.Millrace;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.TableReader;
import dev.millrace.api.TableSurvey;
import dev.millrace.change.Code;
import dev.millrace.change.Dirt;
import dev.millrace.testing.TestDatabase;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EveryTargetTest {
    private static final String FOLDER = "FOLDER";

    @TempDir
    Path home;

    TestDatabase target;
    TestDatabase source = SourceServers.usual().newDatabase();

    @AfterEach
    void dropSlots() {
        SourceServers.dropSlots(source);
    }

    @ParameterizedTest
    @ValueSource(strings = {"POSTGRESQL", "MARIADB", "SQLITE", FOLDER})
    void ordinaryTypesArriveExactlyAndAnUntouchedLargeValueStays(String kind) {
        String values =
                "true, -32768, 9223372036854775807, 12345678.91, 0.1000000000000000000000001, 1.1, 1e-300, 'ab', 'trailing  ', E'Zoë\\t\\\\ 😀', '2024-02-29',"
                        + " '23:59:59.999999', '2024-02-29 01:02:03.456789', '2024-02-29 01:02:03+05:30', '123e4567-e89b-12d3-a456-426614174000', '\\x00ff5c',"
                        + " '{\"a\": [1, null]}', '{1,NULL,3}', 'glad', '1 day 02:00', " + SourceServers.LARGE;
        source.execute(
                "CREATE TYPE mood AS ENUM ('sad', 'glad')",
                "CREATE SCHEMA sales",
                """
                CREATE TABLE sales.orders (code text PRIMARY KEY, paid bool, small int2, big int8, price numeric(10,2), exact numeric, single real, tiny float8,
                  pad char(4), short varchar(10), note text, day date, clock time, moment timestamp, customer_seen_at timestamptz, customer_seen_by uuid, data bytea,
                  facts jsonb, counts int[], mood mood, span interval, body text)""",
                "INSERT INTO sales.orders VALUES ('loaded', " + values + ")",
                "INSERT INTO sales.orders (code) VALUES ('nulls')");
        try (MirrorRig rig = mirror(kind).settle()) {
            source.execute(
                    "INSERT INTO sales.orders VALUES ('Streamed', " + values + ")",
                    "UPDATE sales.orders SET small = 7",
                    "UPDATE sales.orders SET code = 'moved' WHERE code = 'loaded'",
                    "DELETE FROM sales.orders WHERE code = 'nulls'");
            rig.assertEqual();

            if (kind.equals(FOLDER)) {
                TableReader copy = Millrace.load().openTable(home.resolve("copy/sales_orders.dbf"), "UTF-8");
                assertThat(copy.schema().columnNames())
                        .contains("CODE", "BODY")
                        .allMatch(name -> name.length() <= 10)
                        .filteredOn(name -> name.startsWith("CUS"))
                        .hasSize(2);
                assertThat(copy.read(1, 9))
                        .filteredOn(entry -> !entry.deleted())
                        .hasSize(2)
                        .allSatisfy(entry -> {
                            assertThat((String) entry.row().value("body")).hasSize(20_000);
                            assertThat(entry.row().value("short")).isEqualTo("trailing  ");
                            assertThat(entry.row().value("moment"))
                                    .isEqualTo(LocalDateTime.parse("2024-02-29T01:02:03.456"));
                        });
            } else {
                assertThat(target.query("SELECT code, small, length(body), note, counts FROM %s ORDER BY lower(code)"
                                .formatted(kind.equals("POSTGRESQL") ? "sales.orders" : "sales_orders")))
                        .containsExactly(
                                "moved|7|20000|Zoë\t\\ 😀|{1,NULL,3}", "Streamed|7|20000|Zoë\t\\ 😀|{1,NULL,3}");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"POSTGRESQL", "MARIADB", "SQLITE", FOLDER})
    void addedColumnsFlowAndDestructiveChangesAsk(String kind) {
        source.execute(
                "CREATE TABLE t (id int PRIMARY KEY, name varchar(3), code int NOT NULL UNIQUE)",
                "INSERT INTO t VALUES (1, 'a', 1)");
        try (MirrorRig rig = mirror(kind).settle()) {
            source.execute(
                    "BEGIN; INSERT INTO t VALUES (2, 'b', 2); ALTER TABLE t ADD a_column_with_a_default int DEFAULT 5, ALTER name TYPE varchar(9), ALTER id TYPE bigint;"
                            + " INSERT INTO t VALUES (3000000000, 'longer', 3); COMMIT");
            rig.assertEqual();

            for (String change :
                    List.of("DROP name", "ALTER a_column_with_a_default TYPE text", "REPLICA IDENTITY FULL")) {
                source.execute("ALTER TABLE t " + change, "UPDATE t SET code = code + 10");
                assertThat(rig.stop().code()).isEqualTo(Code.SCHEMA_CHANGED);
                assertThat(rig.engine.replication().approve(rig.name)).hasSize(1);
                rig.assertEqual();
            }
        }
    }

    @Test
    void aNewKeyStopsUntilTheMirrorGoesByIt() {
        source.execute("CREATE TABLE t (id int PRIMARY KEY, code int NOT NULL)", "INSERT INTO t VALUES (1, 10)");
        try (MirrorRig rig = mirror("SQLITE").settle()) {
            source.execute("ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (code)", "UPDATE t SET id = 2");
            rig.stop();
            assertThat(rig.engine
                            .replication()
                            .status()
                            .subscription(rig.name)
                            .orElseThrow()
                            .holds())
                    .singleElement()
                    .satisfies(hold -> assertThat(hold.question().message())
                            .contains("replica identity changes from (id) to (code)"));
            assertThat(target.query("SELECT * FROM t")).containsExactly("1|10");
        }
        try (MirrorRig rig = new MirrorRig(MirrorPlan.of(source.address(), target.address())
                .withDictionary(home.resolve("shop.add"))
                .withKeys(Map.of("t", List.of("code"))))) {
            rig.engine.repairs().reload(rig.name);
            rig.assertEqual();
            assertThat(target.query("SELECT * FROM t")).containsExactly("2|10");
        }
    }

    @Test
    void aValueThatTheTargetCannotHoldIsFoundByACheckAndStopsOrFollowsItsRule() {
        source.execute(
                "CREATE TABLE t (id int PRIMARY KEY, due date, amount numeric)",
                "INSERT INTO t VALUES (1, 'infinity', 'NaN'), (2, '2024-01-01', 1.5)");
        try (MirrorRig rig = mirror("SQLITE")) {
            assertThat(Millrace.load()
                            .check(MirrorPlan.of(source.address(), target.address()))
                            .findings())
                    .extracting(CheckReport.Finding::column, CheckReport.Finding::dirt, CheckReport.Finding::count)
                    .containsExactly(Tuple.tuple("due", Dirt.BAD_DATE, 1L), Tuple.tuple("amount", Dirt.BAD_NUMBER, 1L));
            assertThat(rig.stop().toString()).contains("due").doesNotContain("infinity");
        }
        Map<Dirt, DirtRule> rules = Map.of(Dirt.BAD_DATE, DirtRule.NULL, Dirt.BAD_NUMBER, DirtRule.TEXT);
        try (MirrorRig rig = new MirrorRig(MirrorPlan.of(source.address(), target.address())
                .withDictionary(home.resolve("shop.add"))
                .withRules(rules))) {
            rig.assertEqual();
            assertThat(target.query("SELECT * FROM t ORDER BY id")).containsExactly("1|null|NaN", "2|2024-01-01|1.5");
        }
    }

    @Test
    void aFilterNeedsOldValuesAndThenFollowsRowsInAndOut() {
        source.execute(
                "CREATE TABLE t (id int PRIMARY KEY, branch int, body text)",
                "INSERT INTO t SELECT g, 4 + g, " + SourceServers.LARGE + " FROM generate_series(1, 2) g");
        try (MirrorRig rig = mirror("SQLITE")) {
            assertThatThrownBy(() -> rig.filter("t", "branch = 5"))
                    .hasMessageContainingAll("old value of column branch", "REPLICA IDENTITY FULL");
            source.execute("ALTER TABLE t REPLICA IDENTITY FULL");
            rig.filter("t", "branch = 5");
            rig.settle();

            source.execute("UPDATE t SET branch = 11 - branch");
            rig.settle();
            assertThat(target.query("SELECT id, length(body) FROM t")).containsExactly("2|20000");
            source.execute("DELETE FROM t");
            rig.settle();
            assertThat(target.query("SELECT id FROM t")).isEmpty();
        }
    }

    @Test
    void aRowThatEntersAFilterByItsKeyBringsItsUntouchedLargeValue() {
        source.execute(
                "CREATE TABLE t (id int PRIMARY KEY, n int, body text)",
                "INSERT INTO t VALUES (1, 0, " + SourceServers.LARGE + ")");
        try (MirrorRig rig = mirror("SQLITE")) {
            rig.filter("t", "id > 100");
            rig.settle();
            source.execute("BEGIN; UPDATE t SET id = 101; UPDATE t SET n = 1; UPDATE t SET id = 102; COMMIT");
            rig.settle();
            assertThat(target.query("SELECT id, n, length(body) FROM t")).containsExactly("102|1|20000");
        }
    }

    @Test
    void changesOnlyIsAChoiceThatCopiesNothing() {
        source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        target = TestDatabase.sqlite(home.resolve("copy.db"));
        target.execute("CREATE TABLE t (id integer PRIMARY KEY)", "INSERT INTO t VALUES (9)");
        MirrorPlan plan = MirrorRig.plan(home, source.address(), target.address(), true);
        new MirrorRig(plan).close();
        source.execute("INSERT INTO t VALUES (2)");
        try (MirrorRig _ = new MirrorRig(plan).settle()) {
            assertThat(target.query("SELECT id FROM t ORDER BY id")).containsExactly("2", "9");
        }
    }

    @Test
    void pickersSeeTheServersTables() {
        source.execute(
                "CREATE TABLE t (name text, id int PRIMARY KEY)", "INSERT INTO t VALUES ('c', 3), ('a', 1), ('b', 2)");
        assertThat(Millrace.load().survey(source.address()))
                .singleElement()
                .extracting(TableSurvey::key)
                .isEqualTo(List.of("id"));
        try (MirrorRig rig = mirror("SQLITE")) {
            TableReader reader = rig.engine.tables().reader("T");
            assertThat(reader.recordCount()).isEqualTo(3);
            assertThat(reader.read(2, 5))
                    .map(entry -> SourceRig.display(entry.row()))
                    .containsExactly("b|2", "c|3");
            assertThat(rig.engine.tables().survey("t").keyReason()).isEqualTo("primary key");
        }
    }

    private MirrorRig mirror(String kind) {
        target = kind.equals(FOLDER) ? null : TestDatabase.Kind.valueOf(kind).create(home);
        return new MirrorRig(
                home, source.address(), target == null ? home.resolve("copy").toString() : target.address());
    }
}
