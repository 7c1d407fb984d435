package dev.millrace.xbase.index.survey;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.disk.FileInUseException;
import dev.millrace.xbase.index.file.IndexFileNames;
import dev.millrace.xbase.lock.LockScheme;
import dev.millrace.xbase.table.TableDialect;
import dev.millrace.xbase.table.TableFile;
import dev.millrace.xbase.table.files.TableFiles;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Works out which of a folder's index files belong to which table. Only a CDX or ADI of the table's own name says so
 * itself. Any other goes to the table that its expressions and first keys fit best, and then by the likeness of names.
 */
public final class IndexFinder {
    private static final Set<String> READABLE = Set.of("cdx", "ntx", "adi");
    private static final Set<String> UNREADABLE = Set.of("mdx", "ndx", "idx", "nsx");
    /** Beyond this many, trying each file on each table takes too long, and orders_id.ntx is tried on orders alone. */
    private static final int MAX_TRIED_ON_ALL = 500;

    private final Disk disk;
    private final Map<String, Path> tables = new HashMap<>();
    // By table, the files that bear its name, as orders.cdx and orders_id.ntx do. The rest are under the empty name.
    private final Map<String, List<Path>> named = new HashMap<>();
    private final List<Path> loose = new ArrayList<>();
    private final List<Path> subfolders;
    private final String listing;
    private boolean metUnreadableFile;

    public IndexFinder(Disk disk, Path folder) throws IOException {
        this.disk = disk;
        List<Path> all = disk.list(folder);
        subfolders = all.stream()
                .filter(entry -> !IndexFileNames.of(entry).contains("."))
                .toList();
        List<Path> entries = all.stream()
                .filter(entry -> extension(entry).equals("dbf")
                        || READABLE.contains(extension(entry))
                        || UNREADABLE.contains(extension(entry)))
                .toList();
        entries.stream()
                .filter(entry -> extension(entry).equals("dbf"))
                .forEach(table -> tables.put(IndexFileNames.stem(table), table));
        for (Path entry : entries.stream()
                .filter(entry -> !extension(entry).equals("dbf"))
                .toList()) {
            named.computeIfAbsent(namesake(entry), _ -> new ArrayList<>()).add(entry);
            if (READABLE.contains(extension(entry)) && !isStructural(entry)) {
                loose.add(entry);
            }
        }
        listing = Long.toString(Hashing.xxh3_64().hashCharsToLong(entries.toString()));
        if (loose.size() > MAX_TRIED_ON_ALL) {
            loose.removeIf(file -> !namesake(file).isEmpty());
        }
    }

    /** Changes when a table or index file comes or goes. */
    public String listing() {
        return listing;
    }

    /** The files that can be read, a structural one first. One that may as well be another table's is left out. */
    public List<Path> filesOf(TableFile table) throws IOException {
        return find(table, false);
    }

    /** As {@link #filesOf}, but refuses where a write might leave a file stale. */
    public List<Path> writableFilesOf(TableFile table) throws IOException {
        List<Path> found = find(table, true);
        refuseIndexesInSubfolders(table, found);
        return found;
    }

    /** The names of the files that bear the table's name, and are in a format that cannot be read. */
    List<String> unreadableFilesOf(TableFile table) {
        return named.getOrDefault(IndexFileNames.stem(table.path()), List.of()).stream()
                .filter(file -> UNREADABLE.contains(extension(file)))
                .map(IndexFileNames::of)
                .toList();
    }

    /** In the last search. */
    public boolean metUnreadableFile() {
        return metUnreadableFile;
    }

    private List<Path> find(TableFile table, boolean strict) throws IOException {
        boolean adt = table.layout().dialect() == TableDialect.ADT;
        metUnreadableFile = false;
        for (Path file : strict && !adt ? named.getOrDefault("", List.of()) : List.<Path>of()) {
            if (UNREADABLE.contains(extension(file)) && namesColumnOf(file, table)) {
                refuse(true, file, table, "names one of its columns, and is in a format that cannot be kept up");
            }
        }
        List<Path> found = new ArrayList<>();
        List<Path> candidates = Stream.concat(
                        named.getOrDefault(IndexFileNames.stem(table.path()), List.of()).stream(), loose.stream())
                .filter(file -> adt == extension(file).equals("adi"))
                .distinct()
                .toList();
        for (Path file : candidates) {
            if (UNREADABLE.contains(extension(file))) {
                refuse(strict, file, table, "is in a format that cannot be kept up");
            } else if (isStructural(file)) {
                found.addFirst(file);
            } else if (belongsTo(file, table, strict)) {
                found.add(file);
            }
        }
        return found;
    }

    private boolean namesColumnOf(Path file, TableFile table) throws IOException {
        try {
            return UnreadableIndex.namesColumnOf(disk, file, table.schema());
        } catch (FileInUseException inUse) {
            requireOthers(file, IndexFileNames.stem(table.path()), inUse);
            return false;
        }
    }

    /** Programs often keep their indexes in a subfolder. One that has tables too is taken for a backup or another set. */
    private void refuseIndexesInSubfolders(TableFile table, List<Path> found) throws IOException {
        for (Path subfolder : subfolders) {
            List<Path> entries = entriesOf(subfolder);
            if (entries.stream().anyMatch(entry -> extension(entry).equals("dbf"))) {
                continue;
            }
            for (Path file : entries) {
                if (List.of("cdx", "ntx").contains(extension(file))
                        && !isLinkedFrom(found, file)
                        && belongsTo(file, table, true)) {
                    throw Code.INDEX_NOT_MAINTAINABLE.exception(
                            "Table %s is not written, because its index %s lies in another folder."
                                    .formatted(table.schema().name(), file),
                            "Put a symbolic link to it beside the table, or remove it if no program uses it.");
                }
            }
        }
    }

