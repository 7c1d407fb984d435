package dev.millrace.connector.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Article;
import dev.millrace.api.CompareReport;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.MirrorPlan;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.spi.ReadableTarget;
import dev.millrace.spi.TargetSpec;
import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables large enough for PostgreSQL to prove most rows equal by their bytes. */
class LargeCompareTest {
    private static final int ROWS = 3000;

    @TempDir
    Path home;

    @ParameterizedTest
    @ValueSource(strings = {"ID", "SPARSE", "CODE", "BRANCH,ID"})
    void everySingleCellThatDiffersIsFoundAndNoOtherRowIsReadByValue(String key) {
        TestDatabase copy = PostgresServer.shared().newDatabase();
        try (Rig rig = new Rig(home)) {
            TestTables items =
                    rig.table("items", "ID N8, SPARSE N9, CODE C14, BRANCH N2, PRICE N12.2, SOLD D, OK L, NOTE M");
            items.appendAll(IntStream.rangeClosed(1, ROWS)
                    .mapToObj(id -> Arrays.asList(
                            id,
                            id * 7919 % 1_000_003,
                            "'\"\\{é,} " + id,
                            id % 3,
                            id % 7 == 0 ? null : (id - 100) * 100 + (id % 2 == 0 ? ".00" : ".05"),
                            LocalDate.of(1990, 1, 1).plusDays(id),
                            id % 2 == 0,
                            "line\r\n\t" + id))
                    .toList());
            rig.engine()
                    .setup()
                    .apply(List.of(
                            new Edit.CreateArticle(Article.of(Rig.PUBLICATION, "items", List.of(key.split(","))))));
            rig.subscribe("copy", copy.address());
            rig.settle();
            copy.execute(
                    "UPDATE items SET price = price + 0.01 WHERE id = 1000",
                    "UPDATE items SET price = 0 WHERE id = 1001",
                    "UPDATE items SET sold = sold + 1 WHERE id = 1002",
                    "UPDATE items SET ok = NULL WHERE id = 1003",
                    "UPDATE items SET note = note || '.' WHERE id = 3000",
                    "DELETE FROM items WHERE id = 2000");

            assertThat(rig.repairs().compare("copy").tables())
                    .containsExactly(new CompareReport.TableCounts("items", ROWS, 1, 0, 5));
            TableSchema schema = items.reader().schema().keyedBy(List.of(key.split(",")));
            List<Row> rows = items.reader().read(1, ROWS).stream()
                    .map(entry -> entry.row().as(schema))
                    .toList();
            try (ReadableTarget target = JdbcTargets.open(new TargetSpec(copy.address(), home, "", "", "other"))) {
                assertThat(target.unproven(schema, rows))
                        .map(row -> ((Number) row.value("ID")).intValue())
                        .containsExactly(1000, 1001, 1002, 1003, 2000, 3000);
            }
        }
    }

    @Test
    void aSecondRowWithTheSameKeyIsFoundWhereNoIndexForbidsIt() {
        TestDatabase copy = PostgresServer.shared().newDatabase();
        try (Rig rig = new Rig(home)) {
            rig.published("items", "ID N8")
                    .appendAll(IntStream.rangeClosed(1, ROWS).mapToObj(List::of).toList());
            rig.subscribe("copy", copy.address());
            rig.settle();
            copy.execute("ALTER TABLE items DROP CONSTRAINT items_pkey", "INSERT INTO items VALUES (2000)");

            assertThat(rig.repairs().compare("copy").differenceCount()).isEqualTo(1);
        }
    }

    @Test
    void anotherServersValuesAreComparedAsItsOwnText() {
        try (PostgresServer server = PostgresServer.start(false).logical()) {
            TestDatabase source = server.newDatabase();
            TestDatabase copy = server.newDatabase();
            source.execute(
                    "CREATE TABLE docs (id uuid PRIMARY KEY, n int, body jsonb, seen timestamptz, raw bytea, note text)",
                    "INSERT INTO docs SELECT md5(n::text)::uuid, n, jsonb_build_object('a', n), now(), '\\x00ff',"
                            + " E'a\\t\\\\b' FROM generate_series(1, %d) n".formatted(ROWS));
            MirrorPlan plan = MirrorPlan.of(source.address(), copy.address()).withDictionary(home.resolve("docs.add"));
            try (Engine engine = Millrace.load().mirror(plan).engine()) {
                String name = engine.replication()
                        .process()
                        .subscriptions()
                        .getFirst()
                        .name();
                copy.execute(
                        "UPDATE docs SET body = '{}' WHERE n = 10",
                        "UPDATE docs SET seen = seen + interval '1 microsecond' WHERE n = 20",
                        "UPDATE docs SET raw = '\\x00fe' WHERE n = 30",
                        "UPDATE docs SET note = NULL WHERE n = 40");

                assertThat(engine.repairs().compare(name).differenceCount()).isEqualTo(4);
            }
        }
    }
}
