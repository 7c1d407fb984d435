package dev.millrace.state;

import dev.millrace.api.LoggedEvent;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.json.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The event log on disk: one line of JSON for each event, appended and synced. A full file takes the place of the one
 * before it, so the log never exceeds two. A line that a crash tore is passed over. Only the dictionary's owner
 * records, and any process may read.
 */
public final class EventFiles implements EventLog {
    static final int MAX_FILE_BYTES = 4 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(EventFiles.class);
    private static final int VERSION = 1;
    private static final int MAX_TEXT_LENGTH = 4_000;
    private static final int MAX_UNWRITTEN = 1_000;
    private static final long UNKNOWN = -1;

    private record Line(int version, LoggedEvent event) {}

    private final Disk disk;
    private final InstantSource clock;
    private final Path state;
    private final Path current;
    private final Path older;
    // Those that a full disk has refused so far. They get their ids when they are written.
    private final Deque<LoggedEvent> unwritten = new ArrayDeque<>();
    private long lastId = UNKNOWN;

    public EventFiles(Disk disk, InstantSource clock, Path state) {
        this.disk = disk;
        this.clock = clock;
        this.state = state;
        current = state.resolve("events.jsonl");
        older = state.resolve("events-older.jsonl");
    }

    @Override
    public synchronized void record(
            LoggedEvent.Kind kind, String user, String subscription, String table, String key, String message) {
        if (unwritten.size() == MAX_UNWRITTEN) {
            unwritten.removeFirst();
        }
        unwritten.add(new LoggedEvent(0, clock.instant(), kind, user, subscription, table, cut(key), cut(message)));
        if (!flush()) {
            LOG.warn("The event log in {} cannot be written. Its events are kept until it can.", state);
        }
    }

    /** Writes what the disk refused before, and returns whether all is written. */
    public synchronized boolean flush() {
        try {
            while (!unwritten.isEmpty()) {
                if (lastId == UNKNOWN) {
                    lastId = read(0, 1).stream().mapToLong(LoggedEvent::id).sum();
                }
                append(numbered(unwritten.getFirst(), lastId + 1));
                lastId++;
                unwritten.removeFirst();
            }
            return true;
        } catch (IOException | ProblemException refused) {
            return false;
        }
    }

    /** The newest events whose id is above the given one, at most {@code limit}, oldest first. */
    public synchronized List<LoggedEvent> after(long id, int limit) {
        try {
            return lastId != UNKNOWN && id >= lastId ? List.of() : read(id, limit);
        } catch (IOException e) {
            throw ProblemException.io("read " + current, e);
        }
    }

    private void append(LoggedEvent event) throws IOException {
        if (disk.stat(current).map(Disk.Stamp::size).orElse(0L) >= MAX_FILE_BYTES) {
            disk.rename(current, older);
        }
        byte[] json = Json.write(new Line(VERSION, event));
        try (DiskFile file = disk.open(current, Disk.Access.CREATE)) {
            long end = file.size();
            ByteBuffer line = ByteBuffer.allocate(json.length + 2);
            if (end > 0 && file.read(end - 1, 1)[0] != '\n') {
                line.put((byte) '\n');
            }
            file.write(end, line.put(json).put((byte) '\n').flip());
            file.sync();
        }
        // Also after a crash that came between the making of the file and this call.
        disk.syncFolder(state);
    }

    private List<LoggedEvent> read(long afterId, int limit) throws IOException {
        List<LoggedEvent> newestFirst = new ArrayList<>();
        for (Path path : List.of(current, older)) {
            byte[] bytes = contentOf(path);
            for (int end = bytes.length, start; end > 0; end = start - 1) {
                start = end;
                while (start > 0 && bytes[start - 1] != '\n') {
                    start--;
                }
                LoggedEvent event =
                        parse(Arrays.copyOfRange(bytes, start, end), path).orElse(null);
                if (event != null && (event.id() <= afterId || newestFirst.size() >= limit)) {
                    return List.copyOf(newestFirst.reversed());
                }
                // An event is met twice if its sync failed, or if the owner renames the file while we read.
                if (event != null
                        && (newestFirst.isEmpty()
                                || event.id() < newestFirst.getLast().id())) {
                    newestFirst.add(event);
                }
            }
        }
        return List.copyOf(newestFirst.reversed());
    }

    private byte[] contentOf(Path path) throws IOException {
        try {
            return disk.readAll(path);
        } catch (NoSuchFileException none) {
            return new byte[0];
        }
    }

    private static Optional<LoggedEvent> parse(byte[] line, Path path) {
        try {
            return line.length == 0
                    ? Optional.empty()
                    : Optional.of(Json.readVersioned(line, Line.class, VERSION, path.toString())
                            .event());
        } catch (ProblemException e) {
            if (e.code() != Code.STATE_DAMAGED) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private static LoggedEvent numbered(LoggedEvent event, long id) {
        return new LoggedEvent(
                id,
                event.time(),
                event.kind(),
                event.user(),
                event.subscription(),
                event.table(),
                event.key(),
                event.message());
    }

    private static String cut(String text) {
        return text.codePointCount(0, text.length()) <= MAX_TEXT_LENGTH
                ? text
                : text.substring(0, text.offsetByCodePoints(0, MAX_TEXT_LENGTH)) + "…";
    }
}
