package dev.millrace.disk;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The real file system. */
public final class LocalDisk implements Disk {
    public static final boolean WINDOWS = File.separatorChar == '\\';

    @Override
    public DiskFile open(Path file, Access access) throws IOException {
        return WINDOWS ? new WindowsFile(file, access) : new LocalFile(file, access, LinuxLocks.AVAILABLE);
    }

    @Override
    public Optional<Stamp> stat(Path path) throws IOException {
        try {
            Optional<Stamp> opened = WINDOWS ? WindowsDisk.stat(path) : Optional.empty();
            if (opened.isPresent()) {
                return opened;
            }
            BasicFileAttributes found = Files.readAttributes(path, BasicFileAttributes.class);
            return Optional.of(new Stamp(
                    found.size(),
                    found.lastModifiedTime().to(TimeUnit.NANOSECONDS),
                    String.valueOf(found.fileKey()),
                    found.isDirectory()));
        } catch (NoSuchFileException absent) {
            return Optional.empty();
        }
    }

    @Override
    public boolean timesShowWrites(Path file) {
        return LocalFileTimes.showWrites(file);
    }

    @Override
    public boolean showsNextWrite(Path file, Stamp stamp) {
        return LocalFileTimes.showNextWrite(file, stamp);
    }

    @Override
    public Optional<String> servedAs(Path path) {
        // Windows shows a client's open to local programs too.
        return WINDOWS ? Optional.empty() : LocalSamba.addressOf(path);
    }

    @Override
    public Optional<Space> space(Path path) throws IOException {
        FileStore store = Files.getFileStore(path);
        return Optional.of(new Space(store.getUsableSpace(), store.getTotalSpace()));
    }

    @Override
    public List<Path> list(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        }
    }

    @Override
    public void createFolder(Path folder) throws IOException {
        Path parent = folder.toAbsolutePath().getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            createFolder(parent);
            Files.createDirectories(folder);
            syncFolder(parent);
        }
    }

    @Override
    public void createPrivateFolder(Path folder) throws IOException {
        createFolder(folder);
        if (WINDOWS) {
            WindowsDisk.makePrivate(folder);
        } else {
            Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
        }
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        if (WINDOWS) {
            WindowsDisk.rename(from, to);
        } else {
            Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    @Override
    public boolean copyRights(Path from, Path to) throws IOException {
        if (!WINDOWS) {
            return PosixRights.copy(from, to);
        }
        WindowsDisk.copyRights(from, to);
        return true;
    }

    @Override
    public Path followLinks(Path path) throws IOException {
        return Files.exists(path) ? realPath(path) : path;
    }

    /** Of a file that exists. */
    static Path realPath(Path path) throws IOException {
        return WINDOWS ? WindowsDisk.realPath(path) : path.toRealPath();
    }

    @Override
    public void delete(Path path) throws IOException {
        if (WINDOWS) {
            WindowsDisk.delete(path);
        } else {
            Files.deleteIfExists(path);
        }
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        if (WINDOWS) {
            WindowsDisk.syncFolder(folder);
        } else {
            try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
                channel.force(true);
            }
        }
    }
}
