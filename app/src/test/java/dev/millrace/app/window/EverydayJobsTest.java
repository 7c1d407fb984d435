package dev.millrace.app.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Article;
import dev.millrace.api.Direction;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Publication;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.disk.LocalDisk;
import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.SambaServer;
import dev.millrace.testing.Shared;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import dev.millrace.xbase.index.file.IndexedTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Test;

/** Jobs that a DBA does by mouse alone, typing only into fields. */
class EverydayJobsTest extends AtTheWindow {
    @Test
    void aTenthBranchIsAddedInTwoFields() throws IOException {
        TestTables sales = TestTables.create(shop.resolve("sales.dbf"), "ID N5, STORE N3");
        List<Edit> edits = new ArrayList<>(List.of(
                new Edit.CreatePublication(new Publication("branches", "", true)),
                new Edit.CreateArticle(
                        Article.of("branches", "customers", List.of("ID")).withDirection(Direction.OUTWARD)),
                new Edit.CreateArticle(
                        Article.of("branches", "sales", List.of("ID")).withFilter("STORE = :store"))));
        for (int store = 1; store <= 10; store++) {
            sales.append(100 + store, store);
        }
        for (int store = 1; store <= 9; store++) {
            edits.add(new Edit.CreateSubscription(Subscription.of(
                            "store" + store,
                            "branches",
                            folder.resolve("store" + store).toString())
                    .withTwoWay(store == 9)
                    .withFilterValues(Map.of("store", "" + store))));
        }
        try (Engine engine = Millrace.load().create(shop.resolve("shop.add"), shop)) {
            engine.setup().apply(edits);
        }

        dba.opens(shop.resolve("shop.add"))
                .chooses("Duplicate…", "store9")
                .willPick(branch)
                .clicks("#browseTarget");
        dba.sees("A filter needs a value for :store")
                .fills("#value-store", "ten")
                .sees("must be a number");
        dba.fills("#value-store", "10")
                .noLongerSees("must be a number")
                .pictured("duplicate")
                .clicks("Create");
        dba.sees("Last LSN").pictured("subscription").clicks("Process Queues");
        dba.waitsUntil(
                "every branch is served",
                () -> dba.engine().replication().status().subscriptions().stream()
                        .allMatch(each -> each.state() == SubscriptionStatus.State.CAUGHT_UP));
        Subscription tenth =
                dba.engine().setup().definitions().subscription("store10").orElseThrow();
        assertThat(tenth.twoWay()).isTrue();
        assertThat(TestTables.open(branch.resolve("sales.dbf")).rows()).containsExactly("110|10");
        assertThat(branchRows()).isEqualTo(customers.rows());
    }

    @Test
    void aFilterThatNamesAValueAsksEachSubscriptionForIt() {
        openReplicatingTo(branch.toString());

        dba.clicks("tree:customers").fills("properties:#filter", "CITY = :city").sees("subscription copy has no value");
        dba.fills("#value-city", "Gent")
                .noLongerSees("has no value")
                .pictured("article")
                .clicks("Save");
        dba.noLongerSees("Value of :city for copy").clicks("Process Queues");
        dba.waitsUntil("the one row", () -> branchRows().equals(List.of("2|Canal Bakery|Gent|2021-06-15")));

        dba.clicks("tree:copy").fills("#value-city", "Lyon").clicks("Save");
        dba.waitsUntil(
                "the value",
                () -> dba.engine()
                        .setup()
                        .definitions()
                        .subscriptions()
                        .getFirst()
                        .filterValues()
                        .containsValue("Lyon"));
        dba.clicks("Process Queues")
                .waitsUntil("the other row", () -> branchRows().equals(List.of("1|Harbour Café|Lyon|2020-01-31")));
    }

    @Test
    void aSourcesPasswordIsChangedWhileItRunsAndANewTableIsAdded() {
        try (PostgresServer server = PostgresServer.start(false).logical()) {
            TestDatabase source = server.newDatabase();
            source.execute(
                    "CREATE ROLE reader SUPERUSER LOGIN PASSWORD 'old secret'",
                    "CREATE TABLE orders (id int PRIMARY KEY)",
                    "INSERT INTO orders VALUES (1)");
            TestDatabase copy = TestDatabase.sqlite(folder.resolve("copy.db"));
            dba.clicks("#welcomeNew", "#sourceKind", "PostgreSQL")
                    .fills("#folder", source.address().replace("postgres@", ""))
                    .fills("#sourceUser", "reader")
                    .fills("#sourcePassword", "old secret")
                    .pictured("wizard-server")
                    .clicks("Next")
                    .sees("Which tables")
                    .clicks("Next");
            dba.fills("#address", copy.address())
                    .clicks("Next")
                    .sees("will arrive exactly")
                    .clicks("Start")
                    .sees("Verified ");

            source.execute(
                    "ALTER ROLE reader PASSWORD 'new secret'",
                    "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = 'reader'",
                    "INSERT INTO orders VALUES (2)");
            dba.sees("refused the user or the password").clicks("Change the login…");
            dba.fills("properties:#password", "wrong").clicks("Test connection").pictured("source-refused");
            dba.fills("properties:#password", "new secret")
                    .clicks("Save")
                    .sees("Connection works")
                    .pictured("source");
            dba.waitsUntil(
                    "the new row", () -> copy.query("SELECT id FROM orders").size() == 2);

            source.execute(
                    "CREATE TABLE returns (id int PRIMARY KEY)",
                    "CREATE TABLE audit (id int PRIMARY KEY)",
                    "INSERT INTO returns VALUES (7)");
            dba.chooses("Add a table…", "Tables")
                    .clicks("Add returns")
                    .sees("1 of 2 ticked")
                    .pictured("add-tables")
                    .clicks("Add 1 table");
            dba.waitsUntil(
                    "the new table",
                    () -> copy.query("SELECT name FROM sqlite_master").contains("returns")
                            && copy.query("SELECT id FROM returns").equals(List.of("7")));
            assertThat(dba.engine().setup().definitions().table("audit")).isEmpty();
        }
    }

