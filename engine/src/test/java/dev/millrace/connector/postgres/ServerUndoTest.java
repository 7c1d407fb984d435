package dev.millrace.connector.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.millrace.api.Flashback.Span;
import dev.millrace.api.Undo;
import dev.millrace.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Undo in a database that has foreign keys, a trigger, a table with no key and one in another schema. */
class ServerUndoTest {
    private static final List<String> TABLES = List.of("orders", "lines", "visits", "hr.staff");

    @TempDir
    Path home;

    private TestDatabase shop;
    private MirrorRig rig;
    private List<List<String>> original;
    private long start;

    @BeforeEach
    void load() {
        shop = SourceServers.usual().newDatabase();
        shop.execute(
                "CREATE TABLE orders (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, total numeric(8,2), note text, edits int)",
                "CREATE TABLE lines (id int REFERENCES orders ON DELETE CASCADE, n int, PRIMARY KEY (id, n))",
                "CREATE TABLE visits (who text, n int)",
                "CREATE SCHEMA hr",
                "CREATE TABLE hr.staff (id int PRIMARY KEY, boss int REFERENCES hr.staff ON DELETE CASCADE ON UPDATE CASCADE)",
                "INSERT INTO orders (total, note, edits) SELECT n, (SELECT string_agg(md5(n || '.' || i), '') FROM generate_series(1, 300) i), 0 FROM generate_series(1, 5) n",
                "INSERT INTO lines SELECT id, n FROM orders, generate_series(1, 2) n",
                "INSERT INTO visits VALUES ('a', 1), ('a', 1), ('b', 2)",
                "INSERT INTO hr.staff VALUES (1, NULL), (2, 1), (3, 2)",
                "CREATE FUNCTION count_edit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.edits := OLD.edits + 1; RETURN NEW; END'",
                "CREATE TRIGGER count_edit BEFORE UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION count_edit()");
        TABLES.forEach(table -> shop.execute("ALTER TABLE %s REPLICA IDENTITY FULL".formatted(table)));
        rig = new MirrorRig(home, shop.address(), "sqlite:" + home.resolve("copy.db"));
        start = head();
        original = contents();
    }

    @AfterEach
    void close() {
        rig.close();
        SourceServers.dropSlots(shop);
    }

    @Test
    void allTablesComeBackInOneTransactionThatCanBeUndone() {
        shop.execute(
                "UPDATE orders SET total = 0",
                "DELETE FROM orders WHERE id < 3",
                "INSERT INTO orders (total) VALUES (9)",
                "INSERT INTO lines VALUES (6, 1)",
                "UPDATE visits SET n = 5",
                "DELETE FROM visits WHERE who = 'b'",
                "INSERT INTO visits VALUES ('c', 3), ('c', 3)",
                "UPDATE hr.staff SET id = 10 WHERE id = 1",
                "DELETE FROM hr.staff WHERE id = 2");
        Span span = Span.of(start, head(), List.of());
        List<List<String>> harmed = contents();

        Undo.Report preview = rig.engine.flashback().undo(span).preview();
        assertThat(contents()).isEqualTo(harmed);
        Undo.Report report = rig.engine.flashback().undo(span).apply();

        assertThat(report.left()).isEmpty();
        assertThat(report.tables()).isEqualTo(preview.tables());
        assertThat(contents()).isEqualTo(original);
        rig.assertEqual();
        assertThat(rig.engine.flashback().undo(span).apply().applied()).isEmpty();

        assertThat(report.applied()).hasSize(1);
        rig.engine.flashback().undo(report.applied().getFirst()).apply();
        assertThat(contents()).isEqualTo(harmed);
        assertThat(shop.query("SELECT * FROM millrace_checkpoint")).isEmpty();
    }

    @Test
    void noRowIsLeftWithoutItsParentAndNoLaterRowGoesWithOne() {
        shop.execute("INSERT INTO orders (total) VALUES (9)", "DELETE FROM lines WHERE id = 1 AND n = 1");
        Span span = Span.of(start, head(), List.of());
        shop.execute("INSERT INTO lines VALUES (6, 1)", "DELETE FROM orders WHERE id = 1");
        List<List<String>> before = contents();

        assertThat(rig.engine.flashback().undo(span).apply().left())
                .extracting(Undo.Left::table, Undo.Left::reason)
                .containsExactlyInAnyOrder(
                        tuple("orders", "Rows of lines refer to it."),
                        tuple("lines", "It would refer to a row of orders that is gone."));
        assertThat(contents()).isEqualTo(before);
    }

    @Test
    void aKeyDoesNotGoBackFromUnderARowThatWasEnteredSince() {
        shop.execute("UPDATE hr.staff SET id = 30 WHERE id = 3");
        Span span = Span.of(start, head(), List.of());
        shop.execute("INSERT INTO hr.staff VALUES (4, 30)");

        assertThatThrownBy(() -> rig.engine.flashback().undo(span).apply()).hasMessageContaining("still refer");
        assertThat(shop.query("SELECT * FROM hr.staff WHERE id > 2 ORDER BY 1")).containsExactly("4|30", "30|2");
    }

    private long head() {
        rig.settle();
        return rig.engine.replication().status().lsn();
    }

    private List<List<String>> contents() {
        return TABLES.stream()
                .map(table -> shop.query("SELECT md5(t::text) FROM %s t ORDER BY 1".formatted(table)))
                .toList();
    }
}
