package dev.millrace.disk.smb;

import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.disk.SharePath;
import dev.millrace.disk.smb.SmbHandle.Purpose;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;

/**
 * One share, and for all other paths another disk. It connects when it must and needs no closing. After a lost
 * connection it fails until every file that was open for writing has been closed, as if the process had died.
 */
public final class SmbDisk implements Disk {
    /** How long a file is left alone for the server to give it to the program for which we closed it. */
    private static final Duration HEAD_START = Duration.ofMillis(50);

    private final Disk others;
    private final SharePath root;
    private final ShareSide side;
    private final SmbAccess access;
    private final Map<SharePath, Long> steppedAsideAt = new ConcurrentHashMap<>();

    /** {@code login} is asked at each logon, so that a changed password counts. */
    public SmbDisk(Disk others, SharePath place, ShareSide side, Supplier<ShareLogin> login) {
        this.others = others;
        this.root = place.getRoot();
        this.side = side;
        this.access = new SmbAccess(root, login);
    }

    @Override
    public DiskFile open(Path file, Access how) throws IOException {
        if (!isOurs(file)) {
            return others.open(file, how);
        }
        SharePath path = ours(file);
        return attempt(connection -> new SmbFile(
                how == Access.READ
                        ? openToRead(connection, path)
                        : new WritingHandle(
                                SmbHandle.open(connection, path, how == Access.WRITE ? Purpose.WRITE : Purpose.CREATE),
                                access.writers()),
                connection,
                side));
    }

    @Override
    public Optional<Stamp> stat(Path path) throws IOException {
        return stat(List.of(path)).getFirst();
    }

    @Override
    public List<Optional<Stamp>> stat(List<Path> paths) throws IOException {
        List<SharePath> remote =
                paths.stream().filter(this::isOurs).map(SmbDisk::ours).toList();
        if (remote.isEmpty()) {
            return others.stat(paths);
        }
        Map<SharePath, Stamp> found = attempt(connection -> new SmbFolders(connection).stat(remote));
        Iterator<Optional<Stamp>> rest = others.stat(
                        paths.stream().filter(path -> !isOurs(path)).toList())
                .iterator();
        List<Optional<Stamp>> stamps = new ArrayList<>();
        for (Path path : paths) {
            stamps.add(isOurs(path) ? Optional.ofNullable(found.get(ours(path))) : rest.next());
        }
        return stamps;
    }

    @Override
    public boolean timesShowWrites(Path file) {
        return !(file instanceof SharePath) && others.timesShowWrites(file);
    }

    @Override
    public boolean showsNextWrite(Path file, Stamp stamp) {
        return !(file instanceof SharePath) && others.showsNextWrite(file, stamp);
    }

    @Override
    public Optional<String> servedAs(Path path) {
        return path instanceof SharePath ? Optional.empty() : others.servedAs(path);
    }

    @Override
    public Optional<Space> space(Path path) throws IOException {
        return path instanceof SharePath ? Optional.empty() : others.space(path);
    }

    @Override
    public List<Path> list(Path folder) throws IOException {
        if (!isOurs(folder)) {
            return others.list(folder);
        }
        return attempt(connection -> new SmbFolders(connection).list(ours(folder))).keySet().stream()
                .map(folder::resolve)
                .toList();
    }

    @Override
    public void createFolder(Path folder) throws IOException {
        if (isOurs(folder)) {
            perform(names -> names.createFolder(ours(folder)));
        } else {
            others.createFolder(folder);
        }
    }

    /** On a share it gets the rights that the server gives, as the tables beside it do. */
    @Override
    public void createPrivateFolder(Path folder) throws IOException {
        if (isOurs(folder)) {
            createFolder(folder);
        } else {
            others.createPrivateFolder(folder);
        }
    }

    /** If we have the replaced file open for writing, that file can then only be closed. */
    @Override
    public void rename(Path from, Path to) throws IOException {
        if (isOurs(from) && isOurs(to)) {
            List<WritingHandle> replaced = access.writers().stream()
                    .filter(writer -> writer.path().equals(ours(to)))
                    .toList();
            perform(names -> names.rename(ours(from), ours(to), replaced));
        } else {
            others.rename(from, to);
        }
    }

    @Override
    public boolean copyRights(Path from, Path to) throws IOException {
        return (isOurs(from) && isOurs(to))
                ? attempt(connection -> new SmbNames(connection).copyRights(ours(from), ours(to)))
                : others.copyRights(from, to);
    }

    @Override
    public Path followLinks(Path path) throws IOException {
        return path instanceof SharePath ? path : others.followLinks(path);
    }

    @Override
    public void delete(Path path) throws IOException {
        if (isOurs(path)) {
            perform(names -> names.delete(ours(path)));
        } else {
            others.delete(path);
        }
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        if (isOurs(folder)) {
            perform(names -> names.syncFolder(ours(folder)));
        } else {
            others.syncFolder(folder);
        }
    }

    /** The server ignores letter case by itself. */
    @Override
    public Path locate(Path base, String stored) throws IOException {
        return Disk.resolve(base, stored) instanceof SharePath path ? path.normalize() : others.locate(base, stored);
    }

    private ReadingHandle openToRead(SmbConnection connection, SharePath path) throws IOException {
        Long since = steppedAsideAt.remove(path);
        if (since != null) {
            LockSupport.parkNanos(HEAD_START.toNanos() - (System.nanoTime() - since));
        }
        return new ReadingHandle(connection, path, () -> steppedAsideAt.put(path, System.nanoTime()));
    }

    private boolean isOurs(Path path) {
        return path instanceof SharePath && path.startsWith(root);
    }

    private static SharePath ours(Path path) {
        return ((SharePath) path).normalize();
    }

    private <T> T attempt(IOFunction<SmbConnection, T> work) throws IOException {
        return side.attempt(() -> work.apply(access.connection()));
    }

    private void perform(IOConsumer<SmbNames> work) throws IOException {
        side.perform(() -> work.accept(new SmbNames(access.connection())));
    }
}
