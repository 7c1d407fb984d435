package dev.millrace.connector.folder.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.TableEntry;
import dev.millrace.disk.Disk;
import dev.millrace.disk.LocalDisk;
import dev.millrace.disk.SharePath;
import dev.millrace.disk.smb.ShareLogin;
import dev.millrace.disk.smb.ShareSide;
import dev.millrace.disk.smb.SmbDisk;
import dev.millrace.spi.Source;
import dev.millrace.testing.SambaServer;
import dev.millrace.testing.ShareProgram;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A lease spares the second read of a table on a share, and must not hide a write between the two. */
class LeasedReadTest {
    private final SambaServer.Folder share = SambaServer.shared().newFolder();
    private TestTables people;

    @BeforeEach
    void aTableIsAtRest() throws IOException {
        people = TestTables.create(share.local().resolve("people.dbf"), "ID N5, NAME C200");
        people.appendAll(IntStream.rangeClosed(1, 2000)
                .mapToObj(id -> List.of(id, "name"))
                .toList());
        Files.setLastModifiedTime(people.file(), FileTime.from(Instant.now().minusSeconds(60)));
    }

    @Test
    void aTableThatNobodyWritesIsSettledByOneRead() {
        try (SourceTable table = open()) {
            RecordBlock block = firstRead(table);

            assertThat(table.sparesSecondRead()).isTrue();
            assertThat(block.lookAgainAtAll()).isTrue();
            table.requireUndisturbed();
        }
    }

    @Test
    void aClientsWriteThatMovesNoTimeIsSeen() throws IOException {
        try (ShareProgram program = new ShareProgram(share);
                SourceTable table = open()) {
            RecordBlock block = firstRead(table);
            FileTime time = Files.getLastModifiedTime(people.file());
            try (ShareProgram.Use use = program.use("people.dbf")) {
                use.replace(7, 6, "half");
            }
            Files.setLastModifiedTime(people.file(), time);

            assertOnlyRecordSevenIsUnsettled(block);
        }
    }

    @Test
    void aWriteOnTheServerItselfThatBreaksNoLeaseIsSeen() {
        try (SourceTable table = open()) {
            RecordBlock block = firstRead(table);
            people.update(7, "NAME", "half");
            block.lookAgainAtAll();

            assertThatThrownBy(table::requireUndisturbed).isInstanceOf(UnstableReadException.class);
        }
    }

    private SourceTable open() {
        SharePath folder = SharePath.parse(share.place());
        Disk disk = new SmbDisk(
                new LocalDisk(),
                folder,
                ShareSide.SOURCE,
                () -> new ShareLogin(SambaServer.USER, SambaServer.PASSWORD, false));
        return SourceTable.open(
                disk,
                folder.resolve("people.dbf"),
                new Source.Published(new TableEntry("people", "people.dbf", ""), List.of("ID")));
    }

    private static RecordBlock firstRead(SourceTable table) {
        table.relyOnLease();
        RecordBlock block = new RecordBlock(table, table.form(), table.records());
        assertThat(block.next()).isTrue();
        return block;
    }

    private static void assertOnlyRecordSevenIsUnsettled(RecordBlock block) {
        assertThat(block.lookAgainAtAll()).isFalse();
        assertThat(block.settled(6)).isNull();
        assertThat(block.settled(7)).isNotNull();
    }
}
