package dev.millrace.app.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.Shared;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Test;

class SetUpTest extends AtTheWindow {
    @Test
    void oneClickBringsTheSubscriberToThePublishersRowsAndASecondChangesNothing() throws IOException {
        Path sample = Shared.copy("openads", folder.resolve("openads"));

        dba.opens(sample.resolve("publisher/shop.add")).clicks("Process Queues").sees("Applied ", "Incomplete");

        for (String table : List.of("customers.dbf", "notes.dbf", "sales/orderlines.adt")) {
            assertThat(TestTables.open(sample.resolve("subscriber/" + table)).rows())
                    .containsExactlyInAnyOrderElementsOf(TestTables.open(sample.resolve("publisher/" + table))
                            .rows());
        }
        Map<Path, String> before = tableBytes(sample.resolve("subscriber"));
        dba.clicks("Process Queues").sees("There was nothing to apply.");
        assertThat(tableBytes(sample.resolve("subscriber"))).isEqualTo(before);
    }

    @Test
    void aDictionaryPublicationArticleAndSubscriptionAreMadeByMouseAlone() {
        dba.willPick(shop)
                .clicks("#welcomeFolder")
                .willPick(shop.resolve("shop.add"))
                .clicks("Make a dictionary…");
        dba.clicks("#firstPublication", "Create");
        dba.chooses("New article", "Articles")
                .sees("Why this key")
                .clicks("Send CITY", "Create")
                .noLongerSees("New article");
        dba.chooses("New subscription", "Subscriptions")
                .willPick(branch)
                .clicks("#browseTarget", "Test connection")
                .sees("Connection works");
        dba.clicks("Create").sees("Last LSN").clicks("Process Queues").sees("Caught up");

        assertThat(branchRows())
                .containsExactly(
                        "1|Harbour Café|2020-01-31", "2|Canal Bakery|2021-06-15", "3|Hilltop Canteen|2019-11-02");
    }

    @Test
    void theWizardLeadsByKeyboardFromAFolderToAVerifiedLiveCopy() {
        dba.clicks("Millrace")
                .presses(KeyCode.SHORTCUT, KeyCode.N)
                .isIn("#folder")
                .types(shop.toString())
                .presses(KeyCode.ENTER);
        dba.sees("Harbour Café").presses(KeyCode.ENTER);
        dba.isIn("#targetKind")
                .presses(KeyCode.TAB)
                .isIn("#address")
                .types(branch.toString())
                .presses(KeyCode.ENTER);
        dba.sees("All 3 rows of the table will arrive exactly.").presses(KeyCode.ENTER);

        dba.sees("Verified ");
        assertThat(branchRows()).isEqualTo(customers.rows());
        customers.append(4, "Lantern Pizzeria", "Porto", "2024-02-29");
        dba.waitsUntil("the new row", () -> branchRows().equals(customers.rows()));
    }

    @Test
    void theWizardShowsDirtyDataAndItsRuleSettlesIt() {
        customers.poke(2, "SINCE", "20210231");
        TestDatabase copy = TestDatabase.sqlite(folder.resolve("copy.db"));

        dba.clicks("#welcomeNew")
                .willPick(shop)
                .clicks("#browseSource")
                .sees("1 table with 3 rows")
                .clicks("Next")
                .sees("Harbour Café")
                .clicks("Next");
        dba.fills("#address", copy.address()).clicks("Next").sees("Impossible date", "One would stop the copy");
        dba.clicks("Rule for: Impossible date", "Send NULL")
                .sees("None would stop the copy")
                .clicks("Start")
                .sees("Verified ");

        assertThat(copy.query("select id from customers where since is null")).containsExactly("2");
    }

