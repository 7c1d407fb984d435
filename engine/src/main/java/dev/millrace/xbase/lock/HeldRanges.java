package dev.millrace.xbase.lock;

import dev.millrace.disk.DiskFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Several ranges of one file, taken all or none. */
final class HeldRanges implements DiskFile.Lock {
    // Others hold a header, memo or index for a moment at a time. Waiting longer is left to the caller's retry.
    static final int ATTEMPTS = 600;
    private static final long PAUSE_NANOS = 100_000;

    private final List<DiskFile.Lock> locks;
    private final DiskFile file;

    private HeldRanges(DiskFile file, List<DiskFile.Lock> locks) {
        this.file = file;
        this.locks = new ArrayList<>(locks);
    }

    static DiskFile.@Nullable Lock tryTake(DiskFile file, List<ByteRange> ranges, boolean shared) throws IOException {
        List<DiskFile.Lock> locks = file.tryLock(ByteRange.spans(ranges), shared);
        return locks == null ? null : new HeldRanges(file, locks);
    }

    /** Tries for about a tenth of a second, holding nothing in between. {@code what} reads like "index a.cdx". */
    static DiskFile.Lock take(DiskFile file, List<ByteRange> ranges, boolean shared, String what) throws IOException {
        return take(file, ranges, shared, what, ATTEMPTS);
    }

    static DiskFile.Lock take(DiskFile file, List<ByteRange> ranges, boolean shared, String what, int attempts)
            throws IOException {
        for (int attempt = 0; attempt < attempts; attempt++) {
            DiskFile.Lock lock = tryTake(file, ranges, shared);
            if (lock != null) {
                return lock;
            }
            LockSupport.parkNanos(PAUSE_NANOS);
        }
        throw LockScheme.waitingFor(what + ", which another program has locked");
    }

    @Override
    public void close() throws IOException {
        if (!locks.isEmpty()) {
            file.unlock(locks);
            locks.clear();
        }
    }
}
