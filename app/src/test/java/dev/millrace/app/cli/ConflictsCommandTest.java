package dev.millrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Engine;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ConflictsCommandTest extends CliFixture {
    private TestTables hub;
    private TestTables branch;

    @BeforeEach
    void mirrorBothWays() throws IOException {
        hub = table("items", "ID N3, NAME C10");
        hub.appendAll(List.of(List.of(1, "flour"), List.of(2, "salt"), List.of(3, "yeast")));
        mirror(0, folder.resolve("north"), "--two-way", "--filter", "items=ID <= 2");
        branch = TestTables.open(folder.resolve("north/items.dbf"));
        hub.update(1, "NAME", "rye");
        branch.update(1, "NAME", "spelt");
    }

    @Test
    void anOpenConflictIsListedShownDecidedAndOverturnedBesideARunningEngine() {
        exits(1, "process", dictionary());
        assertThat(exits(1, "conflicts", dictionary(), "--json").fields("id", "kind", "outcome"))
                .containsExactly("1 both changed open");
        assertThat(exits(0, "conflicts", dictionary(), "--id", 1).out()).containsPattern("\\* NAME +flour +rye +spelt");

        try (Engine _ = Engine.open(dictionary())) {
            exits(0, "conflicts", dictionary(), "--keep", "target");
            assertThat(hub.rows()).startsWith("1|spelt");
            exits(0, "conflicts", dictionary(), "--id", 1, "--keep", "source");
        }

        assertThat(branch.rows()).containsExactly("1|rye", "2|salt");
        assertThat(exits(0, "conflicts", dictionary()).out()).contains("overturned by 2");
        assertThat(exits(1, "conflicts", dictionary(), "--keep", "source").err())
                .contains("no open conflict");
    }

    @Test
    void aRuleIsGivenLaterAndAnotherTargetGetsNeitherTheFilterNorTheDirection() {
        mirror(0, folder.resolve("north"), "--conflicts", "target-wins");
        mirror(0, folder.resolve("copy"));

        assertThat(TestTables.open(folder.resolve("copy/items.dbf")).rows())
                .containsExactly("1|spelt", "2|salt", "3|yeast");
        assertThat(exits(0, "export", dictionary()).out()).containsOnlyOnce("TWO_WAY");
    }

    @Test
    void proceduresDoTheSame() {
        exits(1, "process", dictionary());
        exits(0, "sql", dictionary(), "EXECUTE PROCEDURE sp_ResolveConflict('north', 1, 'source')");

        assertThat(exits(0, "sql", dictionary(), "--json", "EXECUTE PROCEDURE sp_GetConflicts('north', 1)")
                        .fields("Column", "Target", "Result"))
                .containsExactly("ID 1 1", "NAME spelt rye");
        assertThat(branch.rows()).startsWith("1|rye");
    }

    @Test
    void aTargetThatCannotAnswerIsRefusedAtSetUp() {
        assertThat(mirror(1, "sqlite:" + folder.resolve("copy.db"), "--two-way").err())
                .contains("Only a folder or PostgreSQL");
        assertThat(exits(1, "check", source(), folder.resolve("south"), "--two-way", "--key", "items=_recno")
                        .out())
                .contains("record number");
    }
}
