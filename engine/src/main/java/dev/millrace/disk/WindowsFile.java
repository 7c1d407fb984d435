package dev.millrace.disk;

import dev.millrace.disk.win32.Win32Failure;
import dev.millrace.disk.win32.Win32Handle;
import dev.millrace.disk.win32.Win32Handle.Sharing;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A file on Windows, where the open itself is the open protocol and locks are mandatory: another's exclusive lock denies
 * our reads, and any lock our writes. Most are held for a moment, so a call that meets one is tried again.
 */
final class WindowsFile implements DiskFile {
    private static final Duration LOCK_PATIENCE = Duration.ofMillis(100);
    /** Enough for a virus scanner's look at a small file, and too little to hold up a sweep of the other tables. */
    private static final Duration OPEN_PATIENCE = Duration.ofMillis(20);

    private static final Set<Path> OURS_ALONE = ConcurrentHashMap.newKeySet();

    /** Windows refuses to read a locked byte even beyond the end of a file. Wine does not. */
    private static final class Reading {
        static final boolean SHOWS_LOCKS = showsLocks();

        private static boolean showsLocks() {
            long farByte = 0x7F00000000000000L;
            try {
                Path file = Files.createTempFile("millrace", ".lock");
                try (WindowsFile holder = new WindowsFile(file, Disk.Access.WRITE);
                        WindowsFile reader = new WindowsFile(file, Disk.Access.READ);
                        Lock _ = holder.tryLock(farByte, 1, false)) {
                    return reader.refusesRead(farByte, farByte + 1);
                } finally {
                    Files.delete(file);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private final Path path;
    private final boolean writable;
    /** The end of each range that this handle holds, by its start. */
    private final NavigableMap<Long, Long> held = new TreeMap<>();

    private volatile Win32Handle handle;
    private Sharing sharing = Sharing.ALL;

    WindowsFile(Path path, Disk.Access access) throws IOException {
        this.path = path;
        this.writable = access != Disk.Access.READ;
        this.handle = open(access == Disk.Access.CREATE, sharing);
    }

    /** Whether this process has a file exclusively, so that waiting for it to be closed is of no use. */
    static boolean isOursAlone(Path file) {
        return OURS_ALONE.contains(file);
    }

    @Override
    public long size() throws IOException {
        return call(handle::size);
    }

    @Override
    public int read(long position, ByteBuffer into) throws IOException {
        int start = into.position();
        while (into.hasRemaining()) {
            ByteBuffer bytes = call(() -> handle.read(position + into.position() - start, into.remaining()));
            if (!bytes.hasRemaining()) {
                break;
            }
            into.put(bytes);
        }
        return into.position() - start;
    }

    @Override
    public void write(long position, ByteBuffer from) throws IOException {
        int start = from.position();
        while (from.hasRemaining()) {
            call(() -> handle.write(position + from.position() - start, from));
        }
    }

    @Override
    public void truncate(long size) throws IOException {
        if (size < size()) {
            WindowsCalls.run(path, LOCK_PATIENCE, Win32Failure::isLocked, () -> handle.setSize(size));
        }
    }

    @Override
    public void sync() throws IOException {
        // Windows flushes only through a handle that may write.
        if (writable) {
            WindowsCalls.run(path, LOCK_PATIENCE, Win32Failure::isLocked, handle::flush);
        }
    }

    @Override
    public boolean hasMandatoryLocks() {
        return true;
    }

    @Override
    public synchronized @Nullable Lock tryLock(long position, long length, boolean shared) throws IOException {
        if (!call(() -> handle.tryLock(position, length, shared))) {
            return null;
        }
        held.put(position, position + length);
        return new Lock() {
            private boolean released;

            @Override
            public void close() throws IOException {
                if (!released) {
                    released = true;
                    release(position);
                }
            }
        };
    }

    /** Windows has no call that asks. Taking a lock to see could make a program's {@code RLOCK()} fail; reading cannot. */
    @Override
    public synchronized boolean isLocked(long position, long length) throws IOException {
        return Reading.SHOWS_LOCKS
                ? refusesRead(position, position + length)
                : refusesLock(position, position + length);
    }

    @Override
    public synchronized boolean tryShare(boolean exclusive) throws IOException {
        // A table that a program deleted or renamed under us would swallow our writes.
        Sharing wanted = exclusive ? Sharing.NONE : writable ? Sharing.READ_AND_WRITE : Sharing.ALL;
        if (wanted == sharing) {
            return true;
        }
        // A share mode is fixed at the open, and our own handle may be in the way of the next.
        long index = call(handle::information).index();
        close();
        try {
            handle = open(false, wanted);
        } catch (FileInUseException inUse) {
            handle = open(false, Sharing.ALL);
            return false;
        }
        sharing = wanted;
        if (exclusive) {
            OURS_ALONE.add(path);
        }
        // What the caller has read belongs to the file as it was, which a program may just have replaced.
        return call(handle::information).index() == index;
    }

    @Override
    public synchronized void close() throws IOException {
        // Windows frees the locks of a closed handle in its own time.
        try {
            while (!held.isEmpty()) {
                release(held.firstKey());
            }
        } finally {
            if (sharing == Sharing.NONE) {
                OURS_ALONE.remove(path);
            }
            sharing = Sharing.ALL;
            WindowsCalls.run(path, Duration.ZERO, _ -> false, handle::close);
        }
    }

    private boolean refusesRead(long from, long to) throws IOException {
        try {
            for (long at = from; at < to; at += Win32Handle.MAX_TRANSFER) {
                handle.read(at, (int) Math.min(to - at, Win32Handle.MAX_TRANSFER));
            }
            return false;
        } catch (Win32Failure failure) {
            if (failure.isLocked()) {
                return true;
            }
            throw failure.toJava();
        }
    }

    private boolean refusesLock(long from, long to) throws IOException {
        long at = from;
        // Our own ranges are stepped over: unlocking the probe would free them.
        for (Map.Entry<Long, Long> ours : held.subMap(Objects.requireNonNullElse(held.floorKey(from), from), to)
                .entrySet()) {
            if (refusesProbe(at, ours.getKey())) {
                return true;
            }
            at = Math.max(at, ours.getValue());
        }
        return refusesProbe(at, to);
    }

    private boolean refusesProbe(long from, long to) throws IOException {
        return from < to
                && call(() -> {
                    boolean taken = handle.tryLock(from, to - from, true);
                    if (taken) {
                        handle.unlock(from, to - from);
                    }
                    return !taken;
                });
    }

    private synchronized void release(long position) throws IOException {
        Long end = held.remove(position);
        if (end != null) {
            WindowsCalls.run(path, Duration.ZERO, _ -> false, () -> handle.unlock(position, end - position));
        }
    }

    private Win32Handle open(boolean create, Sharing mode) throws IOException {
        // A file that is being deleted or replaced denies access for that moment.
        return WindowsCalls.call(
                path,
                OPEN_PATIENCE,
                failure -> failure.isInUse() || failure.isDenied(),
                () -> Win32Handle.open(path, writable, create, mode));
    }

    private <T> T call(WindowsCalls.Call<T> call) throws IOException {
        return WindowsCalls.call(path, LOCK_PATIENCE, Win32Failure::isLocked, call);
    }
}
