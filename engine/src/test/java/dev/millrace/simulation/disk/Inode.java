package dev.millrace.simulation.disk;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** A file twice over: as programs see it, and as the platter has it. */
final class Inode {
    /** A write, or with no bytes a truncation. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Unsynced(int position, byte @Nullable [] bytes, int sizeAfter) {}

    private static final int SECTOR = 512;

    final int number;
    final boolean folder;
    final Locks locks = new Locks();
    long modifiedNanos;

    private Content cached = new Content();
    private final Content durable = new Content();
    private final List<Unsynced> unsynced = new ArrayList<>();
    private boolean differs;

    Inode(int number, boolean folder) {
        this.number = number;
        this.folder = folder;
    }

    int size() {
        return cached.size();
    }

    int read(long position, ByteBuffer into) {
        return cached.read(position, into);
    }

    void write(int position, byte[] bytes) {
        if (bytes.length > 0) {
            cached.write(position, bytes, 0, bytes.length);
            unsynced.add(new Unsynced(position, bytes, size()));
        }
    }

    void truncate(int size) {
        if (size < size()) {
            cached.resize(size);
            unsynced.add(new Unsynced(size, null, size));
        }
    }

    void sync() {
        for (Unsynced change : unsynced) {
            if (change.bytes() == null) {
                durable.resize(Math.min(durable.size(), change.position()));
            } else {
                int end = change.position() + change.bytes().length;
                durable.copy(cached, change.position() / SECTOR * SECTOR, Math.ceilDiv(end, SECTOR) * SECTOR);
            }
        }
        durable.resize(size());
        unsynced.clear();
    }

    /**
     * Writes some of what is unsynced and forgets the rest, as Linux does when a sync fails: programs still read their
     * writes, and the next sync succeeds without them. Each sector keeps its writes up to a point of its own.
     */
    void syncInPart(Random random) {
        if (unsynced.isEmpty()) {
            return;
        }
        int count = unsynced.size();
        int sizesKept = pointIn(count, random);
        int size = sizesKept == 0 ? durable.size() : unsynced.get(sizesKept - 1).sizeAfter();
        boolean tears = random.nextBoolean();
        Map<Integer, Integer> writesKept = new HashMap<>();
        for (int i = 0; i < count; i++) {
            int position = unsynced.get(i).position();
            byte[] bytes = unsynced.get(i).bytes();
            if (bytes == null && i < sizesKept) {
                durable.resize(Math.min(durable.size(), position));
            }
            for (int at = position; bytes != null && at < position + bytes.length; at += SECTOR - at % SECTOR) {
                if (i < writesKept.computeIfAbsent(at / SECTOR, _ -> tears ? pointIn(count, random) : sizesKept)) {
                    durable.write(
                            at, bytes, at - position, Math.min(SECTOR - at % SECTOR, position + bytes.length - at));
                }
            }
        }
        durable.resize(size);
        unsynced.clear();
        differs = true;
    }

    void cutPower(Random random) {
        syncInPart(random);
        if (differs) {
            cached = new Content();
            cached.copy(durable, 0, durable.size());
            differs = false;
        }
    }

    /** None and all are as likely as everything between them. */
    private static int pointIn(int count, Random random) {
        return switch (random.nextInt(3)) {
            case 0 -> 0;
            case 1 -> count;
            default -> random.nextInt(count + 1);
        };
    }
}
