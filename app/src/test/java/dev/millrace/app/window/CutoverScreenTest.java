package dev.millrace.app.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.Shared;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class CutoverScreenTest extends AtTheWindow {
    @Test
    void aFoxProDatabaseIsMovedAndCutOverWithAWayBack() throws IOException {
        Path legacy = Shared.copy("tables/public/vfp-contacts", folder.resolve("contacts"));
        try (PostgresServer server = PostgresServer.start(false).logical()) {
            TestDatabase target = server.newDatabase();
            dba.clicks("#welcomeNew").willPick(legacy).clicks("#browseSource").sees("4 tables");
            dba.clicks("Next", "Next")
                    .fills("#address", target.address())
                    .clicks("Next")
                    .sees("will arrive exactly")
                    .clicks("Start");
            dba.sees("Caught up");
            String name = dba.engine()
                    .setup()
                    .definitions()
                    .subscriptions()
                    .getFirst()
                    .name();

            dba.chooses("Cutover…", name).sees("Stop the programs").pictured("cutover-before");
            dba.clicks("Run the checklist…", "They are stopped").sees("No-go").pictured("cutover-no-go");
            dba.clicks("#notCopiedTab").sees("stored procedure").pictured("cutover-not-copied");
            dba.clicks("Cut over without any of these…", "They are stopped")
                    .sees("Go. The target may take over.")
                    .pictured("cutover-go");
            dba.clicks("Keep a way back…", "Send changes back")
                    .sees("The way back is open")
                    .pictured("cutover-way-back");

            target.execute("INSERT INTO types (contact_type_id, contact_type) VALUES (3, 'Müller & Söhne')");
            dba.waitsUntil(
                    "the old table has the new row",
                    () -> TestTables.open(legacy.resolve("types.dbf"))
                            .rows()
                            .toString()
                            .contains("Müller & Söhne"));
            dba.willPick(folder.resolve("cutover.html")).clicks("Save report…").sees("Saved cutover.html");
            assertThat(folder.resolve("cutover.html"))
                    .content()
                    .contains("<strong>Go.</strong>", "<h2>Accepted as absent</h2>", "<td>contacts</td>");
            dba.close();
        }
    }

    @Test
    void aGoLapsesWhenTheSourceIsWrittenAgain() {
        openReplicatingToSqlite();
        dba.chooses("Cutover…", "copy")
                .clicks("Run the checklist…", "They are stopped")
                .sees("Go. The target may take over.", "Only a folder or a PostgreSQL database");

        customers.append(4, "Late Order", "Bern", "2024-01-01");

        dba.clicks("Process Queues").sees("that no longer holds").noLongerSees("may take over");
    }

    @Test
    void aGoLapsesWhenACompareFindsADifference() {
        TestDatabase copy = openReplicatingToSqlite();
        dba.chooses("Cutover…", "copy")
                .clicks("Run the checklist…", "They are stopped")
                .sees("Go. The target");

        copy.execute("DELETE FROM customers WHERE id = 2");
        dba.engine().repairs().compare("copy");

        dba.sees("that no longer holds");
    }

    @Test
    void aTableThatIsNotCopiedHoldsUpTheCutoverUntilItIsAccepted() throws IOException {
        TestTables.create(shop.resolve("orders.dbf"), "ID N5").append(1);
        openReplicatingToSqlite();

        dba.clicks("Process Queues", "1 not copied").sees("Not copied (1)", "orders");
        dba.clicks("Run the checklist…", "They are stopped").sees("No-go");
        dba.clicks("Not copied (1)", "items:orders", "Cut over without the selected…", "They are stopped")
                .sees("Go. The target may take over.");
        dba.willPick(folder.resolve("cutover.md")).clicks("Save report…").sees("Saved cutover.md");

        assertThat(folder.resolve("cutover.md")).content().contains("**Go.**", "Accepted as absent", "orders");
    }
}
