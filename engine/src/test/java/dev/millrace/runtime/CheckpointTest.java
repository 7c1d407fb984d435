package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.CompareReport;
import dev.millrace.api.Engine;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a subscription does with each thing that it may find in its target. */
class CheckpointTest {
    private static final String SPEC = "ID N5, NAME C10, NOTES M";

    @TempDir
    Path home;

    private Rig rig;
    private TestTables items;
    private Path copy;

    @BeforeEach
    void publishTwoRows() {
        rig = new Rig(home);
        items = rig.published("items", SPEC);
        items.append(1, "bolt", "first");
        items.append(2, "nut", "second");
        copy = rig.subscribeFolder("copy");
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void anAbsentTableIsCreatedLoadedAndFollowedWhileAnUnpublishedOneStaysAway() {
        rig.table("secrets", "ID N5").append(1);
        rig.settle();
        items.update(1, "NOTES", "rewritten");
        items.update(2, "ID", 20);
        items.append(3, "washer", "");

        rig.settle();

        assertThat(copied()).containsExactlyInAnyOrder("1|bolt|rewritten", "20|nut|second", "3|washer|");
        assertThat(copy.resolve("secrets.dbf")).doesNotExist();
    }

    @Test
    void aTargetThatAlreadyEqualsTheSourceIsFollowed() throws IOException {
        TestTables existing = existing();
        existing.append(2, "nut", "second");
        existing.append(1, "bolt", "first");
        rig.settle();
        items.delete(1);

        rig.settle();

        assertThat(copied()).containsExactly("2|nut|second");
    }

    @Test
    void aTargetWithOtherRowsIsLeftAloneUntilItIsRepaired() throws IOException {
        existing().append(9, "theirs", "");

        assertThat(rig.process("copy").problem().code()).isEqualTo(Code.TARGET_DIFFERS);
        assertThat(copied()).containsExactly("9|theirs|");

        assertThat(rig.repairs().repair("copy").tables())
                .containsExactly(new CompareReport.TableCounts("items", 2, 2, 1, 0));
        assertThat(copied()).containsExactlyInAnyOrderElementsOf(items.rows());
    }

    @Test
    void changesOnlyKeepsTheTargetsOwnRowsEvenWhenTheArticleIsEdited() throws IOException {
        existing().append(9, "theirs", "");
        rig.process("copy");
        items.append(3, "meanwhile", "");

        rig.repairs().followChangesOnly("copy");
        rig.sql("EXECUTE PROCEDURE sp_ModifyArticleProperty('all', 'items', 'FILTER', 'ID < 5')");
        rig.settle();

        assertThat(copied()).containsExactly("9|theirs|", "3|meanwhile|");
    }

    @Test
    void aTargetRestoredFromABackupGetsWhatItLacksOnce() {
        rig.settle();
        Rig.copyFolder(copy, home.resolve("backup"));
        items.append(3, "washer", "");
        rig.settle();

        Rig.copyFolder(home.resolve("backup"), copy);
        rig.settle();

        assertThat(copied()).containsExactlyInAnyOrderElementsOf(items.rows());
    }

    @Test
    void oneTableRestoredOnItsOwnIsNoticed() throws IOException {
        rig.settle();
        Rig.copyFolder(copy, home.resolve("backup"));
        items.append(3, "washer", "");
        rig.settle();

        Files.copy(home.resolve("backup/items.dbf"), copy.resolve("items.dbf"), StandardCopyOption.REPLACE_EXISTING);

        assertThat(rig.process("copy").problem().code()).isEqualTo(Code.TARGET_DIFFERS);
    }

    @Test
    void aTableDeletedFromTheTargetIsLoadedAgain() throws IOException {
        rig.settle();
        Files.delete(copy.resolve("items.dbf"));
        Files.delete(copy.resolve("items.fpt"));

        rig.settle();

        assertThat(copied()).containsExactlyInAnyOrderElementsOf(items.rows());
    }

    @Test
    void aTargetThatIsAheadOfARestoredQueueStopsUntilItIsReloaded() {
        rig.settle();
        rig.close();
        Path state = home.resolve("source/shop.millrace");
        Rig.copyFolder(state, home.resolve("backup"));
        rig.restart();
        items.append(3, "washer", "");
        rig.settle();
        rig.close();
        Rig.copyFolder(home.resolve("backup"), state);
        items.update(3, "NAME", "spring");
        rig.restart();

        assertThat(rig.process("copy").problem().code()).isEqualTo(Code.CHECKPOINT_MISMATCH);

        rig.repairs().reload("copy");
        rig.settle();
        assertThat(copied()).containsExactlyInAnyOrderElementsOf(items.rows());
    }

    @Test
    void aCopiedDictionaryStartsPausedSoThatItCannotWriteToLiveTargets() {
        rig.settle();
        rig.close();
        Rig.copyFolder(home.resolve("source"), home.resolve("trial"));
        TestTables.open(home.resolve("trial/items.dbf")).append(3, "trial", "");

        try (Engine trial = Engine.open(home.resolve("trial/shop.add"))) {
            SubscriptionStatus status =
                    trial.replication().process().subscriptions().getFirst();
            assertThat(status.state()).isEqualTo(State.PAUSED);
            assertThat(status.problem().code()).isEqualTo(Code.STATE_MOVED);
            assertThat(copied()).hasSize(2);

            trial.replication().resume("copy");
            assertThat(trial.replication().process().subscriptions().getFirst().state())
                    .isEqualTo(State.CAUGHT_UP);
            assertThat(copied()).hasSize(3);
        }
    }

    @Test
    void aSecondEngineThatCannotAttachIsRefusedByName() throws IOException {
        Files.delete(home.resolve("source/shop.millrace/socket"));
        assertThatThrownBy(() -> Engine.open(rig.dictionary()))
                .isInstanceOfSatisfying(
                        ProblemException.class, e -> assertThat(e.code()).isEqualTo(Code.DICTIONARY_IN_USE));
    }

    private TestTables existing() throws IOException {
        return TestTables.create(Files.createDirectories(copy).resolve("items.dbf"), SPEC);
    }

    private List<String> copied() {
        return TestTables.open(copy.resolve("items.dbf")).rows();
    }
}
