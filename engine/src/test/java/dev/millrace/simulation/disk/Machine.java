package dev.millrace.simulation.disk;

import dev.millrace.connector.folder.sweep.SweepLimits;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One computer's files, and the processes that use them. For one thread. */
public final class Machine {
    /** A name that is made, removed or, with both paths, moved in one step. */
    private record Naming(@Nullable Path from, @Nullable Path to, Inode inode) {
        void applyTo(Map<Path, Inode> names) {
            if (from != null) {
                names.remove(from);
            }
            if (to != null) {
                names.put(to, inode);
            }
        }

        Path folder() {
            return Objects.requireNonNull(to == null ? from : to).getParent();
        }
    }

    private final InstantSource clock;
    private final Random random;
    private final List<SimulatedDisk> processes = new ArrayList<>();
    // In the order of their making, so that a seed decides the same for each file in every run.
    private final Map<Path, Inode> durableNames = new LinkedHashMap<>();
    private final Map<Path, Inode> names = new LinkedHashMap<>();
    private final List<Naming> unsyncedNames = new ArrayList<>();
    private int inodes;
    private boolean timesLie;
    private boolean timesTrusted = true;
    private SweepLimits sweepLimits = SweepLimits.ofBlock(64 << 10);

    public Machine(InstantSource clock, Random random) {
        this.clock = clock;
        this.random = random;
    }

    /** A new process's view of the files. */
    public SimulatedDisk start(SimulatedDisk.Interference interference) {
        processes.removeIf(SimulatedDisk::isDead);
        processes.add(new SimulatedDisk(this, interference));
        return processes.getLast();
    }

    /** A process to which nothing happens but a power cut. */
    public SimulatedDisk start() {
        return start((_, _) -> SimulatedDisk.Outcome.SUCCEEDS);
    }

    /** A process of another computer, which has these files as a share and lives through their power cuts. */
    public SimulatedDisk mount() {
        return new SimulatedDisk(this, (_, _) -> SimulatedDisk.Outcome.SUCCEEDS);
    }

    /** Kills every process. Each unsynced name is kept or dropped, and each unsynced write kept, dropped or torn. */
    public void cutPower() {
        processes.forEach(SimulatedDisk::kill);
        unsyncedNames.stream().filter(_ -> random.nextBoolean()).forEach(naming -> naming.applyTo(durableNames));
        unsyncedNames.clear();
        names.clear();
        names.putAll(durableNames);
        names.values().forEach(inode -> inode.cutPower(random));
    }

    /** While times lie, writes leave them as they were, as on a share that caches them. */
    public void setTimesLie(boolean lie) {
        timesLie = lie;
    }

    /** Sets what its disks tell a sweep: whether their times show every write, and how much to read at once. */
    public void tellSweeps(boolean trusted, SweepLimits limits) {
        timesTrusted = trusted;
        sweepLimits = limits;
    }

    boolean areTimesTrusted() {
        return timesTrusted;
    }

    SweepLimits sweepLimits() {
        return sweepLimits;
    }

    /** As a program does that copies a file with its time. */
    public void setTime(Path file, long modifiedNanos) {
        Objects.requireNonNull(find(file)).modifiedNanos = modifiedNanos;
    }

    Random random() {
        return random;
    }

    void touch(Inode inode) {
        if (!timesLie) {
            inode.modifiedNanos = TimeUnit.MILLISECONDS.toNanos(clock.millis());
        }
    }

    @Nullable
    Inode find(Path path) {
        return names.get(path);
    }

    List<Path> list(Path folder) {
        return names.keySet().stream()
                .filter(path -> path.startsWith(folder) && path.getNameCount() == folder.getNameCount() + 1)
                .sorted()
                .toList();
    }

    Inode create(Path path, boolean folder) {
        Inode inode = new Inode(++inodes, folder);
        touch(inode);
        name(null, path, inode);
        return inode;
    }

    void name(@Nullable Path from, @Nullable Path to, Inode inode) {
        Naming naming = new Naming(from, to, inode);
        naming.applyTo(names);
        unsyncedNames.add(naming);
    }

    void syncFolder(Path folder) {
        // Backwards, since a file that was moved here had first to get its former name, in whatever folder.
        Set<Path> formerNames = new HashSet<>();
        List<Naming> synced = new ArrayList<>();
        for (Iterator<Naming> each = unsyncedNames.reversed().iterator(); each.hasNext(); ) {
            Naming naming = each.next();
            if (naming.folder().equals(folder) || formerNames.contains(naming.to())) {
                if (naming.from() != null && naming.to() != null) {
                    formerNames.add(naming.from());
                }
                synced.addFirst(naming);
                each.remove();
            }
        }
        synced.forEach(naming -> naming.applyTo(durableNames));
    }
}
