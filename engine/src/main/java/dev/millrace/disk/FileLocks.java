package dev.millrace.disk;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** How one open file takes its locks on this system. The methods mean what those of {@link DiskFile} mean. */
sealed interface FileLocks extends Closeable permits LinuxLocks, PortableLocks {
    DiskFile.@Nullable Lock tryLock(long position, long length, boolean shared) throws IOException;

    boolean isLocked(long position, long length) throws IOException;

    boolean tryShare(boolean exclusive) throws IOException;
}
