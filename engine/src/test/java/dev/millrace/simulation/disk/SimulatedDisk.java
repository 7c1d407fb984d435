package dev.millrace.simulation.disk;

import dev.millrace.connector.folder.sweep.SweepLimits;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A machine's files as one process sees them. Once the process is killed, every call throws {@link Killed}. */
public final class SimulatedDisk implements Disk, SweepLimits.SetByDisk {
    public enum Io {
        READ,
        /** Changes a file or a name, and takes no more room. */
        WRITE,
        /** Makes a file, or makes one longer. */
        GROW,
        SYNC,
        LOCK
    }

    public enum Outcome {
        SUCCEEDS,
        /** A write or sync does part of its work first. */
        FAILS,
        /** A sync does nothing and says that it worked, as if the call had been removed from the code. */
        IS_LEFT_OUT
    }

    /** Comes before every I/O. It may let others act, kill the process or cut the power. */
    public interface Interference {
        Outcome before(Io io, Path path);
    }

    private final Machine machine;
    private final Interference interference;
    private final Set<SimulatedFile> handles = new LinkedHashSet<>();
    private boolean dead;

    SimulatedDisk(Machine machine, Interference interference) {
        this.machine = machine;
        this.interference = interference;
    }

    /** Frees the process's locks. Its unsynced writes stay in the machine's cache. */
    public void kill() {
        dead = true;
        List.copyOf(handles).forEach(SimulatedFile::close);
    }

    public boolean isDead() {
        return dead;
    }

    @Override
    public DiskFile open(Path file, Access access) throws IOException {
        Path path = file.normalize();
        require(access == Access.CREATE && machine.find(path) == null ? Io.GROW : Io.READ, path);
        Inode inode = machine.find(path);
        if (inode == null && access == Access.CREATE && machine.find(path.getParent()) != null) {
            inode = machine.create(path, false);
        }
        if (inode == null) {
            throw new NoSuchFileException(path.toString());
        }
        SimulatedFile handle = new SimulatedFile(this, machine, path, inode, access != Access.READ);
        handles.add(handle);
        return handle;
    }

    @Override
    public Optional<Stamp> stat(Path path) throws IOException {
        require(Io.READ, path);
        return Optional.ofNullable(machine.find(path.normalize()))
                .map(inode ->
                        new Stamp(inode.size(), inode.modifiedNanos, Integer.toString(inode.number), inode.folder));
    }

    @Override
    public boolean timesShowWrites(Path file) {
        return machine.areTimesTrusted();
    }

    @Override
    public SweepLimits sweepLimits() {
        return machine.sweepLimits();
    }

    @Override
    public List<Path> list(Path folder) throws IOException {
        require(Io.READ, folder);
        existing(folder);
        return machine.list(folder.normalize());
    }

    @Override
    public void createFolder(Path folder) throws IOException {
        Path path = folder.normalize();
        if (path.getParent() != null && !exists(path)) {
            createFolder(path.getParent());
            require(Io.GROW, path);
            machine.create(path, true);
            machine.syncFolder(path.getParent());
        }
    }

    @Override
    public void createPrivateFolder(Path folder) throws IOException {
        createFolder(folder);
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        require(Io.WRITE, to);
        Inode inode = existing(from);
        if (inode.folder) {
            throw new UnsupportedOperationException("the simulated disk renames only files");
        }
        machine.name(from.normalize(), to.normalize(), inode);
    }

    @Override
    public void delete(Path path) throws IOException {
        require(Io.WRITE, path);
        Inode inode = machine.find(path.normalize());
        if (inode != null) {
            if (inode.folder && !machine.list(path.normalize()).isEmpty()) {
                throw new DirectoryNotEmptyException(path.toString());
            }
            machine.name(path.normalize(), null, inode);
        }
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        if (require(Io.SYNC, folder) == Outcome.SUCCEEDS) {
            machine.syncFolder(folder.normalize());
        }
    }

    /** Counts as one I/O of this process, also where the work is done elsewhere. */
    public Outcome before(Io io, Path path) {
        Outcome outcome = dead ? Outcome.FAILS : interference.before(io, path);
        if (dead) {
            throw new Killed();
        }
        return outcome;
    }

    Outcome require(Io io, Path path) throws IOException {
        Outcome outcome = before(io, path);
        if (outcome == Outcome.FAILS) {
            throw failure(io);
        }
        return outcome;
    }

    static IOException failure(Io io) {
        return new IOException(io == Io.GROW ? "No space left on device" : "Input/output error");
    }

    void closed(SimulatedFile handle) {
        handles.remove(handle);
    }

    private Inode existing(Path path) throws NoSuchFileException {
        Inode inode = machine.find(path.normalize());
        if (inode == null) {
            throw new NoSuchFileException(path.toString());
        }
        return inode;
    }
}
