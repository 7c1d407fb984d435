package dev.millrace.connector.folder.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Commit;
import dev.millrace.disk.DiskFile;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HandOverTest {
    @TempDir
    Path folder;

    private CaptureRig rig;
    private TestTables people;

    @BeforeEach
    void threePeopleAreCaptured() {
        rig = new CaptureRig(folder);
        people = rig.table("people", "ID N5, NAME C10");
        people.appendAll(CaptureRig.numbered(1, 3));
        rig.capture();
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void justTheWrittenRecordsAreOneTransactionEvenWhereTheShadowIsBehind() {
        people.update(1, "NAME", "legacy");
        people.update(2, "NAME", "legacy");
        people.append(4, "legacy");

        rig.source.written(() -> {
            people.update(1, "NAME", "ours");
            people.delete(3);
            return Map.of("PEOPLE", List.of(people.append(5, "ours"), 1L, 3L), "unpublished", List.of(1L));
        });

        assertThat(rig.follow()).containsExactly("-3|row 3, 1|row 1 > 1|ours, +5|ours");
        assertThat(rig.capture()).containsExactly("2|row 2 > 2|legacy, +4|legacy");
    }

    @Test
    void aPackThatWasNotYetSweptDoesNotTurnAnUpdateIntoAKeyChange() {
        people.delete(1);
        people.pack();
        people.append(4, "legacy");

        rig.source.written(() -> {
            people.update(1, "NAME", "ours");
            return Map.of("people", List.of(1L));
        });

        assertThat(rig.follow()).containsExactly("-1|row 1, 2|row 2 > 2|ours, +4|legacy");
    }

    @Test
    void aFailureIsCountedAndTheSweepMakesItGood() throws IOException {
        try (DiskFile _ = rig.lock(people, 2)) {
            rig.source.written(() -> {
                people.update(1, "NAME", "a");
                people.update(2, "NAME", "b");
                return Map.of("people", List.of(1L, 2L));
            });
        }

        assertThat(rig.follow()).isEmpty();
        assertThat(rig.source.health().failures()).isEqualTo(1);
        assertThat(rig.capture(false)).containsExactly("1|row 1 > 1|a, 2|row 2 > 2|b");
    }

    @Test
    void aMarkIsAnEmptyCommitAtWhichTheShadowsStillStand() {
        String epoch = rig.epoch("people");

        Commit mark = rig.source.mark();
        rig.restart();

        assertThat(rig.queue.head()).isEqualTo(mark);
        assertThat(mark.changeCount()).isZero();
        assertThat(rig.source.read("people", "").lsn()).isEqualTo(mark.lsn());
        assertThat(rig.epoch("people")).isEqualTo(epoch);
    }
}
