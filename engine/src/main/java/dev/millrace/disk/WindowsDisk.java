package dev.millrace.disk;

import dev.millrace.disk.win32.AccessLists;
import dev.millrace.disk.win32.Win32Failure;
import dev.millrace.disk.win32.Win32Handle;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.AclFileAttributeView;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** What {@link LocalDisk} does otherwise on Windows. The methods mean what those of {@link Disk} mean. */
final class WindowsDisk {
    /** A virus scanner, an indexer or a backup opens each new file, and no open file can be replaced or deleted. */
    private static final Duration SCANNER_PATIENCE = Duration.ofSeconds(2);

    private WindowsDisk() {}

    /** Empty if the file cannot be opened even for its attributes, as those of the system cannot. */
    static Optional<Disk.Stamp> stat(Path path) throws IOException {
        try (Win32Handle handle = Win32Handle.forAttributes(path)) {
            Win32Handle.Information found = handle.information();
            // The volume's number is the same through a drive letter and through a share.
            String identity = found.index() == 0 ? "null" : "%x:%x".formatted(found.volume(), found.index());
            return Optional.of(new Disk.Stamp(found.size(), found.modifiedNanos(), identity, found.folder()));
        } catch (Win32Failure failure) {
            if (failure.isDenied() || failure.isInUse()) {
                return Optional.empty();
            }
            throw failure.toJava();
        }
    }

    static void makePrivate(Path folder) throws IOException {
        try {
            AccessLists.makePrivate(folder);
        } catch (Win32Failure failure) {
            // FAT has no rights, and a share that grants Change but not Full Control lets nobody set them.
            if (!failure.isUnsupported()
                    && !(failure.isDenied() && realPath(folder).toString().startsWith("\\\\"))) {
                throw failure.toJava();
            }
            LoggerFactory.getLogger(WindowsDisk.class)
                    .warn("The rights on {} cannot be set, so all who can read its parent can read it.", folder);
        }
    }

    static void rename(Path from, Path to) throws IOException {
        if (WindowsFile.isOursAlone(to)) {
            throw new FileInUseException(to);
        }
        try {
            WindowsCalls.run(to, SCANNER_PATIENCE, WindowsDisk::mayBeOpen, () -> Win32Handle.rename(from, to));
        } catch (AccessDeniedException denied) {
            // Windows answers so both for a lack of rights and for a target that is open.
            Win32Handle alone = WindowsCalls.call(to, Duration.ZERO, _ -> false, () -> {
                try {
                    return Win32Handle.open(to, true, false, Win32Handle.Sharing.NONE);
                } catch (Win32Failure failure) {
                    throw failure.isInUse() ? failure : denied;
                }
            });
            alone.close();
            throw denied;
        }
    }

    static void delete(Path path) throws IOException {
        try {
            WindowsCalls.run(path, SCANNER_PATIENCE, WindowsDisk::mayBeOpen, () -> Win32Handle.delete(path));
        } catch (NoSuchFileException absent) {
            // Then there is nothing to do.
        }
    }

    static void copyRights(Path from, Path to) throws IOException {
        Files.getFileAttributeView(to, AclFileAttributeView.class)
                .setAcl(Files.getFileAttributeView(from, AclFileAttributeView.class)
                        .getAcl());
    }

    /** Java's own way lists every folder above, which a service's account may pass through but not read. */
    static Path realPath(Path path) throws IOException {
        try (Win32Handle handle = Win32Handle.forAttributes(path)) {
            return handle.finalPath();
        } catch (Win32Failure failure) {
            throw failure.toJava();
        }
    }

    static void syncFolder(Path folder) throws IOException {
        try (Win32Handle handle = Win32Handle.forFlushing(folder)) {
            handle.flush();
        } catch (Win32Failure failure) {
            // A share cannot flush a folder, nor can anyone flush one to which they may add no file, such as C:\.
            if (!failure.isUnsupported() && !failure.isDenied()) {
                throw failure.toJava();
            }
        }
    }

    private static boolean mayBeOpen(Win32Failure failure) {
        return failure.isInUse() || failure.isDenied();
    }
}
