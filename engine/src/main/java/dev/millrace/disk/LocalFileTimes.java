package dev.millrace.disk;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells where every write moves a file's time: on Linux's own disks, in folders that no Samba or NFS server offers.
 * Whatever is not known to be so is not trusted.
 */
final class LocalFileTimes {
    private static final Set<String> LOCAL_FILE_SYSTEMS =
            Set.of("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay");
    private static final Path NFS_EXPORTS = Path.of("/var/lib/nfs/etab");
    private static final Pattern OCTAL_ESCAPE = Pattern.compile("\\\\([0-3][0-7]{2})");
    // A server may start after us, but asking Samba takes a process.
    private static final Duration MAX_AGE = Duration.ofMinutes(5);

    // The kernel stamps files by a clock that moves at least every 10 ms.
    private static final Duration KERNEL_TICK = Duration.ofMillis(12);

    private record Answer(boolean showWrites, long nanoTime) {}

    private static final Map<Path, Answer> BY_FOLDER = new ConcurrentHashMap<>();

    private LocalFileTimes() {}

    static boolean showWrites(Path file) {
        Path folder = file.toAbsolutePath().getParent();
        if (!System.getProperty("os.name", "").equals("Linux") || folder == null) {
            return false;
        }
        long now = System.nanoTime();
        Answer known = BY_FOLDER.get(folder);
        if (known == null || now - known.nanoTime() > MAX_AGE.toNanos()) {
            BY_FOLDER.values().removeIf(old -> now - old.nanoTime() > MAX_AGE.toNanos());
            known = new Answer(isLocalAndUnshared(folder), now);
            BY_FOLDER.put(folder, known);
        }
        return known.showWrites();
    }

    /** See {@link Disk#showsNextWrite}. A time in whole seconds may be that of a file system that keeps no more. */
    static boolean showNextWrite(Path file, Disk.Stamp stamp) {
        Instant written = Instant.EPOCH.plusNanos(stamp.modifiedNanos());
        return stamp.modifiedNanos() % Duration.ofSeconds(1).toNanos() != 0
                && written.plus(KERNEL_TICK).isBefore(Instant.now())
                && showWrites(file);
    }

    /** Whether a folder lies in one of the exports that an NFS server lists, one to a line. */
    static boolean isExported(Path folder, List<String> exports) {
        return exports.stream()
                .map(line -> line.split("\\s", -1)[0])
                .filter(export -> export.startsWith("/"))
                .map(export -> OCTAL_ESCAPE
                        .matcher(export)
                        .replaceAll(escape ->
                                Matcher.quoteReplacement(Character.toString(Integer.parseInt(escape.group(1), 8)))))
                .map(export -> new String(export.getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8))
                .anyMatch(export -> (folder + "/").startsWith(export.endsWith("/") ? export : export + "/"));
    }

    private static boolean isLocalAndUnshared(Path folder) {
        try {
            Path real = folder.toRealPath();
            return LOCAL_FILE_SYSTEMS.contains(Files.getFileStore(real).type())
                    && !(Files.exists(NFS_EXPORTS)
                            && isExported(real, Files.readAllLines(NFS_EXPORTS, StandardCharsets.ISO_8859_1)))
                    && LocalSamba.addressOf(real).isEmpty();
        } catch (IOException unknown) {
            return false;
        }
    }
}
