package dev.millrace.connector.folder.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.queue.QueueCursor;
import dev.millrace.queue.QueueEntry;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What capture queues so that a rewind can go backward from the shadow. */
class HistoryNotesTest {
    @TempDir
    Path folder;

    private CaptureRig rig;
    private TestTables people;

    @BeforeEach
    void twoPeopleAreCaptured() {
        rig = new CaptureRig(folder);
        people = rig.table("people", "ID N5, NAME C10, NOTES M");
        people.appendAll(List.of(List.of(1, "Ada", "first"), List.of(2, "Bo", "second")));
        rig.capture();
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void droppingAColumnQueuesItsValuesFirstAndTheAlterEndsNoPass() throws IOException {
        restructure("ID N5, NAME C10", List.of(List.of(1, "Ada"), List.of(2, "Bo")));

        assertThat(history())
                .containsExactly(
                        "OLD_ROW 1|Ada|first", "OLD_ROW 2|Bo|second", "OLD_ROWS_END", "Alter", "partial", "whole");
    }

    @Test
    void narrowingAColumnQueuesTheValuesThatNoLongerFit() throws IOException {
        restructure("ID N5, NAME C2, NOTES M", List.of(List.of(1, "Ad", "first"), List.of(2, "Bo", "second")));

        assertThat(history()).startsWith("OLD_ROW 1|Ada|first", "OLD_ROW 2|Bo|second", "OLD_ROWS_END", "Alter");
    }

    @Test
    void addingAColumnQueuesNoOldRows() throws IOException {
        restructure(
                "ID N5, NAME C10, NOTES M, CITY C5",
                List.of(List.of(1, "Ada", "first", "Rome"), List.of(2, "Bo", "second", "Oslo")));

        assertThat(history()).containsExactly("Alter", "partial", "Update", "Update", "whole");
    }

    @Test
    void aPackOfATableThatGoesByRecordNumberIsNotedEvenIfAppendsHideIt() {
        TestTables log = rig.table("log", "NO N5, TEXT M");
        rig.publish("log", "_recno");
        log.appendAll(CaptureRig.numbered(1, 5));
        rig.capture();
        log.update(5, "TEXT", "edited");
        log.update(4, "TEXT", "too");
        assertThat(history()).doesNotContain("PACK");

        log.update(1, "TEXT", "edited");
        log.delete(3);
        log.pack();
        log.append(6, "new");
        assertThat(history()).containsOnlyOnce("PACK");

        log.zap();
        assertThat(history()).endsWith("PACK", "Delete", "Delete", "Delete", "Delete", "Delete", "whole");
    }

    @Test
    void theShadowCanBeReadWhenItsTableIsLost() throws IOException {
        Files.delete(people.file());
        rig.restart();
        rig.capture();

        assertThat(rig.source.read("people", "").rows())
                .map(TestTables::text)
                .containsExactly("1|Ada|first", "2|Bo|second");
    }

    private void restructure(String columns, List<List<Object>> rows) throws IOException {
        Files.delete(people.file());
        Files.delete(folder.resolve("people.fpt"));
        TestTables.create(people.file(), columns).appendAll(rows);
    }

    private List<String> history() {
        rig.capture();
        List<String> history = new ArrayList<>();
        QueueCursor cursor = rig.queue
                .cursorAfter(0)
                .withNotes(note ->
                        history.add(note.kind() + (note.row() == null ? "" : " " + TestTables.text(note.row()))));
        for (QueueEntry entry = cursor.next(); entry != null; entry = cursor.next()) {
            history.add(
                    switch (entry) {
                        case QueueEntry.Changed changed ->
                            changed.change().getClass().getSimpleName();
                        case QueueEntry.Committed end -> rig.source.isWhole(end.commit()) ? "whole" : "partial";
                    });
        }
        return history;
    }
}
