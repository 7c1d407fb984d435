package dev.millrace.disk.smb;

import com.hierynomus.mssmb2.LeaseKey;
import com.hierynomus.mssmb2.SMB2Dialect;
import com.hierynomus.mssmb2.messages.create.SMB2CreateContext;
import com.hierynomus.mssmb2.messages.create.SMB2LeaseCreateContext;
import com.hierynomus.mssmb2.messages.create.SMB2LeaseResponseContext;
import com.hierynomus.protocol.commons.buffer.Buffer;
import com.hierynomus.smbj.connection.LeaseEntry;
import dev.millrace.disk.FileInUseException;
import dev.millrace.disk.SharePath;
import dev.millrace.disk.smb.SmbHandle.Purpose;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A reader's handle, which is in no program's way. It asks for a lease, by which the server tells us before it refuses a
 * program on our account, and it closes when the lease is broken or, with no lease, after a moment. The next read opens
 * it again, unless a program has wanted the file to itself or has replaced it.
 */
final class ReadingHandle implements HandleKeeper {
    private static final long READ_LEASE = 1;
    private static final long READ_AND_HANDLE_LEASE = 3;
    private static final Duration WITHOUT_LEASE = Duration.ofMillis(10);
    private static final Executor SOON =
            CompletableFuture.delayedExecutor(WITHOUT_LEASE.toMillis(), TimeUnit.MILLISECONDS);

    private final SmbConnection connection;
    private final SharePath path;
    private final Runnable onSteppingAside;
    private final long fileId;
    private final Opening first;
    private Opening current;
    private volatile boolean steppedAside;
    private boolean closed;

    /** One opening of the file. Closing the handle is all the answer that a break needs. */
    private final class Opening extends LeaseEntry implements Use, SmbWire.LeaseHolder {
        private final SmbHandle handle;
        private final boolean leased;
        private int users = 1;
        private boolean retired;

        Opening(boolean wantsLease) throws IOException {
            // smbj keeps each lease's path for good, for its cache of folders.
            super(LeaseKey.random(), null, READ_AND_HANDLE_LEASE, "");
            connection.leases().register(this);
            try {
                handle = new SmbHandle(
                        connection,
                        path,
                        connection.exchange(
                                SmbHandle.openRequest(connection, path, Purpose.READ, wantsLease ? request() : null)));
            } catch (IOException failed) {
                connection.leases().unregister(getLeaseKey());
                throw failed;
            }
            leased = granted() == READ_AND_HANDLE_LEASE;
            if (!leased) {
                SOON.execute(this::retire);
            }
        }

        /** A write or a lock leaves us nothing; an exclusive open leaves the read lease. */
        @Override
        public void breaksTo(long state) {
            if (state == READ_LEASE) {
                steppedAside = true;
                onSteppingAside.run();
            }
            setBroken(true);
        }

        /** smbj calls this at a break, on a thread that may send. */
        @Override
        public void setGrantedState(long state) {
            breaksTo(state);
            retire();
        }

        @Override
        public SmbHandle handle() {
            return handle;
        }

        synchronized boolean holdsLease() {
            return leased && !retired && !isBroken();
        }

        synchronized boolean enter(boolean allowLease) {
            boolean usable = !retired && !isBroken() && (allowLease || !leased);
            users += usable ? 1 : 0;
            return usable;
        }

        @Override
        public synchronized void close() {
            users--;
            closeIfDone();
        }

        synchronized void retire() {
            retired = true;
            closeIfDone();
        }

        private void closeIfDone() {
            if (retired && users == 0) {
                handle.close();
                connection.leases().unregister(getLeaseKey());
            }
        }

        private @Nullable SMB2CreateContext request() {
            if (connection.dialect().isSmb3x()) {
                return SMB2LeaseCreateContext.v2(getLeaseKey(), READ_AND_HANDLE_LEASE, null)
                        .toCreateContext();
            }
            return connection.dialect() == SMB2Dialect.SMB_2_0_2
                    ? null
                    : SMB2LeaseCreateContext.v1(getLeaseKey(), READ_AND_HANDLE_LEASE)
                            .toCreateContext();
        }

        private long granted() {
            try {
                SMB2LeaseResponseContext lease = handle.opened.getLeaseResponseContext();
                return lease == null ? 0 : lease.getLeaseState();
            } catch (Buffer.BufferException unreadable) {
                return 0;
            }
        }
    }

    ReadingHandle(SmbConnection connection, SharePath path, Runnable onSteppingAside) throws IOException {
        this.connection = connection;
        this.path = path;
        this.onSteppingAside = onSteppingAside;
        try (Opening opening = new Opening(true)) {
            this.first = opening;
            this.current = opening;
            this.fileId = opening.handle.fileId();
        }
    }

    @Override
    public synchronized Use use(boolean leased) throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        } else if (current.enter(leased)) {
            return current;
        }
        current.retire();
        if (steppedAside) {
            throw new FileInUseException(path);
        }
        try {
            current = new Opening(leased);
        } catch (NoSuchFileException beingReplaced) {
            throw new FileInUseException(path);
        }
        if (current.handle.fileId() != fileId) {
            steppedAside = true;
            current.retire();
            current.close();
            throw new FileInUseException(path);
        }
        return current;
    }

    @Override
    public boolean hasUnbrokenLease() {
        return first.holdsLease() && !connection.isLost();
    }

    @Override
    public boolean tryExclusive() {
        throw new IllegalStateException("only a writer may have a file to itself");
    }

    @Override
    public synchronized void close() {
        closed = true;
        current.retire();
    }
}