    @Test
    void ordersAreFedIntoALiveIndexedTable() throws IOException {
        Path legacy = Shared.copy("tables/shop/cdx-cp1252/before", folder.resolve("legacy"));
        TestTables live = TestTables.open(new LocalDisk(), legacy.resolve("orders.dbf"), "windows-1252");
        List<String> own = live.rows();
        Path web = Files.createDirectory(folder.resolve("web"));
        TestTables orders =
                TestTables.create(web.resolve("orders.dbf"), "ORDER_ID N8, CUST_ID N6, STATUS C1, REMARK M");
        orders.append(900_001, 48, "O", "For Müller");

        dba.clicks("#welcomeNew")
                .willPick(web)
                .clicks("#browseSource")
                .sees("1 table")
                .clicks("Next")
                .sees("For Müller")
                .clicks("Next");
        dba.willPick(legacy)
                .clicks("#browseTarget")
                .fills("#encoding", "windows-1252")
                .clicks("Keep the target’s own rows")
                .pictured("wizard-feed");
        dba.clicks("Next").sees("will arrive exactly").clicks("Start").sees("Verified ");
        orders.append(900_002, 104, "O", "Second");

        dba.waitsUntil("both orders", () -> live.rows().size() == own.size() + 2)
                .clicks("tree:legacy")
                .pictured("feed");
        dba.clicks("#keepExtra", "Save")
                .sees("Stop keeping the target’s own rows?")
                .clicks("Cancel", "Revert");
        assertThat(dba.engine().setup().definitions().subscriptions().getFirst().keepExtra())
                .isTrue();
        assertThat(live.rows())
                .containsAll(own)
                .anyMatch(row -> row.startsWith("900001") && row.endsWith("For Müller"));
        try (IndexedTable table = new IndexedTable(legacy.resolve("orders.dbf"), "windows-1252", "")) {
            int last = (int) live.reader().recordCount();
            assertThat(table.orders().values()).anyMatch(tag -> tag.getLast() == last);
            assertThat(table.repair()).isEmpty();
        }
    }

    @Test
    void aShareIsASourceAndATarget() {
        SambaServer.Folder from = SambaServer.shared().newFolder();
        SambaServer.Folder to = SambaServer.shared().newFolder();
        TestTables.create(from.local().resolve("customers.dbf"), CUSTOMERS)
                .append(1, "Harbour Café", "Lyon", "2020-01-31");

        dba.clicks("#welcomeNew", "#sourceKind", "Windows or Samba share").fills("#folder", from.place());
        dba.fills("#sourceUser", SambaServer.USER)
                .fills("#sourcePassword", SambaServer.PASSWORD)
                .pictured("wizard-share")
                .clicks("Next")
                .sees("Harbour Café")
                .clicks("Next");
        dba.fills("#address", to.place())
                .fills("#user", SambaServer.USER)
                .fills("#password", SambaServer.PASSWORD)
                .pictured("wizard-share-target");
        dba.clicks("Next")
                .sees("will arrive exactly")
                .clicks("Start")
                .sees("Verified ")
                .clicks("tree:Source", "Test connection")
                .sees("Connection works");

        assertThat(TestTables.open(to.local().resolve("customers.dbf")).rows())
                .containsExactly("1|Harbour Café|Lyon|2020-01-31");
    }

    @Test
    void onlyAHistoryIsKept() {
        dba.clicks("#welcomeNew")
                .willPick(shop)
                .clicks("#browseSource")
                .sees("1 table with 3 rows")
                .pictured("wizard-source");
        dba.clicks("Next").sees("Harbour Café").clicks("Next").pictured("wizard-target");
        dba.clicks("Keep a history only", "Next")
                .sees("can be recorded")
                .clicks("Show command")
                .sees("Copy");
        dba.presses(KeyCode.ESCAPE).clicks("Start").noLongerSees("Check and start");
        dba.waitsUntil(
                        "the first look",
                        () -> dba.engine().replication().status().source().checkedAt() != null)
                .pictured("history-only");
        long before = dba.engine().replication().status().lsn();

        customers.update(1, "CITY", "Nantes");

        dba.waitsUntil(
                "the change is recorded",
                () -> dba.engine().replication().status().lsn() > before);
        assertThat(dba.engine().setup().definitions().subscriptions()).isEmpty();
    }
}
