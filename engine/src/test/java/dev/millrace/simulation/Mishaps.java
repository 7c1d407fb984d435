package dev.millrace.simulation;

import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** The faults that come between two steps. */
final class Mishaps {
    private final World world;
    private final Random random;
    private @Nullable Backup backup;

    Mishaps(World world) {
        this.world = world;
        this.random = world.plan.random(8);
    }

    void happen(boolean ownerIsUp) throws IOException {
        if (world.plan.has(Fault.RESTORE)) {
            backUpOrRestore();
        }
        // A full disk may have kept the queue from noting what is synced, and so from knowing damage for what it is.
        if (world.plan.has(Fault.QUEUE_DAMAGE) && !world.struck.contains(Fault.DISK_FULL) && ownerIsUp) {
            damageQueue();
        }
        if (world.plan.has(Fault.POWER_CUT) && random.nextInt(3) == 0) {
            world.strike(Fault.POWER_CUT, "while idle");
            world.machine.cutPower();
        }
    }

    private void backUpOrRestore() throws IOException {
        if (backup == null) {
            world.note("back up the target");
            backup = Backup.of(world.outside, World.TARGET);
        } else {
            world.strike(Fault.RESTORE, "of the target");
            backup.restore(world.outside);
        }
    }

    /** Rot takes longer than the system does to write its cache, so all the queue's files are durable first. */
    private void damageQueue() throws IOException {
        List<Path> files = world.outside.list(World.QUEUE);
        Path victim = files.get(random.nextInt(files.size()));
        for (Path path : files) {
            try (DiskFile file = world.outside.open(path, Disk.Access.WRITE)) {
                byte[] bytes = file.read(0, (int) file.size());
                if (path.equals(victim) && path.toString().endsWith(".segment") && bytes.length > 0) {
                    int at = random.nextInt(bytes.length);
                    world.strike(Fault.QUEUE_DAMAGE, "at byte " + at + " of " + path);
                    bytes[at] ^= 4;
                }
                file.write(0, bytes);
                file.sync();
            }
        }
        world.outside.syncFolder(World.QUEUE);
    }
}
