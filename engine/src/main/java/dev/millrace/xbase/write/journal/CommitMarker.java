package dev.millrace.xbase.write.journal;

import dev.millrace.change.Code;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.json.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Which transaction was last written in full. Two files take turns, so that one sync stores a state and a torn write
 * leaves the one before it.
 *
 * <pre>
 * "MRLG", version (4), length (4), CRC-32C (4), a {@link State} as JSON
 * </pre>
 */
public final class CommitMarker {
    private static final String PREFIX = "ledger.";
    private static final int HEADER = 16;

    /**
     * What the marker holds.
     *
     * @param turn rises with every store
     * @param serial the last transaction that is in the tables
     * @param note what that transaction's caller wanted kept
     * @param unfinished what is known of the next transaction, if writing it was broken off
     */
    public record State(
            long turn, long serial, String note, @Nullable Unfinished unfinished) {}

    /**
     * How far a transaction that was broken off had come.
     *
     * @param written per table, how many steps are durably in it
     * @param sound whether the writer stopped in order, leaving no record torn and no index behind its table
     * @param exact whether it is also certain that no further step is in the tables
     */
    public record Unfinished(List<String> tables, List<Long> written, boolean sound, boolean exact) {}

    private final Disk disk;
    private final Path folder;

    public CommitMarker(Disk disk, Path folder) {
        this.disk = disk;
        this.folder = folder;
    }

    public State read() throws IOException {
        State even = read(fileOf(0));
        State odd = read(fileOf(1));
        if (even != null && odd != null) {
            return even.turn() > odd.turn() ? even : odd;
        }
        // The first store goes to the odd file, so only then can a crash leave no state at all.
        if (even == null && odd == null && disk.exists(fileOf(0))) {
            throw Code.STATE_DAMAGED.exception(
                    "The record of what was written, in %s, is damaged.".formatted(folder),
                    "Delete that folder. The tables are then compared before anything is written.");
        }
        return even != null ? even : odd != null ? odd : new State(0, 0, "", null);
    }

    public State store(State last, long serial, String note, @Nullable Unfinished unfinished) throws IOException {
        State state = new State(last.turn() + 1, serial, note, unfinished);
        byte[] json = Json.write(state);
        ByteBuffer bytes = StateFormat.COMMIT_MARKER.begin(HEADER + json.length);
        try (DiskFile file = disk.open(fileOf(state.turn()), Disk.Access.CREATE)) {
            if (state.turn() <= 2) {
                disk.syncFolder(folder);
            }
            file.write(
                    0,
                    bytes.putInt(json.length).putInt(checksumOf(json)).put(json).flip());
            file.sync();
        }
        return state;
    }

    /** Makes sure of a state that was read, which a process may have written and died before syncing. */
    public void sync(State state) throws IOException {
        if (state.turn() > 0) {
            try (DiskFile file = disk.open(fileOf(state.turn()), Disk.Access.WRITE)) {
                DurableRewrite.of(file, () -> () -> {});
            }
        }
    }

    private @Nullable State read(Path file) throws IOException {
        ByteBuffer bytes;
        try {
            bytes = ByteBuffer.wrap(disk.readAll(file));
        } catch (NoSuchFileException absent) {
            return null;
        }
        if (bytes.remaining() < HEADER || !StateFormat.COMMIT_MARKER.opens(bytes, file)) {
            return null;
        }
        int length = bytes.getInt();
        int checksum = bytes.getInt();
        if (length <= 0 || length > bytes.remaining()) {
            return null;
        }
        byte[] json = Arrays.copyOfRange(bytes.array(), HEADER, HEADER + length);
        return checksumOf(json) == checksum ? Json.read(json, State.class, file.toString()) : null;
    }

    private Path fileOf(long turn) {
        return folder.resolve(PREFIX + turn % 2);
    }

    public static boolean isOwnFile(Path file) {
        return String.valueOf(file.getFileName()).startsWith(PREFIX);
    }

    private static int checksumOf(byte[] bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes);
        return (int) checksum.getValue();
    }
}
