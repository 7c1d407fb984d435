package dev.millrace.connector.folder.source;

import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.container.Containers;
import dev.millrace.xbase.table.files.TableFiles;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The tables in a folder and below it, the shallower first. A table in a subfolder is named after its path, as in
 * {@code 2024_sales}, whether or not another folder has its like. No rows are read.
 *
 * @param tables the files by name
 */
public record FolderListing(Path folder, Map<String, Path> tables, List<LeftOut> leftOut) {
    /** Folders with these names tell no table from another. */
    private static final Pattern PLAIN_FOLDER = Pattern.compile("(?i)data|dbfs?|tables");

    /** Hidden folders, and our own. */
    private static final Pattern SKIPPED = Pattern.compile("(?s)\\..*|.*\\.millrace");

    /** A file that is not copied unless it is asked for, with the name that it would then have. */
    public record LeftOut(String name, Path file, String reason) {}

    /** The folder that a source stands for: itself, or the one in which a container lies. */
    public static Path folderOf(Disk disk, Path source) {
        Path absolute = source.toAbsolutePath().normalize();
        return Containers.isContainer(absolute)
                        && stampOf(disk, absolute)
                                .filter(stamp -> !stamp.folder())
                                .isPresent()
                ? Objects.requireNonNull(absolute.getParent())
                : absolute;
    }

    public static boolean isFolder(Disk disk, Path path) {
        return stampOf(disk, path).filter(Disk.Stamp::folder).isPresent();
    }

    /**
     * Lists a folder, or the tables of a container.
     *
     * @param named the files that have been taken in before, which stay and keep their names
     */
    public static FolderListing of(Disk disk, Path source, Map<Path, String> named) {
        Path top = folderOf(disk, source);
        List<Path> files;
        try {
            files = files(disk, top);
        } catch (IOException e) {
            throw ProblemException.io("list the tables in " + top, e);
        }
        Function<Path, Optional<String>> reasons =
                top.equals(source.toAbsolutePath().normalize())
                        ? new WorkFiles(disk, top, files)::reasonFor
                        : outside(disk, source.toAbsolutePath().normalize());
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        taken.addAll(named.values());
        Map<String, Path> tables = new LinkedHashMap<>();
        Map<Path, String> unwanted = new LinkedHashMap<>();
        for (Path file : files) {
            if (named.containsKey(file)) {
                tables.put(named.get(file), file);
            } else {
                reasons.apply(file)
                        .ifPresentOrElse(
                                reason -> unwanted.put(file, reason),
                                () -> tables.put(freeName(top.relativize(file), taken), file));
            }
        }
        List<LeftOut> leftOut = new ArrayList<>();
        unwanted.forEach(
                (file, reason) -> leftOut.add(new LeftOut(freeName(top.relativize(file), taken), file, reason)));
        return new FolderListing(top, Collections.unmodifiableMap(tables), List.copyOf(leftOut));
    }

    private static Optional<Disk.Stamp> stampOf(Disk disk, Path path) {
        try {
            return disk.stat(path);
        } catch (IOException e) {
            throw ProblemException.io("find " + path, e);
        }
    }

    private static Function<Path, Optional<String>> outside(Disk disk, Path container) {
        Containers containers = new Containers(disk);
        Set<Path> own = containers.filesOf(containers.read(container)).keySet();
        return file -> own.contains(file) ? Optional.empty() : Optional.of("not a table of " + container.getFileName());
    }

    private static String freeName(Path relative, Set<String> taken) {
        String name = nameOf(relative, folder -> !PLAIN_FOLDER.matcher(folder).matches());
        String stem = taken.contains(name) ? nameOf(relative, _ -> true) : name;
        name = stem;
        for (int suffix = 2; !taken.add(name); suffix++) {
            name = stem + "_" + suffix;
        }
        return name;
    }

    private static String nameOf(Path relative, Predicate<String> counts) {
        return IntStream.range(0, relative.getNameCount() - 1)
                        .mapToObj(i -> relative.getName(i).toString())
                        .filter(counts)
                        .map(folder -> folder + "_")
                        .collect(Collectors.joining())
                + TableFiles.baseName(relative);
    }

    private static List<Path> files(Disk disk, Path top) throws IOException {
        List<Path> files = new ArrayList<>();
        for (Path folder : foldersIn(disk, top)) {
            files.addAll(TableFiles.list(disk, folder));
        }
        return files;
    }

    /** A folder and those below it in which tables are looked for, the shallower first. */
    public static List<Path> foldersIn(Disk disk, Path top) throws IOException {
        List<Path> found = new ArrayList<>();
        Set<String> visited = new HashSet<>();
        disk.stat(top).ifPresent(stamp -> visited.add(stamp.identity()));
        for (Deque<Path> folders = new ArrayDeque<>(List.of(top)); !folders.isEmpty(); ) {
            Path folder = folders.removeFirst();
            List<Path> all;
            try {
                all = disk.list(folder);
            } catch (AccessDeniedException denied) {
                // A drive's root has folders of the system, which hold nobody's tables.
                if (folder.equals(top)) {
                    throw denied;
                }
                continue;
            }
            found.add(folder);
            List<Path> entries = all.stream()
                    .filter(entry -> !SKIPPED.matcher(String.valueOf(entry.getFileName()))
                            .matches())
                    .toList();
            Iterator<Optional<Disk.Stamp>> stamps = disk.stat(entries).iterator();
            for (Path entry : entries) {
                Disk.Stamp stamp = stamps.next().filter(Disk.Stamp::folder).orElse(null);
                // Links may lead in a circle. Where folders have no identity, paths run out of length instead.
                boolean fresh = stamp != null && (stamp.identity().equals("null") || visited.add(stamp.identity()));
                if (fresh) {
                    folders.addLast(entry);
                }
            }
        }
        return found;
    }
}
