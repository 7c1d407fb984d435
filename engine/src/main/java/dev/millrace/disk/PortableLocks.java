package dev.millrace.disk;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Java's own locks, made to belong to a handle. On Unix they belong to the process: Java refuses two that overlap,
 * even shared ones, and closing any descriptor of the file drops them all. So the handles of a file share one account
 * of its locks, and a closed handle's descriptor stays open until none is left.
 */
final class PortableLocks implements FileLocks {
    /** Where Harbour marks a shared or exclusive open on systems on which it does not use {@code flock}. */
    private static final long OPEN_MARK = 0x7FFFFFFFL;

    private static final Map<Object, Account> ACCOUNTS = new HashMap<>();

    private record Held(FileLock lock, List<PortableLocks> holders) {}

    private record Account(List<Held> held, List<FileChannel> closing) {}

    private final FileChannel channel;
    private final Object file;
    private DiskFile.@Nullable Lock openMark;

    /** A file that was deleted as it was opened has no identity, and no other handle. */
    PortableLocks(FileChannel channel, @Nullable Object identity) {
        this.channel = channel;
        this.file = identity == null ? channel : identity;
    }

    /** Closes a channel as soon as that drops nobody's locks. */
    static void closeChannel(FileChannel channel, @Nullable Object identity) throws IOException {
        synchronized (ACCOUNTS) {
            Account account = ACCOUNTS.get(identity);
            if (account == null) {
                channel.close();
            } else {
                account.closing().add(channel);
            }
        }
    }

    @Override
    public DiskFile.@Nullable Lock tryLock(long position, long length, boolean shared) throws IOException {
        synchronized (ACCOUNTS) {
            Held held = shared ? sharedLockOn(position, length) : null;
            if (held == null) {
                FileLock lock = trySystemLock(position, length, shared);
                if (lock == null) {
                    return null;
                }
                held = new Held(lock, new ArrayList<>());
                ACCOUNTS.computeIfAbsent(file, _ -> new Account(new ArrayList<>(), new ArrayList<>()))
                        .held()
                        .add(held);
            }
            held.holders().add(this);
            Held taken = held;
            return () -> release(taken);
        }
    }

    @Override
    public boolean isLocked(long position, long length) throws IOException {
        synchronized (ACCOUNTS) {
            // Java can only ask by locking, and cannot lock what this process holds, so those parts are stepped over.
            long from = position;
            List<Held> ours = held().stream()
                    .filter(held -> held.lock().overlaps(position, length))
                    .sorted(Comparator.comparingLong(held -> held.lock().position()))
                    .toList();
            for (Held held : ours) {
                FileLock lock = held.lock();
                if ((!lock.isShared() && !held.holders().contains(this)) || isLockedOutside(from, lock.position())) {
                    return true;
                }
                from = lock.position() + lock.size();
            }
            return isLockedOutside(from, position + length);
        }
    }

    @Override
    public boolean tryShare(boolean exclusive) throws IOException {
        if (openMark != null) {
            openMark.close();
        }
        openMark = tryLock(OPEN_MARK, 1, !exclusive);
        return openMark != null;
    }

    @Override
    public void close() throws IOException {
        synchronized (ACCOUNTS) {
            for (Held held : List.copyOf(held())) {
                while (held.holders().contains(this)) {
                    release(held);
                }
            }
        }
    }

    private void release(Held held) throws IOException {
        synchronized (ACCOUNTS) {
            Account account = ACCOUNTS.get(file);
            if (account == null
                    || !held.holders().remove(this)
                    || !held.holders().isEmpty()) {
                return;
            }
            account.held().remove(held);
            if (account.held().isEmpty()) {
                ACCOUNTS.remove(file);
            }
            if (held.lock().isValid()) {
                held.lock().release();
            }
            if (account.held().isEmpty()) {
                for (FileChannel closed : account.closing()) {
                    closed.close();
                }
            }
        }
    }

    private boolean isLockedOutside(long from, long to) throws IOException {
        if (from >= to) {
            return false;
        }
        try (FileLock probe = trySystemLock(from, to - from, true)) {
            return probe == null;
        }
    }

    private @Nullable Held sharedLockOn(long position, long length) {
        for (Held held : held()) {
            FileLock lock = held.lock();
            if (lock.isShared() && lock.position() == position && lock.size() == length) {
                return held;
            }
        }
        return null;
    }

    private List<Held> held() {
        Account account = ACCOUNTS.get(file);
        return account == null ? List.of() : account.held();
    }

    private @Nullable FileLock trySystemLock(long position, long length, boolean shared) throws IOException {
        try {
            return channel.tryLock(position, length, shared);
        } catch (OverlappingFileLockException heldInThisProcess) {
            return null;
        }
    }
}
