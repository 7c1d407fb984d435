package dev.millrace.connector.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.MirrorPlan;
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
        }
    }
}
