package dev.millrace.disk.win32;

import com.sun.jna.Native;
import com.sun.jna.platform.win32.Kernel32Util;
import com.sun.jna.platform.win32.WinError;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A call that failed on a file, with Windows' number for the reason. */
public final class Win32Failure extends FileSystemException {
    private static final long serialVersionUID = 1L;

    private final int code;

    Win32Failure(Path file, int code) {
        super(file.toString());
        this.code = code;
    }

    static Win32Failure last(Path file) {
        return new Win32Failure(file, Native.getLastError());
    }

    public boolean isMissing() {
        return code == WinError.ERROR_FILE_NOT_FOUND || code == WinError.ERROR_PATH_NOT_FOUND;
    }

    /** Besides a lack of rights, this is the answer to replacing an open file and to opening one that is being deleted. */
    public boolean isDenied() {
        return code == WinError.ERROR_ACCESS_DENIED;
    }

    /** Whether another handle's share mode stood in the way. */
    public boolean isInUse() {
        return code == WinError.ERROR_SHARING_VIOLATION;
    }

    public boolean isLocked() {
        return code == WinError.ERROR_LOCK_VIOLATION;
    }

    /** Whether the file system lacks what was asked for. */
    public boolean isUnsupported() {
        return code == WinError.ERROR_INVALID_FUNCTION || code == WinError.ERROR_NOT_SUPPORTED;
    }

    /** As Java's own calls would report it. */
    public FileSystemException toJava() {
        if (isMissing()) {
            return new NoSuchFileException(getFile());
        }
        if (isDenied()) {
            return new AccessDeniedException(getFile());
        }
        return code == WinError.ERROR_DIR_NOT_EMPTY
                ? new DirectoryNotEmptyException(getFile())
                : new FileSystemException(getFile(), null, getReason());
    }

    @Override
    public String getReason() {
        return Kernel32Util.formatMessage(code).replaceFirst("\\.$", "");
    }
}
