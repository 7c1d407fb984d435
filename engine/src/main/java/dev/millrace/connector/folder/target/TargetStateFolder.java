package dev.millrace.connector.folder.target;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.xbase.write.UnfinishedCommits;
import dev.millrace.xbase.write.journal.CommitMarker;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The hidden folder in which a target keeps one subscription's state, and the lock that lets one applier use it. */
final class TargetStateFolder {
    private static final String LOCK = "lock";

    private final Disk disk;
    private final FolderAddress address;
    private final Path state;
    private final @Nullable Path localMarker;
    private boolean seen;

    TargetStateFolder(Disk disk, FolderAddress address, String subscriptionId, @Nullable Path localMarker) {
        this.disk = disk;
        this.address = address;
        this.state = address.folder().resolve(".millrace").resolve(subscriptionId);
        this.localMarker = localMarker;
    }

    Path state() {
        return state;
    }

    /** Whether there is any state yet. A folder that was there once and is gone is an outage, never a fresh start. */
    boolean exists() throws IOException {
        Path dictionary = address.dictionary();
        if (dictionary != null && !disk.exists(dictionary)) {
            throw Code.TARGET_UNREACHABLE.exception(
                    "The dictionary %s does not exist.".formatted(dictionary),
                    "Check the path, and that its disk or share is mounted.");
        }
        if (disk.exists(state)) {
            return true;
        }
        Optional<Disk.Stamp> folder = disk.stat(address.folder());
        if (folder.isPresent() && !folder.get().folder()) {
            throw Code.TARGET_UNFIT.exception(
                    "The target %s is a file.".formatted(address.folder()), "Give a folder, or a dictionary (.add).");
        }
        requireMounted();
        // It may have come back since the first look.
        return disk.exists(state);
    }

    /** Throws if the folder has held the copy, and is gone or empty, as a share that is not mounted leaves it. */
    void requireMounted() throws IOException {
        if ((seen || isRemembered())
                && !disk.exists(state)
                && (!disk.exists(address.folder())
                        || disk.list(address.folder()).isEmpty())) {
            throw gone();
        }
    }

    /** The ids of the folder's other subscriptions that have a commit unfinished, and nobody working on it. */
    List<String> abandonedCommits() throws IOException {
        Path states = Objects.requireNonNull(state.getParent());
        List<String> ids = new ArrayList<>();
        for (Path other : disk.exists(states) ? disk.list(states) : List.<Path>of()) {
            try {
                // Taking the lock of a live applier would stop it, so its commit must outlast its lock.
                if (UnfinishedCommits.hasWorkLeft(disk, other)
                        && !isLocked(other)
                        && UnfinishedCommits.hasWorkLeft(disk, other)) {
                    ids.add(String.valueOf(other.getFileName()));
                }
            } catch (AccessDeniedException | NoSuchFileException _) {
                // It is another account's, or has just been finished.
            }
        }
        return ids;
    }

    /** Tries a write in the folder, or in the nearest one above it that exists. */
    void requireWritable() throws IOException {
        exists();
        Path nearest = address.folder();
        while (!disk.exists(nearest) && nearest.getParent() != null) {
            nearest = nearest.getParent();
        }
        Path probe = nearest.resolve(".millrace-test");
        try (DiskFile file = disk.open(probe, Disk.Access.CREATE)) {
            file.tryShare(false);
        } finally {
            disk.delete(probe);
        }
    }

    void make() throws IOException {
        disk.createFolder(address.folder());
        disk.createPrivateFolder(state);
    }

    /** Notes on our own side that the target holds a checkpoint. */
    void remember() throws IOException {
        if (localMarker != null && !seen && !isRemembered()) {
            disk.createFolder(Objects.requireNonNull(localMarker.getParent()));
            disk.replace(localMarker, mark());
        }
        seen = true;
    }

    /** The open lock file, or null if another applier has it. Closing it unlocks. */
    @Nullable
    DiskFile tryLock() throws IOException {
        DiskFile file = disk.open(state.resolve(LOCK), Disk.Access.CREATE);
        boolean locked = false;
        try {
            locked = file.tryLock(0, 1, false) != null;
            return locked ? file : null;
        } finally {
            if (!locked) {
                file.close();
            }
        }
    }

    /**
     * Deletes all but the lock, which the caller holds. The journals go first, since without the commit markers an old
     * one would pass for an unfinished commit.
     */
    void empty() throws IOException {
        for (boolean markers : List.of(false, true)) {
            for (Path entry : disk.list(state)) {
                if (!entry.equals(state.resolve(LOCK)) && CommitMarker.isOwnFile(entry) == markers) {
                    deleteTree(entry);
                }
            }
            disk.syncFolder(state);
        }
    }

    /** Deletes the folder that {@link #empty} has emptied, and the hidden one above it if no other subscription uses that. */
    void delete() throws IOException {
        if (localMarker != null) {
            disk.delete(localMarker);
        }
        seen = false;
        disk.delete(state.resolve(LOCK));
        disk.delete(state);
        Path hidden = Objects.requireNonNull(state.getParent());
        if (disk.exists(hidden) && disk.list(hidden).isEmpty()) {
            disk.delete(hidden);
        }
    }

    ProblemException gone() {
        return Code.TARGET_UNREACHABLE.exception(
                "The folder %s, which held the copy, is gone or empty.".formatted(address.folder()),
                "Check the path, and that its disk or share is mounted. To start a new copy there, make the folder %s."
                        .formatted(address.folder().resolve(".millrace")));
    }

    private void deleteTree(Path entry) throws IOException {
        if (disk.stat(entry).map(Disk.Stamp::folder).orElse(false)) {
            for (Path inner : disk.list(entry)) {
                disk.delete(inner);
            }
        }
        disk.delete(entry);
    }

    private boolean isLocked(Path otherState) throws IOException {
        Path lock = otherState.resolve("lock");
        if (!disk.exists(lock)) {
            return false;
        }
        try (DiskFile file = disk.open(lock, Disk.Access.READ)) {
            return file.isLocked(0, 1);
        }
    }

    private boolean isRemembered() throws IOException {
        return localMarker != null && disk.exists(localMarker) && Arrays.equals(disk.readAll(localMarker), mark());
    }

    private byte[] mark() {
        return ("1 " + state).getBytes(StandardCharsets.UTF_8);
    }
}
