package dev.millrace.xbase.table.files;

import dev.millrace.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds tables and their companion files, whatever the letter case of their names. */
public final class TableFiles {
    private static final List<String> EXTENSIONS = List.of("dbf", "adt");

    private TableFiles() {}

    /**
     * The file for a path as a dictionary stores it: with backslashes, in any case, perhaps without its extension.
     * If there is none, the path as it was stored, so that opening it gives an error that names it.
     */
    public static Path find(Disk disk, Path base, String storedPath) throws IOException {
        Path stored = disk.locate(base, storedPath);
        if (!isTable(stored) && !isFile(disk, stored)) {
            for (String extension : EXTENSIONS) {
                Path completed = disk.locate(base, storedPath + "." + extension);
                if (isFile(disk, completed)) {
                    return completed;
                }
            }
        }
        return stored;
    }

    /** The DBF and ADT files directly in a folder, sorted by name. */
    public static List<Path> list(Disk disk, Path folder) throws IOException {
        List<Path> named =
                disk.list(folder).stream().filter(TableFiles::isTable).toList();
        List<Optional<Disk.Stamp>> stamps = disk.stat(named);
        return IntStream.range(0, named.size())
                .filter(i -> stamps.get(i).filter(stamp -> !stamp.folder()).isPresent())
                .mapToObj(named::get)
                .toList();
    }

    /** A file's name without its extension. */
    public static String baseName(Path file) {
        String name = String.valueOf(file.getFileName());
        return name.lastIndexOf('.') > 0 ? name.substring(0, name.lastIndexOf('.')) : name;
    }

    /** The file of a table's name with another extension. One that does not exist follows the case of the table's. */
    public static Path companion(Disk disk, Path table, String extension) throws IOException {
        String base = baseName(table);
        String own = String.valueOf(table.getFileName()).substring(base.length());
        boolean upper = !own.equals(own.toLowerCase(Locale.ROOT));
        String name = base + "." + (upper ? extension.toUpperCase(Locale.ROOT) : extension.toLowerCase(Locale.ROOT));
        return disk.locate(table.toAbsolutePath().resolveSibling(name), "");
    }

    public static boolean hasExtension(Path file, String extension) {
        return String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT).endsWith("." + extension);
    }

    private static boolean isTable(Path file) {
        return EXTENSIONS.stream().anyMatch(extension -> hasExtension(file, extension));
    }

    private static boolean isFile(Disk disk, Path path) throws IOException {
        return disk.stat(path).filter(stamp -> !stamp.folder()).isPresent();
    }
}
