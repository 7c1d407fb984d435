package dev.millrace.runtime;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.catalog.Catalog;
import dev.millrace.change.Code;
import dev.millrace.disk.LocalDisk;
import dev.millrace.testing.Shared;
import dev.millrace.testing.TestFolders;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpenAdsBacklogTest {
    private static final List<String> TABLES = List.of("customers.dbf", "notes.dbf", "sales/orderlines.adt");

    @TempDir
    Path folder;

    private Path dictionary;

    @BeforeEach
    void copySample() {
        dictionary = Shared.copy("openads", folder).resolve("publisher/shop.add");
    }

    @Test
    void oneRunBringsTheSubscriberToThePublishersRowsAndASecondChangesNothing() throws IOException {
        assertThat(Millrace.load()
                        .status(dictionary)
                        .subscription("branch")
                        .orElseThrow()
                        .behind())
                .isPositive();

        assertThat(process().state()).isEqualTo(State.CAUGHT_UP);

        TABLES.forEach(table ->
                assertThat(rows("subscriber", table)).containsExactlyInAnyOrderElementsOf(rows("publisher", table)));
        assertThat(rows("subscriber", "scratch.dbf")).isEmpty();
        byte[] customers = Files.readAllBytes(folder.resolve("subscriber/customers.dbf"));
        assertThat(new String(customers, ISO_8859_1)).doesNotContain("C666", "Rolled Back");
        assertThat(storedLsn()).isEqualTo(16);

        assertThat(process().state()).isEqualTo(State.CAUGHT_UP);
        assertThat(folder.resolve("subscriber/customers.dbf")).hasBinaryContent(customers);
    }

    @Test
    void aSubscriberThatWasCopiedAfterTheBacklogDoesNotGetItAgain() throws IOException {
        for (String file : List.of("customers.dbf", "notes.dbf", "notes.fpt", "sales/orderlines.adt")) {
            Files.copy(
                    folder.resolve("publisher").resolve(file),
                    folder.resolve("subscriber").resolve(file),
                    StandardCopyOption.REPLACE_EXISTING);
        }

        assertThat(process().state()).isEqualTo(State.CAUGHT_UP);
        assertThat(rows("subscriber", "customers.dbf")).hasSize(2);
    }

    @Test
    void anAbsentSubscriberIsLoadedInstead() {
        TestFolders.delete(folder.resolve("subscriber"));

        assertThat(process().state()).isEqualTo(State.CAUGHT_UP);
        TABLES.forEach(table ->
                assertThat(rows("subscriber", table)).containsExactlyInAnyOrderElementsOf(rows("publisher", table)));
    }

    @Test
    void aClashLeavesThePositionInTheDictionaryUnmoved() {
        table("subscriber", "customers.dbf").append("C003", "In the way");

        assertThat(process().problem().code()).isEqualTo(Code.KEY_EXISTS);
        assertThat(storedLsn()).isZero();
        assertThat(rows("subscriber", "notes.dbf")).hasSize(1);
    }

    @Test
    void whatTheQueueLostIsFoundByTheCompareThatFollowsIt() {
        table("publisher", "customers.dbf").append("C777", "Never queued");

        assertThat(process().problem().code()).isEqualTo(Code.TARGET_DIFFERS);
        assertThat(rows("subscriber", "notes.dbf")).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({
        "flipped-bit, STOPPED, QUEUE_DAMAGED, 3",
        "open-transaction, WAITING, TRANSACTION_OPEN, 3",
        "torn-tail, WAITING, TRANSACTION_OPEN, 15"
    })
    void onlyTheCommittedGroupsAheadOfTroubleAreApplied(String queue, State state, Code code, long lsn)
            throws IOException {
        byte[] bytes = Files.readAllBytes(folder.resolve("queues/" + queue + ".replq"));
        Files.write(folder.resolve("publisher/shop.replq"), bytes);

        SubscriptionStatus status = process();

        assertThat(status.problem().code()).isEqualTo(code);
        assertThat(status.state()).isEqualTo(state);
        assertThat(storedLsn()).isEqualTo(lsn);
        assertThat(rows("subscriber", "customers.dbf")).hasSize(2).noneMatch(row -> row.startsWith("C002"));
        assertThat(folder.resolve("publisher/shop.replq")).hasBinaryContent(bytes);
    }

    @Test
    void aQueueThatStartsAgainIsNeverShownAsCaughtUp() throws IOException {
        process();
        Files.copy(
                folder.resolve("queues/two-writers.replq"),
                folder.resolve("publisher/shop.replq"),
                StandardCopyOption.REPLACE_EXISTING);

        assertThat(process().problem().code()).isEqualTo(Code.QUEUE_REWRITTEN);

        try (Engine later = Engine.open(dictionary)) {
            assertThat(later.replication().approve("branch")).hasSize(1);
        }
        assertThat(process().state()).isEqualTo(State.CAUGHT_UP);
    }

    @Test
    void aPositionThatAnotherProgramMovedStopsTheSubscriptionUntilARepair() throws IOException {
        process();
        Path memos = folder.resolve("publisher/shop.am");
        Files.writeString(memos, Files.readString(memos, ISO_8859_1).replace("\"lsn\":16", "\"lsn\":19"), ISO_8859_1);

        assertThat(process().problem().code()).isEqualTo(Code.ANOTHER_APPLIER);
        try (Engine engine = Engine.open(dictionary)) {
            engine.repairs().repair("branch");
        }
        assertThat(process().state()).isEqualTo(State.CAUGHT_UP);
    }

    private SubscriptionStatus process() {
        try (Engine engine = Engine.open(dictionary)) {
            Status status = engine.replication().process();
            assertThat(status.subscription("standby").orElseThrow().state()).isEqualTo(State.PAUSED);
            return status.subscription("branch").orElseThrow();
        }
    }

    private long storedLsn() {
        return Catalog.read(new LocalDisk(), dictionary)
                .subscription("branch")
                .orElseThrow()
                .replqLsn();
    }

    private TestTables table(String side, String file) {
        return TestTables.open(new LocalDisk(), folder.resolve(side).resolve(file), "ISO-8859-1");
    }

    private List<String> rows(String side, String file) {
        return table(side, file).rows();
    }
}
