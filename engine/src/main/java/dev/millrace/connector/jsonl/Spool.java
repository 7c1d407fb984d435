package dev.millrace.connector.jsonl;

import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;

/** The lines of the open batch: in memory while they are few, and then in a file of ours, which needs no sync. */
final class Spool {
    private static final int MOST_IN_MEMORY = 1 << 20;

    private final Disk disk;
    private final Path path;
    private ByteArrayOutputStream latest = new ByteArrayOutputStream();
    private long spilled;
    private boolean hasFile;

    Spool(Disk disk, Path path) {
        this.disk = disk;
        this.path = path;
    }

    void add(byte[] bytes, int length) throws IOException {
        latest.write(bytes, 0, length);
        if (latest.size() >= MOST_IN_MEMORY) {
            hasFile = true;
            try (DiskFile file = disk.open(path, Disk.Access.CREATE)) {
                file.write(spilled, latest.toByteArray());
            }
            spilled += latest.size();
            latest.reset();
        }
    }

    long size() {
        return spilled + latest.size();
    }

    void copyTo(DiskFile target, long position) throws IOException {
        if (spilled > 0) {
            try (DiskFile file = disk.open(path, Disk.Access.READ)) {
                for (long at = 0; at < spilled; at += MOST_IN_MEMORY) {
                    target.write(position + at, file.read(at, (int) Math.min(MOST_IN_MEMORY, spilled - at)));
                }
            }
        }
        target.write(position + spilled, latest.toByteArray());
    }

    void clear() {
        latest = new ByteArrayOutputStream();
        spilled = 0;
        try {
            if (hasFile) {
                disk.delete(path);
                hasFile = false;
            }
        } catch (IOException stays) {
            // Only what a batch has written itself is read back, so the next one overwrites it.
        }
    }
}
