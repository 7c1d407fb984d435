package dev.millrace.connector.folder.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.Table;
import dev.millrace.api.TableEntry;
import dev.millrace.api.TableReader;
import dev.millrace.api.TableSession;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.connector.folder.tables.FolderTables;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.disk.LocalDisk;
import dev.millrace.queue.QueueCursor;
import dev.millrace.queue.QueueEntry;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The table API, with the capture that receives its transactions. */
class TableApiTest {
    @TempDir
    Path folder;

    private CaptureRig rig;
    private TestTables people;
    private FolderTables tables;
    private TableSession session;
    private Table table;

    @BeforeEach
    void open() {
        rig = new CaptureRig(folder);
        people = rig.table("people", "ID N5, NAME C10, NOTE M");
        people.append(1, "Ada");
        people.append(2, "Bob");
        TestTables.create(folder.resolve("log.dbf"), "SEQ +, LINE C10");
        rig.capture();
        tables = tablesOn(new LocalDisk());
        session = tables.session();
        table = session.open("PEOPLE");
    }

    @AfterEach
    void close() {
        session.close();
        tables.close();
        rig.close();
    }

    private FolderTables tablesOn(Disk disk) {
        Definitions definitions = new Definitions(
                List.of(new TableEntry("people", "PEOPLE.DBF", ""), new TableEntry("log", "log", "")),
                List.of(),
                List.of(Article.of("shop", "people", List.of("ID"))),
                List.of(),
                List.of());
        return new FolderTables(
                disk, InstantSource.system(), folder.resolve("shop.add"), rig.state, () -> definitions, rig.source);
    }

    private static void assertRefused(Code code, Runnable work) {
        assertThatThrownBy(work::run)
                .isInstanceOfSatisfying(
                        ProblemException.class, e -> assertThat(e.code()).isEqualTo(code));
    }

    @Test
    void aCommitIsQueuedAsOneTransactionOnceAndNothingShowsBeforeIt() {
        session.begin();
        long added = table.append(Map.of("id", 3, "name", "Cy"));
        table.update(added, Map.of("NOTE", "a memo"));
        table.delete(table.seek(Map.of("ID", 1L)).orElseThrow().number());
        session.open("log").append(Map.of("LINE", "private"));

        assertThat(table.seek(Map.of("NAME", "Cy")))
                .map(TableReader.Entry::number)
                .contains(added);
        assertThat(table.seek(Map.of("ID", 1))).isEmpty();
        assertThat(people.rows()).containsExactly("1|Ada|", "2|Bob|");
        assertThat(rig.capture()).isEmpty();
        session.commit();

        assertThat(rig.follow())
                .singleElement()
                .asString()
                .contains("+3|Cy|a memo", "-1|Ada|")
                .doesNotContain("private");
        assertThat(rig.capture()).isEmpty();
    }

    @Test
    void aRollbackLeavesNoTraceAndAWriteOutsideATransactionCommitsByItself() {
        session.begin();
        table.append(Map.of("ID", 3));
        session.rollback();
        table.delete(2);
        table.recall(2);
        assertThat(rig.capture()).containsExactly("-2|Bob|", "+2|Bob|");
    }

    @Test
    void aDuplicateIdentityIsRefusedAlsoWhenAnotherSessionGetsThereFirst() {
        assertRefused(Code.KEY_EXISTS, () -> table.append(Map.of("ID", 1)));
        assertRefused(Code.KEY_EXISTS, () -> table.update(2, Map.of("ID", 1)));
        session.begin();
        table.append(Map.of("ID", 7, "NAME", "second"));
        try (TableSession other = tables.session()) {
            other.open("people").append(Map.of("ID", 7, "NAME", "first"));
        }
        assertRefused(Code.KEY_EXISTS, session::commit);
        assertThat(people.rows()).containsExactly("1|Ada|", "2|Bob|", "7|first|");
    }

    @Test
    void aRowChangedOrMovedSinceItWasReadFailsTheCommit() {
        session.begin();
        table.append(Map.of("ID", 3));
        table.update(1, Map.of("NAME", "ours"));
        people.update(1, "NOTE", "theirs");
        assertRefused(Code.CHANGED_SINCE_READ, session::commit);
        assertThat(session.inTransaction()).isFalse();

        long ada = table.seek(Map.of("ID", 1)).orElseThrow().number();
        people.delete(1);
        people.pack();
        assertRefused(Code.CHANGED_SINCE_READ, () -> table.update(ada, Map.of("NAME", "ours")));
        assertThat(people.rows()).containsExactly("2|Bob|");
    }

