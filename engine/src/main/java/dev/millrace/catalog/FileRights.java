package dev.millrace.catalog;

import dev.millrace.disk.LocalDisk;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;

/** Who may read a file. Rights are no part of durability, so a {@link Disk} that is not the real one has none. */
public final class FileRights {
    private FileRights() {}

    /** On Windows a file takes its rights from its private folder, so that the service's account keeps them. */
    public static void ownerOnly(Path file) throws IOException {
        if (hasRights(file)) {
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
        }
    }

    /** Lets a replacement be read by those who could read the original, and by nobody else. */
    static void copy(Path original, Path replacement) throws IOException {
        if (LocalDisk.WINDOWS && Files.exists(original) && Files.exists(replacement)) {
            new LocalDisk().copyRights(original, replacement);
        }
        if (!hasRights(original) || !hasRights(replacement)) {
            return;
        }
        PosixFileAttributes rights = Files.readAttributes(original, PosixFileAttributes.class);
        PosixFileAttributeView view = Files.getFileAttributeView(replacement, PosixFileAttributeView.class);
        try {
            view.setPermissions(rights.permissions());
            view.setGroup(rights.group());
            view.setOwner(rights.owner());
        } catch (FileSystemException refused) {
            // Only an administrator may give a file away, and on many shares the mount decides the rights.
        }
    }

    private static boolean hasRights(Path file) {
        return Files.exists(file) && Files.getFileAttributeView(file, PosixFileAttributeView.class) != null;
    }
}
