package dev.millrace.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.LoggedEvent;
import dev.millrace.api.LoggedEvent.Kind;
import dev.millrace.disk.LocalDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EventFilesTest {
    @TempDir
    Path state;

    @Test
    void aLineTornAtAnyByteCostsThatEventAlone() throws IOException {
        open().byEngine(Kind.ALERT, "copy", "", "first");
        Path file = state.resolve("events.jsonl");
        long whole = Files.size(file);
        open().record(Kind.DECISION, "ada", "copy", "items", "NAME=Müller\n", "torn");
        byte[] both = Files.readAllBytes(file);

        for (int length = (int) whole; length < both.length - 1; length += 3) {
            Files.write(file, Arrays.copyOf(both, length));
            open().byEngine(Kind.REPAIR, "copy", "", "next");

            assertThat(all()).extracting(event -> event.id() + event.message()).containsExactly("1first", "2next");
        }
    }

    @Test
    void theLogIsBoundedAndKeepsItsNewestEventsInOrder() throws IOException {
        EventFiles log = open();
        // Each control character takes six bytes as JSON, so few events fill a file.
        for (int i = 0; i < 400; i++) {
            log.byEngine(Kind.ALERT, "", "", "\1".repeat(5_000));
        }

        List<LoggedEvent> kept = all();
        assertThat(kept.getLast().id()).isEqualTo(400);
        assertThat(kept.getFirst().id()).isGreaterThan(1).isEqualTo(401 - kept.size());
        assertThat(Files.size(state.resolve("events-older.jsonl"))).isLessThan(EventFiles.MAX_FILE_BYTES + 30_000);
        assertThat(log.after(397, 2)).extracting(LoggedEvent::id).containsExactly(399L, 400L);
    }

    @Test
    void whatTheDiskRefusesIsWrittenLater() throws IOException {
        EventFiles log = open();
        Path inTheWay = Files.createDirectory(state.resolve("events.jsonl"));
        try (Actor.Scope _ = Actor.actAs("ada")) {
            log.byUser(Kind.CUTOVER, "copy", "", "Go.");
        }
        Files.delete(inTheWay);

        assertThat(log.flush()).isTrue();

        assertThat(all()).extracting(LoggedEvent::user).containsExactly("ada");
    }

    private List<LoggedEvent> all() {
        return open().after(0, Integer.MAX_VALUE);
    }

    private EventFiles open() {
        return new EventFiles(new LocalDisk(), InstantSource.system(), state);
    }
}
