package dev.millrace.connector.folder.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Code;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.queue.ReplqBuilder;
import dev.millrace.queue.record.RecordType;
import dev.millrace.testing.TestTables;
import dev.millrace.xbase.table.TableFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A program that writes both the table and OpenADS's queue. */
class ReplqFollowTest {
    @TempDir
    Path folder;

    private final ReplqBuilder replq = new ReplqBuilder();
    private CaptureRig rig;
    private TestTables cust;

    @BeforeEach
    void oneCustomerIsThere() {
        rig = new CaptureRig(folder);
        cust = rig.table("cust", "ID C1, NAME C3");
        cust.append("1", "Ann");
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void eachGroupIsOneTransactionThatTheSweepDoesNotRepeat() throws IOException {
        rig.capture();
        cust.append("3", "Bob");
        cust.delete(1);
        replq.mark(RecordType.TX_BEGIN, 7);
        row(7, null, "    ");
        row(7, "    ", " 2Bob");
        row(7, " 1Ann", " 1Amy");
        replq.mark(RecordType.TX_COMMIT, 7);
        row(0, " 2Bob", " 3Bob");
        row(0, " 1Amy", "*1Amy");
        row(0, "*1Amy", " 1Amy");
        row(0, " 1Amy", null);
        flush();

        assertThat(rig.capture())
                .containsExactly("+2|Bob, 1|Ann > 1|Amy", "2|Bob > 3|Bob", "-1|Amy", "+1|Amy", "-1|Amy");
    }

    @Test
    void whatTheSweepSawFirstIsNotTakenAgain() throws IOException {
        rig.capture();
        cust.update(1, "NAME", "Cat");
        cust.append("2", "Bob");
        assertThat(rig.capture()).hasSize(1);
        row(0, " 1Ann", " 1Bea");
        row(0, " 1Bea", " 1Cat");
        row(0, null, " 2Bob");
        flush();

        assertThat(rig.capture()).isEmpty();
        assertThat(rig.source.replqLsn(rig.queue.head())).isEqualTo(3);
    }

    @Test
    void twinsOfTwoArticlesAndUnpublishedTablesAddNothingBeforeOrAfterTheFirstShadow() throws IOException {
        row(0, null, " 1Ann");
        flush();
        row(0, null, " 1Ann");
        replq.row(0, "other", "9", null, " 9Zed".getBytes(StandardCharsets.US_ASCII));
        flush();
        assertThat(rig.capture()).containsExactly("+1|Ann");

        cust.append("2", "Bob");
        row(0, null, " 2Bob");
        row(0, null, " 2Bob");
        flush();
        assertThat(rig.capture()).containsExactly("+2|Bob");
    }

    @Test
    void rowsOfAnOpenGroupAreNotSweptAndItsAbortMovesThePosition() throws IOException {
        rig.capture();
        row(4, " 1Ann", " 1Bad");
        flush();
        cust.update(1, "NAME", "Bad");
        assertThat(rig.capture()).isEmpty();
        assertThat(rig.troubles()).containsExactly(Code.TRANSACTION_OPEN);

        cust.update(1, "NAME", "Ann");
        replq.mark(RecordType.TX_ABORT, 4);
        flush();

        assertThat(rig.capture()).isEmpty();
        assertThat(rig.troubles()).isEmpty();
        assertThat(rig.source.replqLsn(rig.queue.head())).isEqualTo(2);
    }

    @Test
    void aQueueThatStartsAgainAtOneIsNoticedAndApprovalFallsBackOnTheSweep() throws IOException {
        row(0, null, " 1Ann");
        flush();
        rig.capture();
        Files.delete(folder.resolve("shop.replq"));
        cust.append("2", "Bob");
        replq.nextLsn(1);
        row(0, null, " 2Bob");
        flush();

        rig.restart();
        assertThat(rig.capture()).isEmpty();
        assertThat(rig.troubles()).containsExactly(Code.QUEUE_REWRITTEN);

        rig.source.approve("");
        assertThat(rig.capture(false)).containsExactly("+2|Bob");
        assertThat(rig.troubles()).isEmpty();
    }

    @Test
    void memosAreFetchedFromThePublisherUnlessTheirRecordIsBeingWritten() throws IOException {
        TestTables notes = rig.table("notes", "NO N1, TEXT M");
        rig.capture();
        notes.append(1, "first");
        byte[] inserted = record(notes);
        replq.row(0, "notes", "", null, inserted);
        cust.append("2", "Bob");
        flush();
        assertThat(rig.capture()).containsExactly("+1|first", "+2|Bob");

        try (DiskFile _ = rig.lock(notes, 1)) {
            notes.update(1, "TEXT", "half");
            replq.row(0, "notes", "", inserted, record(notes));
            flush();
            assertThat(rig.capture()).isEmpty();
            notes.update(1, "TEXT", "whole");
        }
        assertThat(rig.capture()).containsExactly("1|first > 1|whole");
    }

    @Test
    void ourOwnWriteComesAfterTheGroupsThatWereCommittedBeforeIt() throws IOException {
        rig.capture();
        cust.append("2", "Bob");
        row(0, null, " 2Bob");
        flush();

        rig.source.written(() -> {
            cust.delete(2);
            return Map.of("cust", List.of(2L));
        });

        assertThat(rig.follow()).containsExactly("+2|Bob", "-2|Bob");
        assertThat(rig.capture()).isEmpty();
    }

    private byte[] record(TestTables table) throws IOException {
        try (TableFile file = TableFile.open(rig.disk, table.file(), Disk.Access.READ, "t", "")) {
            return file.read(1, 1);
        }
    }

    private void row(long tx, String before, String after) {
        replq.row(tx, "CUST", "", image(before), image(after));
    }

    private static byte[] image(String record) {
        return record == null ? null : "%-5s".formatted(record).getBytes(StandardCharsets.US_ASCII);
    }

    private void flush() throws IOException {
        replq.appendTo(folder.resolve("shop.replq"));
    }
}
