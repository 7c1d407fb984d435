package dev.millrace.connector.folder.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.TableEntry;
import dev.millrace.api.TableReader;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.testing.Shared;
import dev.millrace.xbase.table.FileTableReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The first meeting with the sample publisher, whose subscriber has the rows from before its queue. */
class ReplqBacklogTest {
    private static final Map<String, String> FILES =
            Map.of("customers", "customers.dbf", "notes", "notes.dbf", "orderlines", "sales/orderlines.adt");

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"publisher/shop", "queues/planned-layout", "queues/planned-layout-qlpr"})
    void theBacklogBringsTheSubscriberToThePublishersRows(String queue) throws IOException {
        try (CaptureRig rig = meet(queue, 0)) {
            assertThat(rig.source.capture(true)).isFalse();
            for (String table : FILES.keySet()) {
                TableSchema schema = rig.source.schema(table).orElseThrow();
                TableReader subscriber = new FileTableReader(
                        rig.disk, Shared.data("openads/subscriber/" + FILES.get(table)), table, "ISO-8859-1");
                rig.replica.start(
                        table,
                        rig.epoch(table),
                        subscriber.read(1, 100).stream()
                                .filter(entry -> !entry.deleted())
                                .map(entry -> entry.row().as(schema))
                                .toList());
            }

            assertThat(rig.follow()).hasSize(8).noneMatch(transaction -> transaction.contains("C666"));

            for (String table : FILES.keySet()) {
                assertThat(rig.replica.rows(table))
                        .containsExactlyInAnyOrderElementsOf(Replica.scan(rig.source, table));
            }
            assertThat(rig.source.backlogAfter(0)).hasValue(0);
            assertThat(rig.source.replqLsn(rig.queue
                            .commitAt(rig.source.backlogAfter(12).orElseThrow())
                            .orElseThrow()))
                    .isEqualTo(8);
            assertThat(rig.source.backlogAfter(16)).isEmpty();
            Commit head = rig.queue.head();
            assertThat(rig.source.replqLsn(head)).isEqualTo(16);
            rig.restart();
            rig.capture();
            assertThat(rig.queue.head()).isEqualTo(head);
            assertThat(rig.troubles()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "torn-tail,7,15,TRANSACTION_OPEN",
        "open-transaction,3,3,TRANSACTION_OPEN",
        "flipped-bit,3,3,QUEUE_DAMAGED",
        "two-writers-uneven,2,2,QUEUE_DAMAGED"
    })
    void troubleLetsTheGroupsBeforeItThroughAndNoSweepUntilApproved(String queue, int groups, long lsn, Code code)
            throws IOException {
        try (CaptureRig rig = meet("queues/" + queue, 0)) {
            assertThat(rig.capture()).hasSize(groups);
            assertThat(rig.troubles()).containsExactly(code);
            assertThat(rig.source.replqLsn(rig.queue.head())).isEqualTo(lsn);
            assertThat(rig.source.schema("customers")).isPresent();
            assertThatThrownBy(() -> rig.source.read("customers", ""))
                    .isInstanceOfSatisfying(
                            ProblemException.class, e -> assertThat(e.code()).isEqualTo(code));

            rig.restart();
            rig.source.approve("");
            rig.restart();

            assertThat(rig.capture()).isEmpty();
            assertThat(rig.troubles()).isEmpty();
            assertThat(rig.replica.rows("notes")).hasSize(2);
            assertThat(folder.resolve("shop.replq"))
                    .hasSameBinaryContentAs(Shared.data("openads/queues/" + queue + ".replq"));
        }
    }

    @ParameterizedTest
    @CsvSource({"interleaved,+C103 +C102 +C105", "two-writers,+C101 +C104 +C103"})
    void groupsComeInTheOrderOfTheirCommits(String queue, String inserts) throws IOException {
        try (CaptureRig rig = meet("queues/" + queue, 0)) {
            assertThat(rig.capture())
                    .map(transaction -> transaction.substring(0, 5))
                    .containsExactly(inserts.split(" "));
        }
    }

    @Test
    void whatOpenAdsHasAppliedIsNotQueued() throws IOException {
        try (CaptureRig rig = meet("publisher/shop", 14)) {
            assertThat(FolderSource.replqBacklog(rig.disk, folder.resolve("shop.add"), 0))
                    .isEqualTo(10);
            assertThat(rig.capture()).hasSize(2);
            assertThat(rig.source.backlogAfter(14)).hasValue(0);
            assertThat(rig.source.backlogAfter(3)).isEmpty();
        }
    }

    private CaptureRig meet(String queue, long from) throws IOException {
        Shared.copy("openads/publisher", folder);
        Files.write(folder.resolve("shop.replq"), Files.readAllBytes(Shared.data("openads/" + queue + ".replq")));
        CaptureRig rig = new CaptureRig(folder);
        rig.replqFrom = from;
        rig.restart();
        Map<String, String> keys = Map.of("customers", "ID", "notes", "NOTE_NO", "orderlines", "ORDER_NO,LINE");
        FILES.forEach((table, file) -> rig.publish(
                new TableEntry(table, file, "ISO-8859-1"), keys.get(table).split(",")));
        return rig;
    }
}
