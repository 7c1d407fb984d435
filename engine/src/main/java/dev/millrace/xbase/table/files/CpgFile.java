package dev.millrace.xbase.table.files;

import dev.millrace.change.Code;
import dev.millrace.change.CodePages;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.disk.SharePath;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;

/** The {@code .cpg} file in which GIS programs and exporters name the code page of the table beside it. */
public record CpgFile(Path path, String text) {
    private static final String EXTENSION = "cpg";
    private static final int MAX_BYTES = 64;
    private static final int MAX_FOLDERS = 256;

    // Most tables have no such file, which only a listing of the folder can tell, and they are opened for each look.
    private static final Map<Disk, Map<Path, Listing>> LISTINGS = Collections.synchronizedMap(new WeakHashMap<>());

    /** The {@code .cpg} files of a folder, by lower-case name, for as long as it has this stamp. */
    private record Listing(Optional<Disk.Stamp> stamp, Map<String, Path> files) {}

    /** Empty if the table has none, or one that only refers to the code page of whichever machine reads it. */
    public static Optional<CpgFile> beside(Disk disk, Path table) throws IOException {
        Optional<Path> path = find(disk, table);
        if (path.isEmpty()) {
            return Optional.empty();
        }
        try (DiskFile file = disk.open(path.get(), Disk.Access.READ)) {
            byte[] bytes = file.read(0, (int) Math.min(file.size(), MAX_BYTES));
            // Dropping all but printable ASCII also drops a byte order mark, line ends and an end mark.
            String text = new String(bytes, StandardCharsets.ISO_8859_1)
                    .replaceAll("[^ -~]", "")
                    .strip();
            return text.matches("(?i)|system|ansi|oem|ldid/0")
                    ? Optional.empty()
                    : Optional.of(new CpgFile(path.get(), text));
        }
    }

    /** Gives a new table the file that its source has. One that a deleted table left behind would misstate it. */
    public static void write(Disk disk, Path table, TableSchema schema) throws IOException {
        Optional<Path> old = find(disk, table);
        String text = schema.traits().get(CodePages.CPG_TRAIT);
        if (text != null && !schema.charset().isEmpty()) {
            String charset = CodePages.canonical(schema.charset());
            // Other programs know the source's own name for it, which a setting may have overruled.
            String stated = charsetOf(text).equals(charset) ? text : charset;
            disk.replace(
                    old.isPresent() ? old.get() : TableFiles.companion(disk, table, EXTENSION),
                    stated.getBytes(StandardCharsets.US_ASCII));
        } else if (old.isPresent()) {
            disk.delete(old.get());
        }
    }

    /** Empty if the text names no code page that we know. */
    public String charset() {
        return charsetOf(text);
    }

    public String requireCharset(String table) {
        if (charset().isEmpty()) {
            throw Code.UNKNOWN_CODE_PAGE.exception(
                    "The file %s names no code page that table %s can have.".formatted(path, table),
                    "Correct the file, or set the table's encoding, as with --encoding %s=windows-1252."
                            .formatted(table));
        }
        return charset();
    }

    private static String charsetOf(String text) {
        if (text.matches("(?i)ldid/\\d{1,3}")) {
            return CodePageMarks.charset(Integer.parseInt(text.substring("ldid/".length())));
        }
        try {
            return CodePages.canonical(text);
        } catch (ProblemException unknown) {
            return "";
        }
    }

    private static Optional<Path> find(Disk disk, Path table) throws IOException {
        Path usual = table.toAbsolutePath().resolveSibling(TableFiles.baseName(table) + "." + EXTENSION);
        if (disk.exists(usual)) {
            return Optional.of(usual);
        }
        if (usual instanceof SharePath) {
            // The server ignores letter case by itself.
            return Optional.empty();
        }
        Path listed =
                listing(disk, Objects.requireNonNull(usual.getParent())).files().get(lowerCaseName(usual));
        return listed != null && disk.exists(listed) ? Optional.of(listed) : Optional.empty();
    }

    private static Listing listing(Disk disk, Path folder) throws IOException {
        Map<Path, Listing> known = LISTINGS.computeIfAbsent(disk, _ -> new ConcurrentHashMap<>());
        Optional<Disk.Stamp> stamp = disk.stat(folder);
        Listing listing = known.get(folder);
        if (listing == null || !listing.stamp().equals(stamp)) {
            Map<String, Path> files = new HashMap<>();
            for (Path entry : disk.list(folder)) {
                if (TableFiles.hasExtension(entry, EXTENSION)) {
                    files.putIfAbsent(lowerCaseName(entry), entry);
                }
            }
            listing = new Listing(stamp, files);
            if (known.size() >= MAX_FOLDERS) {
                known.clear();
            }
            known.put(folder, listing);
        }
        return listing;
    }

    private static String lowerCaseName(Path file) {
        return String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
    }
}
