package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Code;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManyTablesTest {
    private static final int TABLES = 12;

    @TempDir
    Path home;

    @Test
    void smallTablesShareTheCommitsOfTheirLoad() {
        try (Rig rig = new Rig(home)) {
            fill(rig);
            TestDatabase copy = rig.subscribeSqlite("copy");

            rig.settle();

            assertThat(commits(copy)).isLessThan(5);
            for (int i = 0; i < TABLES; i++) {
                assertThat(copy.query("SELECT * FROM t" + i)).containsExactly("1|" + i);
            }
        }
    }

    @Test
    void equalTablesShareTheCommitsOfARepairThatMissesNoOther() {
        try (Rig rig = new Rig(home)) {
            fill(rig);
            TestDatabase copy = rig.subscribeSqlite("copy");
            rig.settle();
            copy.execute("UPDATE t4 SET n = 99", "INSERT INTO t7 VALUES (2, 2)");
            int before = commits(copy);

            assertThat(rig.repairs().repair("copy").differenceCount()).isEqualTo(2);

            assertThat(commits(copy) - before).isLessThan(TABLES - 3);
            for (int i = 0; i < TABLES; i++) {
                assertThat(copy.query("SELECT * FROM t" + i)).containsExactly("1|" + i);
            }
        }
    }

    @Test
    void aTableThatCannotBeLoadedKeepsNoOtherOut() {
        try (Rig rig = new Rig(home)) {
            fill(rig).get(5).poke(1, "N", "***");
            TestDatabase copy = rig.subscribeSqlite("copy");

            assertThat(rig.process("copy").problem().code()).isEqualTo(Code.DIRTY_VALUE);

            for (int i = 0; i < TABLES; i++) {
                assertThat(copy.query("SELECT * FROM t" + i)).hasSize(i == 5 ? 0 : 1);
            }
        }
    }

    private static int commits(TestDatabase copy) {
        return Integer.parseInt(
                copy.query("SELECT serial FROM millrace_checkpoint").getFirst());
    }

    private static List<TestTables> fill(Rig rig) {
        List<TestTables> tables = new ArrayList<>();
        for (int i = 0; i < TABLES; i++) {
            tables.add(rig.published("t" + i, "ID N5, N N3"));
            tables.getLast().append(1, i);
        }
        return tables;
    }
}
