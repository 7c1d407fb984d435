package dev.millrace.connector.jsonl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Guarantee;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.disk.SpillBuffer;
import dev.millrace.disk.TypedPaths;
import dev.millrace.events.Event;
import dev.millrace.events.EventFormat;
import dev.millrace.events.EventStream;
import dev.millrace.spi.Checkpoint;
import dev.millrace.spi.TargetSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Appends events to a file. A batch is collected aside, appended and synced, and only then is the checkpoint stored, so
 * a crash loses nothing and repeats at most that batch. The file is opened by name for each batch, so it may be rotated.
 */
public final class JsonLinesTarget extends EventStream {
    public static final String SCHEME = "jsonl:";

    private static final Pattern SETTING = Pattern.compile("\\?([\\w.-]{1,80})=");
    private static final int MAX_EVENTS = 10_000;
    private static final byte[] KEY_FIELD = ",\"key\":".getBytes(UTF_8);
    private static final byte[] NO_KEY = "null".getBytes(UTF_8);
    private static final byte[] LINE_END = "}\n".getBytes(UTF_8);

    private final Disk disk;
    private final Path path;
    private final CheckpointFile store;
    private final SpillBuffer lines;
    private boolean repaired;

    private JsonLinesTarget(Disk disk, InstantSource clock, Path path, Path state, Consumer<Duration> rest) {
        super("millrace", EventFormat.PLAIN, clock, MAX_EVENTS);
        this.disk = disk;
        this.path = path;
        store = new CheckpointFile(disk, Path.of(state + ".checkpoint"), rest);
        lines = new SpillBuffer(Objects.requireNonNull(state.getParent()));
    }

    public static boolean accepts(String address) {
        return address.regionMatches(true, 0, SCHEME, 0, SCHEME.length());
    }

    /**
     * Writes nothing yet.
     *
     * @param state how the names of our own files for this target begin, or null if it will only be inspected
     * @param rest waits between attempts to store the checkpoint
     */
    public static JsonLinesTarget open(
            Disk disk, InstantSource clock, TargetSpec spec, @Nullable Path state, Consumer<Duration> rest) {
        Path path = test(disk, spec);
        return new JsonLinesTarget(disk, clock, path, Objects.requireNonNullElse(state, path), rest);
    }

    /** Checks that the address can name a file, and returns its path. Nothing is written. */
    public static Path test(Disk disk, TargetSpec spec) {
        String typed = spec.address().substring(SCHEME.length()).strip();
        if (typed.isEmpty()) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The address jsonl: names no file.", "Write it as jsonl:events.jsonl.");
        }
        Matcher setting = SETTING.matcher(typed);
        if (setting.find()) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The address has the setting %s, and jsonl: takes none.".formatted(setting.group(1)),
                    "Give the file alone, as in jsonl:events.jsonl.");
        }
        try {
            Path path = disk.locate(spec.base(), TypedPaths.ofTarget(typed).toString());
            if (disk.stat(path).map(Disk.Stamp::folder).orElse(false)) {
                throw Code.TARGET_UNFIT.exception(
                        "%s is a folder.".formatted(path), "Name a file in it, such as events.jsonl.");
            }
            return path;
        } catch (IOException e) {
            throw ProblemException.io("read " + typed, e);
        }
    }

    @Override
    public Guarantee guarantee() {
        return Guarantee.EVENTS_AT_LEAST_ONCE;
    }

    @Override
    public Optional<Checkpoint> checkpoint() {
        CheckpointFile.Stored stored = store.read();
        try {
            if (stored.checkpoint() != null && !disk.exists(folder())) {
                // It may be a share that is not mounted, and events written beneath it would be hidden later.
                throw Code.TARGET_UNREACHABLE.exception(
                        "The folder %s is gone.".formatted(folder()), "Mount it or make it again.");
            }
            if (!repaired && disk.exists(path)) {
                try (EventFile file = EventFile.open(disk, path)) {
                    file.repairTail(stored.end());
                }
            }
            repaired = true;
        } catch (IOException e) {
            throw ProblemException.io("open " + path, e);
        }
        return Optional.ofNullable(stored.checkpoint());
    }

    @Override
    public Fit inspect(TableSchema table) {
        return new Fit(Presence.EMPTY, List.of(), List.of());
    }

    @Override
    protected Optional<Checkpoint> beginBatch() {
        return checkpoint();
    }

    @Override
    public void create(TableSchema table) {}

    @Override
    protected void write(Event event) {
        // The key goes inside the envelope, in place of its closing brace.
        lines.append(event.value(), event.value().length - 1);
        lines.append(KEY_FIELD);
        lines.append(Objects.requireNonNullElse(event.key(), NO_KEY));
        lines.append(LINE_END);
    }

    @Override
    public void flush() {}

    @Override
    public void commit(Checkpoint next) {
        CheckpointFile.Stored stored = store.read();
        try {
            // One that has had events and is gone may be a share that is not mounted.
            if (stored.checkpoint() == null) {
                disk.createFolder(folder());
            }
            // The lines stay if this fails, since the checkpoint may have been stored all the same.
            store.write(new CheckpointFile.Stored(next, lines.size() == 0 ? stored.end() : append(stored)));
        } catch (IOException e) {
            throw ProblemException.io("write " + path, e);
        }
        lines.close();
    }

    @Override
    public void rollback() {
        lines.close();
    }

    /** The checkpoint is kept in the subscription's own state, and goes with it. */
    @Override
    public boolean removeCheckpoint() {
        return true;
    }

    @Override
    public void close() {
        lines.close();
    }

    private EventFile.End append(CheckpointFile.Stored stored) throws IOException {
        try (EventFile file = EventFile.open(disk, path)) {
            EventFile.End start = file.repairTail(stored.end());
            if (start.size() == 0 || !start.equals(stored.end())) {
                // The file is not as we left it. After a crash we must know where in it this batch began.
                file.sync();
                disk.syncFolder(folder());
                store.write(new CheckpointFile.Stored(stored.checkpoint(), start));
            }
            return file.append(lines);
        }
    }

    private Path folder() {
        return Objects.requireNonNull(path.getParent());
    }
}
