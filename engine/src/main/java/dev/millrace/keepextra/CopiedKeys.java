package dev.millrace.keepextra;

import com.carrotsearch.hppc.LongHashSet;
import dev.millrace.apply.CommitParticipant;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.CRC32C;

/**
 * By table, the keys of the rows that we have put into a target, as 64-bit hashes. All other rows there are its own.
 *
 * <pre>
 * file  = frame…
 * frame = int length, int CRC-32C, long serial, table…
 * table = name, stage, boolean emptied, int count, removed hash…, int count, added hash…
 * </pre>
 *
 * A frame is synced before the target's commit, whose checkpoint names its serial. It counts only up to the frame that the
 * checkpoint names, so the keys are right after a crash, and after the target is restored from a backup.
 */
public final class CopiedKeys {
    private static final int HEADER_BYTES = 2 * Integer.BYTES;
    private static final long MIN_BYTES_TO_COMPACT = 1 << 20;

    enum Stage {
        UNKNOWN,
        /** It got rows from us before their keys were kept, and a pass is noting those. */
        NOTING,
        COMPLETE
    }

    private static final class Table {
        final LongHashSet keys = new LongHashSet();
        Stage stage = Stage.UNKNOWN;
    }

    /** What one transaction does to a table. */
    private static final class Edit {
        final LongHashSet added;
        final LongHashSet removed = new LongHashSet();
        Stage stage;
        boolean emptied;

        Edit(Stage stage, LongHashSet added) {
            this.stage = stage;
            this.added = added;
        }
    }

    private final Disk disk;
    private final Path path;
    private final Map<String, Table> tables = new HashMap<>();
    private final Map<String, Edit> edits = new HashMap<>();
    private long serial = -1;
    private long end;
    private long preparedSerial;
    private long preparedEnd;

    public CopiedKeys(Disk disk, Path folder) {
        this.disk = disk;
        path = folder.resolve("copied.keys");
    }

    /** For a connection that notes no keys. Once it writes, those that are known no longer tell. */
    public CommitParticipant abandonedAtFirstWrite() {
        return new CommitParticipant() {
            private boolean abandoned;

            @Override
            public void begin() {
                if (!abandoned) {
                    abandon();
                    abandoned = true;
                }
            }
        };
    }

    private void abandon() {
        serial = -1;
        tables.clear();
        try {
            if (disk.stat(path).filter(stamp -> stamp.size() > 0).isPresent()) {
                disk.replace(path, new byte[0]);
            }
        } catch (IOException e) {
            throw ProblemException.io("write " + path, e);
        }
    }

    /** Goes to the frame that a checkpoint names, or to the start for 0. Returns false, with no keys, if it is lost. */
    boolean open(long wanted) {
        edits.clear();
        if (wanted == serial) {
            return true;
        }
        startAfresh();
        try {
            if (wanted == 0 || !disk.exists(path)) {
                return wanted == 0;
            }
            try (DiskFile file = disk.open(path, Disk.Access.READ)) {
                boolean more = true;
                while (more && serial < wanted) {
                    more = readFrame(file);
                }
                if (serial == wanted) {
                    return true;
                }
                startAfresh();
                return file.size() == 0;
            }
        } catch (IOException e) {
            serial = -1;
            throw ProblemException.io("read " + path, e);
        }
    }

    Stage stage(String table) {
        Edit edit = edits.get(table);
        return edit != null ? edit.stage : stored(table).stage;
    }

    boolean contains(String table, long key) {
        Edit edit = edits.get(table);
        if (edit != null && (edit.added.contains(key) || edit.emptied || edit.removed.contains(key))) {
            return edit.added.contains(key);
        }
        return stored(table).keys.contains(key);
    }

    /** Whether the open transaction has removed it. The target may not have been sent that yet. */
    boolean isLeaving(String table, long key) {
        Edit edit = edits.get(table);
        return edit != null && edit.removed.contains(key);
    }

    void add(String table, long key) {
        if (!contains(table, key)) {
            edit(table).added.add(key);
        }
    }

    void remove(String table, long key) {
        edit(table).added.remove(key);
        edit(table).removed.add(key);
    }

    void empty(String table) {
        Edit edit = edit(table);
        edit.added.clear();
        edit.emptied = true;
    }

    void setStage(String table, Stage stage) {
        edit(table).stage = stage;
    }

