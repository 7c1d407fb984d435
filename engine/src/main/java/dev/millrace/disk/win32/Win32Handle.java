package dev.millrace.disk.win32;

import com.sun.jna.Native;
import com.sun.jna.platform.win32.WinBase;
import com.sun.jna.platform.win32.WinError;
import com.sun.jna.platform.win32.WinNT;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Path;

/** An open file or folder. Its calls take turns, as they would in the kernel, so none can meet a handle that was reused. */
public final class Win32Handle implements AutoCloseable {
    /** The most that one read or write moves. */
    public static final int MAX_TRANSFER = 1 << 20;

    private static final long CLOSED = -1;
    private static final int SHARE_ALL = WinNT.FILE_SHARE_READ | WinNT.FILE_SHARE_WRITE | WinNT.FILE_SHARE_DELETE;
    private static final int END_OF_FILE_INFO = 6;
    private static final int FAIL_IMMEDIATELY = 1;
    private static final int EXCLUSIVE_LOCK = 2;
    private static final int MAX_PATH_LENGTH = 32_768;
    private static final long TICKS_BEFORE_1970 = 116_444_736_000_000_000L;
    private static final ThreadLocal<ByteBuffer> TRANSFER =
            ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(MAX_TRANSFER));

    /** {@code index} numbers the file within its volume, and is 0 on a file system that has no such numbers. */
    public record Information(long size, long modifiedNanos, int volume, long index, boolean folder) {}

    /** What others may do with a file while we have it open. */
    public enum Sharing {
        ALL(SHARE_ALL),
        /** As an xBase program shares a table: nobody can delete or rename it. */
        READ_AND_WRITE(WinNT.FILE_SHARE_READ | WinNT.FILE_SHARE_WRITE),
        NONE(0);

        private final int mode;

        Sharing(int mode) {
            this.mode = mode;
        }
    }

    private final Path path;
    private long handle;

    private Win32Handle(Path path, int access, int share, int disposition, int flags) throws Win32Failure {
        this.path = path;
        this.handle = FileCalls.CreateFileW(FileCalls.nameOf(path), access, share, 0, disposition, flags, 0);
        if (handle == CLOSED) {
            throw Win32Failure.last(path);
        }
    }

    public static Win32Handle open(Path file, boolean write, boolean create, Sharing sharing) throws Win32Failure {
        return new Win32Handle(
                file,
                WinNT.GENERIC_READ | (write ? WinNT.GENERIC_WRITE : 0),
                sharing.mode,
                create ? WinNT.OPEN_ALWAYS : WinNT.OPEN_EXISTING,
                WinNT.FILE_ATTRIBUTE_NORMAL);
    }

    /** A handle for attributes alone, which takes no part in share modes and so is in no program's way. */
    public static Win32Handle forAttributes(Path path) throws Win32Failure {
        return new Win32Handle(
                path, WinNT.FILE_READ_ATTRIBUTES, SHARE_ALL, WinNT.OPEN_EXISTING, WinNT.FILE_FLAG_BACKUP_SEMANTICS);
    }

    /** A handle by which a folder's names can be flushed. */
    public static Win32Handle forFlushing(Path folder) throws Win32Failure {
        return new Win32Handle(
                folder, WinNT.FILE_ADD_FILE, SHARE_ALL, WinNT.OPEN_EXISTING, WinNT.FILE_FLAG_BACKUP_SEMANTICS);
    }

    /** Replaces what has the new name, and returns once that is on the disk. */
    public static void rename(Path from, Path to) throws Win32Failure {
        int flags = WinBase.MOVEFILE_REPLACE_EXISTING | WinBase.MOVEFILE_WRITE_THROUGH;
        if (!FileCalls.MoveFileExW(FileCalls.nameOf(from), FileCalls.nameOf(to), flags)) {
            throw Win32Failure.last(to);
        }
    }

    /** Deletes a file, a link or an empty folder. */
    public static void delete(Path path) throws Win32Failure {
        int attributes = FileCalls.GetFileAttributesW(FileCalls.nameOf(path));
        boolean folder =
                attributes != WinBase.INVALID_FILE_ATTRIBUTES && (attributes & WinNT.FILE_ATTRIBUTE_DIRECTORY) != 0;
        if (!(folder
                ? FileCalls.RemoveDirectoryW(FileCalls.nameOf(path))
                : FileCalls.DeleteFileW(FileCalls.nameOf(path)))) {
            throw Win32Failure.last(path);
        }
    }

    /** Reads up to {@link #MAX_TRANSFER} bytes into a buffer of this thread's, which is empty at the end of the file. */
    public synchronized ByteBuffer read(long position, int length) throws Win32Failure, ClosedChannelException {
        ByteBuffer bytes = TRANSFER.get().clear();
        int[] done = {0};
        if (!FileCalls.ReadFile(open(), bytes, Math.min(length, MAX_TRANSFER), done, FileCalls.at(position))
                && Native.getLastError() != WinError.ERROR_HANDLE_EOF) {
            throw Win32Failure.last(path);
        }
        return bytes.limit(done[0]);
    }

    /** Writes up to {@link #MAX_TRANSFER} bytes, moves the buffer past them, and returns how many they were. */
    public synchronized int write(long position, ByteBuffer from) throws Win32Failure, ClosedChannelException {
        int length = Math.min(from.remaining(), MAX_TRANSFER);
        ByteBuffer bytes = TRANSFER.get().clear().put(0, from, from.position(), length);
        int[] done = {0};
        require(FileCalls.WriteFile(open(), bytes, length, done, FileCalls.at(position)));
        from.position(from.position() + done[0]);
        return done[0];
    }

    public synchronized long size() throws Win32Failure, ClosedChannelException {
        long[] size = {0};
        require(FileCalls.GetFileSizeEx(open(), size));
        return size[0];
    }

    public synchronized void setSize(long size) throws Win32Failure, ClosedChannelException {
        require(FileCalls.SetFileInformationByHandle(open(), END_OF_FILE_INFO, new long[] {size}, Long.BYTES));
    }

    public synchronized void flush() throws Win32Failure, ClosedChannelException {
        require(FileCalls.FlushFileBuffers(open()));
    }

    /** Does not wait. */
    public synchronized boolean tryLock(long position, long length, boolean shared)
            throws Win32Failure, ClosedChannelException {
        int flags = FAIL_IMMEDIATELY | (shared ? 0 : EXCLUSIVE_LOCK);
        boolean taken =
                FileCalls.LockFileEx(open(), flags, 0, (int) length, (int) (length >>> 32), FileCalls.at(position));
        require(taken || Native.getLastError() == WinError.ERROR_LOCK_VIOLATION);
        return taken;
    }

    /** The range must be exactly one that was locked. */
    public synchronized void unlock(long position, long length) throws Win32Failure, ClosedChannelException {
        require(FileCalls.UnlockFileEx(open(), 0, (int) length, (int) (length >>> 32), FileCalls.at(position)));
    }

    public synchronized Information information() throws Win32Failure, ClosedChannelException {
        // attributes, 3 times of 2 words, volume, size (high, low), links, index (high, low)
        int[] words = new int[13];
        require(FileCalls.GetFileInformationByHandle(open(), words));
        return new Information(
                joined(words[8], words[9]),
                (joined(words[6], words[5]) - TICKS_BEFORE_1970) * 100,
                words[7],
                joined(words[11], words[12]),
                (words[0] & WinNT.FILE_ATTRIBUTE_DIRECTORY) != 0);
    }

    /** With links followed and short names made long. A mapped drive becomes its share, which a service can reach too. */
    public synchronized Path finalPath() throws Win32Failure, ClosedChannelException {
        char[] name = new char[MAX_PATH_LENGTH];
        int length = FileCalls.GetFinalPathNameByHandleW(open(), name, name.length, 0);
        require(length > 0);
        return FileCalls.pathOf(new String(name, 0, length));
    }

    @Override
    public synchronized void close() throws Win32Failure {
        long closing = handle;
        handle = CLOSED;
        require(closing == CLOSED || FileCalls.CloseHandle(closing));
    }

    private long open() throws ClosedChannelException {
        if (handle == CLOSED) {
            throw new ClosedChannelException();
        }
        return handle;
    }

    private void require(boolean succeeded) throws Win32Failure {
        if (!succeeded) {
            throw Win32Failure.last(path);
        }
    }

    private static long joined(int high, int low) {
        return (long) high << 32 | Integer.toUnsignedLong(low);
    }
}
