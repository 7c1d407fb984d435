package dev.millrace.connector.folder.schema;

import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
import dev.millrace.api.TableEntry;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.table.FileTableReader;
import dev.millrace.xbase.table.TableFile;
import dev.millrace.xbase.table.files.TableFiles;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The code page that an added table inherits if it states none. The nearest of the tables that are copied already
 * decide, and only if they agree: those in its folder before the others, and of these the ones that state none either,
 * since the same program is likely to have made them.
 */
public final class NeighbourCodePages {
    /** A table that is copied already, with its encoding setting or the empty text. */
    public record Neighbour(Path file, String setting) {}

    private record Known(Path folder, boolean statesNone, String codePage) {}

    // Any code page will do to open a table whose text is not decoded.
    private static final String ANY = "ISO-8859-1";

    private final Disk disk;
    private final Supplier<List<Neighbour>> neighbours;
    private final Map<Path, String> byFolder = new HashMap<>();
    private @Nullable Set<Known> known;

    /** The neighbours are asked for and read only when a table needs them. */
    public NeighbourCodePages(Disk disk, Supplier<List<Neighbour>> neighbours) {
        this.disk = disk;
        this.neighbours = neighbours;
    }

    /** The edits, and then those that set the code page of each table that they add or are the first to publish. */
    public static List<Edit> completed(Disk disk, Path dictionary, Definitions before, List<Edit> edits) {
        Path home = Objects.requireNonNull(dictionary.toAbsolutePath().getParent());
        Set<String> published = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        before.articles().stream().map(Article::table).forEach(published::add);
        Map<String, TableEntry> added = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        Set<String> altered = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (Edit edit : edits) {
            if (edit instanceof Edit.AddTable(TableEntry table)) {
                added.put(table.name(), table);
            } else if (edit instanceof Edit.CreateArticle(Article article) && !published.contains(article.table())) {
                before.table(article.table()).ifPresent(table -> added.put(table.name(), table));
            } else if (edit instanceof Edit.AlterTable alter) {
                altered.add(alter.name());
            }
        }
        NeighbourCodePages pages = new NeighbourCodePages(
                disk,
                () -> before.tables().stream()
                        .filter(table -> published.contains(table.name()))
                        .flatMap(table ->
                                fileOf(disk, home, table).map(file -> new Neighbour(file, table.encoding())).stream())
                        .toList());
        List<Edit> all = new ArrayList<>(edits);
        for (TableEntry table : added.values()) {
            if (!published.isEmpty() && table.encoding().isEmpty() && !altered.contains(table.name())) {
                fileOf(disk, home, table)
                        .map(pages::settingFor)
                        .filter(setting -> !setting.isEmpty())
                        .map(setting -> new TableEntry(table.name(), table.path(), setting))
                        .ifPresent(entry -> all.add(new Edit.AlterTable(entry.name(), entry)));
            }
        }
        return all;
    }

    /** What a table's {@code .cpg} file or header says, which may be the empty text. Absent if it cannot be read. */
    public static Optional<String> statedBy(Disk disk, Path file) {
        try {
            return Optional.of(new FileTableReader(disk, file, String.valueOf(file.getFileName()), ANY)
                    .withFile(TableFile::statedCharset));
        } catch (ProblemException unreadable) {
            return Optional.empty();
        }
    }

    /** Empty if the table states a code page, or its neighbours have none or disagree. */
    public String settingFor(Path file) {
        return statedBy(disk, file).filter(String::isEmpty).isPresent()
                ? byFolder.computeIfAbsent(folderOf(file), this::inheritedIn)
                : "";
    }

    private String inheritedIn(Path folder) {
        Predicate<Known> near = table -> table.folder().equals(folder);
        for (Predicate<Known> deciding :
                List.<Predicate<Known>>of(near.and(Known::statesNone), near, Known::statesNone, _ -> true)) {
            Set<String> codePages =
                    known().stream().filter(deciding).map(Known::codePage).collect(Collectors.toSet());
            if (!codePages.isEmpty()) {
                return codePages.size() == 1 ? codePages.iterator().next() : "";
            }
        }
        return "";
    }

    private Set<Known> known() {
        if (known == null) {
            known = neighbours.get().stream()
                    .map(table -> {
                        String stated = statedBy(disk, table.file()).orElse("");
                        return new Known(
                                folderOf(table.file()),
                                stated.isEmpty(),
                                table.setting().isEmpty() ? stated : table.setting());
                    })
                    .filter(table -> !table.codePage().isEmpty())
                    .collect(Collectors.toSet());
        }
        return known;
    }

    private static Path folderOf(Path file) {
        return Objects.requireNonNullElse(file.getParent(), file);
    }

    private static Optional<Path> fileOf(Disk disk, Path home, TableEntry table) {
        try {
            return Optional.of(TableFiles.find(disk, home, table.path()));
        } catch (IOException | InvalidPathException | ProblemException reportedByCapture) {
            return Optional.empty();
        }
    }
}
