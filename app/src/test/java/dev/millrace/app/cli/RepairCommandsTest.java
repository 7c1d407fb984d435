package dev.millrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RepairCommandsTest extends CliFixture {
    private TestTables items;
    private TestDatabase copy;

    @BeforeEach
    void mirrorThreeRows() throws IOException {
        items = table("items", "ID N3, NAME C10");
        items.appendAll(List.of(List.of(1, "flour"), List.of(2, "salt"), List.of(3, "yeast")));
        copy = TestDatabase.sqlite(folder.resolve("copy.db"));
        mirror(0, copy.address());
    }

    @Test
    void compareListsEachKindOfDifferenceAndRepairsThem() {
        copy.execute(
                "delete from items where id = 1",
                "update items set name = 'sugar' where id = 2",
                "insert into items values (9, 'oil')");

        assertThat(exits(1, "compare", dictionary(), "--json").fields("kind", "key"))
                .map(line -> line.toLowerCase(Locale.ROOT))
                .containsExactlyInAnyOrder("missing id=1", "different id=2", "extra id=9", "summary ");
        assertThat(exits(1, "cutover", dictionary()).out()).contains("no-go");

        assertThat(exits(0, "compare", dictionary(), "--repair").out()).contains("source 'salt', target 'sugar'");
        assertThat(copied()).containsExactly("1|flour", "2|salt", "3|yeast");
        assertThat(exits(0, "cutover", dictionary(), "--json").fields("go")).containsExactly("true");
    }

    @ParameterizedTest
    @CsvSource({
        "--overwrite, 4|rye",
        "--skip, 4|in the way",
        "--skip-transaction, 4|in the way",
        "--edit=ID=5, 5|rye",
        "--reload, 4|rye",
        "--changes-only, 4|in the way"
    })
    void aStoppedInsertIsShownAndEachDecisionFreesIt(String decision, String lastRow) {
        clash();
        assertThat(exits(1, "resolve", dictionary()).out()).contains("INSERT", "rye", "in the way", "--overwrite");

        exits(0, "resolve", dictionary(), decision);

        assertThat(copied()).last().isEqualTo(lastRow);
        exits(0, "process", dictionary());
    }

    @Test
    void aRetryHelpsOnceTheCauseIsGone() {
        clash();
        exits(1, "resolve", dictionary(), "--retry");
        copy.execute("delete from items where id = 4");

        exits(0, "resolve", dictionary(), "--retry");

        assertThat(copied()).contains("4|rye");
    }

    @Test
    void anUpdateThatFindsNoRowCanBeInserted() {
        copy.execute("delete from items where id = 2");
        items.update(2, "NAME", "sea salt");
        exits(1, "process", dictionary());

        exits(0, "resolve", dictionary(), "--insert");

        assertThat(copied()).contains("2|sea salt");
    }

    @Test
    void whatWasSkippedIsInTheLogAndCanBeReplayed() {
        clash();
        exits(0, "resolve", dictionary(), "--skip");
        copy.execute("delete from items where id = 4");
        Outcome log = exits(0, "resolve", dictionary(), "--log", "--json");
        assertThat(log.fields("decision", "cause", "skipped")).containsExactly("skip KEY_EXISTS 1");

        exits(0, "resolve", dictionary(), "--replay", log.fields("lsn").getFirst());

        assertThat(copied()).contains("4|rye");
    }

    private void clash() {
        copy.execute("insert into items values (4, 'in the way')");
        items.append(4, "rye");
        assertThat(exits(1, "process", dictionary()).err())
                .contains("KEY_EXISTS")
                .doesNotContain("rye");
        assertThat(exits(1, "status", dictionary(), "--json").fields("state")).containsExactly("stopped");
    }

    private List<String> copied() {
        return copy.query("select * from items order by id");
    }
}
