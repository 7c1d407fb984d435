package dev.millrace.app.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Replication;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TroubleTest extends AtTheWindow {
    @Test
    void sapsDictionaryIsNamedAndItsFolderOfTablesIsOffered() throws IOException {
        Path sap = Files.writeString(shop.resolve("old.add"), "ADS Data Dictionary" + "\0".repeat(4096));

        dba.willPick(sap)
                .clicks("Open")
                .sees("SAP")
                .clicks("Start from its folder of tables", "Replicate it…")
                .sees("customers.dbf", "1 table with 3 rows");
    }

    @Test
    void definitionsThatAnotherProgramDroppedAreRestored() throws IOException {
        Millrace.load().create(shop.resolve("bare.add"), shop).close();
        openReplicatingTo(branch.toString());

        for (String extension : List.of(".am", ".add")) {
            Files.write(shop.resolve("shop" + extension), Files.readAllBytes(shop.resolve("bare" + extension)));
        }

        dba.sees("1 problem").clicks("Restore them").sees("1 article").noLongerSees("1 problem");
        assertThat(dba.engine().setup().definitions().subscription("copy")).isPresent();
    }

    @Test
    void aMassDeleteReachesTheTargetOnlyOnceApproved() {
        customers.appendAll(IntStream.rangeClosed(4, 2000).mapToObj(List::of).toList());
        openReplicatingTo(branch.toString());
        customers.zap();

        dba.clicks("Process Queues", "Approve…").sees("Go ahead?");
        assertThat(branchRows()).hasSize(2000);
        clicksAndAwaitsApply("Approve");
        dba.sees("Caught up");

        assertThat(branchRows()).isEmpty();
    }

    @Test
    void aTargetThatAlreadyDiffersIsLeftAloneUntilItIsReloaded() {
        TestTables.create(branch.resolve("customers.dbf"), CUSTOMERS).append(7, "Theirs", "Leeds", "2001-01-01");
        openReplicatingTo(branch.toString());

        dba.clicks("Process Queues", "Fix…")
                .sees("Repair…", "Changes only…")
                .clicks("Reload…")
                .sees("This deletes 1 row");
        assertThat(branchRows()).containsExactly("7|Theirs|Leeds|2001-01-01");
        dba.clicks("Delete and reload").sees("Nothing needs fixing.", "Caught up");

        assertThat(branchRows()).isEqualTo(customers.rows());
    }

    @Test
    void anEngineThatDiesIsNeverShownAsCaughtUpAndTheWindowTakesOver() {
        openReplicatingTo(branch.toString());
        dba.clicks("_File", "Close dictionary")
                .sees("No dictionary is open")
                .waitsUntil(
                        "the engine to close",
                        () -> dba.onFx(dba.workspace().feedback().jobs()::isEmpty));

        try (Engine owner = Millrace.load().open(shop.resolve("shop.add"))) {
            owner.replication().start(Replication.DEFAULT_INTERVAL);
            dba.clicks("replications:" + shop, "Open replication")
                    .sees("Engine in another process, timed", "Caught up");
        }

        dba.sees("The engine does not answer")
                .noLongerSees("Caught up")
                .clicks("Open it again")
                .sees("Engine in this window");
    }

    @Test
    void twoDictionariesAreOpenAtOnceAndTheToolbarServesTheSelectedOne() {
        Millrace.load().create(shop.resolve("other.add"), shop).close();
        openReplicatingTo(branch.toString());
        dba.opens(shop.resolve("other.add")).sees("Nothing is published yet");
        customers.update(1, "CITY", "Porto");

        dba.clicks("tree:other.add", "tree:shop.add", "Process Queues").sees("Applied 1 change.");

        assertThat(dba.onFx(dba.stage()::getTitle)).isEqualTo("shop.add – Millrace");
        assertThat(branchRows()).isEqualTo(customers.rows());
    }
}
