package dev.millrace.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A file on Unix. Interrupting a thread during its I/O closes the file for reading and writing, so
 * that everything fails until it is opened again; on Linux its locks stay until {@link #close}.
 */
final class LocalFile implements DiskFile {
    private final Path path;
    private final boolean writable;
    private final boolean nativeLocks;
    private final @Nullable Object identity;
    private final FileChannel channel;
    private volatile @Nullable FileLocks locks;
    private boolean closed;

    LocalFile(Path path, Disk.Access access, boolean nativeLocks) throws IOException {
        this.path = path;
        this.writable = access != Disk.Access.READ;
        this.nativeLocks = nativeLocks;
        // Asked first, so that a file that is swapped in between is found out when its locks are set up.
        Object known = identityOf(path);
        this.channel = access == Disk.Access.CREATE ? open(StandardOpenOption.CREATE) : open();
        this.identity = known == null ? identityOf(path) : known;
    }

    static @Nullable Object identityOf(Path path) {
        try {
            return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
        } catch (IOException absent) {
            return null;
        }
    }

    @Override
    public long size() throws IOException {
        return channel.size();
    }

    @Override
    public int read(long position, ByteBuffer into) throws IOException {
        int total = 0;
        while (into.hasRemaining()) {
            int count = channel.read(into, position + total);
            if (count < 0) {
                break;
            }
            total += count;
        }
        return total;
    }

    @Override
    public void write(long position, ByteBuffer from) throws IOException {
        long at = position;
        while (from.hasRemaining()) {
            at += channel.write(from, at);
        }
    }

    @Override
    public void truncate(long size) throws IOException {
        channel.truncate(size);
    }

    @Override
    public void sync() throws IOException {
        channel.force(false);
    }

    @Override
    public @Nullable Lock tryLock(long position, long length, boolean shared) throws IOException {
        return locks().tryLock(position, length, shared);
    }

    @Override
    public void unlock(List<Lock> held) throws IOException {
        if (!(locks instanceof LinuxLocks linux && linux.unlockIfAll(held))) {
            DiskFile.super.unlock(held);
        }
    }

    @Override
    public boolean isLocked(long position, long length) throws IOException {
        return locks().isLocked(position, length);
    }

    @Override
    public boolean tryShare(boolean exclusive) throws IOException {
        return locks().tryShare(exclusive);
    }

    @Override
    public boolean isOpenExclusively() throws IOException {
        return locks() instanceof LinuxLocks linux ? linux.isOpenExclusively() : !tryShare(false);
    }

    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        try {
            if (locks != null) {
                locks.close();
            }
        } finally {
            PortableLocks.closeChannel(channel, identity);
        }
    }

    private synchronized FileLocks locks() throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        }
        if (locks == null) {
            FileLocks linux = nativeLocks ? LinuxLocks.open(path, writable, identity) : null;
            locks = linux == null ? new PortableLocks(channel, identity) : linux;
        }
        return locks;
    }

    private FileChannel open(OpenOption... extra) throws IOException {
        Set<OpenOption> options = new HashSet<>(List.of(extra));
        options.add(StandardOpenOption.READ);
        if (writable) {
            options.add(StandardOpenOption.WRITE);
        }
        return FileChannel.open(path, options);
    }
}
