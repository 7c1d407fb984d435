package dev.millrace.app.window;

import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.support.Preferences;
import dev.millrace.testing.ExtensionJars;
import dev.millrace.testing.IdleExtension;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestFolders;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.scene.input.KeyCode;

/**
 * Makes the manual's pictures by using the real window: {@code Screenshots DIR}. With {@code --all} it takes every
 * screen, in both themes, for review. It needs a display of at least 1280×720.
 */
public final class Screenshots {
    private static final Set<String> IN_THE_MANUAL = Set.of(
            "overview",
            "queue",
            "timeline",
            "wizard-tables",
            "fix",
            "compare",
            "conflicts",
            "extensions",
            "rows-dark",
            "console-dark");

    private final Path into;
    private final boolean all;
    private final Path folder;
    private final Dba dba;

    private Screenshots(Path into, boolean all, Path folder, Dba dba) {
        this.into = into;
        this.all = all;
        this.folder = folder;
        this.dba = dba;
    }

    public static void main(String[] arguments) throws Exception {
        Path folder = Files.createTempDirectory("millrace");
        try (Dba dba = new Dba(folder.resolve("home"))) {
            Screenshots pictures = new Screenshots(
                    Files.createDirectories(Path.of(arguments[0])),
                    List.of(arguments).contains("--all"),
                    folder,
                    dba);
            pictures.take("welcome");
            pictures.extensions();
            pictures.demo();
            pictures.wizard();
            pictures.trouble();
            pictures.failures();
            pictures.conflicts();
        } finally {
            TestFolders.delete(folder);
            Platform.exit();
        }
    }

    private void extensions() throws IOException {
        Path dictionary;
        try (Rig rig = new Rig(folder.resolve("ledger"))) {
            rig.published("payments", "ID N6, PAYER C24, CARD C16, AMOUNT N9.2")
                    .appendAll(IntStream.rangeClosed(1, 4200).mapToObj(List::of).toList());
            rig.subscribe("report", "sqlite:report.db");
            dictionary = rig.dictionary();
            ExtensionJars.pack(dictionary.resolveSibling("rules.jar"), IdleExtension.class);
            rig.sql("""
                    EXECUTE PROCEDURE sp_SetColumnRule('all', 'payments', 'CARD', 'MASK', '4');
                    EXECUTE PROCEDURE sp_SetColumnRule('all', 'payments', 'CENTS', 'COMPUTED', 'AMOUNT * 100', 'INTEGER');
                    EXECUTE PROCEDURE sp_AddExtension('report', 'regions', 'rules.jar');
                    EXECUTE PROCEDURE sp_SetExtensionSetting('report', 'regions', 'table', 'payments');
                    EXECUTE PROCEDURE sp_SetExtensionSetting('report', 'regions', 'token', 'invented');
                    EXECUTE PROCEDURE sp_AddExtension('report', 'audit', 'rules.jar');""");
        }
        dba.opens(dictionary).clicks("Process Queues").sees("Caught up").chooses("Extensions…", "report");
        take("extensions", "4,2");
        dba.clicks("tree:payments").sees("AMOUNT * 100");
        take("column-rules");
        dba.commands("close dictionary");
    }

    private void wizard() throws IOException {
        Path shop = Files.createDirectory(folder.resolve("shop"));
        TestTables suppliers =
                TestTables.create(shop.resolve("suppliers.dbf"), "CODE C6, NAME C28, CITY C16, SINCE D, CREDIT N9.2");
        suppliers.append("S-101", "Moulin de la Rivière", "Besançon", "2011-04-18", "12000");
        suppliers.append("S-102", "Mühle am Bach", "Würzburg", "2015-09-01", "8500");
        suppliers.append("S-103", "Molino del Peñón", "Logroño", "2019-02-11", "4000");
        suppliers.append("S-104", "Kvarnen vid Ån", "Växjö", "2021-10-05", "6250");
        suppliers.poke(2, "SINCE", "20150931");
        suppliers.poke(3, "CREDIT", "*********");
        for (String table : List.of("deliveries", "invoices", "payments")) {
            TestTables.create(shop.resolve(table + ".dbf"), "NUMBER N8, SUPPLIER C6, AMOUNT N9.2")
                    .appendAll(IntStream.range(1, 431 * table.length())
                            .mapToObj(n -> List.of(n, "S-10" + (1 + n % 4), n * 7 % 900))
                            .toList());
        }
        dba.clicks("#welcomeNew").willPick(shop).clicks("#browseSource").sees("4 tables");
        take("wizard-source");
        dba.clicks("Next", "tables:suppliers").sees("Besançon");
        take("wizard-tables");
        dba.clicks("Next", "#targetKind", "PostgreSQL");
        take("wizard-target");
        dba.fills("#address", "sqlite:" + folder.resolve("copy.db"))
                .clicks("Next")
                .sees("Impossible date");
        take("wizard-check");
        dba.clicks("Rule for: Impossible date", "Send NULL")
                .sees("One would stop")
                .clicks("Rule for: Not a number", "Send NULL")
                .sees("None would")
                .clicks("Start")
                .sees("Verified ");
    }

