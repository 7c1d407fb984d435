package dev.millrace.runtime;

import dev.millrace.api.Definitions;
import dev.millrace.api.Dictionaries;
import dev.millrace.api.DictionarySummary;
import dev.millrace.api.DropReport;
import dev.millrace.api.Engine;
import dev.millrace.api.LoggedEvent;
import dev.millrace.api.Millrace;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.api.TableStatus;
import dev.millrace.catalog.Catalog;
import dev.millrace.catalog.SourceAddressFile;
import dev.millrace.catalog.StateFolder;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.FileTrees;
import dev.millrace.disk.RealPaths;
import dev.millrace.disk.TypedPaths;
import dev.millrace.runtime.monitor.TableStatusFile;
import dev.millrace.state.EventFiles;
import dev.millrace.xbase.table.files.TableFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/**
 * Finds dictionaries through the data folder: {@code dictionaries/} has a folder for each that {@code mirror} put there,
 * and {@code known/} a file with the path of each other one, so that processes never write the same file.
 */
final class LocalDictionaries implements Dictionaries {
    private final Millrace millrace;
    private final Disk disk;
    private final Path own;
    private final Path known;

    LocalDictionaries(Millrace millrace, Disk disk) {
        this.millrace = millrace;
        this.disk = disk;
        own = millrace.dataFolder().resolve("dictionaries");
        known = millrace.dataFolder().resolve("known");
    }

    @Override
    public List<DictionarySummary> list() {
        try {
            Set<Path> found = new TreeSet<>();
            for (Path folder : entriesOf(own)) {
                for (Path file : entriesOf(folder)) {
                    if (file.toString().endsWith(".add")) {
                        found.add(disk.followLinks(file));
                    }
                }
            }
            for (Path note : entriesOf(known)) {
                if (note.toString().endsWith(".txt")) {
                    Path file = Path.of(new String(disk.readAll(note), StandardCharsets.UTF_8));
                    if (mayExist(file)) {
                        found.add(file);
                    }
                }
            }
            return found.stream().map(this::summary).toList();
        } catch (IOException e) {
            throw ProblemException.io("list the dictionaries in " + millrace.dataFolder(), e);
        }
    }

    @Override
    public List<LoggedEvent> events(Path dictionary, long afterId) {
        Path file = RealPaths.of(disk, dictionary);
        try (Engine owner = LocalEngine.ownerOfClosedState(file).orElse(null)) {
            if (owner != null) {
                return owner.monitor().eventsAfter(afterId, Integer.MAX_VALUE);
            }
        }
        // A mistyped path must not read as a dictionary in which nothing has happened.
        Catalog.read(disk, file);
        return new EventFiles(disk, InstantSource.system(), StateFolder.of(file)).after(afterId, Integer.MAX_VALUE);
    }

    @Override
    public Map<String, List<TableStatus>> tables(Path dictionary) {
        Path file = RealPaths.of(disk, dictionary);
        try (Engine owner = LocalEngine.attach(file).orElse(null)) {
            if (owner != null) {
                return owner.setup().definitions().subscriptions().stream()
                        .collect(Collectors.toMap(
                                Subscription::name, each -> owner.replication().tables(each.name())));
            }
        } catch (ProblemException unanswered) {
            // The owner may be a command that has just ended, or an earlier release.
            if (!Set.of(Code.ENGINE_GONE, Code.NOT_FOUND, Code.NOT_SUPPORTED).contains(unanswered.code())) {
                throw unanswered;
            }
        }
        return new TableStatusFile(disk, StateFolder.of(file))
                .read(Catalog.read(disk, file), millrace.status(file).subscriptions());
    }

    @Override
    public void remember(Path dictionary) {
        try {
            Path file = disk.followLinks(dictionary.toAbsolutePath().normalize());
            byte[] path = file.toString().getBytes(StandardCharsets.UTF_8);
            Path note = known.resolve(UUID.nameUUIDFromBytes(path) + ".txt");
            if (!isOwn(file) && !disk.exists(note)) {
                disk.createFolder(known);
                disk.replace(note, path);
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(LocalDictionaries.class)
                    .warn("millrace list will not show {}: {}", dictionary, e.toString());
        }
    }

    @Override
    public DropReport drop(Path dictionary, boolean force) {
        DropReport report;
        Path file;
        boolean attached;
        try (Engine engine = millrace.open(dictionary)) {
            report = engine.drop("", force);
            file = engine.dictionary();
            attached = engine.isAttached();
        }
        try {
            if (attached || !isOwn(file)) {
                return report;
            }
            delete(file);
        } catch (IOException e) {
            throw ProblemException.io("delete " + file, e);
        }
        return new DropReport(report.subscriptions(), report.sourceReleased(), true, report.leftovers());
    }

    /** A target that someone has put beside it stays. */
    private void delete(Path dictionary) throws IOException {
        FileTrees.delete(disk, StateFolder.of(dictionary));
        disk.delete(dictionary);
        disk.delete(TableFiles.companion(disk, dictionary, "am"));
        Path folder = Objects.requireNonNull(dictionary.getParent());
        if (disk.list(folder).isEmpty()) {
            disk.delete(folder);
        }
    }

    private boolean isOwn(Path dictionary) throws IOException {
        Path folder = dictionary.getParent();
        return folder != null && disk.exists(own) && disk.followLinks(own).equals(folder.getParent());
    }

    /** One that cannot be looked at is listed with its problem. */
    private boolean mayExist(Path dictionary) {
        try {
            return disk.exists(dictionary);
        } catch (IOException unreadable) {
            return true;
        }
    }

    private List<Path> entriesOf(Path folder) throws IOException {
        return disk.stat(folder).filter(Disk.Stamp::folder).isPresent() ? disk.list(folder) : List.of();
    }

    private DictionarySummary summary(Path dictionary) {
        try {
            Definitions definitions = Catalog.read(disk, dictionary);
            String source = sourceOf(disk, dictionary, definitions.tables());
            return new DictionarySummary(
                    dictionary, source, definitions.subscriptions(), millrace.status(dictionary), null);
        } catch (ProblemException unreadable) {
            return new DictionarySummary(dictionary, "", List.of(), null, unreadable.problem());
        }
    }

    /** The address of a dictionary's source, or else the folder that holds its tables. */
    static String sourceOf(Disk disk, Path dictionary, List<TableEntry> tables) {
        return SourceAddressFile.read(disk, StateFolder.of(dictionary))
                .map(TargetAddress::address)
                .orElseGet(() -> commonFolder(dictionary, tables));
    }

    private static String commonFolder(Path dictionary, List<TableEntry> tables) {
        Path common = null;
        for (TableEntry table : tables) {
            Path file = dictionary.resolveSibling(TypedPaths.of(table.path())).normalize();
            common = common == null ? file.getParent() : common;
            while (common != null && !file.startsWith(common)) {
                common = common.getParent();
            }
        }
        return common == null ? "" : common.toString();
    }
}
