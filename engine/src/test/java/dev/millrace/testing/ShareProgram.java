package dev.millrace.testing;

import com.hierynomus.msdtyp.AccessMask;
import com.hierynomus.mssmb2.LeaseKey;
import com.hierynomus.mssmb2.SMB2CreateDisposition;
import com.hierynomus.mssmb2.SMB2FileId;
import com.hierynomus.mssmb2.SMB2LockFlag;
import com.hierynomus.mssmb2.SMB2OplockLevel;
import com.hierynomus.mssmb2.SMB2Packet;
import com.hierynomus.mssmb2.SMB2ShareAccess;
import com.hierynomus.mssmb2.SMBApiException;
import com.hierynomus.mssmb2.messages.SMB2Close;
import com.hierynomus.mssmb2.messages.SMB2CreateRequest;
import com.hierynomus.mssmb2.messages.SMB2CreateResponse;
import com.hierynomus.mssmb2.messages.SMB2LockRequest;
import com.hierynomus.mssmb2.messages.SMB2ReadRequest;
import com.hierynomus.mssmb2.messages.SMB2ReadResponse;
import com.hierynomus.mssmb2.messages.SMB2WriteRequest;
import com.hierynomus.mssmb2.messages.create.SMB2LeaseCreateContext;
import com.hierynomus.mssmb2.messages.submodule.SMB2LockElement;
import com.hierynomus.protocol.commons.buffer.Buffer;
import com.hierynomus.smbj.SMBClient;
import com.hierynomus.smbj.SmbConfig;
import com.hierynomus.smbj.auth.AuthenticationContext;
import com.hierynomus.smbj.common.SmbPath;
import com.hierynomus.smbj.connection.Connection;
import com.hierynomus.smbj.connection.LeaseEntry;
import com.hierynomus.smbj.io.ArrayByteChunkProvider;
import com.hierynomus.smbj.session.Session;
import com.hierynomus.smbj.share.DiskShare;
import com.hierynomus.smbj.share.File;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;

/** A legacy program on another machine: an SMB client of its own, which shares no code with our disk. */
public final class ShareProgram implements AutoCloseable {
    private static final long FOXPRO_LOCKS = 0x7FFFFFFEL;
    private static final long SHARING_VIOLATION = 0xC0000043L;
    private static final long WRITE_LEASE = 4;
    private static final long FULL_LEASE = 7;
    private static final int CHUNK = 1 << 16;
    private static final Set<AccessMask> READ_WRITE = Set.of(AccessMask.GENERIC_READ, AccessMask.GENERIC_WRITE);
    private static final Set<SMB2ShareAccess> SHARED =
            Set.of(SMB2ShareAccess.FILE_SHARE_READ, SMB2ShareAccess.FILE_SHARE_WRITE);

    private final Connection connection;
    private final Session session;
    private final DiskShare share;
    private final String folder;

    /** A table in use. Its text is one byte a character. */
    public final class Use implements AutoCloseable {
        private final SMB2FileId id;
        private final List<Runnable> cached = new ArrayList<>();
        private Runnable onClose = () -> {};
        private boolean caching;
        private int headerLength;
        private int recordLength;

        private Use(SMB2FileId id) {
            this.id = id;
        }

        /** As FoxPro's RLOCK(). */
        public boolean lock(long record) {
            return lockBytes(FOXPRO_LOCKS - record, 1);
        }

        public void unlock(long record) {
            unlockBytes(FOXPRO_LOCKS - record, 1);
        }

        public boolean lockBytes(long position, long length) {
            return answerTo(lockRequest(
                            position,
                            length,
                            Set.of(
                                    SMB2LockFlag.SMB2_LOCKFLAG_EXCLUSIVE_LOCK,
                                    SMB2LockFlag.SMB2_LOCKFLAG_FAIL_IMMEDIATELY)))
                    .isSuccess();
        }

        public void unlockBytes(long position, long length) {
            ask(lockRequest(position, length, Set.of(SMB2LockFlag.SMB2_LOCKFLAG_UNLOCK)));
        }

        /** Overwrites a record from an offset, at which 0 is its deletion mark. */
        public void replace(long record, int offset, String text) {
            write(startOf(record) + offset, text.getBytes(StandardCharsets.ISO_8859_1));
        }

        /** Adds a record, given with its deletion mark. */
        public void append(String record) {
            int count = count();
            startOf(1);
            replace(count + 1, 0, record + " ".repeat(recordLength - record.length()) + "\u001a");
            write(4, littleEndian(new byte[4]).putInt(count + 1).array());
        }

        public int count() {
            return littleEndian(read(4, 4)).getInt();
        }

        /** How many writes the server has not seen yet. */
        public synchronized int cachedWrites() {
            return cached.size();
        }

        public synchronized void write(long position, byte[] bytes) {
            Runnable writing = () -> {
                for (int done = 0; done < bytes.length; done += CHUNK) {
                    int length = Math.min(CHUNK, bytes.length - done);
                    ask(new SMB2WriteRequest(
                            connection.getNegotiatedProtocol().getDialect(),
                            id,
                            session.getSessionId(),
                            treeId(),
                            new ArrayByteChunkProvider(bytes, done, length, position + done),
                            length));
                }
            };
            if (caching) {
                cached.add(writing);
            } else {
                writing.run();
            }
        }

        public byte[] read(long position, int length) {
            return ((SMB2ReadResponse) ask(new SMB2ReadRequest(
                            connection.getNegotiatedProtocol().getDialect(),
                            id,
                            session.getSessionId(),
                            treeId(),
                            position,
                            length)))
                    .getData();
        }

