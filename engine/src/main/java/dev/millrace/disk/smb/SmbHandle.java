package dev.millrace.disk.smb;

import com.hierynomus.msdtyp.AccessMask;
import com.hierynomus.msdtyp.SecurityInformation;
import com.hierynomus.msfscc.FileInformationClass;
import com.hierynomus.mssmb2.SMB2CreateDisposition;
import com.hierynomus.mssmb2.SMB2CreateOptions;
import com.hierynomus.mssmb2.SMB2FileId;
import com.hierynomus.mssmb2.SMB2ImpersonationLevel;
import com.hierynomus.mssmb2.SMB2LockFlag;
import com.hierynomus.mssmb2.SMB2OplockLevel;
import com.hierynomus.mssmb2.SMB2Packet;
import com.hierynomus.mssmb2.SMB2ShareAccess;
import com.hierynomus.mssmb2.messages.SMB2Close;
import com.hierynomus.mssmb2.messages.SMB2CreateRequest;
import com.hierynomus.mssmb2.messages.SMB2CreateResponse;
import com.hierynomus.mssmb2.messages.SMB2Flush;
import com.hierynomus.mssmb2.messages.SMB2LockRequest;
import com.hierynomus.mssmb2.messages.SMB2QueryDirectoryRequest;
import com.hierynomus.mssmb2.messages.SMB2QueryInfoRequest;
import com.hierynomus.mssmb2.messages.SMB2QueryInfoRequest.SMB2QueryInfoType;
import com.hierynomus.mssmb2.messages.SMB2QueryInfoResponse;
import com.hierynomus.mssmb2.messages.SMB2ReadRequest;
import com.hierynomus.mssmb2.messages.SMB2SetInfoRequest;
import com.hierynomus.mssmb2.messages.SMB2SetInfoRequest.SMB2InfoType;
import com.hierynomus.mssmb2.messages.SMB2WriteRequest;
import com.hierynomus.mssmb2.messages.create.SMB2CreateContext;
import com.hierynomus.mssmb2.messages.submodule.SMB2LockElement;
import com.hierynomus.smbj.io.ArrayByteChunkProvider;
import dev.millrace.disk.DiskFile;
import dev.millrace.disk.SharePath;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A file or folder that is open on a server, and the requests that can be made of it. */
final class SmbHandle implements AutoCloseable {
    private static final byte[] FILE_ID = "QFid".getBytes(StandardCharsets.US_ASCII);
    /** As an xBase program shares a table. A program that would delete or rename it thus breaks our lease. */
    private static final Set<SMB2ShareAccess> SHARED =
            Set.of(SMB2ShareAccess.FILE_SHARE_READ, SMB2ShareAccess.FILE_SHARE_WRITE);

    private static final Set<AccessMask> READ_WRITE = Set.of(AccessMask.GENERIC_READ, AccessMask.GENERIC_WRITE);

    /** What a handle is opened for. */
    record Purpose(
            Set<AccessMask> access,
            Set<SMB2ShareAccess> others,
            SMB2CreateDisposition disposition,
            Set<SMB2CreateOptions> options) {
        static final Purpose READ = file(Set.of(AccessMask.GENERIC_READ), SHARED, SMB2CreateDisposition.FILE_OPEN);
        static final Purpose WRITE = file(READ_WRITE, SHARED, SMB2CreateDisposition.FILE_OPEN);
        static final Purpose CREATE = file(READ_WRITE, SHARED, SMB2CreateDisposition.FILE_OPEN_IF);
        static final Purpose EXCLUSIVE = file(READ_WRITE, Set.of(), SMB2CreateDisposition.FILE_OPEN);
        static final Purpose LIST = folder(AccessMask.FILE_LIST_DIRECTORY, SMB2CreateDisposition.FILE_OPEN);
        static final Purpose SYNC_FOLDER = folder(AccessMask.FILE_ADD_FILE, SMB2CreateDisposition.FILE_OPEN);
        static final Purpose MAKE_FOLDER = folder(AccessMask.FILE_READ_ATTRIBUTES, SMB2CreateDisposition.FILE_OPEN_IF);

        /** For something other than the bytes of a file or the entries of a folder. */
        static Purpose of(AccessMask... access) {
            return new Purpose(Set.of(access), SMB2ShareAccess.ALL, SMB2CreateDisposition.FILE_OPEN, Set.of());
        }

        private static Purpose file(Set<AccessMask> access, Set<SMB2ShareAccess> others, SMB2CreateDisposition how) {
            return new Purpose(access, others, how, Set.of(SMB2CreateOptions.FILE_NON_DIRECTORY_FILE));
        }

        private static Purpose folder(AccessMask access, SMB2CreateDisposition how) {
            return new Purpose(Set.of(access), SMB2ShareAccess.ALL, how, Set.of(SMB2CreateOptions.FILE_DIRECTORY_FILE));
        }
    }

    final SmbConnection connection;
    final SharePath path;
    final SMB2CreateResponse opened;
    private final SMB2FileId id;
    private final AtomicBoolean closed = new AtomicBoolean();

