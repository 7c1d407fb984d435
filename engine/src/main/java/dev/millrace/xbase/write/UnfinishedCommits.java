package dev.millrace.xbase.write;

import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.write.files.TableFolder;
import dev.millrace.xbase.write.journal.CommitMarker;
import dev.millrace.xbase.write.journal.WriteJournal;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Reports a commit that another dictionary's subscription has left unfinished in a folder that we capture. A power cut
 * may have torn its records. Since that also ends this process, the folder is checked only until no such commit is left.
 */
public final class UnfinishedCommits implements Supplier<Optional<Problem>> {
    private final Disk disk;
    private final Path base;
    private final List<String> tables;
    private volatile boolean sound;

    /** {@code tables} are the paths of the tables, from {@code base}. */
    public UnfinishedCommits(Disk disk, Path base, List<String> tables) {
        this.disk = disk;
        this.base = base;
        this.tables = tables;
    }

    @Override
    public Optional<Problem> get() {
        try {
            for (Path states : sound ? List.<Path>of() : stateFolders()) {
                for (Path state : disk.exists(states) ? disk.list(states) : List.<Path>of()) {
                    if (hasSealedJournal(disk, state)) {
                        return Optional.of(Code.TABLE_UNAVAILABLE.problem(
                                "The subscription that keeps %s has yet to finish a write to these tables."
                                        .formatted(state),
                                "Run it. If it is gone for good, check the tables and delete that folder."));
                    }
                }
            }
        } catch (IOException | InvalidPathException unreadable) {
            // Only their owner may enter these folders, and the sweep itself reports a path that leads nowhere.
            if (unreadable.getCause() instanceof ProblemException outage) {
                // A share that is out of reach has yet to be checked.
                return Optional.of(outage.problem());
            }
        }
        sound = true;
        return Optional.empty();
    }

    private List<Path> stateFolders() {
        return tables.stream()
                .map(table -> Disk.resolve(base, table).resolveSibling(".millrace"))
                .distinct()
                .toList();
    }

    /** Whether a writer has left its tables half written, or without the indexes that it was about to build. */
    public static boolean hasWorkLeft(Disk disk, Path state) throws IOException {
        return hasSealedJournal(disk, state) || TableFolder.owesIndexes(disk, state);
    }

    /** Whether a writer's state folder holds a commit that is decided and not yet finished. */
    public static boolean hasSealedJournal(Disk disk, Path state) throws IOException {
        if (disk.stat(state).filter(Disk.Stamp::folder).isPresent()) {
            for (Path file : disk.list(state)) {
                if (String.valueOf(file.getFileName()).matches("journal\\.\\d+")
                        && WriteJournal.sealOf(
                                        disk,
                                        file,
                                        new CommitMarker(disk, state).read().serial() + 1)
                                .isPresent()) {
                    return true;
                }
            }
        }
        return false;
    }
}
