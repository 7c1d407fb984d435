package dev.millrace.app.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Millrace;
import dev.millrace.api.QueueReader;
import dev.millrace.testing.Shared;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import javafx.scene.AccessibleAttribute;
import javafx.scene.Node;
import javafx.scene.control.Control;
import javafx.scene.control.Labeled;
import javafx.scene.control.TabPane;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Test;

class BrowseTest extends AtTheWindow {
    @Test
    void aQueueFileIsReadPastItsDamageAndSalvaged() {
        Path queue = Shared.copy("openads/queues", folder.resolve("queues")).resolve("flipped-bit.replq");

        dba.opens(queue).sees("16 records", "✕ bad", "past damage");
        dba.clicks("Damaged only").sees(" match").noLongerSees("✓ ok");
        dba.fills("#lsnField", "2")
                .presses(KeyCode.ENTER)
                .sees("16 records")
                .clicks("Hex")
                .sees("0000");
        dba.willPick(folder.resolve("saved.replq")).clicks("Salvage…").sees("records to saved.replq");

        try (QueueReader saved =
                Millrace.load().openQueues(folder.resolve("saved.replq")).getFirst()) {
            assertThat(saved.read(saved.extent().first(), 100))
                    .isNotEmpty()
                    .allMatch(record -> record.crcOk() && !record.beyondDamage());
        }
    }

    @Test
    void theQueueFollowsALiveChangeAndTellsWhoHasIt() {
        openReplicatingTo(branch.toString());
        dba.clicks("#timed", "Queue");

        customers.update(2, "CITY", "Brugge");

        dba.clicks("records:ID=2").sees("Gent", "Brugge", "Delivered to copy.", "1 of 1");
        assertThat(branchRows()).isEqualTo(customers.rows());
    }

    @Test
    void rowsAreEditedInOneTransactionAndShowTheirHistory() {
        openReplicatingTo(branch.toString());

        dba.clicks("tree:Tables").commands("customers").edits("lines:Gent", "Brugge");
        dba.clicks("lines:Köln", "Delete").sees("2 rows not committed");
        assertThat(customers.rows()).hasSize(3).noneMatch(row -> row.contains("Brugge"));
        dba.clicks("Commit")
                .sees("Committed 2 rows")
                .clicks("lines:Brugge", "History")
                .sees("CITY Gent → Brugge");

        assertThat(customers.rows())
                .containsExactly("1|Harbour Café|Lyon|2020-01-31", "2|Canal Bakery|Brugge|2021-06-15");
    }

    @Test
    void anEditNeverLandsOnARowThatAPackHasMovedIntoItsPlace() {
        openReplicatingTo(branch.toString());
        dba.clicks("tree:Tables")
                .commands("customers")
                .edits("lines:Gent", "Brugge")
                .sees("1 row not committed");

        customers.delete(1);
        customers.pack();

        dba.clicks("Commit").sees("Someone has changed record 2");
        assertThat(customers.rows())
                .containsExactly("2|Canal Bakery|Gent|2021-06-15", "3|Hilltop Canteen|Köln|2019-11-02");
    }

    @Test
    void theKeysReachTheEndOfALongTableAndAnExportTakesAllOfIt() throws IOException {
        customers.appendAll(IntStream.rangeClosed(4, 5000)
                .mapToObj(id -> List.of(id, "=SUM(A" + id + ")"))
                .toList());
        openReplicatingTo(branch.toString());

        dba.clicks("tree:Tables")
                .commands("customers")
                .clicks("lines:Gent")
                .presses(KeyCode.END)
                .sees("=SUM(A5000)");
        dba.willPick(folder.resolve("all.csv"))
                .presses(KeyCode.SHIFT, KeyCode.F10)
                .clicks("Export as CSV…")
                .sees("Saved all.csv");

        assertThat(Files.readAllLines(folder.resolve("all.csv")))
                .hasSize(5001)
                .contains("3,false,3,Hilltop Canteen,Köln,2019-11-02")
                .endsWith("5000,false,5000,'=SUM(A5000),,");
    }

    @Test
    void theConsoleCompletesRunsAndRecallsStatements() {
        openReplicatingTo(branch.toString());

        dba.clicks("Console")
                .fills("#editor", "update cust")
                .sees("customers")
                .presses(KeyCode.SHORTCUT, KeyCode.SPACE)
                .presses(KeyCode.ENTER);
        dba.types(" set CITY = 'Porto' where ID = 1")
                .presses(KeyCode.SHORTCUT, KeyCode.ENTER)
                .sees("1 row");
        assertThat(customers.rows()).contains("1|Harbour Café|Porto|2020-01-31");
        dba.fills("#editor", "select NAME from customers where ID = 3")
                .clicks("Run")
                .sees("Hilltop Canteen");
        dba.clicks("#editor").presses(KeyCode.ALT, KeyCode.UP).sees("'Porto'");
    }

    @Test
    void whatIsDoneInTheWindowIsListedAsStatementsAndCommands() {
        openReplicatingTo(branch.toString());

        dba.chooses("Pause", "copy").sees("Paused").chooses("Disable", "sales").sees("Disabled");

        dba.clicks("Console", "Done in the window")
                .sees("millrace pause " + shop.resolve("shop.add") + " copy", "sp_ModifyPublicationProperty");
    }

    @Test
    void everyControlOnEveryScreenHasANameThatAScreenReaderCanSay() {
        openReplicatingTo(branch.toString());
        List<Node> nameless = new ArrayList<>();

        for (String place : List.of(
                "sales",
                "queue",
                "console",
                "alerts",
                "fix copy",
                "compare copy",
                "conflicts copy",
                "extensions copy",
                "customers",
                "copy",
                "new replication")) {
            dba.clicks("tree:Tables").commands(place).noLongerSees("Type a command");
            nameless.addAll(dba.onFx(() -> dba.inSight()
                    .filter(node -> node instanceof Control && node.isFocusTraversable() && !hasName(node))
                    .toList()));
        }

        assertThat(nameless).isEmpty();
    }

    private static boolean hasName(Node node) {
        return node.getAccessibleText() != null
                || (node instanceof Labeled label && !label.getText().isEmpty())
                || node.queryAccessibleAttribute(AccessibleAttribute.LABELED_BY) != null
                || node instanceof TabPane;
    }
}
