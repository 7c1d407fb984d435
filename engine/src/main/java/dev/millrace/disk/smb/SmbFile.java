package dev.millrace.disk.smb;

import com.hierynomus.msfscc.FileInformationClass;
import com.hierynomus.mssmb2.SMB2LockFlag;
import com.hierynomus.mssmb2.SMB2Packet;
import dev.millrace.disk.DiskFile;
import dev.millrace.disk.FileInUseException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** An open file on a share. The open itself is the xBase open protocol there. */
final class SmbFile implements DiskFile {
    /** As many as fit into a request of one credit. */
    private static final int LOCKS_PER_REQUEST = 2000;

    private static final int END_OF_FILE_OFFSET = 8;

    private final HandleKeeper keeper;
    private final SmbConnection connection;
    private final ShareSide side;
    private final SmbTransfers transfers;
    private final Set<HeldLock> held = new LinkedHashSet<>();

    /** The locks of one request, which keep their handle open. */
    private static final class Grant {
        private final HandleKeeper.Use use;
        private int locks;

        Grant(HandleKeeper.Use use, int locks) {
            this.use = use;
            this.locks = locks;
        }
    }

    private final class HeldLock implements Lock {
        private final Grant grant;
        private final Span span;

        HeldLock(Grant grant, Span span) {
            this.grant = grant;
            this.span = span;
        }

        @Override
        public void close() throws IOException {
            unlock(List.of(this));
        }
    }

    SmbFile(HandleKeeper keeper, SmbConnection connection, ShareSide side) {
        this.keeper = keeper;
        this.connection = connection;
        this.side = side;
        this.transfers = new SmbTransfers(keeper, connection);
    }

    @Override
    public long size() throws IOException {
        return attempt(() -> {
            SmbHandle handle;
            Future<SMB2Packet> answer;
            try (HandleKeeper.Use use = keeper.use(true)) {
                handle = use.handle();
                answer = connection.send(handle.query(FileInformationClass.FileStandardInformation));
            }
            return handle.found(connection.await(answer)).getLong(END_OF_FILE_OFFSET);
        });
    }

    @Override
    public int read(long position, ByteBuffer into) throws IOException {
        int start = into.position();
        read(List.of(new Piece(position, into)));
        return into.position() - start;
    }

    @Override
    public void read(List<Piece> pieces) throws IOException {
        perform(() -> transfers.read(pieces));
    }

    @Override
    public void write(long position, ByteBuffer from) throws IOException {
        perform(() -> transfers.write(position, from));
    }

    @Override
    public void truncate(long size) throws IOException {
        if (size < size()) {
            byte[] end =
                    SmbHandle.littleEndian(new byte[Long.BYTES]).putLong(size).array();
            perform(() -> {
                try (HandleKeeper.Use use = keeper.use(true)) {
                    use.handle().perform(use.handle().set(FileInformationClass.FileEndOfFileInformation, end));
                }
            });
        }
    }

    @Override
    public void sync() throws IOException {
        perform(() -> {
            try (HandleKeeper.Use use = keeper.use(true)) {
                use.handle().perform(use.handle().flush());
            }
        });
    }

    @Override
    public @Nullable Lock tryLock(long position, long length, boolean shared) throws IOException {
        List<Lock> locks = tryLock(List.of(new Span(position, length)), shared);
        return locks == null ? null : locks.getFirst();
    }

    @Override
    public synchronized @Nullable List<Lock> tryLock(List<Span> spans, boolean shared) throws IOException {
        List<Lock> locks = new ArrayList<>();
        try {
            for (List<Span> some : batches(spans)) {
                if (!attempt(() -> tryLockInto(locks, some, shared))) {
                    return null;
                }
            }
            return locks;
        } finally {
            if (locks.size() < spans.size()) {
                unlock(locks);
            }
        }
    }

    @Override
    public synchronized void unlock(List<Lock> locks) throws IOException {
        List<HeldLock> ours =
                locks.stream().map(HeldLock.class::cast).filter(held::remove).toList();
        try {
            for (var ofHandle : ours.stream()
                    .collect(Collectors.groupingBy(
                            lock -> lock.grant.use.handle(),
                            Collectors.mapping(lock -> lock.span, Collectors.toList())))
                    .entrySet()) {
                SmbHandle handle = ofHandle.getKey();
                for (List<Span> some : batches(ofHandle.getValue())) {
                    perform(() -> handle.perform(handle.lock(some, Set.of(SMB2LockFlag.SMB2_LOCKFLAG_UNLOCK))));
                }
            }
        } finally {
            ours.forEach(SmbFile::forget);
        }
    }

    @Override
    public boolean hasUnbrokenLease() {
        return keeper.hasUnbrokenLease();
    }

    @Override
    public boolean hasMandatoryLocks() {
        return true;
    }

    @Override
    public boolean isLocked(long position, long length) throws IOException {
        return isAnyLocked(List.of(new Span(position, length)));
    }

    @Override
    public boolean isAnyLocked(List<Span> spans) throws IOException {
        return attempt(() -> transfers.isAnyLocked(spans));
    }

    @Override
    public boolean tryShare(boolean exclusive) throws IOException {
        try {
            return attempt(() -> {
                if (exclusive) {
                    return keeper.tryExclusive();
                }
                keeper.use(true).close();
                return true;
            });
        } catch (FileInUseException another) {
            return false;
        }
    }

    @Override
    public synchronized void close() throws IOException {
        held.forEach(SmbFile::forget);
        held.clear();
        keeper.close();
    }

    private boolean tryLockInto(List<Lock> locks, List<Span> spans, boolean shared) throws IOException {
        HandleKeeper.Use use = keeper.use(true);
        boolean granted = false;
        try {
            SMB2Packet answer = connection.exchange(use.handle()
                    .lock(
                            spans,
                            Set.of(
                                    shared
                                            ? SMB2LockFlag.SMB2_LOCKFLAG_SHARED_LOCK
                                            : SMB2LockFlag.SMB2_LOCKFLAG_EXCLUSIVE_LOCK,
                                    SMB2LockFlag.SMB2_LOCKFLAG_FAIL_IMMEDIATELY)));
            if (SmbStatus.of(answer) != SmbStatus.LOCKED) {
                SmbStatus.require(answer, use.handle().path);
                granted = true;
                Grant grant = new Grant(use, spans.size());
                for (Span span : spans) {
                    HeldLock lock = new HeldLock(grant, span);
                    held.add(lock);
                    locks.add(lock);
                }
            }
            return granted;
        } finally {
            if (!granted) {
                use.close();
            }
        }
    }

    private static void forget(HeldLock lock) {
        if (--lock.grant.locks == 0) {
            lock.grant.use.close();
        }
    }

    private static List<List<Span>> batches(List<Span> spans) {
        return spans.stream().gather(Gatherers.windowFixed(LOCKS_PER_REQUEST)).toList();
    }

    private <T> T attempt(IOSupplier<T> work) throws IOException {
        return side.attempt(work);
    }

    private void perform(IORunnable work) throws IOException {
        side.perform(work);
    }
}
