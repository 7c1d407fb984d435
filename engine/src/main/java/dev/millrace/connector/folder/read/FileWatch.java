package dev.millrace.connector.folder.read;

import dev.millrace.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Tells from a file's size and time whether it may have changed since the last look. */
public final class FileWatch {
    // The coarsest clock of a file system: a write within it may leave the time as it was.
    private static final Duration CLOCK_RESOLUTION = Duration.ofSeconds(2);
    private static final Duration LONG_AGO = Duration.ofMinutes(1);
    private static final long SMALL_BYTES = 256 << 10;

    private final Disk disk;
    private final Path file;
    private Optional<Disk.Stamp> seen = Optional.empty();
    private Instant seenSince = Instant.EPOCH;
    private boolean trusted;

    public FileWatch(Disk disk, Path file) {
        this.disk = disk;
        this.file = file;
    }

    /** Whether so much time lies between two moments, whichever way the clock has been set. */
    public static boolean apart(Instant one, Instant other, Duration time) {
        return Duration.between(one, other).abs().compareTo(time) >= 0;
    }

    public Path file() {
        return file;
    }

    /** As it was last noted. */
    public Optional<Disk.Stamp> stamp() {
        return seen;
    }

    public long size() {
        return seen.map(Disk.Stamp::size).orElse(0L);
    }

    public boolean mayHaveChanged(Instant now) throws IOException {
        return (!trusted && (size() <= SMALL_BYTES || apart(seenSince, now, CLOCK_RESOLUTION))) || hasChanged();
    }

    public boolean hasChanged() throws IOException {
        return differsFrom(disk.stat(file));
    }

    public boolean differsFrom(Optional<Disk.Stamp> stamp) {
        return !stamp.equals(seen);
    }

    /** Whether a write since the last look would have moved its time, and none has. */
    public boolean standsStill() throws IOException {
        return trusted && !hasChanged();
    }

    /**
     * Call it before reading. It goes by our own clock, since a file server's may be wrong. Returns whether the file
     * has changed since the last call.
     */
    public boolean note(Instant now) throws IOException {
        return note(disk.stat(file), now);
    }

    /** The same, with a stamp that has just been taken. */
    public boolean note(Optional<Disk.Stamp> stamp, Instant now) {
        boolean changed = differsFrom(stamp);
        if (changed) {
            boolean atRest = seen.isEmpty()
                    && stamp.filter(found -> isLongBefore(found.modifiedNanos(), now))
                            .isPresent();
            seen = stamp;
            seenSince = now;
            trusted = atRest;
        }
        trusted |= apart(seenSince, now, CLOCK_RESOLUTION);
        return changed;
    }

    public static boolean isLongBefore(long modifiedNanos, Instant now) {
        return Instant.EPOCH.plusNanos(modifiedNanos).plus(LONG_AGO).isBefore(now);
    }
}
