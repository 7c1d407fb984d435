package dev.millrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class RewindCommandTest extends CliFixture {
    @Test
    void rewindAndHistoryWorkBesideTheProcessThatRunsTheDictionary() throws IOException {
        TestTables items = table("items", "CODE C6, NAME C12");
        items.append("  A1", "Flour");
        items.append("B2", "Sugar");
        mirror(0, folder.resolve("copy"));
        List<String> loaded = rows(items.file());
        try (Service _ = new Service(folder, dictionary())) {
            items.update(1, "NAME", "Rye");
            exits(0, "process", dictionary());

            Outcome rewound = exits(0, "rewind", dictionary(), "--to", "0", "--into", folder.resolve("then"), "--json");
            Outcome history = exits(0, "history", dictionary(), "Items", "a1");

            assertThat(rewound.fields("lsn", "rows")).containsExactly("0 2");
            assertThat(rows(folder.resolve("then/items.dbf"))).isEqualTo(loaded);
            assertThat(history.out()).containsSubsequence("FIRST", "NAME  Flour", "UPDATE", "NAME  Flour -> Rye");
            assertThat(exits(0, "history", dictionary(), "items", "a1", "--json")
                            .lines())
                    .extracting(line -> line.path("after").path("NAME").asText())
                    .containsExactly("Flour", "Rye");
            items.update(2, "NAME", "Salt");
            exits(0, "undo", dictionary(), "--after", "0", "--to", "now", "--apply");
            assertThat(rows(items.file())).isEqualTo(loaded);
            assertThat(exits(1, "history", dictionary(), "items", "C3").err()).contains("no row with that key");
            assertThat(exits(1, "rewind", dictionary(), "--to", "2 days ago", "--into", folder.resolve("x"))
                            .err())
                    .contains("before the first load", "nearest moment that can be reached is LSN 0");
            assertThat(exits(1, "rewind", dictionary(), "--to", "0", "--into", source().resolve("old"))
                            .err())
                    .contains("must not touch");
            assertThat(exits(2, "rewind", dictionary(), "--to", "yesterday", "--into", folder.resolve("x"))
                            .err())
                    .contains("Add the time");
        }
    }
}
