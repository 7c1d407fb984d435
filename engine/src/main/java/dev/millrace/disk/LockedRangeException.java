package dev.millrace.disk;

import java.nio.file.FileSystemException;
import java.nio.file.Path;

/** A read or write met bytes that another program has locked, where locks are mandatory. It may be tried again. */
public final class LockedRangeException extends FileSystemException {
    private static final long serialVersionUID = 1L;

    public LockedRangeException(Path file) {
        super(file.toString(), null, "another program has locked a part of it");
    }
}
