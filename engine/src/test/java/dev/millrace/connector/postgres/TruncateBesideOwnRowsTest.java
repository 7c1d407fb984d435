package dev.millrace.connector.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Article;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Decision;
import dev.millrace.api.Edit;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.Repairs;
import dev.millrace.change.Code;
import dev.millrace.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TruncateBesideOwnRowsTest {
    @TempDir
    Path home;

    private final TestDatabase source = SourceServers.usual().newDatabase();

    @AfterEach
    void dropSlots() {
        SourceServers.dropSlots(source);
    }

    @Test
    void aTruncateSparesAnOwnRowThatWonAnInsertConflict() {
        source.execute("CREATE TABLE t (id int PRIMARY KEY, item text)", "ALTER TABLE t REPLICA IDENTITY FULL");
        TestDatabase target = TestDatabase.sqlite(home.resolve("legacy.db"));
        target.execute("CREATE TABLE t (id integer PRIMARY KEY, item text)", "INSERT INTO t VALUES (9, 'own')");
        MirrorPlan plan = MirrorRig.plan(home, source.address(), target.address(), false).toBuilder()
                .keepExtra(true)
                .build();
        try (MirrorRig rig = new MirrorRig(plan).settle()) {
            Article article = rig.engine.setup().definitions().articles().getFirst();
            rig.engine
                    .setup()
                    .apply(new Edit.AlterArticle(
                            article.name(), article.withConflicts(ConflictRule.of(ConflictRule.Kind.TARGET_WINS))));
            rig.settle();
            source.execute("INSERT INTO t VALUES (1, 'web'), (9, 'web')", "UPDATE t SET item = 'new'", "TRUNCATE t");
            rig.assertEqual();

            assertThat(target.query("SELECT * FROM t")).containsExactly("9|own");
        }
    }

    @Test
    void aTruncateRemovesOnlyWhatWasCopiedEvenInItsOwnTransaction() {
        source.execute(
                "CREATE TABLE t (id int PRIMARY KEY, item text)",
                "INSERT INTO t SELECT n, 'web' FROM generate_series(1, 6000) n");
        TestDatabase target = TestDatabase.sqlite(home.resolve("legacy.db"));
        target.execute(
                "CREATE TABLE t (id integer PRIMARY KEY, item text)",
                "INSERT INTO t VALUES (-1, 'own'), (9000, 'own')");
        MirrorPlan plan = MirrorRig.plan(home, source.address(), target.address(), false).toBuilder()
                .keepExtra(true)
                .build();
        try (MirrorRig rig = new MirrorRig(plan).settle()) {
            source.execute(
                    "BEGIN; INSERT INTO t VALUES (7000, 'gone'); TRUNCATE t; INSERT INTO t VALUES (5, 'new'); COMMIT");
            rig.assertEqual();
            assertThat(target.query("SELECT * FROM t ORDER BY id")).containsExactly("-1|own", "5|new", "9000|own");

            target.execute("INSERT INTO t VALUES (6, 'reused')");
            source.execute("TRUNCATE t");
            rig.assertEqual();
            assertThat(target.query("SELECT id FROM t ORDER BY id")).containsExactly("-1", "6", "9000");

            // The delete has nothing but the key, which says nothing of whose row that is.
            source.execute("INSERT INTO t VALUES (6, 'clash')", "DELETE FROM t WHERE id = 6");
            for (int change = 0; change < 2; change++) {
                assertThat(rig.stop().code()).isEqualTo(Code.KEY_EXISTS);
                Repairs repairs = rig.engine.repairs();
                long lsn =
                        repairs.stoppedChange(rig.name).orElseThrow().change().lsn();
                repairs.resolve(rig.name, Decision.of(lsn, Decision.Kind.SKIP));
            }
            assertThat(target.query("SELECT item FROM t WHERE id = 6")).containsExactly("reused");
        }
    }
}
