package dev.millrace.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
import dev.millrace.api.Publication;
import dev.millrace.api.Subscription;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.disk.Disk;
import dev.millrace.testing.Shared;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BesideOpenAdsTest extends CatalogFixture {
    private static final Edit ANY_EDIT = new Edit.CreatePublication(new Publication("extra", "", true));

    @Test
    void openingAndEditsOfOurOwnSettingsLeaveTheDictionaryAlone() throws IOException {
        Optional<Disk.Stamp> before = disk.stat(dictionary);

        reopened().apply(new Edit.AlterPublication("spare", new Publication("spare", "", false)));
        catalog.refresh();

        assertThat(disk.stat(dictionary)).isEqualTo(before);
    }

    @Test
    void anEditAndItsUndoingGiveTheSampleBackByteForByte() {
        catalog.apply(ANY_EDIT);
        catalog.apply(new Edit.DropPublication("extra"));

        assertThat(dictionary).hasSameBinaryContentAs(Shared.data("openads/publisher/shop.add"));
        assertThat(folder.resolve("shop.am")).hasSameBinaryContentAs(Shared.data("openads/publisher/shop.am"));
    }

    @Test
    void foreignRowsAndKeysSurviveAndOrphansAreShown() throws IOException {
        dictionary = Shared.copy("openads/dictionaries", folder).resolve("extras-before-save.add");
        List<DictionaryRow> before = rows();
        catalog = reopened();

        catalog.apply(ANY_EDIT);

        assertThat(rows()).containsAll(before);
        assertThat(catalog.definitions().article("P1", "A1").orElseThrow().enabled())
                .as("false is on to OpenADS")
                .isTrue();
        assertThat(subscription("S2").target()).isEqualTo("../subscriber");
        assertThat(catalog.definitions().problems())
                .extracting(Problem::code)
                .containsExactly(Code.ORPHAN, Code.ORPHAN, Code.NO_IDENTITY);

        catalog.apply(new Edit.DropArticle("", "A2"));
        assertThat(catalog.definitions().problems()).isEmpty();
    }

    @Test
    void anEditedRowKeepsItsConflictSettingsAndBytesThatAreNoUtf8() throws IOException {
        anotherProgramReplaces("log_conflict", "pr\u00fcfen");

        catalog.refresh();
        Subscription old = subscription("standby");

        catalog.apply(new Edit.AlterSubscription(
                "standby",
                new Subscription(
                        "standby",
                        "spare",
                        "../elsewhere",
                        "",
                        "",
                        true,
                        0,
                        old.rules(),
                        old.compareEvery(),
                        old.extensions(),
                        old.twoWay(),
                        old.conflictMode(),
                        false,
                        Map.of(),
                        null)));

        assertThat(row("Subscription", "standby").rawJson())
                .isEqualTo(
                        "{\"pub\":\"spare\",\"uri\":\"../elsewhere\",\"lsn\":3,\"enabled\":1,\"conflict\":2,\"on_conflict\":\"pr\u00fcfen\"}");
    }

    @Test
    void aSaveKeepsTheRightsOfTheFiles() throws IOException {
        Files.setPosixFilePermissions(folder.resolve("shop.am"), PosixFilePermissions.fromString("rw-rw----"));

        catalog.apply(ANY_EDIT);

        assertThat(Files.getPosixFilePermissions(folder.resolve("shop.am")))
                .isEqualTo(PosixFilePermissions.fromString("rw-rw----"));
    }

    @Test
    void anOutsideEditIsNoticedAndNeverOverwritten() throws IOException {
        anotherProgramReplaces("Trading name", "Legal name");
        assertThat(catalog.refresh()).isFalse();
        anotherProgramReplaces("../subscriber", "../moved");
        assertThat(catalog.refresh()).isTrue();
        anotherProgramReplaces("../moved", "../again");

        catalog.apply(ANY_EDIT);

        assertThat(subscription("branch").target()).isEqualTo("../again");
        assertThat(row("FieldProp", "customers").rawJson()).contains("Legal name");
    }

    @Test
    void whatAnOldServerDropsIsNoticedAndRestoredWhole() throws IOException {
        catalog.setPassword("branch", "secret");
        Definitions whole = catalog.definitions();
        String id = catalog.subscriptionId("branch");
        anOldServerSaves();
        reopened();
        catalog = reopened();
        assertThat(catalog.definitions().subscriptions()).isEmpty();
        assertThat(catalog.definitions().problems())
                .singleElement()
                .returns(Code.DEFINITIONS_VANISHED, Problem::code)
                .asString()
                .contains("subscription branch");

        catalog.restoreVanished();

        assertThat(catalog.definitions()).isEqualTo(whole);
        assertThat(catalog.subscriptionId("branch")).isEqualTo(id);
        assertThat(catalog.password("branch")).isEqualTo("secret");
        assertThat(folder.resolve("shop.am")).hasSameBinaryContentAs(Shared.data("openads/publisher/shop.am"));
    }

    @Test
    void whatIsForgottenStaysGone() throws IOException {
        anOldServerSaves();

        catalog.forgetVanished();

        assertThat(reopened().definitions().problems()).isEmpty();
        assertThat(reopened().definitions().publications()).isEmpty();
    }

    @Test
    void aPositionThatAnotherProgramMovedCanBeToldFromOurs() throws IOException {
        catalog.moveReplqLsn("branch", 8);
        anotherProgramReplaces("\"lsn\":8", "\"lsn\":12");

        catalog.moveReplqLsn("branch", 10);

        assertThat(subscription("branch").replqLsn()).isEqualTo(12);
        assertThat(reopened().ownReplqLsn("branch")).isEqualTo(8);
        assertThat(catalog.ownReplqLsn("standby")).as("as first found").isEqualTo(3);

        catalog.moveReplqLsn("branch", 12);
        anotherProgramReplaces("\"lsn\":12", "\"lsn\":0");
        assertThat(reopened().ownReplqLsn("branch")).as("after a stale save").isEqualTo(12);
    }

    @Test
    void stateOfALaterReleaseIsRefusedByName() throws IOException {
        Files.writeString(StateFolder.of(dictionary).resolve("catalog.json"), "{\"version\":2,\"more\":1}");

        assertThatThrownBy(this::reopened).hasMessageContaining("format version 2");
    }

    private void anOldServerSaves() throws IOException {
        anotherProgramSaves(
                row -> Set.of("Publication", "Article", "Subscription").contains(row.type()) ? null : row);
    }
}
