package dev.millrace.disk.smb;

import com.hierynomus.msdtyp.AccessMask;
import com.hierynomus.msdtyp.FileTime;
import com.hierynomus.msfscc.FileAttributes;
import com.hierynomus.msfscc.FileInformationClass;
import com.hierynomus.msfscc.fileinformation.FileIdBothDirectoryInformation;
import com.hierynomus.msfscc.fileinformation.FileInformationFactory;
import com.hierynomus.mssmb2.SMB2Packet;
import com.hierynomus.mssmb2.messages.SMB2QueryDirectoryResponse;
import dev.millrace.disk.Disk.Stamp;
import dev.millrace.disk.SharePath;
import dev.millrace.disk.smb.SmbHandle.Purpose;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;

/**
 * Learns of files from their folders. A handle on the file itself, even one for its attributes, would keep a program from
 * deleting it and giving its name to another, as PACK does.
 */
final class SmbFolders {
    /** For more files of one folder than this, its whole listing is cheaper. */
    private static final int NAMES_ASKED_SINGLY = 16;

    private static final int NAMES_PER_ROUND = 64;
    private static final int LISTING_BYTES = 1 << 20;
    private static final int ENTRY_BYTES = 4096;
    private static final int END_OF_FILE_OFFSET = 8;
    private static final Pattern WILDCARD = Pattern.compile("[*?<>\"]");

    private final SmbConnection connection;

    SmbFolders(SmbConnection connection) {
        this.connection = connection;
    }

    /** A folder's entries by name. */
    Map<String, Stamp> list(SharePath folder) throws IOException {
        Map<String, Stamp> entries = new TreeMap<>();
        int bytes = Math.min(LISTING_BYTES, connection.protocol().getMaxTransactSize());
        try (SmbHandle handle = SmbHandle.open(connection, folder, Purpose.LIST)) {
            Map<String, Stamp> some;
            do {
                some = entriesIn(connection.exchange(handle.entries("*", bytes)), folder);
                entries.putAll(some);
            } while (!some.isEmpty());
        }
        entries.remove(".");
        entries.remove("..");
        return entries;
    }

    /** Those of the paths that exist. */
    Map<SharePath, Stamp> stat(List<SharePath> paths) throws IOException {
        Map<SharePath, Stamp> found = new HashMap<>();
        List<SharePath> singly = new ArrayList<>();
        for (SharePath root :
                paths.stream().filter(path -> path.getParent() == null).toList()) {
            statByOpening(root, found);
        }
        for (Map.Entry<SharePath, List<SharePath>> folder : paths.stream()
                .filter(path -> path.getParent() != null
                        && !WILDCARD.matcher(nameOf(path)).find())
                .distinct()
                .collect(Collectors.groupingBy(SmbFolders::parentOf))
                .entrySet()) {
            if (folder.getValue().size() <= NAMES_ASKED_SINGLY || !statByListing(folder.getKey(), found)) {
                singly.addAll(folder.getValue());
            }
        }
        for (List<SharePath> some :
                singly.stream().gather(Gatherers.windowFixed(NAMES_PER_ROUND)).toList()) {
            statByName(some, found);
        }
        return found;
    }

    private boolean statByListing(SharePath folder, Map<SharePath, Stamp> found) throws IOException {
        try {
            list(folder).forEach((name, stamp) -> found.put(folder.resolve(name), stamp));
            return true;
        } catch (NoSuchFileException | AccessDeniedException unlisted) {
            return false;
        }
    }

    /** Each has a handle of its own on its folder, since a handle serves one search at a time. */
    private void statByName(List<SharePath> paths, Map<SharePath, Stamp> found) throws IOException {
        List<Future<SMB2Packet>> opens = new ArrayList<>();
        for (SharePath path : paths) {
            opens.add(connection.send(SmbHandle.openRequest(connection, parentOf(path), Purpose.LIST, null)));
        }
        Map<SharePath, Future<SMB2Packet>> searches = new LinkedHashMap<>();
        List<SmbHandle> handles = new ArrayList<>();
        List<SharePath> unlisted = new ArrayList<>();
        try {
            for (int i = 0; i < paths.size(); i++) {
                SharePath path = paths.get(i);
                SMB2Packet answer = connection.await(opens.get(i));
                if (SmbStatus.of(answer) == SmbStatus.SUCCESS) {
                    handles.add(new SmbHandle(connection, parentOf(path), answer));
                    searches.put(path, connection.send(handles.getLast().entries(nameOf(path), ENTRY_BYTES)));
                } else if (SmbStatus.of(answer) != SmbStatus.ABSENT) {
                    unlisted.add(path);
                }
            }
            for (Map.Entry<SharePath, Future<SMB2Packet>> search : searches.entrySet()) {
                entriesIn(connection.await(search.getValue()), search.getKey())
                        .values()
                        .forEach(stamp -> found.put(search.getKey(), stamp));
            }
        } finally {
            handles.forEach(SmbHandle::close);
        }
        for (SharePath path : unlisted) {
            statByOpening(path, found);
        }
    }

    /** For a share's root, and below a folder that we may pass through but not list. */
    private void statByOpening(SharePath path, Map<SharePath, Stamp> found) throws IOException {
        try (SmbHandle handle = SmbHandle.open(connection, path, Purpose.of(AccessMask.FILE_READ_ATTRIBUTES))) {
            ByteBuffer sizes =
                    handle.found(connection.exchange(handle.query(FileInformationClass.FileStandardInformation)));
            found.put(
                    path,
                    stamp(
                            sizes.getLong(END_OF_FILE_OFFSET),
                            handle.opened.getLastWriteTime(),
                            handle.fileId(),
                            handle.opened.getFileAttributes().contains(FileAttributes.FILE_ATTRIBUTE_DIRECTORY)));
        } catch (NoSuchFileException _) {
            // It is left out.
        }
    }

    private Map<String, Stamp> entriesIn(SMB2Packet answer, SharePath path) throws IOException {
        Map<String, Stamp> entries = new HashMap<>();
        SmbStatus status = SmbStatus.of(answer);
        if (status != SmbStatus.END && status != SmbStatus.ABSENT && status != SmbStatus.BAD_NAME) {
            for (FileIdBothDirectoryInformation entry : FileInformationFactory.parseFileInformationList(
                    ((SMB2QueryDirectoryResponse) SmbStatus.require(answer, path)).getOutputBuffer(),
                    FileInformationFactory.getDecoder(FileIdBothDirectoryInformation.class))) {
                entries.put(
                        entry.getFileName(),
                        stamp(
                                entry.getEndOfFile(),
                                entry.getLastWriteTime(),
                                entry.getFileId(),
                                (entry.getFileAttributes() & FileAttributes.FILE_ATTRIBUTE_DIRECTORY.getValue()) != 0));
            }
        }
        return entries;
    }

    private Stamp stamp(long size, FileTime written, long fileId, boolean folder) {
        return new Stamp(size, written.toEpoch(TimeUnit.NANOSECONDS), connection.identityOf(fileId), folder);
    }

    private static SharePath parentOf(SharePath path) {
        return Objects.requireNonNull(path.getParent());
    }

    private static String nameOf(SharePath path) {
        String inShare = path.inShare();
        return inShare.substring(inShare.lastIndexOf('\\') + 1);
    }
}
