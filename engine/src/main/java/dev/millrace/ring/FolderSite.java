package dev.millrace.ring;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.disk.LocalDisk;
import dev.millrace.disk.SharePath;
import dev.millrace.disk.TypedPaths;
import dev.millrace.spi.LinkSite;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Table files as a site. An id is the host's name and a real path. A note is {@code .millrace/SUBSCRIPTION.link} in a
 * folder above the tables: a line with that folder's id, then the text. It lies outside the subscription's private
 * folder, so that other accounts can read it.
 */
public final class FolderSite implements LinkSite {
    private static final String HOME = ".millrace";
    private static final String EXTENSION = ".link";

    private final Disk disk;
    private final String host;
    private final String subscription;
    private final Function<TableSchema, Path> fileOf;
    private final List<Path> tops;
    private final Set<Path> folders = new TreeSet<>();

    /** The note goes into each of {@code folders} that is not inside another. */
    public FolderSite(
            Disk disk, String host, String subscription, Collection<Path> folders, Function<TableSchema, Path> fileOf) {
        this.disk = disk;
        this.host = host;
        this.subscription = subscription;
        this.fileOf = fileOf;
        folders.forEach(folder -> this.folders.add(real(folder)));
        tops = this.folders.stream()
                .filter(folder -> upFrom(folder.getParent()).noneMatch(this.folders::contains))
                .toList();
    }

    /** The folders of those of these tables that exist on this host. So no note goes where a share is not mounted. */
    public static FolderSite around(Disk disk, String host, String subscription, Collection<String> tableIds) {
        Set<Path> folders = new TreeSet<>();
        for (String id : tableIds) {
            if (id.startsWith(host + ":")) {
                Path file = TypedPaths.of(id.substring(host.length() + 1));
                Path folder = file.getParent();
                if (folder != null && !folders.contains(folder) && exists(disk, file)) {
                    folders.add(folder);
                }
            }
        }
        return new FolderSite(disk, host, subscription, folders, FolderSite::capturedFrom);
    }

    /** The innermost folder that holds all of these captured tables, or the first one's if they share none. */
    public static Path commonFolder(List<TableSchema> tables) {
        List<Path> files = tables.stream().map(FolderSite::capturedFrom).toList();
        Path first = Objects.requireNonNull(files.getFirst().getParent());
        return upFrom(first)
                .filter(folder -> files.stream().allMatch(file -> file.startsWith(folder)))
                .findFirst()
                .orElse(first);
    }

    @Override
    public List<String> idsOf(List<TableSchema> tables) {
        List<Path> files = tables.stream().map(fileOf).map(FolderSite::real).toList();
        files.forEach(file -> folders.add(Objects.requireNonNull(file.getParent())));
        return files.stream().map(this::idOf).toList();
    }

    @Override
    public List<Note> notes() {
        List<Note> notes = new ArrayList<>();
        for (Path folder :
                folders.stream().flatMap(FolderSite::upFrom).distinct().toList()) {
            try {
                if (disk.stat(folder.resolve(HOME)).filter(Disk.Stamp::folder).isPresent()) {
                    for (Path file : disk.list(folder.resolve(HOME))) {
                        if (file.toString().endsWith(EXTENSION)) {
                            readInto(notes, folder, file);
                        }
                    }
                }
            } catch (AccessDeniedException | NoSuchFileException _) {
                // Any folder above the tables may have one of this name that is none of our business.
            } catch (IOException e) {
                throw ProblemException.io("read " + folder.resolve(HOME), e);
            }
        }
        return notes;
    }

    @Override
    public void putNote(@Nullable String text) {
        for (Path folder : tops) {
            Path file = folder.resolve(HOME).resolve(subscription + EXTENSION);
            try {
                if (text == null) {
                    disk.delete(file);
                    continue;
                }
                byte[] content = (idOf(folder) + "\n" + text).getBytes(UTF_8);
                if (!disk.exists(file) || !Arrays.equals(disk.readAll(file), content)) {
                    disk.createFolder(folder.resolve(HOME));
                    disk.replace(file, content);
                }
            } catch (IOException e) {
                throw ProblemException.io("write " + file, e);
            }
        }
    }

    private void readInto(List<Note> notes, Path folder, Path file) throws IOException {
        try {
            String[] parts = new String(disk.readAll(file), UTF_8).split("\n", 2);
            notes.add(new Note(parts[0], idOf(folder), parts[parts.length - 1]));
        } catch (AccessDeniedException | NoSuchFileException _) {
            // The other notes still count.
        }
    }

    private String idOf(Path real) {
        return host + ":" + real.toString().replace('\\', '/');
    }

    private static Path capturedFrom(TableSchema table) {
        return TypedPaths.of(Objects.requireNonNull(table.traits().get("origin"), "a captured table names its file"));
    }

    private static boolean exists(Disk disk, Path file) {
        try {
            return disk.exists(file);
        } catch (AccessDeniedException denied) {
            return false;
        } catch (IOException e) {
            throw ProblemException.io("find " + file, e);
        }
    }

    private static Stream<Path> upFrom(@Nullable Path folder) {
        return Stream.iterate(folder, Objects::nonNull, Path::getParent);
    }

    /** Follows links as far as the path exists. */
    private static Path real(Path path) {
        if (path instanceof SharePath) {
            return path.normalize();
        }
        Path whole = path.toAbsolutePath();
        Path existing = upFrom(whole).filter(Files::exists).findFirst().orElse(null);
        try {
            return existing == null
                    ? whole
                    : new LocalDisk().followLinks(existing).resolve(existing.relativize(whole));
        } catch (IOException e) {
            throw ProblemException.io("find " + path, e);
        }
    }
}
