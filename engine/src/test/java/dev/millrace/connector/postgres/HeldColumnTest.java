package dev.millrace.connector.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Hold;
import dev.millrace.api.HoldAnswer;
import dev.millrace.api.SchemaChange;
import dev.millrace.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A required column that a PostgreSQL source renames, and that the target keeps. */
class HeldColumnTest {
    @TempDir
    Path home;

    private final TestDatabase source = SourceServers.usual().newDatabase();

    @AfterEach
    void dropSlots() {
        SourceServers.dropSlots(source);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void theOldColumnStaysAndNoLongerRequiresAValue(TestDatabase.Kind kind) {
        TestDatabase target = kind.create(home);
        source.execute(
                "CREATE TABLE t (id int PRIMARY KEY, town varchar(9) NOT NULL)",
                "CREATE TABLE other (id int PRIMARY KEY)",
                "INSERT INTO t VALUES (1, 'Lyon'), (2, 'Bonn')");
        if (kind == TestDatabase.Kind.MARIADB) {
            target.execute("CREATE TABLE t (id int PRIMARY KEY, town varchar(9) NOT NULL)");
        }
        try (MirrorRig rig = new MirrorRig(home, source.address(), target.address()).settle()) {
            source.execute(
                    "BEGIN; DELETE FROM t WHERE id = 2; ALTER TABLE t RENAME town TO city; INSERT INTO t VALUES (3, 'Oslo'); INSERT INTO other VALUES (1); COMMIT");
            Hold hold = rig.process().holds().getFirst();
            assertThat(target.query("SELECT id FROM other")).containsExactly("1");
            List<SchemaChange.Option> options = rig.engine
                    .repairs()
                    .schemaChange(rig.name, hold)
                    .orElseThrow()
                    .options();
            assertThat(options)
                    .extracting(SchemaChange.Option::answer)
                    .containsExactly(HoldAnswer.KEEP_COLUMNS, HoldAnswer.APPROVE);
            assertThat(options.getLast().sql())
                    .singleElement()
                    .asString()
                    .contains("city")
                    .doesNotContain("DROP");

            rig.engine.replication().answer(rig.name, hold, HoldAnswer.KEEP_COLUMNS);

            rig.assertEqual();
            assertThat(target.query("SELECT id, coalesce(town, '-'), city FROM t ORDER BY id"))
                    .containsExactly("1|Lyon|Lyon", "3|-|Oslo");
        }
    }
}
