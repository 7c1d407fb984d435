package dev.millrace.connector.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Article;
import dev.millrace.api.Direction;
import dev.millrace.api.Edit;
import dev.millrace.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Directions between two databases that have foreign keys. */
class DirectedServersTest {
    @Test
    void ordersComeInWithTheirLinesWhilePricesGoOut(@TempDir Path home) {
        TestDatabase hub = SourceServers.usual().newDatabase();
        TestDatabase branch = SourceServers.usual().newDatabase();
        for (TestDatabase site : List.of(hub, branch)) {
            site.execute(
                    "CREATE TABLE prices (id int PRIMARY KEY, price int, note text)",
                    "CREATE TABLE orders (id int PRIMARY KEY, posted boolean)",
                    "CREATE TABLE lines (id int REFERENCES orders ON DELETE CASCADE, n int, PRIMARY KEY (id, n))",
                    "ALTER TABLE prices REPLICA IDENTITY FULL",
                    "ALTER TABLE orders REPLICA IDENTITY FULL",
                    "ALTER TABLE lines REPLICA IDENTITY FULL");
        }
        hub.execute(
                "INSERT INTO prices VALUES (1, 10, 'a'), (2, 20, 'b')",
                "INSERT INTO orders VALUES (9000)",
                "INSERT INTO lines VALUES (9000, 1)");
        branch.execute(
                "INSERT INTO orders SELECT generate_series(1, 300)",
                "INSERT INTO lines SELECT id, n FROM orders, generate_series(1, 2) n");
        try (MirrorRig rig = new MirrorRig(
                MirrorRig.plan(home, hub.address(), branch.address(), false).withTwoWay(true))) {
            for (Article article : rig.engine.setup().definitions().articles()) {
                Direction direction = article.table().equals("prices") ? Direction.OUTWARD : Direction.INWARD;
                rig.engine.setup().apply(new Edit.AlterArticle(article.name(), article.withDirection(direction)));
            }
            hub.execute("ALTER TABLE prices REPLICA IDENTITY DEFAULT");
            rig.settle();
            hub.execute(
                    "UPDATE prices SET price = 11 WHERE id = 1",
                    "DELETE FROM prices WHERE id = 2",
                    "INSERT INTO orders VALUES (9001)");
            branch.execute("DELETE FROM orders WHERE id = 1", "INSERT INTO orders VALUES (301)");
            rig.assertEqual();

            assertThat(branch.query("SELECT * FROM prices")).containsExactly("1|11|a");
            assertThat(hub.query("SELECT count(*) FROM orders")).containsExactly("302");
            assertThat(hub.query("SELECT count(*) FROM lines")).containsExactly("599");

            hub.execute("TRUNCATE orders CASCADE");
            rig.settle();
            assertThat(rig.engine.repairs().repair(rig.name).differenceCount()).isEqualTo(898);
            rig.assertEqual();
            assertThat(hub.query("SELECT count(*) FROM lines"))
                    .isEqualTo(branch.query("SELECT count(*) FROM lines"))
                    .containsExactly("598");
            assertThat(rig.engine.conflicts().list(rig.name, 1)).isEmpty();
        } finally {
            List.of(hub, branch).forEach(SourceServers::dropSlots);
        }
    }
}
