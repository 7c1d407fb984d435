package dev.millrace.connector.folder;

import dev.millrace.connector.folder.source.FolderListing;
import dev.millrace.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** One folder may have several names: under each of a server's names and shares, and on the server's own disk. */
final class FolderAliases {
    private FolderAliases() {}

    /** Leaves a file in one folder for a moment, and looks for it in and below the other. {@code inner} need not exist. */
    static boolean liesIn(Disk innerDisk, Path inner, Disk outerDisk, Path outer) throws IOException {
        Path nearest = inner;
        while (nearest.getParent() != null
                && innerDisk.stat(nearest).filter(Disk.Stamp::folder).isEmpty()) {
            nearest = nearest.getParent();
        }
        String name = ".millrace-test-" + UUID.randomUUID();
        innerDisk.open(nearest.resolve(name), Disk.Access.CREATE).close();
        try {
            List<Path> places = FolderListing.foldersIn(outerDisk, outer).stream()
                    .map(folder -> folder.resolve(name))
                    .toList();
            return outerDisk.stat(places).stream().anyMatch(Optional::isPresent);
        } finally {
            innerDisk.delete(nearest.resolve(name));
        }
    }
}