    @Test
    void anOpenTransactionHoldsNoFileAndALockLeavesItOpen() throws IOException {
        session.begin();
        table.update(1, Map.of("NAME", "ours"));
        try (DiskFile user = rig.lock(people, 1)) {
            assertRefused(Code.TABLE_LOCKED, session::commit);
            assertThat(user.tryShare(true)).isTrue();
        }
        session.commit();
        assertThat(rig.follow()).containsExactly("1|Ada| > 1|ours|");
    }

    @Test
    void autoincrementColumnsAreFilledIn() {
        Table log = session.open("log");
        assertThat(log.append(Map.of("LINE", "a"))).isOne();
        session.begin();
        log.append(Map.of("LINE", "b"));
        log.append(Map.of("LINE", "b"));
        session.commit();
        assertThat(tables.reader("log").read(1, 9))
                .map(entry -> TestTables.text(entry.row()))
                .containsExactly("1|a", "2|b", "3|b");
        assertThat(tables.reader("people").schema().keyNames()).containsExactly("ID");
    }

    @Test
    void aCaptureThatFailsDoesNotFailTheWriter() {
        rig.queue.close();
        table.append(Map.of("ID", 3));
        assertThat(people.rows()).hasSize(3);
        rig.restart();
        assertThat(rig.capture()).containsExactly("+3||");
    }

    @Test
    void noSessionSeesTheRowsAsTheyWereBeforeACommitThatWillYetTakeEffect() throws IOException {
        table.append(Map.of("ID", 3));
        Path ledger = rig.state.resolve("writes/ledger.0");
        byte[] before = Files.readAllBytes(people.file());
        session.begin();
        table.append(Map.of("ID", 4));
        Files.createDirectory(ledger);
        assertThatThrownBy(session::commit).hasMessageContaining("broken off");
        Files.write(people.file(), before);

        assertThatThrownBy(() -> table.seek(Map.of("ID", 4))).isInstanceOf(ProblemException.class);
        Files.delete(ledger);

        assertThat(table.seek(Map.of("ID", 4))).isPresent();
    }

    /** The ledger's files take turns: 0 fails the commit's last step, and 1 the note that its entry is queued. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aLogEntryIsQueuedOnceAndAfterItsRowsWhereverItsCommitBreaksOff(int failing) throws IOException {
        table.append(Map.of("ID", 3));
        Path ledger = rig.state.resolve("writes/ledger." + failing);
        session.begin();
        table.append(Map.of("ID", 4));
        session.log("note", new byte[] {1});
        Files.deleteIfExists(ledger);
        Files.createDirectory(ledger);
        try {
            session.commit();
        } catch (ProblemException brokenOff) {
            assertThat(brokenOff).hasMessageContaining("broken off");
        }
        Files.delete(ledger);

        assertThat(queuedAfterRestarts()).containsExactly("people", "people", "::entries");
    }

    @Test
    void aLogEntryOutlivesAQueueThatFails() {
        session.begin();
        table.append(Map.of("ID", 3));
        session.log("note", new byte[1_000_000]);
        assertRefused(Code.LIMIT_EXCEEDED, () -> session.log("more", new byte[100_000]));
        rig.queue.close();

        session.commit();

        assertThat(queuedAfterRestarts()).containsExactly("people", "::entries");
    }

    private List<String> queuedAfterRestarts() {
        for (int i = 0; i < 2; i++) {
            rig.restart();
            try (FolderTables again = tablesOn(new LocalDisk())) {
                assertThat(again.resume()).isEmpty();
            }
        }
        List<String> queued = new ArrayList<>();
        QueueCursor cursor = rig.queue.cursorAfter(0);
        for (QueueEntry entry = cursor.next(); entry != null; entry = cursor.next()) {
            if (entry instanceof QueueEntry.Changed changed) {
                queued.add(changed.change().table().name());
            }
        }
        return queued;
    }

    @Test
    void aCommitThatWasBrokenOffIsFinishedOnOpenAndQueuedWhole() throws IOException {
        table.append(Map.of("ID", 3));
        rig.follow();
        Path ledger = rig.state.resolve("writes/ledger.0");
        byte[] before = Files.readAllBytes(people.file());
        session.begin();
        table.update(1, Map.of("NAME", "ours"));
        table.append(Map.of("ID", 4));
        // A folder in the ledger's place fails the last step of the commit.
        Files.createDirectory(ledger);
        assertThatThrownBy(session::commit).hasMessageContaining("broken off");
        Files.delete(ledger);
        Files.write(people.file(), before);

        tablesOn(new LocalDisk()).close();

        assertThat(people.rows()).containsExactly("1|ours|", "2|Bob|", "3||", "4||");
        assertThat(rig.capture()).singleElement().asString().contains("+4||", "1|ours|");
    }
}
