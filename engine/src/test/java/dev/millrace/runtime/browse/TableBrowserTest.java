package dev.millrace.runtime.browse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.TableBrowser;
import dev.millrace.api.TableReader;
import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableBrowserTest {
    @TempDir
    Path home;

    @Test
    void theFirstRowsOfAnOrderAreThoseOfTheWholeTable() {
        try (Rig rig = new Rig(home)) {
            TestTables items = rig.published("items", "ID N6, RANK N6");
            int count = TableBrowser.MAX_FOUND + 2001;
            items.appendAll(IntStream.rangeClosed(1, count)
                    .mapToObj(id -> List.of(id, id * 7 % count))
                    .toList());
            items.delete(count);

            try (Engine attached = Millrace.load().open(rig.dictionary())) {
                TableBrowser.Found found =
                        attached.browser().search("items", new TableBrowser.Search("", "rank", true));

                assertThat(found.count()).isEqualTo(count - 1);
                assertThat(found.first())
                        .extracting(entry -> ((Number) entry.row().value("RANK")).intValue())
                        .isEqualTo(IntStream.range(0, TableBrowser.MAX_FOUND)
                                .mapToObj(place -> count - 1 - place)
                                .toList());
            }
        }
    }

    @Test
    void aServersTableIsSearchedAndItsIndexesListed() {
        try (PostgresServer server = PostgresServer.start(false).logical()) {
            TestDatabase source = server.newDatabase();
            source.execute(
                    "CREATE TABLE \"Towns\" (id int PRIMARY KEY, name text)",
                    "CREATE INDEX by_name ON \"Towns\" (lower(name), id) WHERE id > 1",
                    "INSERT INTO \"Towns\" VALUES (1, 'köln'), (2, 'Lyon'), (3, 'Altköln'), (4, NULL)");
            MirrorPlan plan = MirrorPlan.builder(source.address(), "sqlite:" + home.resolve("copy.db"))
                    .dictionary(home.resolve("towns.add"))
                    .build();

            try (Engine engine = Millrace.load().mirror(plan).engine()) {
                assertThat(engine.browser()
                                .search("Towns", new TableBrowser.Search("KÖLN", "name", false))
                                .first())
                        .map(TableReader.Entry::row)
                        .map(row -> row.value("name"))
                        .containsExactly("Altköln", "köln");
                assertThat(engine.browser().indexes("Towns"))
                        .containsExactly(
                                new TableBrowser.Index("Towns_pkey", "id", "", "primary key", ""),
                                new TableBrowser.Index("by_name", "lower(name), id", "id > 1", "", ""));
            }
        }
    }
}
