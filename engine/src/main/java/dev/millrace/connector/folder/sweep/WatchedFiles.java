package dev.millrace.connector.folder.sweep;

import dev.millrace.change.ProblemException;
import dev.millrace.connector.folder.read.FileWatch;
import dev.millrace.connector.folder.read.SourceTable;
import dev.millrace.disk.Disk;
import dev.millrace.spi.Source;
import dev.millrace.xbase.table.files.TableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A published table's file and memo file, with their sizes and times at the last look. */
final class WatchedFiles {
    /** Hears of a file that has changed since the last look. */
    interface ChangeListener {
        void changed(boolean isMemo);
    }

    private final Disk disk;
    private final Path home;
    private final Source.Published published;
    private @Nullable FileWatch table;
    private @Nullable FileWatch memo;

    WatchedFiles(Disk disk, Path home, Source.Published published) {
        this.disk = disk;
        this.home = home;
        this.published = published;
    }

    /** Where the table is, or should be. */
    Path file() {
        try {
            return SourceTable.reading(name(), this::locate).file();
        } catch (ProblemException unreachable) {
            return home;
        }
    }

    boolean isLocated() {
        return table != null;
    }

    boolean hasMemoFile() {
        return memo != null;
    }

    boolean timesShowWrites() {
        return table == null || disk.timesShowWrites(table.file());
    }

    boolean mayTableHaveChanged(Instant now) throws IOException {
        return table == null || table.mayHaveChanged(now);
    }

    boolean mayMemosHaveChanged(Instant now) throws IOException {
        return memo != null && memo.mayHaveChanged(now);
    }

    /** Opens the table for a look, having noted the times of the files that it will compare. */
    SourceTable begin(Instant now, boolean memos, ChangeListener listener) {
        FileWatch located = SourceTable.reading(name(), () -> {
            Optional<Disk.Stamp> stamp = table == null ? Optional.empty() : disk.stat(table.file());
            FileWatch found = table != null && stamp.isPresent() ? table : locate();
            if (stamp.isPresent() ? found.note(stamp, now) : found.note(now)) {
                listener.changed(false);
            }
            return found;
        });
        SourceTable live = SourceTable.open(disk, located.file(), located.stamp(), published);
        try {
            Path memoFile = live.file().memoPath().orElse(null);
            if (memo == null || !memo.file().equals(memoFile)) {
                memo = memoFile == null ? null : new FileWatch(disk, memoFile);
            }
            if (memo != null && memos && memo.note(now)) {
                listener.changed(true);
            }
        } catch (IOException toBeMetInTheLook) {
            memo = null;
        }
        return live;
    }

    /** Both, once it has been looked at. */
    List<FileWatch> all() {
        return table == null ? List.of() : memo == null ? List.of(table) : List.of(table, memo);
    }

    SourceTable open() {
        return SourceTable.open(disk, SourceTable.reading(name(), this::locate).file(), published);
    }

    boolean canBeOpened() {
        try (SourceTable _ = open()) {
            return true;
        } catch (ProblemException e) {
            return false;
        }
    }

    boolean hasChangedSinceLook() {
        try {
            return table == null || table.hasChanged();
        } catch (IOException e) {
            return true;
        }
    }

    long bytes(boolean withMemos) {
        return (table == null ? 0 : table.size()) + (memo == null || !withMemos ? 0 : memo.size());
    }

    boolean standsStill() {
        try {
            return table != null && table.standsStill() && (memo == null || memo.standsStill());
        } catch (IOException e) {
            return false;
        }
    }

    boolean isAnyReleased(List<Long> records) {
        if (records.isEmpty()) {
            return false;
        }
        try (SourceTable live = open()) {
            return records.stream().anyMatch(record -> !live.isAnyLocked(record, 1));
        }
    }

    private FileWatch locate() throws IOException {
        if (table == null || !disk.exists(table.file())) {
            Path found = TableFiles.find(disk, home, published.table().path());
            table = table != null && table.file().equals(found) ? table : new FileWatch(disk, found);
        }
        return table;
    }

    private String name() {
        return published.table().name();
    }
}