    /** Throws unless {@code answer}, to an {@link #openRequest}, is a success. */
    SmbHandle(SmbConnection connection, SharePath path, SMB2Packet answer) throws IOException {
        this.connection = connection;
        this.path = path;
        this.opened = (SMB2CreateResponse) SmbStatus.require(answer, path);
        this.id = opened.getFileId();
        connection.handleOpened();
    }

    static SmbHandle open(SmbConnection connection, SharePath path, Purpose purpose) throws IOException {
        return new SmbHandle(connection, path, connection.exchange(openRequest(connection, path, purpose, null)));
    }

    static SMB2Packet openRequest(
            SmbConnection connection, SharePath path, Purpose purpose, @Nullable SMB2CreateContext lease) {
        List<SMB2CreateContext> contexts = new ArrayList<>(List.of(new SMB2CreateContext(FILE_ID, null)));
        if (lease != null) {
            contexts.add(lease);
        }
        return new SMB2CreateRequest(
                connection.dialect(),
                connection.sessionId(),
                connection.treeId(),
                SMB2ImpersonationLevel.Impersonation,
                purpose.access(),
                null,
                purpose.others(),
                purpose.disposition(),
                purpose.options(),
                connection.pathOf(path),
                lease == null ? SMB2OplockLevel.SMB2_OPLOCK_LEVEL_NONE : SMB2OplockLevel.SMB2_OPLOCK_LEVEL_LEASE,
                contexts);
    }

    /** The file's number on its volume, or 0 if the server has none. */
    long fileId() {
        return opened.getCreateContexts().stream()
                .filter(context -> Arrays.equals(context.getName(), FILE_ID) && context.getData().length >= Long.BYTES)
                .mapToLong(context -> littleEndian(context.getData()).getLong())
                .findFirst()
                .orElse(0);
    }

    SMB2Packet read(long position, int length) {
        return new SMB2ReadRequest(
                connection.dialect(), id, connection.sessionId(), connection.treeId(), position, length);
    }

    SMB2Packet write(long position, byte[] bytes, int from, int length) {
        return new SMB2WriteRequest(
                connection.dialect(),
                id,
                connection.sessionId(),
                connection.treeId(),
                new ArrayByteChunkProvider(bytes, from, length, position),
                length);
    }

    SMB2Packet flush() {
        return new SMB2Flush(connection.dialect(), id, connection.sessionId(), connection.treeId());
    }

    /** With sequence 0: smbj's own numbering fails at a handle's 17th request. */
    SMB2Packet lock(List<DiskFile.Span> spans, Set<SMB2LockFlag> flags) {
        return new SMB2LockRequest(
                connection.dialect(),
                connection.sessionId(),
                connection.treeId(),
                (short) 0,
                0,
                id,
                spans.stream()
                        .map(span -> new SMB2LockElement(span.position(), span.length(), flags))
                        .toList());
    }

    /** The next entries of a folder that match a pattern. */
    SMB2Packet entries(String pattern, int bytes) {
        return new SMB2QueryDirectoryRequest(
                connection.dialect(),
                connection.sessionId(),
                connection.treeId(),
                id,
                FileInformationClass.FileIdBothDirectoryInformation,
                Set.of(),
                0,
                pattern,
                bytes);
    }

    SMB2Packet query(FileInformationClass what) {
        return query(SMB2QueryInfoType.SMB2_0_INFO_FILE, what, null);
    }

    SMB2Packet queryRights(Set<SecurityInformation> parts) {
        return query(SMB2QueryInfoType.SMB2_0_INFO_SECURITY, null, parts);
    }

    /** What a query has found. */
    ByteBuffer found(SMB2Packet answer) throws IOException {
        return littleEndian(((SMB2QueryInfoResponse) SmbStatus.require(answer, path)).getOutputBuffer());
    }

    SMB2Packet set(FileInformationClass what, byte[] value) {
        return set(SMB2InfoType.SMB2_0_INFO_FILE, what, null, value);
    }

    SMB2Packet setRights(Set<SecurityInformation> parts, byte[] descriptor) {
        return set(SMB2InfoType.SMB2_0_INFO_SECURITY, null, parts, descriptor);
    }

    /** Makes a request, which must succeed. */
    void perform(SMB2Packet request) throws IOException {
        SmbStatus.require(connection.exchange(request), path);
    }

    /** Does not wait for the server, unless the connection is then {@linkplain SmbConnection#settle settled}. */
    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            connection.post(new SMB2Close(connection.dialect(), connection.sessionId(), connection.treeId(), id));
            connection.handleClosed();
        }
    }

    static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private SMB2Packet query(
            SMB2QueryInfoType type, @Nullable FileInformationClass what, @Nullable Set<SecurityInformation> parts) {
        return new SMB2QueryInfoRequest(
                connection.dialect(), connection.sessionId(), connection.treeId(), id, type, what, null, null, parts);
    }

    private SMB2Packet set(
            SMB2InfoType type,
            @Nullable FileInformationClass what,
            @Nullable Set<SecurityInformation> parts,
            byte[] value) {
        return new SMB2SetInfoRequest(
                connection.dialect(), connection.sessionId(), connection.treeId(), type, id, what, parts, value);
    }
}
