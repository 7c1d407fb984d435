package dev.millrace.disk;

import java.nio.file.FileSystemException;
import java.nio.file.Path;

/** Another program has a file to itself, or we have closed our handle so that it can. The file may be opened again. */
public final class FileInUseException extends FileSystemException {
    private static final long serialVersionUID = 1L;

    public FileInUseException(Path file) {
        super(file.toString(), null, "another program has it open");
    }
}
