package dev.millrace.xbase.write.files;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.index.TableIndexes;
import dev.millrace.xbase.index.file.TagDefinition;
import dev.millrace.xbase.index.survey.CopiedTags;
import dev.millrace.xbase.index.survey.IndexListings;
import dev.millrace.xbase.index.survey.IndexTags;
import dev.millrace.xbase.index.survey.TagsTrait;
import dev.millrace.xbase.lock.TableLocks;
import dev.millrace.xbase.table.TableFile;
import dev.millrace.xbase.table.files.TableFiles;
import dev.millrace.xbase.write.files.PendingIndexes.Order;
import dev.millrace.xbase.write.files.PendingIndexes.Stage;
import dev.millrace.xbase.write.journal.TableRef;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.IOConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens, makes and alters the tables of one folder. Unlike rows, what is done here takes effect at once. */
public final class TableFolder implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TableFolder.class);

    private final Disk disk;
    private final InstantSource clock;
    private final Path folder;
    private final Path state;
    private final SharingSettings sharing;
    private final PendingIndexes orders;
    private final IndexListings listings;
    private final Map<TableRef, TableCache> caches = new HashMap<>();
    private final Set<Path> syncedFolders = new HashSet<>();

    public TableFolder(Disk disk, InstantSource clock, Path folder, Path state, SharingSettings sharing) {
        this.disk = disk;
        this.clock = clock;
        this.folder = folder;
        this.state = state;
        this.sharing = sharing;
        this.orders = new PendingIndexes(disk, state);
        this.listings = new IndexListings(disk, clock);
    }

    public Path pathOf(TableRef ref) throws IOException {
        return TableFiles.find(disk, folder, ref.file());
    }

    /** A table's columns, and the code page of its header. */
    public static TableSchema schemaOf(Disk disk, Path path, String name) throws IOException {
        try (TableFile file = SharedOpen.of(disk, path, new TableRef(name, "", null, List.of()), false)) {
            return file.schema();
        }
    }

    /**
     * Makes an empty table, or returns false if there is one. Its indexes wait for {@link #orderIndexes}, since a load
     * is faster without them.
     */
    public boolean create(TableRef ref, TableSchema source) throws IOException {
        if (disk.exists(pathOf(ref))) {
            return false;
        }
        forget(ref);
        syncedFolders.clear();
        if (!TagsTrait.of(source).tags().isEmpty()) {
            orders.place(Stage.LATER, new Order(ref, source, sharing.collation(), List.of()));
        }
        // The indexes of a table that was deleted without them would be taken for this one's.
        for (TagDefinition tag : TagsTrait.of(source).tags()) {
            deleteBeside(pathOf(ref), tag.file());
        }
        TableFile.create(disk, pathOf(ref), source).close();
        return true;
    }

    /** Deletes a table that {@link #create} made, unless it has records by now. */
    public void uncreate(TableRef ref) throws IOException {
        Optional<Path> memo;
        try (TableFile file = openFile(ref, true)) {
            if (file.recordCountWithUncounted() > 0) {
                return;
            }
            memo = file.memoPath();
        }
        Path table = pathOf(ref);
        disk.delete(table);
        // A power cut must not bring the table back without its memo file, or without the order for its indexes.
        disk.syncFolder(Objects.requireNonNull(table.getParent()));
        if (memo.isPresent()) {
            disk.delete(memo.get());
        }
        orders.remove(Stage.DUE, ref);
        orders.remove(Stage.LATER, ref);
    }

    /** Has the indexes of a table that we made built by the next {@link #buildIndexes}, even after a crash. */
    public void orderIndexes(TableRef ref) throws IOException {
        Optional<Order> order = orders.find(Stage.LATER, ref);
        if (order.isPresent()) {
            orders.place(Stage.DUE, order.get());
            orders.remove(Stage.LATER, ref);
        }
    }

    /** Whether the writer with this state folder has indexes to build. */
    public static boolean owesIndexes(Disk disk, Path state) throws IOException {
        return disk.stat(state).filter(Disk.Stamp::folder).isPresent()
                && !new PendingIndexes(disk, state).due().isEmpty();
    }

    public void buildIndexes() throws IOException {
        for (Order order : orders.due()) {
            if (disk.exists(pathOf(order.table()))) {
                try (TableFile file = openFile(order.table(), false)) {
                    build(file, order);
                }
            }
            orders.remove(Stage.DUE, order.table());
        }
    }

    /** Gives a table other columns. Nobody else may have it open. A crash leaves the old table or the new. */
    public void alter(TableRef ref, TableSchema before, TableSchema after) throws IOException {
        TableSchema own = schemaOf(disk, pathOf(ref), ref.name());
        if (!SchemaAlteration.columns(own, before, after).columns().equals(own.columns())) {
            try (TableFile file = openFile(ref, true)) {
                TableSchema altered = SchemaAlteration.columns(file.schema(), before, after);
                replace(ref, file, altered, after, rewrite -> rewrite.draftAs(altered));
            }
        }
    }

    /** Drops a table's deleted records, as PACK does. Nobody else may have it open. */
    public void pack(TableRef ref) throws IOException {
        try (TableFile file = openFile(ref, true)) {
            replace(ref, file, file.schema(), file.schema(), TableRewrite::draftPacked);
        }
    }

    @Override
    public void close() {
        caches.values().forEach(TableCache::close);
        caches.clear();
    }

    /** Makes sure, once, of the name of a table that a process may have made or renamed just before it died. */
    public void syncName(TableRef ref) throws IOException {
        Path home = Objects.requireNonNull(pathOf(ref).getParent());
        if (!syncedFolders.contains(home)) {
            disk.syncFolder(home);
            syncedFolders.add(home);
        }
    }

    public SharedTable open(TableRef ref) throws IOException {
        TableFile file = openFile(ref, false);
        try {
            return new SharedTable(disk, file, ref, sharing.locks(), cacheOf(ref), state);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    public SharedTable openForRecovery(TableRef ref, boolean sound) throws IOException {
        if (!sound) {
            forget(ref);
        }
        if (!disk.exists(pathOf(ref))) {
            throw Code.TABLE_UNAVAILABLE.exception(
                    "An unfinished transaction needs the file %s, which is gone.".formatted(pathOf(ref)),
                    "Put it back. Or give the transaction up by deleting the journal files in %s.".formatted(state));
        }
        SharedTable table = open(ref);
        table.invalidateKeys();
        return table;
    }

    private void replace(
            TableRef ref, TableFile old, TableSchema altered, TableSchema source, IOConsumer<TableRewrite> drafting)
            throws IOException {
        Optional<String> share = disk.servedAs(old.path().resolveSibling(""));
        if (share.isPresent()) {
            throw Code.TARGET_UNFIT.exception(
                    "Table %s is not rewritten, because Samba serves its folder, and from here it cannot be seen whether a client has the table open."
                            .formatted(ref.name()),
                    "Give the folder's address as %s, so that Millrace opens the table through Samba."
                            .formatted(share.get()));
        }
        // What we could not write, or could not index again, must stop us now, while the table is still as it was.
        old.whyReadOnly().ifPresent(problem -> {
            throw new ProblemException(problem);
        });
        UncountedRecords.refuse(old, locksOf(old));
        cacheOf(ref).indexes().open(old, locksOf(old)).close();
        TagsTrait own = TagsTrait.of(withTags(altered, IndexTags.trait(disk, old)));
        List<TagDefinition> kept = SchemaAlteration.tags(own.tags(), altered, source);
        requireRebuildable(old, own.withTags(kept));
        List<String> obsolete = own.tags().stream()
                .map(TagDefinition::file)
                .filter(name -> kept.stream().noneMatch(tag -> tag.file().equalsIgnoreCase(name)))
                .toList();
        Order order = new Order(
                ref, withTags(altered, new TagsTrait(own.collation(), kept).json()), collationOf(ref), obsolete);
        try (TableRewrite rewrite = new TableRewrite(disk, old)) {
            drafting.accept(rewrite);
            rewrite.keepRights();
            if (!own.tags().isEmpty()) {
                orders.place(Stage.DUE, order);
            }
            forget(ref);
            syncedFolders.clear();
            rewrite.install();
            if (!own.tags().isEmpty()) {
                try (TableFile file = openFile(ref, true)) {
                    build(file, order);
                }
                orders.remove(Stage.DUE, ref);
            }
        }
    }

    /** A tag that we can keep up may still be one that we cannot make anew, and the table's program needs it. */
    private void requireRebuildable(TableFile old, TagsTrait tags) {
        List<String> notes = CopiedTags.of(
                        tags, old.schema(), old.layout().dialect(), listings.longNamesOf(old)::shortened)
                .notes();
        if (!notes.isEmpty()) {
            throw Code.INDEX_NOT_MAINTAINABLE.exception(
                    "Table %s is not rewritten, because that would lose an index. %s"
                            .formatted(old.schema().name(), notes.getFirst()),
                    "Change the table's structure with its own program, or drop the tag. Then resume.");
        }
    }

    private void build(TableFile file, Order order) throws IOException {
        forget(order.table());
        TableIndexes.Created created = TableIndexes.create(disk, file, order.source(), order.collation());
        created.leftOut()
                .forEach(sentence -> LOG.warn("Table {}: {}", order.table().name(), sentence));
        if (file.layout().hasStructuralIndex() && !created.structural()) {
            file.setStructuralIndex(false);
            file.sync();
        }
        for (String name : order.obsolete()) {
            deleteBeside(file.path(), name);
        }
        orders.place(Stage.BUILT, new Order(order.table(), order.source(), created.collation(), List.of()));
    }

    private void deleteBeside(Path table, String name) throws IOException {
        if (name.matches("(?i)[^/\\\\]+\\.(cdx|ntx)")) {
            disk.delete(disk.locate(table.resolveSibling(name), ""));
        }
    }

    private TableFile openFile(TableRef ref, boolean exclusive) throws IOException {
        return SharedOpen.of(disk, pathOf(ref), ref, exclusive);
    }

    private static TableSchema withTags(TableSchema table, String tags) {
        return new TableSchema(table.name(), table.columns(), List.of(), table.charset(), Map.of(TagsTrait.NAME, tags));
    }

    private TableLocks locksOf(TableFile file) {
        return sharing.locks()
                .of(
                        file.file(),
                        file.schema().name(),
                        file.layout().headerLength(),
                        file.layout().recordLength());
    }

    private TableCache cacheOf(TableRef ref) throws IOException {
        TableCache cache = caches.get(ref);
        if (cache == null) {
            cache = new TableCache(
                    clock,
                    !disk.timesShowWrites(pathOf(ref)),
                    new TableIndexes(disk, sharing.locks(), collationOf(ref), listings));
            caches.put(ref, cache);
        }
        return cache;
    }

    private String collationOf(TableRef ref) throws IOException {
        return sharing.collation().isEmpty()
                ? orders.find(Stage.BUILT, ref).map(Order::collation).orElse("")
                : sharing.collation();
    }

    private void forget(TableRef table) {
        listings.forget();
        for (TableRef ref : List.copyOf(caches.keySet())) {
            if (ref.file().equalsIgnoreCase(table.file())) {
                Objects.requireNonNull(caches.remove(ref)).close();
            }
        }
    }
}