        @Override
        public void close() {
            flush();
            ask(new SMB2Close(connection.getNegotiatedProtocol().getDialect(), session.getSessionId(), treeId(), id));
            onClose.run();
        }

        private synchronized void flush() {
            caching = false;
            cached.forEach(Runnable::run);
            cached.clear();
        }

        private long startOf(long record) {
            if (recordLength == 0) {
                ByteBuffer lengths = littleEndian(read(8, 4));
                headerLength = lengths.getShort();
                recordLength = lengths.getShort();
            }
            return headerLength + (record - 1) * recordLength;
        }

        private SMB2Packet lockRequest(long position, long length, Set<SMB2LockFlag> flags) {
            return new SMB2LockRequest(
                    connection.getNegotiatedProtocol().getDialect(),
                    session.getSessionId(),
                    treeId(),
                    (short) 0,
                    0,
                    id,
                    List.of(new SMB2LockElement(position, length, flags)));
        }
    }

    public ShareProgram(SambaServer.Folder place) {
        try {
            connection = new SMBClient(SmbConfig.builder().withEncryptData(true).build())
                    .connect("127.0.0.1", place.server().port());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        session = connection.authenticate(
                new AuthenticationContext(SambaServer.USER, SambaServer.PASSWORD.toCharArray(), ""));
        share = (DiskShare) session.connectShare("data");
        folder = place.name() + "\\";
    }

    /** USE … SHARED. Like Windows, it asks for a lease, but it writes through. */
    public Use use(String file) {
        Use use = useCaching(file);
        use.flush();
        return use;
    }

    /** USE … EXCLUSIVE, or empty if the server refuses that. */
    public Optional<Use> tryExclusive(String file) {
        return tryOpen(file, SMB2CreateDisposition.FILE_OPEN);
    }

    /** As Windows uses a file that nobody else has open: writes stay in its cache until the server asks for them. */
    public Use useCaching(String file) {
        List<Use> opened = new ArrayList<>();
        LeaseEntry lease = new LeaseEntry(LeaseKey.random(), null, FULL_LEASE, file) {
            @Override
            public int invalidateCache() {
                synchronized (opened) {
                    opened.forEach(Use::flush);
                }
                return 0;
            }
        };
        lease.setOwner(session, treeId(), connection.getNegotiatedProtocol().getDialect());
        connection.getLeaseManager().register(lease);
        synchronized (opened) {
            SMB2CreateResponse answer = (SMB2CreateResponse) ask(new SMB2CreateRequest(
                    connection.getNegotiatedProtocol().getDialect(),
                    session.getSessionId(),
                    treeId(),
                    null,
                    READ_WRITE,
                    null,
                    SHARED,
                    SMB2CreateDisposition.FILE_OPEN,
                    null,
                    new SmbPath(share.getSmbPath(), folder + file),
                    SMB2OplockLevel.SMB2_OPLOCK_LEVEL_LEASE,
                    List.of(SMB2LeaseCreateContext.v2(lease.getLeaseKey(), FULL_LEASE, null)
                            .toCreateContext())));
            Use use = new Use(answer.getFileId());
            try {
                use.caching = (answer.getLeaseResponseContext().getLeaseState() & WRITE_LEASE) != 0;
            } catch (Buffer.BufferException e) {
                throw new IllegalStateException(e);
            }
            use.onClose = () -> connection.getLeaseManager().unregister(lease.getLeaseKey());
            opened.add(use);
            return use;
        }
    }

    /** PACK as FoxPro does it: the live records go into a new file, which then takes the old one's name. */
    public void pack(String file) {
        try (Use old = tryExclusive(file).orElseThrow();
                Use packed =
                        tryOpen("pack.tmp", SMB2CreateDisposition.FILE_CREATE).orElseThrow()) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            bytes.writeBytes(old.read(0, (int) old.startOf(1)));
            int live = 0;
            for (int record = 1, count = old.count(); record <= count; record++) {
                byte[] found = old.read(old.startOf(record), old.recordLength);
                if (found[0] != '*') {
                    bytes.writeBytes(found);
                    live++;
                }
            }
            bytes.write(0x1a);
            packed.write(0, littleEndian(bytes.toByteArray()).putInt(4, live).array());
        }
        share.rm(folder + file);
        try (File packed = share.openFile(
                folder + "pack.tmp",
                Set.of(AccessMask.DELETE),
                null,
                Set.of(),
                SMB2CreateDisposition.FILE_OPEN,
                null)) {
            packed.rename(folder + file);
        }
    }

    @Override
    public void close() throws IOException {
        connection.close(true);
    }

    private Optional<Use> tryOpen(String file, SMB2CreateDisposition how) {
        try {
            return Optional.of(new Use(share.openFile(folder + file, READ_WRITE, null, Set.of(), how, null)
                    .getFileId()));
        } catch (SMBApiException refused) {
            if (refused.getStatusCode() != SHARING_VIOLATION) {
                throw refused;
            }
            return Optional.empty();
        }
    }

    private long treeId() {
        return share.getTreeConnect().getTreeId();
    }

    private SMB2Packet ask(SMB2Packet request) {
        SMB2Packet answer = answerTo(request);
        if (!answer.isSuccess()) {
            throw new SMBApiException(answer.getHeader(), "the program's request");
        }
        return answer;
    }

    private SMB2Packet answerTo(SMB2Packet request) {
        try {
            return session.<SMB2Packet>send(request).get();
        } catch (IOException | InterruptedException | ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