    boolean hasEdits() {
        return !edits.isEmpty();
    }

    void prepare(long commitSerial) {
        try {
            byte[] frame = frame(commitSerial, edits);
            Path folder = Objects.requireNonNull(path.getParent());
            disk.createFolder(folder);
            try (DiskFile file = disk.open(path, Disk.Access.CREATE)) {
                file.truncate(end);
                file.write(end, frame);
                file.sync();
            }
            if (end == 0) {
                disk.syncFolder(folder);
            }
            preparedSerial = commitSerial;
            preparedEnd = end + frame.length;
        } catch (IOException e) {
            throw ProblemException.io("write " + path, e);
        }
    }

    void committed() {
        edits.forEach(this::apply);
        edits.clear();
        serial = preparedSerial;
        end = preparedEnd;
        long liveBytes =
                tables.values().stream().mapToLong(table -> table.keys.size()).sum() * Long.BYTES;
        if (end > MIN_BYTES_TO_COMPACT + 2 * liveBytes) {
            compact();
        }
    }

    void rolledBack() {
        edits.clear();
    }

    private void compact() {
        Map<String, Edit> all = new HashMap<>();
        tables.forEach((name, table) -> all.put(name, new Edit(table.stage, table.keys)));
        try {
            byte[] frame = frame(serial, all);
            disk.replace(path, frame);
            end = frame.length;
        } catch (IOException e) {
            // Either file may be in place, so the next connection reads it again.
            serial = -1;
            throw ProblemException.io("write " + path, e);
        }
    }

    private void startAfresh() {
        tables.clear();
        serial = 0;
        end = 0;
    }

    private Table stored(String table) {
        return tables.computeIfAbsent(table, _ -> new Table());
    }

    private Edit edit(String table) {
        return edits.computeIfAbsent(table, _ -> new Edit(stored(table).stage, new LongHashSet()));
    }

    private void apply(String name, Edit edit) {
        Table table = stored(name);
        table.stage = edit.stage;
        if (edit.emptied) {
            table.keys.release();
        }
        for (long key : edit.removed.toArray()) {
            table.keys.remove(key);
        }
        table.keys.ensureCapacity(table.keys.size() + edit.added.size());
        table.keys.addAll(edit.added.toArray());
    }

    private static byte[] frame(long serial, Map<String, Edit> edits) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.write(new byte[HEADER_BYTES]);
        out.writeLong(serial);
        for (Map.Entry<String, Edit> each : edits.entrySet()) {
            Edit edit = each.getValue();
            out.writeUTF(each.getKey());
            out.writeUTF(edit.stage.name());
            out.writeBoolean(edit.emptied);
            for (LongHashSet keys : List.of(edit.removed, edit.added)) {
                out.writeInt(keys.size());
                for (long key : keys.toArray()) {
                    out.writeLong(key);
                }
            }
        }
        byte[] frame = bytes.toByteArray();
        ByteBuffer.wrap(frame).putInt(frame.length - HEADER_BYTES).putInt(checksum(frame, HEADER_BYTES));
        return frame;
    }

    /** Returns false at the end of the file, and at a frame that is not whole. */
    private boolean readFrame(DiskFile file) throws IOException {
        if (file.size() - end < HEADER_BYTES) {
            return false;
        }
        ByteBuffer header = ByteBuffer.wrap(file.read(end, HEADER_BYTES));
        int length = header.getInt();
        if (length < Long.BYTES || length > file.size() - end - HEADER_BYTES) {
            return false;
        }
        byte[] body = file.read(end + HEADER_BYTES, length);
        if (checksum(body, 0) != header.getInt()) {
            return false;
        }
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(body));
        serial = in.readLong();
        while (in.available() > 0) {
            String name = in.readUTF();
            Edit edit = new Edit(Stage.valueOf(in.readUTF()), new LongHashSet());
            edit.emptied = in.readBoolean();
            for (LongHashSet keys : List.of(edit.removed, edit.added)) {
                int count = in.readInt();
                keys.ensureCapacity(count);
                for (int i = 0; i < count; i++) {
                    keys.add(in.readLong());
                }
            }
            apply(name, edit);
        }
        end += HEADER_BYTES + length;
        return true;
    }

    private static int checksum(byte[] bytes, int from) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, from, bytes.length - from);
        return (int) crc.getValue();
    }
}
