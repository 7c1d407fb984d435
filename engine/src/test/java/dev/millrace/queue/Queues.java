package dev.millrace.queue;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.LocalDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Small queues and what they hold, for tests. */
final class Queues {
    static final TableSchema NOTES = table("notes");
    static final QueueLimits TINY_SEGMENTS = new QueueLimits(2000, Long.MAX_VALUE, Duration.ofDays(1));

    private Queues() {}

    static TableSchema table(String name) {
        return new TableSchema(
                name,
                List.of(Column.plain("ID", ColumnType.TEXT, 10, 0), Column.plain("BODY", ColumnType.MEMO, 0, 0)),
                List.of(0),
                "UTF-8",
                Map.of());
    }

    static Row row(TableSchema table, Object id, String body) {
        byte[] key = id.toString().getBytes(UTF_8);
        byte[] text = body.getBytes(UTF_8);
        return new RowBuilder(table)
                .cell(key, 0, key.length)
                .cell(text, 0, text.length)
                .build();
    }

    static Change insert(int id) {
        return new Change.Insert(row(NOTES, id, "note " + id));
    }

    static Commit commit(ChangeQueue queue, Change... changes) {
        queue.begin();
        Arrays.stream(changes).forEach(queue::append);
        return queue.commit("", "");
    }

    static Commit commitAndSync(ChangeQueue queue, Change... changes) {
        Commit commit = commit(queue, changes);
        queue.sync();
        return commit;
    }

    static List<Change> drain(QueueCursor cursor) {
        List<Change> changes = new ArrayList<>();
        for (QueueEntry entry = cursor.next(); entry != null; entry = cursor.next()) {
            if (entry instanceof QueueEntry.Changed changed) {
                changes.add(changed.change());
            }
        }
        return changes;
    }

    static List<Path> segments(Path folder) throws IOException {
        return new LocalDisk()
                .list(folder).stream()
                        .filter(file -> file.toString().endsWith(".segment"))
                        .toList();
    }

    /** Flips a bit of the first place in a file that holds a text. */
    static void damage(Path file, String at) throws IOException {
        flip(file, Files.readString(file, ISO_8859_1).indexOf(at));
    }

    static void flip(Path file, long at) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[(int) at] ^= 0x10;
        Files.write(file, bytes);
    }

    /** The bytes cut short, or with a run of them zeroed or scrambled. */
    static byte[] mangle(byte[] bytes, Random random) {
        int from = random.nextInt(bytes.length);
        int kind = random.nextInt(4);
        for (int at = from, end = Math.min(bytes.length, from + (kind == 1 ? 1 : random.nextInt(1, 400)));
                at < end;
                at++) {
            bytes[at] = kind == 2 ? 0 : (byte) random.nextInt();
        }
        return kind == 0 ? Arrays.copyOf(bytes, from) : bytes;
    }

    static void assertFails(Code code, Runnable action) {
        assertThatThrownBy(action::run)
                .isInstanceOfSatisfying(
                        ProblemException.class, e -> assertThat(e.code()).isEqualTo(code));
    }
}
