package dev.millrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class OneTableCommandTest extends CliFixture {
    @Test
    void oneTableIsComparedSetAsideAndReloadedWithItsCountsShown() throws IOException {
        TestTables items = table("items", "ID N5");
        items.append(1);
        table("people", "CODE C4").append("A");
        Path copy = folder.resolve("copy");
        mirror(0, copy);
        TestTables.open(copy.resolve("people.dbf")).append("Z");

        exits(0, "compare", dictionary(), "--table", "ITEMS");
        assertThat(exits(1, "compare", dictionary(), "--table", "people").err())
                .contains("add 0, change 0 and delete 1 rows");
        assertThat(exits(0, "resolve", dictionary(), "--table", "people", "--set-aside")
                        .err())
                .contains("--bring-back");
        items.append(2);
        assertThat(exits(1, "compare", dictionary(), "--repair").err()).contains("left out", "people");
        assertThat(rows(copy.resolve("items.dbf"))).hasSize(2);
        assertThat(exits(0, "resolve", dictionary(), "--table", "people", "--reload", "--dry-run")
                        .out())
                .contains("deletes 2 rows of people");
        assertThat(rows(copy.resolve("people.dbf"))).hasSize(2);

        exits(0, "resolve", dictionary(), "--table", "people", "--reload");

        assertThat(rows(copy.resolve("people.dbf"))).containsExactly("{\"CODE\":\"A\"}");
        exits(0, "compare", dictionary());
    }

    @Test
    void aSchemaChangeIsShownAndApprovedWithoutNamingItsTable() throws IOException {
        TestTables people = table("people", "ID N5, TOWN C6");
        people.append(1, "Lyon");
        TestDatabase copy = TestDatabase.sqlite(folder.resolve("copy.db"));
        mirror(0, copy.address());
        Files.delete(people.file());
        table("people", "ID N5").append(1);
        exits(1, "process", dictionary());

        assertThat(exits(1, "resolve", dictionary(), "--json").out())
                .contains("\"state\":\"stopped\"", "\"change\":{", "\"choices\":[\"approve\"]");
        assertThat(exits(0, "approve", dictionary()).out()).contains("Approved: ");

        assertThat(copy.query("select * from people")).containsExactly("1");
    }

    @Test
    void aSchemaChangeShowsItsSqlAndTheOldColumnIsKept() throws IOException {
        TestTables people = table("people", "ID N5, TOWN C6");
        people.append(1, "Lyon");
        TestDatabase copy = TestDatabase.sqlite(folder.resolve("copy.db"));
        mirror(0, copy.address());
        Files.delete(people.file());
        table("people", "ID N5, CITY C6").append(1, "Nice");
        exits(1, "process", dictionary());

        assertThat(exits(1, "resolve", dictionary()).out())
                .contains("--rename", "RENAME COLUMN", "--keep-columns", "DROP COLUMN", "lost in 1 row");
        exits(0, "approve", dictionary(), "--table", "people", "--keep-columns");

        assertThat(copy.query("select town, city from people")).containsExactly("Lyon|Nice");
    }
}
