package dev.millrace.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import org.jspecify.annotations.Nullable;

/** A file of the real file system. */
final class LocalFile implements DiskFile {
    private final FileChannel channel;

    LocalFile(FileChannel channel) {
        this.channel = channel;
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
        try {
            FileLock lock = channel.tryLock(position, length, shared);
            return lock == null ? null : lock::release;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return null;
        }
    }

    @Override
    public boolean isLocked(long position, long length) throws IOException {
        try (Lock probe = tryLock(position, length, true)) {
            return probe == null;
        }
    }

    @Override
    public boolean tryShare(boolean exclusive) {
        return true;
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
