package dev.millrace.disk.smb;

import com.hierynomus.msdtyp.AccessMask;
import com.hierynomus.msdtyp.SecurityInformation;
import com.hierynomus.msfscc.FileInformationClass;
import com.hierynomus.mssmb2.SMB2Packet;
import dev.millrace.disk.SharePath;
import dev.millrace.disk.smb.SmbHandle.Purpose;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** Makes, renames and deletes what is on a share, and copies its rights. */
final class SmbNames {
    /** A server replaces no file that is open, and a reader or a virus scanner has one open for a moment at a time. */
    private static final int RENAME_ATTEMPTS = 20;

    private static final Duration RENAME_PAUSE = Duration.ofMillis(25);
    private static final int RENAME_HEADER = 20;
    private static final Set<SecurityInformation> ACCESS_LIST = Set.of(SecurityInformation.DACL_SECURITY_INFORMATION);
    private static final Set<SecurityInformation> ALL_RIGHTS = Set.of(
            SecurityInformation.OWNER_SECURITY_INFORMATION,
            SecurityInformation.GROUP_SECURITY_INFORMATION,
            SecurityInformation.DACL_SECURITY_INFORMATION);

    private final SmbConnection connection;

    SmbNames(SmbConnection connection) {
        this.connection = connection;
    }

    void createFolder(SharePath folder) throws IOException {
        SharePath parent = folder.getParent();
        if (parent == null) {
            return;
        }
        try {
            SmbHandle.open(connection, folder, Purpose.LIST).close();
        } catch (NoSuchFileException absent) {
            createFolder(parent);
            SmbHandle.open(connection, folder, Purpose.MAKE_FOLDER).close();
            syncFolder(parent);
        }
    }

    void syncFolder(SharePath folder) throws IOException {
        try (SmbHandle handle = SmbHandle.open(connection, folder, Purpose.SYNC_FOLDER)) {
            SMB2Packet answer = connection.exchange(handle.flush());
            // Such a server journals names by itself, or cannot be made to.
            if (SmbStatus.of(answer) != SmbStatus.NOT_SUPPORTED) {
                SmbStatus.require(answer, folder);
            }
        }
    }

    void delete(SharePath path) throws IOException {
        connection.settle();
        try (SmbHandle handle = SmbHandle.open(connection, path, Purpose.of(AccessMask.DELETE))) {
            handle.perform(handle.set(FileInformationClass.FileDispositionInformation, new byte[] {1}));
        } catch (NoSuchFileException _) {
            // It is as wanted.
        }
        connection.settle();
    }

    /**
     * {@code replaced} are our own handles on the file that has the new name. They are closed right before the rename,
     * with no round trip in which a program could write to that file.
     */
    void rename(SharePath from, SharePath to, List<WritingHandle> replaced) throws IOException {
        byte[] name = to.inShare().getBytes(StandardCharsets.UTF_16LE);
        byte[] replacing = SmbHandle.littleEndian(new byte[RENAME_HEADER + name.length + 2])
                .put(0, (byte) 1)
                .putInt(RENAME_HEADER - Integer.BYTES, name.length)
                .put(RENAME_HEADER, name)
                .array();
        connection.settle();
        try (SmbHandle handle = SmbHandle.open(connection, from, Purpose.of(AccessMask.DELETE))) {
            replaced.forEach(WritingHandle::release);
            for (int attempt = 1; ; attempt++) {
                SMB2Packet answer =
                        connection.exchange(handle.set(FileInformationClass.FileRenameInformation, replacing));
                SmbStatus status = SmbStatus.of(answer);
                // Whoever has opened a table since we let go of it may write, so then there is no waiting.
                int attempts = replaced.isEmpty() ? RENAME_ATTEMPTS : 2;
                if (attempt == attempts || (status != SmbStatus.DENIED && status != SmbStatus.IN_USE)) {
                    SmbStatus.require(answer, to);
                    break;
                } else if (replaced.isEmpty()) {
                    LockSupport.parkNanos(RENAME_PAUSE.toNanos());
                }
            }
        }
        connection.settle();
    }

    /** Only an administrator may give a file away. The access list alone still lets the same people in. */
    boolean copyRights(SharePath from, SharePath to) throws IOException {
        byte[] descriptor;
        try (SmbHandle handle = SmbHandle.open(connection, from, Purpose.of(AccessMask.READ_CONTROL))) {
            descriptor = handle.found(connection.exchange(handle.queryRights(ALL_RIGHTS)))
                    .array();
        }
        return trySet(to, ALL_RIGHTS, descriptor, Purpose.of(AccessMask.WRITE_DAC, AccessMask.WRITE_OWNER))
                || trySet(to, ACCESS_LIST, descriptor, Purpose.of(AccessMask.WRITE_DAC));
    }

    private boolean trySet(SharePath path, Set<SecurityInformation> parts, byte[] descriptor, Purpose purpose)
            throws IOException {
        try (SmbHandle handle = SmbHandle.open(connection, path, purpose)) {
            return SmbStatus.of(connection.exchange(handle.setRights(parts, descriptor))) == SmbStatus.SUCCESS;
        } catch (AccessDeniedException denied) {
            return false;
        }
    }
}
