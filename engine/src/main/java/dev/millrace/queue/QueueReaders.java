package dev.millrace.queue;

import dev.millrace.api.QueueReader;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/** Viewers of queues. They only read, and so work while another process writes. */
public final class QueueReaders {
    private QueueReaders() {}

    /** Our queue in a folder, which need not exist yet. */
    public static QueueReader own(Disk disk, Path folder) {
        return new Viewer(disk, new OwnListing(disk, folder));
    }

    /**
     * A queue in one file: OpenADS's, or a segment or salvage of ours.
     *
     * @param tableFiles finds a table's file by its alias, so that images can be shown by column
     */
    public static QueueReader replq(Disk disk, Path file, Function<String, Optional<Path>> tableFiles) {
        try {
            if (disk.stat(file)
                    .orElseThrow(() -> new NoSuchFileException(file.toString()))
                    .folder()) {
                return own(disk, file);
            }
            return new Viewer(
                    disk,
                    Anchor.read(disk, file) == null
                            ? new ReplqListing(disk, file, new ReplqImages(disk, tableFiles))
                            : new OwnListing(disk, file));
        } catch (IOException e) {
            throw ProblemException.io("read the queue", e);
        }
    }
}
