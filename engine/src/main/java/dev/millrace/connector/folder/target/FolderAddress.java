package dev.millrace.connector.folder.target;

import dev.millrace.api.AddressSetting;
import dev.millrace.catalog.Catalog;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.disk.SharePath;
import dev.millrace.disk.TypedPaths;
import dev.millrace.spi.TargetSpec;
import dev.millrace.xbase.table.TableDialect;
import dev.millrace.xbase.table.files.TableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a folder target is: a path, a {@code file://} address or a dictionary's path, with settings after a {@code ?}.
 *
 * @param dictionary the dictionary that names the tables, if the address is one
 * @param isSource whether the tables are the source's own files, wherever they are, and the folder holds only state
 */
record FolderAddress(Path folder, @Nullable Path dictionary, FolderSettings settings, boolean isSource) {
    private static final Pattern OTHER_URL = Pattern.compile("(?i)[a-z][a-z0-9+.-]+://.*");
    private static final Pattern WINDOWS_ROOT = Pattern.compile("(?i)([a-z]:|\\\\\\\\|//).*");

    static FolderAddress of(Disk disk, TargetSpec spec) throws IOException {
        String address = spec.address().strip();
        Path path = locate(disk, spec.base(), AddressSetting.placeIn(address));
        FolderSettings settings = FolderSettings.in(address);
        boolean isDictionary = path.toString().toLowerCase(Locale.ROOT).endsWith(".add");
        return isDictionary
                ? new FolderAddress(Objects.requireNonNull(path.getParent()), path, settings, false)
                : new FolderAddress(path, null, settings, false);
    }

    /** A table's file, relative to the folder if it lies inside. It need not exist. */
    String fileOf(Disk disk, TableSchema table) throws IOException {
        if (isSource) {
            return Objects.requireNonNull(table.traits().get("origin"), "a captured table names its file");
        }
        Optional<Path> listed =
                dictionary == null ? Optional.empty() : Catalog.tableFile(disk, dictionary, table.name());
        Path file =
                listed.isPresent() ? TableFiles.find(disk, folder, listed.get().toString()) : unlisted(disk, table);
        String origin = table.traits().get("origin");
        if (origin != null && isSameFile(disk, file, TypedPaths.of(origin))) {
            throw Code.TARGET_UNFIT.exception(
                    "The target's table %s is the source's own file, %s.".formatted(table.name(), file),
                    "Choose another folder as the target, or give the table another name there.");
        }
        return (file.startsWith(folder) ? folder.relativize(file) : file)
                .toString()
                .replace('\\', '/');
    }

    private Path unlisted(Disk disk, TableSchema table) throws IOException {
        String extension = "." + TableDialect.forNewTable(table).extension();
        String stored =
                table.traits().getOrDefault("file", table.name() + extension).replace('\\', '/');
        List<String> parts = List.of(stored.split("/", -1));
        // A source may keep a table anywhere. Its copy still belongs in the target folder.
        boolean escapes = stored.startsWith("/") || stored.contains(":") || parts.contains("..");
        String inside = escapes ? parts.getLast() : stored;
        if (!parts.getLast().matches("[^.:\\p{Cntrl}][^:\\p{Cntrl}]*")
                || inside.toLowerCase(Locale.ROOT).contains(".millrace")) {
            throw Code.TARGET_UNFIT.exception(
                    "Table %s has a name that cannot be that of a file in the target.".formatted(table.name()),
                    "Give it another name there, in its article.");
        }
        Path file = TableFiles.find(disk, folder, inside);
        return disk.exists(file) || parts.getLast().contains(".") ? file : disk.locate(folder, inside + extension);
    }

    private static boolean isSameFile(Disk disk, Path one, Path other) throws IOException {
        // We know no login for the source's share. If it is this folder, the note that we leave here shows that.
        if (other instanceof SharePath && !Objects.equals(one.getRoot(), other.getRoot())) {
            return false;
        }
        Optional<String> identity = disk.stat(one).map(Disk.Stamp::identity).filter(id -> !id.equals("null"));
        return one.equals(other.toAbsolutePath().normalize())
                || (identity.isPresent() && identity.equals(disk.stat(other).map(Disk.Stamp::identity)));
    }

    private static Path locate(Disk disk, Path base, String address) throws IOException {
        try {
            String path = TypedPaths.withoutFileScheme(address);
            if (path.isBlank() || (OTHER_URL.matcher(path).matches() && !SharePath.isAddress(path))) {
                throw notAFolder();
            }
            if (WINDOWS_ROOT.matcher(path).matches()
                    && !base.getFileSystem().getSeparator().equals("\\")) {
                throw TypedPaths.onWindows(path);
            }
            return disk.locate(base, path);
        } catch (IllegalArgumentException malformed) {
            throw notAFolder();
        }
    }

    // The address is not quoted, since that of a database may hold a password.
    private static ProblemException notAFolder() {
        return Code.INVALID_ARGUMENT.exception(
                "The target's address is neither a folder nor a kind of database that Millrace knows.",
                "Give a path such as ../branch, file:///srv/branch or ../branch/shop.add.");
    }
}
