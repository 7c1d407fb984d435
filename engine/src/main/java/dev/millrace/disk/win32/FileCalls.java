package dev.millrace.disk.win32;

import com.sun.jna.Native;
import com.sun.jna.WString;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * Kernel32's calls on files, bound directly, since reads and locks are too frequent for JNA's proxies. A handle or a null
 * pointer is a {@code long}, and an {@code OVERLAPPED} is four.
 */
final class FileCalls {
    private static final String VERBATIM = "\\\\?\\";
    private static final String VERBATIM_SHARE = VERBATIM + "UNC\\";

    static {
        Native.register("kernel32");
    }

    private FileCalls() {}

    /** In this form a path may be long, and {@code nul.dbf} is a file and no device. */
    static WString nameOf(Path file) {
        String path = file.toAbsolutePath().normalize().toString();
        return new WString(path.startsWith("\\\\") ? VERBATIM_SHARE + path.substring(2) : VERBATIM + path);
    }

    static Path pathOf(String name) {
        return Path.of(
                name.startsWith(VERBATIM_SHARE)
                        ? "\\\\" + name.substring(VERBATIM_SHARE.length())
                        : name.substring(VERBATIM.length()));
    }

    static long[] at(long position) {
        return new long[] {0, 0, position, 0};
    }

    static native long CreateFileW(
            WString name, int access, int share, long security, int disposition, int flags, long template);

    static native boolean CloseHandle(long file);

    static native boolean ReadFile(long file, ByteBuffer into, int length, int[] done, long[] position);

    static native boolean WriteFile(long file, ByteBuffer from, int length, int[] done, long[] position);

    static native boolean FlushFileBuffers(long file);

    static native boolean GetFileSizeEx(long file, long[] size);

    static native boolean SetFileInformationByHandle(long file, int kind, long[] value, int length);

    static native boolean GetFileInformationByHandle(long file, int[] information);

    static native int GetFinalPathNameByHandleW(long file, char[] name, int length, int flags);

    static native boolean LockFileEx(long file, int flags, int reserved, int low, int high, long[] position);

    static native boolean UnlockFileEx(long file, int reserved, int low, int high, long[] position);

    static native boolean MoveFileExW(WString from, WString to, int flags);

    static native boolean DeleteFileW(WString file);

    static native boolean RemoveDirectoryW(WString folder);

    static native int GetFileAttributesW(WString file);
}
