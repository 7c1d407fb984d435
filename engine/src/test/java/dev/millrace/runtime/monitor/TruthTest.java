package dev.millrace.runtime.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Decision;
import dev.millrace.api.Health;
import dev.millrace.api.LoadProgress;
import dev.millrace.api.LoggedEvent;
import dev.millrace.api.LoggedEvent.Kind;
import dev.millrace.api.Millrace;
import dev.millrace.api.Monitor;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.TableStatus;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TruthTest {
    private static final String FIELDS = "ID N5, NAME C10";

    @TempDir
    Path home;

    private Rig rig;
    private TestTables items;
    private TestDatabase copy;

    @BeforeEach
    void verifyACopy() {
        rig = new Rig(home);
        items = rig.published("items", FIELDS);
        items.append(1, "bolt");
        copy = rig.subscribeSqlite("copy");
        rig.settle();
        rig.repairs().compare("copy");
        assertThat(status().health()).isEqualTo(Health.CAUGHT_UP);
        assertThat(status().verifiedAt()).isNotNull();
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void aSkipIsNotGreenHereOrFromOutsideOrAfterARestartUntilItIsMadeUpFor() {
        copy.execute("INSERT INTO items (id) VALUES (2)");
        items.append(2, "nut");
        assertThat(rig.process("copy").verifiedAt()).isNull();
        long lsn = rig.repairs().stoppedChange("copy").orElseThrow().change().lsn();

        rig.repairs().resolve("copy", Decision.of(lsn, Decision.Kind.SKIP));

        assertDiffers(1, 0);
        assertThat(rig.engine().monitor().alertsAfter(0))
                .extracting(Monitor.Alert::kind)
                .contains(Monitor.Kind.SKIPPED);
        rig.repairs().replay("copy", lsn);
        assertThat(rig.process("copy").health()).isEqualTo(Health.CAUGHT_UP);
        assertThat(status().verifiedAt()).isNull();
        rig.repairs().compare("copy");
        assertThat(status().verifiedAt()).isNotNull();
    }

    @Test
    void aCompareThatFindsDifferencesIsNotGreenUntilTheyAreRepaired() {
        copy.execute("DELETE FROM items", "INSERT INTO items (id) VALUES (9)");
        copy.execute("INSERT INTO items (id) VALUES (1)");

        rig.repairs().compare("copy");

        assertDiffers(0, 2);
        rig.repairs().repair("copy");
        assertThat(status().health()).isEqualTo(Health.CAUGHT_UP);
        assertThat(status().verifiedAt()).isNotNull();
        rig.restart();
        assertThat(kinds()).containsSubsequence(Kind.ALERT, Kind.ALL_CLEAR);
    }

    @Test
    void aRowThatWasAppliedWithTypedValuesDiffersAndCountsOnce() {
        copy.execute("CREATE UNIQUE INDEX names ON items (name)");
        items.append(2, "bolt");
        rig.process("copy");
        long lsn = rig.repairs().stoppedChange("copy").orElseThrow().change().lsn();

        rig.repairs().resolve("copy", new Decision(lsn, Decision.Kind.EDIT, Map.of("NAME", "bolt 2")));

        assertDiffers(0, 1);
        rig.repairs().compare("copy");
        assertThat(status().differences()).isEqualTo(1);
    }

    @Test
    void aTableThatIsSetAsideIsNotGreenAndHidesNoLaterStop() {
        rig.published("orders", FIELDS);
        rig.settle();
        rig.repairs().setAside("copy", "orders");
        assertThat(rig.process("copy").health()).isEqualTo(Health.HELD);
        rig.restart();
        assertThat(kinds()).doesNotContain(Kind.ALERT);

        copy.execute("INSERT INTO items (id) VALUES (2)");
        items.append(2, "nut");

        assertThat(rig.process("copy").health()).isEqualTo(Health.STOPPED);
        rig.restart();
        rig.restart();
        assertThat(events())
                .filteredOn(event -> event.kind() == Kind.ALERT)
                .singleElement()
                .extracting(LoggedEvent::message)
                .asString()
                .contains("copy is stopped", "compare first");
    }

    @Test
    void aMassUpdateRaisesOneAlert() {
        List<List<Object>> rows = IntStream.range(2, 1_200)
                .mapToObj(id -> List.<Object>of(id, "before"))
                .toList();
        items.appendAll(rows);
        rig.settle();

        rig.sql("UPDATE items SET NAME = 'after'");
        rig.settle();
        rig.restart();
        rig.restart();

        assertThat(events())
                .filteredOn(event -> event.kind() == Kind.ALERT)
                .singleElement()
                .extracting(LoggedEvent::message)
                .asString()
                .contains("1,199 of the 1,199 rows of items");
    }

    @Test
    void aRenameIsRecordedAsOneAndEndsTheAlertsOfTheOldName() {
        copy.execute("DELETE FROM items");
        rig.process("copy");
        rig.repairs().compare("copy");
        rig.restart();

        rig.sql("EXECUTE PROCEDURE sp_ModifySubscriptionProperty('copy', 'NAME', 'spare')");
        rig.sql("EXECUTE PROCEDURE sp_ModifySubscriptionProperty('spare', 'COMPARE_AT', '04:30')");
        rig.restart();

        assertThat(events())
                .extracting(LoggedEvent::message)
                .contains(
                        "Renamed the subscription copy to spare.",
                        "Changed the subscription spare (compare at).",
                        "copy was dropped or renamed, which ends its alert.");
    }

    @Test
    void anAddedTableEndsTheProofAndSoDoesOneThatIsNotCopied() {
        rig.published("orders", FIELDS);
        assertThat(status().verifiedAt()).isNull();
        assertThat(rig.process("copy").verifiedAt()).isNull();
        rig.repairs().compare("copy");
        assertThat(status().verifiedAt()).isNotNull();

        rig.table("notes", FIELDS);
        assertThat(rig.process("copy").health()).isEqualTo(Health.INCOMPLETE);
        assertThat(status().verifiedAt()).isNull();
        rig.restart();
        assertThat(rig.process("copy").verifiedAt()).isNull();
        rig.repairs().compare("copy");
        rig.restart();
        assertThat(rig.process("copy").verifiedAt()).isNotNull();
    }

    @Test
    void nothingIsMeasuredUntilThisEngineHasLooked() {
        items.append(2, "nut");
        rig.restart();

        assertThat(status().measured()).isFalse();
        assertThat(status().health()).isEqualTo(Health.UNKNOWN);
        assertThat(rig.process("copy").measured()).isTrue();
    }

    @Test
    void aTargetThatWasRestoredReachesTheEventLogOnce() throws IOException {
        rig.restart();
        Path file = Path.of(copy.address().replaceFirst("^(jdbc:)?sqlite:", ""));
        Path backup = Files.copy(file, home.resolve("backup.db"));
        items.append(2, "nut");
        rig.settle();
        rig.restart();
        Files.copy(backup, file, StandardCopyOption.REPLACE_EXISTING);

        rig.settle();
        rig.restart();
        rig.settle();
        rig.restart();

        assertThat(kinds()).containsOnlyOnce(Kind.RESTORE);
    }

    @Test
    void aHoldAndItsAnswerReachTheEventLogOnceWithWhoAnswered() {
        items.appendAll(IntStream.range(2, 200).mapToObj(id -> List.of(id, "x")).toList());
        rig.settle();
        items.zap();
        assertThat(rig.process("copy").health()).isEqualTo(Health.HELD);
        assertThat(rig.engine().replication().tables("copy"))
                .extracting(TableStatus::state)
                .containsExactly(TableStatus.State.HELD);
        rig.restart();
        rig.process("copy");

        rig.engine().replication().approve("copy");
        rig.restart();

        assertThat(kinds()).containsOnlyOnce(Kind.HOLD, Kind.DECISION);
        assertThat(events())
                .filteredOn(event -> event.kind() == Kind.DECISION)
                .extracting(event -> event.user() + " " + event.table())
                .containsExactly(System.getProperty("user.name") + " items");
    }

    @Test
    void aLoadIsJudgedByItsOwnTablesAndNeverReadsAsDone() {
        LoadTracker load = new LoadTracker();
        TableStatus old = table("old", TableStatus.State.FOLLOWING, 9_000, 9_000);

        assertThat(load.of(List.of(old, loading("a", 50, 100), loading("b", 0, 0))))
                .isEqualTo(new LoadProgress(0, 2, 0.25));
        assertThat(load.of(List.of(old, table("a", TableStatus.State.FOLLOWING, 100, 100), loading("b", 300, 300))))
                .isEqualTo(new LoadProgress(1, 2, 0.99));
        assertThat(load.of(List.of(old))).isNull();
    }

    private void assertDiffers(long skipped, long differences) {
        SubscriptionStatus live = status();
        rig.restart();
        for (SubscriptionStatus one : List.of(
                live,
                status(),
                Millrace.load().status(rig.dictionary()).subscriptions().getFirst(),
                rig.process("copy"))) {
            assertThat(one.health()).isEqualTo(Health.DIFFERS);
            assertThat(List.of(one.skipped(), one.differences())).containsExactly(skipped, differences);
            assertThat(one.verifiedAt()).isNull();
        }
    }

    private static TableStatus loading(String name, long done, long total) {
        return table(name, TableStatus.State.LOADING, done, total);
    }

    private static TableStatus table(String name, TableStatus.State state, long done, long total) {
        return new TableStatus(name, name, state, null, 0, done, total, 0, null, null);
    }

    private List<Kind> kinds() {
        return events().stream().map(LoggedEvent::kind).toList();
    }

    private List<LoggedEvent> events() {
        return rig.engine().monitor().eventsAfter(0, Integer.MAX_VALUE);
    }

    private SubscriptionStatus status() {
        return rig.status("copy");
    }
}