    private List<Path> entriesOf(Path subfolder) throws IOException {
        try {
            return disk.stat(subfolder).map(Disk.Stamp::folder).orElse(false) ? disk.list(subfolder) : List.of();
        } catch (AccessDeniedException | NoSuchFileException _) {
            return List.of();
        }
    }

    private boolean isLinkedFrom(List<Path> links, Path file) throws IOException {
        for (Path link : links) {
            if (disk.followLinks(link).equals(disk.followLinks(file))) {
                return true;
            }
        }
        return false;
    }

    private boolean belongsTo(Path file, TableFile table, boolean strict) throws IOException {
        String stem = IndexFileNames.stem(table.path());
        boolean namedAfter = namesake(file).equals(stem);
        IndexMatch own;
        try {
            own = IndexMatch.of(disk, file, table, namedAfter);
        } catch (FileInUseException inUse) {
            requireOthers(file, stem, inUse);
            return false;
        }
        if (own.fit() == IndexMatch.Fit.UNREADABLE) {
            metUnreadableFile = true;
            return namedAfter || (namesake(file).isEmpty() && own.likeness() == stem.length());
        }
        if (own.fit() == IndexMatch.Fit.NONE
                || (namedAfter && (own.fit() == IndexMatch.Fit.KEYS || !loose.contains(file)))) {
            return own.fit() != IndexMatch.Fit.NONE;
        }
        String equal = "";
        for (Map.Entry<String, Path> rival : tables.entrySet()) {
            int compared = rival.getKey().equals(stem) ? 1 : compareWithRival(own, file, rival.getValue());
            if (compared < 0) {
                return false;
            }
            equal = compared == 0 ? IndexFileNames.of(rival.getValue()) : equal;
        }
        if (!equal.isEmpty()) {
            refuse(strict, file, table, "may belong to it or to " + equal);
        }
        return equal.isEmpty();
    }

    /**
     * Windows shows nothing of a file that a program has exclusively. Such an index is passed over if it bears another
     * table's name, or if a program has another table exclusively, as for a reindex. Any other may be ours, and we wait.
     */
    private void requireOthers(Path file, String stem, FileInUseException inUse) throws IOException {
        metUnreadableFile = true;
        if (namesake(file).equals(stem) || (namesake(file).isEmpty() && !isAnotherTableInUse(file, stem))) {
            throw LockScheme.failure("read", "index " + IndexFileNames.of(file), inUse);
        }
    }

    private boolean isAnotherTableInUse(Path index, String stem) throws IOException {
        for (Map.Entry<String, Path> other : tables.entrySet()) {
            if (!other.getKey().equals(stem)
                    && IndexMatch.likeness(other.getKey(), index) >= IndexMatch.likeness(stem, index)
                    && isTable(other.getValue())) {
                try (DiskFile _ = disk.open(other.getValue(), Disk.Access.READ)) {
                    // It opens, so no program has it exclusively.
                } catch (FileInUseException _) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Positive if an index fits its table better than it fits the rival. */
    private int compareWithRival(IndexMatch own, Path file, Path rival) throws IOException {
        if (!isTable(rival)) {
            return 1;
        }
        String name = IndexFileNames.stem(rival);
        boolean namedAfter = namesake(file).equals(name);
        try (TableFile table = TableFile.open(disk, rival, Disk.Access.READ, TableFiles.baseName(rival), "")) {
            return own.compareTo(IndexMatch.of(disk, file, table, namedAfter));
        } catch (ProblemException unreadable) {
            if (unreadable.code() != Code.TABLE_LOCKED) {
                return 1;
            }
            // Only names can speak for a rival that a program has exclusively. Where they say nothing, we wait.
            metUnreadableFile = true;
            int likeness = IndexMatch.likeness(name, file);
            if (namedAfter || (!own.namedAfter() && likeness > own.likeness())) {
                return -1;
            }
            if (own.namedAfter() || own.likeness() > likeness) {
                return 1;
            }
            throw unreadable;
        }
    }

    /** The folder in which a table's rewrite is drafted ends in the table's name. */
    private boolean isTable(Path path) throws IOException {
        return !disk.stat(path).map(Disk.Stamp::folder).orElse(true);
    }

    private static void refuse(boolean strict, Path file, TableFile table, String reason) {
        if (strict) {
            throw Code.INDEX_NOT_MAINTAINABLE.exception(
                    "Table %s is not written, because index %s %s."
                            .formatted(table.schema().name(), IndexFileNames.of(file), reason),
                    "Move files that no program uses out of the folder, or choose another target.");
        }
    }

    private boolean isStructural(Path file) {
        return extension(file).equals("adi")
                || (extension(file).equals("cdx") && tables.containsKey(IndexFileNames.stem(file)));
    }

    /** The table with the longest name that is the file's, or is followed in it by an underscore. Empty if none. */
    private String namesake(Path file) {
        String name = IndexFileNames.stem(file);
        while (!name.isEmpty() && !tables.containsKey(name) && !extension(file).equals("adi")) {
            name = name.substring(0, Math.max(0, name.lastIndexOf('_')));
        }
        return name;
    }

    private static String extension(Path file) {
        return IndexFileNames.extension(IndexFileNames.of(file));
    }
}