    @Test
    void theWizardCopiesAServerAndItsSlotIsDroppedWithTheLastSubscription() {
        try (PostgresServer server = PostgresServer.start(false)) {
            TestDatabase source = server.newDatabase();
            source.execute("ALTER SYSTEM SET wal_level = logical");
            server.restart();
            source.execute(
                    "create table orders (id int primary key, city text)", "insert into orders values (1, 'Lyon')");
            TestDatabase copy = TestDatabase.sqlite(folder.resolve("copy.db"));
            String slots = "select count(*) from pg_replication_slots where database = current_database()";

            dba.clicks("#welcomeNew")
                    .fills("#folder", source.address())
                    .clicks("Next")
                    .sees("Which tables", "orders")
                    .clicks("Next");
            dba.fills("#address", copy.address())
                    .clicks("Next")
                    .sees("will arrive exactly")
                    .clicks("Start")
                    .sees("Verified ", "Retained WAL");
            assertThat(copy.query("select city from orders")).containsExactly("Lyon");
            assertThat(source.query(slots)).containsExactly("1");

            dba.chooses("Drop…", "copy")
                    .clicks("Drop", "Drop the slot…", "Drop")
                    .sees("Topology")
                    .noLongerSees("Drop the slot");
            assertThat(source.query(slots)).containsExactly("0");
        }
    }

    @Test
    void aStreamOfEventsIsNeverCalledVerified() throws IOException {
        Path events = folder.resolve("changes.jsonl");

        dba.clicks("#welcomeNew")
                .willPick(shop)
                .clicks("#browseSource", "Next")
                .sees("Harbour Café")
                .clicks("Next", "#targetKind", "JSON Lines file");
        dba.willPick(events)
                .clicks("#browseTarget", "Next")
                .sees("will arrive exactly")
                .clicks("Start")
                .sees("Cannot be compared");

        assertThat(Files.readString(events)).contains("Harbour Café");
    }

    @Test
    void aFilterIsCheckedAsOneTypesAndAnUnsavedEditOutlivesALookElsewhere() {
        openReplicatingTo(branch.toString());

        dba.clicks("tree:customers")
                .fills("properties:#filter", "TOWN = 'Lyon'")
                .sees("no column TOWN");
        dba.fills("properties:#filter", "CITY = 'Lyon'")
                .noLongerSees("no column TOWN")
                .clicks("tree:sales", "tree:customers", "Show SQL")
                .sees("Lyon")
                .presses(KeyCode.ESCAPE);
        dba.clicks("Save")
                .waitsUntil(
                        "the filter",
                        () -> dba.engine()
                                .setup()
                                .definitions()
                                .articles()
                                .getFirst()
                                .filter()
                                .equals("CITY = 'Lyon'"));
        dba.clicks("Process Queues").sees("Applied ");

        assertThat(branchRows()).containsExactly("1|Harbour Café|Lyon|2020-01-31");
    }

    @Test
    void quittingAsksAboutAFormThatIsNotSavedEvenWhenItIsOutOfSight() {
        openReplicatingTo(branch.toString());
        dba.clicks("tree:sales").fills("properties:#comment", "Eastern branch").clicks("tree:copy");

        dba.presses(KeyCode.SHORTCUT, KeyCode.Q)
                .sees("The edits to the publication sales are not saved")
                .clicks("Cancel");
        assertThat(dba.onFx(dba.stage()::isShowing)).isTrue();

        dba.clicks("tree:sales", "Revert")
                .chooses("New subscription", "Subscriptions")
                .sees("Create");
        dba.presses(KeyCode.SHORTCUT, KeyCode.Q)
                .waitsUntil("the window to close", () -> !dba.onFx(dba.stage()::isShowing));
    }

    @Test
    void aSubscriptionIsRenamedAndDroppedByKeyAndAStrayEnterDropsNothing() {
        openReplicatingTo(branch.toString());

        dba.clicks("tree:copy")
                .presses(KeyCode.F2)
                .isIn("properties:#name")
                .types("east")
                .presses(KeyCode.SHORTCUT, KeyCode.S);
        dba.clicks("tree:east")
                .presses(KeyCode.DELETE)
                .sees("The target keeps its rows")
                .presses(KeyCode.ENTER)
                .noLongerSees("Drop east?");
        assertThat(dba.engine().setup().definitions().subscription("east")).isPresent();
        dba.presses(KeyCode.DELETE).clicks("Drop").sees("Topology").noLongerSees("east");

        assertThat(dba.engine().setup().definitions().subscriptions()).isEmpty();
    }

    private static Map<Path, String> tableBytes(Path top) throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        try (Stream<Path> tree = Files.walk(top)) {
            for (Path file : tree.filter(each -> each.toString().matches(".*\\.(dbf|fpt|adt)"))
                    .toList()) {
                contents.put(file, HexFormat.of().formatHex(Files.readAllBytes(file)));
            }
        }
        return contents;
    }
}
