package dev.millrace.disk.smb;

import com.hierynomus.mssmb2.SMB2Dialect;
import com.hierynomus.mssmb2.SMB2Packet;
import com.hierynomus.smbj.common.SMBRuntimeException;
import com.hierynomus.smbj.common.SmbPath;
import com.hierynomus.smbj.connection.LeaseManager;
import com.hierynomus.smbj.connection.NegotiatedProtocol;
import com.hierynomus.smbj.session.Session;
import com.hierynomus.smbj.share.DiskShare;
import dev.millrace.disk.SharePath;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One logon to one share, for any number of threads. Sending and awaiting are apart, so that many requests share a round
 * trip. Whatever goes wrong beneath the protocol cuts the connection for good, with all its handles and locks.
 */
final class SmbConnection {
    /** Longer than the 35 s for which a server makes an open wait for a client that hangs. */
    private static final Duration TIMEOUT = Duration.ofSeconds(45);

    private static final Duration IDLE = Duration.ofMinutes(1);
    private static final Duration WATCH_EVERY = Duration.ofSeconds(5);

    private final SharePath root;
    private final SmbWire wire;
    private final DiskShare share;
    private final Session session;
    private final Queue<Future<SMB2Packet>> unawaited = new ConcurrentLinkedQueue<>();
    private final AtomicInteger handles = new AtomicInteger();
    private final AtomicInteger sending = new AtomicInteger();
    private volatile long lastSent = System.nanoTime();
    private volatile long lastWanted = System.nanoTime();

    SmbConnection(SharePath root, SmbWire wire, DiskShare share) {
        this.root = root;
        this.wire = wire;
        this.share = share;
        this.session = share.getTreeConnect().getSession();
        watch();
    }

    /** Whether it still stands. It is then not closed for idleness before the caller has used it. */
    synchronized boolean claim() {
        lastWanted = System.nanoTime();
        return !isLost();
    }

    boolean isLost() {
        return wire.isCut();
    }

    NegotiatedProtocol protocol() {
        return session.getConnection().getNegotiatedProtocol();
    }

    SMB2Dialect dialect() {
        return protocol().getDialect();
    }

    long sessionId() {
        return session.getSessionId();
    }

    long treeId() {
        return share.getTreeConnect().getTreeId();
    }

    LeaseManager leases() {
        return session.getConnection().getLeaseManager();
    }

    SmbPath pathOf(SharePath path) {
        return new SmbPath(share.getSmbPath(), path.inShare());
    }

    /** See {@link dev.millrace.disk.Disk.Stamp}. It is the same under all of a server's names. */
    String identityOf(long fileId) {
        return fileId == 0 || fileId == -1
                ? "null"
                : session.getConnection().getConnectionContext().getServerGuid() + "/"
                        + root.share().toLowerCase(Locale.ROOT) + "/" + fileId;
    }

    Future<SMB2Packet> send(SMB2Packet request) throws ShareUnavailableException {
        if (sending.getAndIncrement() == 0) {
            lastSent = System.nanoTime();
        }
        try {
            Future<SMB2Packet> answer = session.send(request);
            lastSent = System.nanoTime();
            return answer;
        } catch (IOException | SMBRuntimeException failed) {
            throw lose();
        } finally {
            sending.decrementAndGet();
        }
    }

    SMB2Packet await(Future<SMB2Packet> pending) throws ShareUnavailableException {
        try {
            SMB2Packet answer = pending.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
            if (SmbStatus.of(answer) == SmbStatus.DROPPED) {
                throw lose();
            }
            return answer;
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw lose();
        } catch (ExecutionException | TimeoutException | SMBRuntimeException failed) {
            throw lose();
        }
    }

    SMB2Packet exchange(SMB2Packet request) throws ShareUnavailableException {
        return await(send(request));
    }

    /** Sends a request whose answer matters only to {@link #settle}. */
    void post(SMB2Packet request) {
        try {
            unawaited.removeIf(Future::isDone);
            unawaited.add(send(request));
        } catch (ShareUnavailableException _) {
            // The server closes the handles of a lost connection.
        }
    }

    /** Waits for all that was posted, since a server may work on requests in any order. */
    void settle() throws ShareUnavailableException {
        for (Future<SMB2Packet> pending : unawaited) {
            await(pending);
        }
    }

    void handleOpened() {
        handles.incrementAndGet();
    }

    void handleClosed() {
        handles.decrementAndGet();
    }

    ShareUnavailableException lose() {
        wire.cut();
        return ShareUnavailableException.outage(
                "The connection to %s was lost.".formatted(root), "This goes on by itself once the server answers.");
    }

    /** Ends a connection that nobody uses, and one whose server takes no more bytes: a socket's write has no time-out. */
    private synchronized void watch() {
        long now = System.nanoTime();
        boolean idle = handles.get() == 0 && Math.min(now - lastSent, now - lastWanted) > IDLE.toNanos();
        if (idle || (sending.get() > 0 && now - lastSent > TIMEOUT.toNanos())) {
            wire.cut();
        } else if (!isLost()) {
            CompletableFuture.delayedExecutor(WATCH_EVERY.toMillis(), TimeUnit.MILLISECONDS)
                    .execute(this::watch);
        }
    }
}