    private void demo() throws IOException {
        dba.clicks("#welcomeDemo").sees("reporting");
        Engine engine = dba.engine();
        engine.setup().apply(new Edit.CreateSubscription(Subscription.of("archive", "sales", "sqlite:../archive.db")));
        dba.waitsUntil(
                "the load",
                () -> engine.replication()
                        .status()
                        .subscription("archive")
                        .filter(status -> status.state() == SubscriptionStatus.State.CAUGHT_UP)
                        .isPresent());
        Stream.of("branch", "reporting", "archive").forEach(engine.repairs()::compare);
        dba.clicks("Queue")
                .sees("TX_COMMIT")
                .clicks("#follow", "records:UPDATE")
                .sees("Delivered to");
        take("queue");
        dba.clicks("Hex", "fields:LSN");
        take("queue-hex");
        dba.clicks("Console")
                .fills("#editor", "-- Who owes the most?")
                .presses(KeyCode.ENTER)
                .types("SELECT ID, NAME, CITY, BALANCE FROM customers WHERE CITY <> 'Leeds' ORDER BY BALANCE DESC;")
                .clicks("Run")
                .sees(" rows in ");
        take("console");
        dba.clicks("Export set-up…").sees("sp_CreatePublication");
        take("script");
        dba.clicks("Close");
        dba.commands("customers")
                .clicks("lines:Harbour Bakery", "History")
                .edits("lines:Hilltop Bakery", "Hilltop Bread")
                .sees("not committed");
        take("rows");
        dba.presses(KeyCode.SHORTCUT, KeyCode.Q).sees("will be lost");
        take("quit");
        dba.clicks("Cancel");
        dba.clicks("Roll back", "Overview", "tree:customers");
        take("article");
        dba.presses(KeyCode.SHORTCUT, KeyCode.K).isIn("#typed").types("or");
        take("palette");
        dba.presses(KeyCode.ESCAPE).clicks("Overview", "tree:reporting");
        dba.waitsUntil(
                "a minute of history",
                () -> engine.monitor()
                        .history("reporting")
                        .getFirst()
                        .time()
                        .isBefore(Instant.now().minusSeconds(60)));
        take("overview");
        dba.clicks("#closeProperties", "Timeline").sees("order_lines");
        take("timeline");
        dba.clicks("Home").sees("reporting");
        take("home");
        dba.commands("close dictionary");
    }

    private void trouble() throws IOException {
        TestDatabase copy = TestDatabase.sqlite(folder.resolve("copy.db"));
        String subscription =
                dba.engine().setup().definitions().subscriptions().getFirst().name();
        copy.execute(
                "insert into suppliers (code, name, city, credit) values ('S-105', 'Test supplier', 'Leeds', 0)",
                "update suppliers set city = 'Paris', credit = 1200 where code = 'S-101'",
                "delete from invoices where number in (17, 18)");
        dba.commands("compare " + subscription)
                .clicks("Compare now")
                .sees("1 extra")
                .clicks("Differences")
                .clicks("differences:CODE=S-101");
        take("compare");
        dba.clicks("#repair").sees("Repair the target");
        take("repair");
        dba.engine()
                .statements()
                .execute(
                        "INSERT INTO suppliers (CODE, NAME, CITY, CREDIT) VALUES ('S-105', 'Weir Mill', 'Leeds', 2500)");
        dba.clicks("Cancel", "Overview")
                .sees("Stopped")
                .clicks("Measure latency")
                .sees("Took");
        take("overview-stopped");
        dba.clicks("Fix…").sees("Weir Mill");
        take("fix");
        dba.clicks("Console", "Done in the window").sees("millrace compare");
        take("console-actions");
        dba.clicks("#bell").sees("Raised");
        take("alerts");
    }

