package dev.millrace.disk;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An open file. Locks belong to this handle: they stop other handles in this process too, and end when it closes. One
 * handle must not hold ranges that overlap. Never interrupt a thread that uses a file: its reads and writes then fail.
 * On Windows and on shares, any call may throw {@link LockedRangeException} or {@link FileInUseException}.
 */
public interface DiskFile extends Closeable {
    /** A held lock. */
    interface Lock extends Closeable {}

    /** A part of the file to be read, as long as the buffer has room. */
    record Piece(long position, ByteBuffer into) {}

    /** Bytes that may be locked. */
    record Span(long position, long length) {}

    long size() throws IOException;

    /** Fills the buffer from a position, stopping early only at the end of the file. Returns the bytes read. */
    int read(long position, ByteBuffer into) throws IOException;

    /** Reads several pieces, which a server answers in one round trip. Each buffer's position tells how far it got. */
    default void read(List<Piece> pieces) throws IOException {
        for (Piece piece : pieces) {
            read(piece.position(), piece.into());
        }
    }

    void write(long position, ByteBuffer from) throws IOException;

    void truncate(long size) throws IOException;

    /** Makes everything written so far durable. */
    void sync() throws IOException;

    /** Locks a byte range without waiting. Returns null if someone else holds it. */
    @Nullable
    Lock tryLock(long position, long length, boolean shared) throws IOException;

    /** Locks all of these or none, which a server does in one round trip. Returns null if someone else holds any. */
    default @Nullable List<Lock> tryLock(List<Span> spans, boolean shared) throws IOException {
        List<Lock> locks = new ArrayList<>(spans.size());
        try {
            for (Span span : spans) {
                Lock lock = tryLock(span.position(), span.length(), shared);
                if (lock == null) {
                    return null;
                }
                locks.add(lock);
            }
            return locks;
        } finally {
            if (!locks.isEmpty() && locks.size() < spans.size()) {
                unlock(locks);
            }
        }
    }

    /** Whether a lock keeps others from reading and writing its bytes, as on Windows and on shares. */
    default boolean hasMandatoryLocks() {
        return false;
    }

    /** Releases several of this handle's locks, which a system may be able to do in one call. */
    default void unlock(List<Lock> locks) throws IOException {
        for (Lock lock : locks) {
            lock.close();
        }
    }

    /** Whether someone else holds an exclusive lock on part of a range. Works on a file opened for reading. */
    boolean isLocked(long position, long length) throws IOException;

    /** The same for any of several ranges, which a server answers in one round trip. */
    default boolean isAnyLocked(List<Span> spans) throws IOException {
        for (Span span : spans) {
            if (isLocked(span.position(), span.length())) {
                return true;
            }
        }
        return false;
    }

    /**
     * Takes part in the xBase open protocol until the file closes. Returns false if another program has the file
     * exclusively or, when we ask for that, has it open at all. Call it before taking any lock.
     */
    boolean tryShare(boolean exclusive) throws IOException;

    /**
     * Whether another program has the file exclusively. Where the system cannot tell otherwise this takes part in the
     * open protocol, so ask through a handle that is closed at once.
     */
    default boolean isOpenExclusively() throws IOException {
        return !tryShare(false);
    }

    /**
     * Whether a server has promised to tell of any other client's write since the file was opened, and has told of
     * none. It says nothing of programs that run on the server itself.
     */
    default boolean hasUnbrokenLease() {
        return false;
    }

    /** Exactly {@code length} bytes from a position. */
    default byte[] read(long position, int length) throws IOException {
        byte[] bytes = new byte[length];
        if (read(position, ByteBuffer.wrap(bytes)) < length) {
            throw new EOFException("the file ends before byte " + (position + length));
        }
        return bytes;
    }

    default void write(long position, byte[] bytes) throws IOException {
        write(position, ByteBuffer.wrap(bytes));
    }
}
