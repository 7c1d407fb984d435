package dev.millrace.disk;

import dev.millrace.change.ProblemException;
import java.io.IOException;
import java.nio.file.Path;

/** Gives each file one path, whichever links, slashes and letter case led to it. */
public final class RealPaths {
    private RealPaths() {}

    /** A relative path starts at the working folder. The file need not exist. */
    public static Path of(Disk disk, Path typed) {
        if (typed instanceof SharePath) {
            return typed.normalize();
        }
        try {
            Path path = disk.locate(Path.of("").toAbsolutePath(), typed.toString());
            Path existing = path;
            while (!disk.exists(existing) && existing.getParent() != null) {
                existing = existing.getParent();
            }
            return LocalDisk.realPath(existing).resolve(existing.relativize(path));
        } catch (IOException e) {
            throw ProblemException.io("find " + typed, e);
        }
    }
}
