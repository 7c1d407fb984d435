package dev.millrace.disk;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** A file system, as far as durability is concerned. A new, renamed or deleted name is durable after {@link #syncFolder}. */
public interface Disk {
    enum Access {
        READ,
        /** Read and write a file that exists. */
        WRITE,
        /** Read and write, making the file if it is absent. */
        CREATE
    }

    /** What can be learnt of a file without opening it. {@code identity} changes when the file is replaced. */
    record Stamp(long size, long modifiedNanos, String identity, boolean folder) {}

    /** A disk's bytes. */
    record Space(long free, long total) {}

    DiskFile open(Path file, Access access) throws IOException;

    Optional<Stamp> stat(Path path) throws IOException;

    /** Several at once, which a server answers in one round trip. */
    default List<Optional<Stamp>> stat(List<Path> paths) throws IOException {
        List<Optional<Stamp>> stamps = new ArrayList<>(paths.size());
        for (Path path : paths) {
            stamps.add(stat(path));
        }
        return stamps;
    }

    /** Whether every write to this file moves its time. Windows and Samba do not move it while a program has it open. */
    default boolean timesShowWrites(Path file) {
        return true;
    }

    /**
     * The address at which a file server on this machine offers a file or folder, if one does. That its clients have a
     * file open cannot be seen through this disk.
     */
    default Optional<String> servedAs(Path path) {
        return Optional.empty();
    }

    /** The room on the disk that holds a path, if that can be told. */
    default Optional<Space> space(Path path) throws IOException {
        return Optional.empty();
    }

    /** Whether any write from now on is sure to give the file another stamp than this one. */
    default boolean showsNextWrite(Path file, Stamp stamp) {
        return false;
    }

    /** The entries of a folder, sorted by name. */
    List<Path> list(Path folder) throws IOException;

    /** Makes a folder and its parents, durably. */
    void createFolder(Path folder) throws IOException;

    /** Makes a folder that only its owner may enter, durably. */
    void createPrivateFolder(Path folder) throws IOException;

    /** Atomically, replacing what has the new name. */
    void rename(Path from, Path to) throws IOException;

    /** Lets those who may use one file use a new one of ours. Returns false if someone could then not write it. */
    default boolean copyRights(Path from, Path to) throws IOException {
        return true;
    }

    /** The path at which a file really lies, or the given one if there is no such file. */
    default Path followLinks(Path path) throws IOException {
        return path;
    }

    /** Deletes a file or an empty folder, if it exists. */
    void delete(Path path) throws IOException;

    void syncFolder(Path folder) throws IOException;

    default boolean exists(Path path) throws IOException {
        return stat(path).isPresent();
    }

    default byte[] readAll(Path path) throws IOException {
        try (DiskFile file = open(path, Access.READ)) {
            return file.read(0, Math.toIntExact(file.size()));
        }
    }

    /** Gives a file new content, durably: a crash leaves all of the old or all of the new. */
    default void replace(Path path, byte[] content) throws IOException {
        Path draft = path.resolveSibling(path.getFileName() + ".draft");
        try (DiskFile file = open(draft, Access.CREATE)) {
            file.truncate(0);
            file.write(0, content);
            file.sync();
        }
        rename(draft, path);
        syncFolder(Objects.requireNonNull(path.toAbsolutePath().getParent()));
    }

    /**
     * Finds a file by a path as a Windows program stored it: backslashes separate, and letter case does not matter.
     * The parts that do not exist are kept as they were written.
     */
    default Path locate(Path base, String stored) throws IOException {
        Path wanted = resolve(base, stored).toAbsolutePath().normalize();
        Path parent = wanted.getParent();
        if (parent == null || exists(wanted)) {
            return wanted;
        }
        Path folder = locate(parent, "");
        String name = String.valueOf(wanted.getFileName());
        if (!stat(folder).map(Stamp::folder).orElse(false)) {
            return folder.resolve(name);
        }
        List<Path> matches = list(folder).stream()
                .filter(entry -> name.equalsIgnoreCase(String.valueOf(entry.getFileName())))
                .toList();
        if (matches.size() > 1 && !matches.contains(folder.resolve(name))) {
            throw new IOException(
                    "%s differ only in letter case, so it is unclear which is %s".formatted(matches, name));
        }
        return matches.size() == 1 ? matches.getFirst() : folder.resolve(name);
    }

    /** Where a stored path leads, without a look at any disk. */
    static Path resolve(Path base, String stored) {
        if (SharePath.isAddress(stored)) {
            return SharePath.parse(stored);
        }
        return base instanceof SharePath ? base.resolve(stored) : base.resolve(TypedPaths.of(stored));
    }
}
