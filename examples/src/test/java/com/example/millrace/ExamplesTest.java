package com.example.millrace;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.millrace.api.ConflictRecord;
import dev.millrace.api.Guarantee;
import dev.millrace.api.extension.Extension;
import dev.millrace.testing.ExtensionJars;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each example from a jar, in which it can see nothing of Millrace but the public API. */
class ExamplesTest {
    @TempDir
    Path home;

    private Rig rig;

    @BeforeEach
    void packTheJar() {
        rig = new Rig(home);
        ExtensionJars.pack(
                home.resolve("lib/examples.jar"),
                HighestWins.class,
                SplitName.class,
                RouteByCountry.class,
                ChangeLog.class);
        rig.published("people", "ID N5, NAME C20, COUNTRY C2, VISITS N4").append(1, "Ada King Lovelace", "GB", 5);
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void theyUseThePublicApiAloneAndTheBuiltJarNamesThemAll() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "java..",
                        "org.jspecify..",
                        "dev.millrace.api.extension",
                        "dev.millrace.change",
                        "com.example..")
                .check(new ClassFileImporter()
                        .importUrl(ChangeLog.class
                                .getProtectionDomain()
                                .getCodeSource()
                                .getLocation()));
        assertThat(ServiceLoader.load(Extension.class)).hasSize(4);
    }

    @Test
    void theHigherNumberWinsAConflict() {
        rig.sql("INSERT INTO people (ID, NAME, VISITS) VALUES (2, 'Kurt', 5)");
        rig.sql("EXECUTE PROCEDURE sp_ModifyArticleProperty('all', 'people', 'CONFLICTS', 'extension')");
        TestDatabase database = rig.subscribeSqlite("copy");
        add(HighestWins.class, Map.of("column", "VISITS"));
        rig.settle();

        database.execute("update people set visits = 9 where id = 1", "update people set visits = 6 where id = 2");
        rig.sql("UPDATE people SET VISITS = 7");
        rig.settle();

        assertThat(database.query("select id, visits from people order by id")).containsExactly("1|9", "2|7");
    }

    @Test
    void theHigherNumberWinsAtBothSitesOfATwoWayPair() {
        rig.sql("EXECUTE PROCEDURE sp_ModifyArticleProperty('all', 'people', 'CONFLICTS', 'extension')");
        Path folder = rig.subscribeFolder("copy");
        rig.sql("EXECUTE PROCEDURE sp_ModifySubscriptionProperty('copy', 'TWO_WAY', 'true')");
        add(HighestWins.class, Map.of("column", "VISITS"));
        rig.settle();
        TestTables branch = TestTables.open(folder.resolve("people.dbf"));

        for (int atBranch : List.of(9, 10)) {
            branch.update(1, "VISITS", atBranch);
            rig.sql("UPDATE people SET VISITS = " + (atBranch == 9 ? 7 : 12));
            rig.settle();
        }

        assertThat(branch.rows()).singleElement().asString().endsWith("|12");
        assertThat(rig.engine().conflicts().list("copy", 9))
                .extracting(ConflictRecord::outcome)
                .containsExactly(ConflictRecord.Outcome.SOURCE, ConflictRecord.Outcome.TARGET);
    }

    @Test
    void aNameIsSplitForTheNewerTable() {
        TestDatabase database = rig.subscribeSqlite("copy");
        database.execute(
                "create table people (id integer primary key, first_name text, last_name text, visits integer)");
        add(SplitName.class, Map.of("table", "people"));
        rig.settle();
        rig.sql("INSERT INTO people (ID, NAME) VALUES (2, 'Kurt')");
        rig.settle();
        assertThat(database.query("select first_name, last_name from people order by id"))
                .hasSize(2)
                .first()
                .isEqualTo("Ada King|Lovelace");

        rig.sql("UPDATE people SET NAME = 'Kurt Goedel' WHERE ID = 2");
        rig.settle();

        assertThat(database.query("select first_name, last_name from people where id = 2"))
                .containsExactly("Kurt|Goedel");
        assertThat(rig.repairs().compare("copy").differenceCount()).isZero();
    }

    @Test
    void rowsAreFilteredAndMoveBetweenTablesWithTheirCountry() {
        Path copy = rig.subscribeFolder("copy");
        add(RouteByCountry.class, Map.of("table", "people", "home", "AT"));
        rig.settle();

        rig.sql("""
                INSERT INTO people (ID, NAME, COUNTRY) VALUES (2, 'Kurt', 'AT');
                INSERT INTO people (ID, NAME, COUNTRY) VALUES (3, 'Lise', 'AT');
                INSERT INTO people (ID, NAME) VALUES (4, 'Nemo');
                INSERT INTO people (ID, NAME) VALUES (5, 'Emmy');
                UPDATE people SET COUNTRY = 'US' WHERE ID = 2;
                UPDATE people SET COUNTRY = 'DE' WHERE ID = 5;
                DELETE FROM people WHERE ID = 1;""");
        rig.settle();

        assertThat(rig.repairs().compare("copy").differenceCount()).isZero();
        assertThat(rig.repairs().repair("copy").differenceCount()).isZero();
        assertThat(names(copy.resolve("people.dbf"))).containsExactly("Lise");
        assertThat(names(copy.resolve("people_abroad.dbf"))).containsExactlyInAnyOrder("Kurt", "Emmy");
    }

    @Test
    void anotherDatabaseGetsEachChangeOnceAcrossARestart() throws Exception {
        TestDatabase other = TestDatabase.sqlite(home.resolve("other.db"));
        Files.copy(
                Path.of(DriverManager.getDriver(other.jdbcUrl())
                        .getClass()
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI()),
                home.resolve("lib/driver.jar"));
        rig.subscribe("copy", "extension:example");
        add(ChangeLog.class, Map.of("url", other.jdbcUrl()));
        rig.settle();

        rig.sql("INSERT INTO people (ID, NAME) VALUES (2, 'Kurt')");
        rig.settle();
        rig.restart();
        rig.sql("UPDATE people SET VISITS = 1 WHERE ID = 2; DELETE FROM people WHERE ID = 1");
        rig.settle();

        assertThat(other.query("select operation, row_key from change_log order by lsn"))
                .containsExactly("load|ID=1", "insert|ID=2", "update|ID=2", "delete|ID=1");
        assertThat(rig.status("copy").guarantee()).isEqualTo(Guarantee.EVENTS_ONCE);
    }

    private void add(Class<? extends Extension> example, Map<String, String> settings) {
        rig.sql("EXECUTE PROCEDURE sp_AddExtension('copy', 'example', '../lib', '%s')".formatted(example.getName()));
        settings.forEach((name, value) -> rig.sql(
                "EXECUTE PROCEDURE sp_SetExtensionSetting('copy', 'example', '%s', '%s')".formatted(name, value)));
    }

    private static List<String> names(Path table) {
        return TestTables.open(table).rows().stream()
                .map(row -> row.replaceAll("^[^A-Z]*([A-Z][a-z]+).*", "$1"))
                .toList();
    }
}