    private void failures() throws IOException {
        Path shop = folder.resolve("shop");
        Files.move(shop.resolve("payments.dbf"), folder.resolve("payments.dbf"));
        dba.clicks("Overview")
                .sees("Show the table")
                .clicks("tree:suppliers")
                .fills("properties:#filter", "TOWN = 'Leeds'")
                .sees("no column TOWN");
        take("overview-problem");
        dba.clicks("Revert", "Show the table").sees("Try again");
        take("rows-problem");
        dba.clicks("#closeProperties", "Console")
                .fills("#editor", "SELECT * FORM suppliers ")
                .clicks("Run")
                .sees("Go to line");
        take("console-problem");
        dba.willPick(Files.writeString(shop.resolve("old.add"), "ADS Data Dictionary"))
                .clicks("Open")
                .sees("SAP");
        take("open-problem");
        dba.clicks("Start from its folder of tables")
                .willPick(shop.resolve("new.add"))
                .clicks("Make a dictionary…")
                .sees("Nothing is published yet")
                .clicks("tree:new.add");
        take("overview-empty");
        dba.clicks("Queue").sees("No records");
        take("queue-empty");
    }

    private void conflicts() throws IOException {
        Path office = Files.createDirectory(folder.resolve("office"));
        Path depot = Files.createDirectory(folder.resolve("depot"));
        TestTables hub =
                TestTables.create(office.resolve("stock.dbf"), "SKU C6, NAME C24, SHELF C4, QTY N5, PRICE N8.2");
        List<String> goods = List.of("Rye flour, 25 kg", "Spelt flour, 10 kg", "Rolled oats, 5 kg", "Semolina, 5 kg");
        IntStream.range(0, goods.size())
                .forEach(i -> hub.append("MR-10" + i, goods.get(i), "A" + (i + 1), 40 + 15 * i, 31 - 6 * i));
        dba.commands("close dictionary").commands("close dictionary").clicks("Stop and close");
        dba.clicks("#welcomeNew")
                .willPick(office)
                .clicks("#browseSource", "Next")
                .sees("Rye flour")
                .clicks("Next");
        dba.fills("#address", depot.toString()).clicks("#twoWay", "#conflictRule", "Merge the columns");
        take("wizard-two-way");
        dba.clicks("Next").sees("will arrive exactly").clicks("Start").sees("Verified ", "Two-way");
        take("overview-two-way");
        dba.commands("conflicts depot").sees("No conflicts");
        take("conflicts-empty");

        dba.clicks("#timed").sees("on request");
        TestTables branch = TestTables.open(depot.resolve("stock.dbf"));
        hub.update(1, "PRICE", 33);
        branch.update(1, "QTY", 38);
        hub.update(2, "SHELF", "C1");
        branch.update(2, "QTY", 50);
        dba.clicks("Process Queues").sees("2 conflicts");
        take("conflicts-merged");
        hub.update(3, "QTY", 64);
        hub.update(3, "PRICE", 21);
        branch.update(3, "QTY", 58);
        dba.clicks("Process Queues").sees("until you choose");
        take("conflicts");
        dba.clicks("Keep the target’s row").sees("(kept)").clicks("tree:stock");
        take("conflicts-decided");
    }

    private void take(String name) throws IOException {
        take(name, "");
    }

    private void take(String name, String showing) throws IOException {
        for (Preferences.Appearance theme : List.of(Preferences.Appearance.DARK, Preferences.Appearance.LIGHT)) {
            String file = theme == Preferences.Appearance.DARK ? name + "-dark" : name;
            if (all || IN_THE_MANUAL.contains(file)) {
                dba.onFx(() -> dba.workspace().feedback().notices().removeIf(_ -> true));
                Pictures.take(dba, theme, showing, into.resolve(file));
            }
        }
        dba.onFx(() -> {
            dba.workspace().preferences().appearance().set(Preferences.Appearance.LIGHT);
            return dba;
        });
    }
}
