package dev.millrace.connector.folder.target;

import dev.millrace.api.CheckReport;
import dev.millrace.api.Guarantee;
import dev.millrace.api.TableEntry;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.CodePages;
import dev.millrace.change.Column;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.disk.HostName;
import dev.millrace.disk.SharePath;
import dev.millrace.ring.FolderSite;
import dev.millrace.spi.Checkpoint;
import dev.millrace.spi.LinkSite;
import dev.millrace.spi.TargetSpec;
import dev.millrace.spi.TwoWayTarget;
import dev.millrace.spi.inventory.SchemaObject;
import dev.millrace.xbase.index.file.IndexFileNames;
import dev.millrace.xbase.index.file.TagDefinition;
import dev.millrace.xbase.index.survey.CopiedTags;
import dev.millrace.xbase.index.survey.IndexTags;
import dev.millrace.xbase.index.survey.TagsTrait;
import dev.millrace.xbase.table.TableDialect;
import dev.millrace.xbase.table.TableFile;
import dev.millrace.xbase.table.files.TableFiles;
import dev.millrace.xbase.write.StagedTable;
import dev.millrace.xbase.write.TableWriter;
import dev.millrace.xbase.write.journal.TableRef;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A folder of DBF or ADT tables as a target, which other programs may be using. Files are open only during a
 * transaction or a read. A commit that fails late is finished by the next {@link #checkpoint}.
 */
public final class FolderTarget implements TwoWayTarget {

    private record Open(DiskFile lock, FolderCheckpoint note, TargetTransaction transaction) {}

    private final Disk disk;
    private final InstantSource clock;
    private final TargetStateFolder home;
    private final TableWriter writer;
    private final TableRefs refs;
    private final FolderAddress address;
    private final String subscriptionId;
    private final ReplacedTables replacedTables;
    private final CommitThrottle throttle;
    private final Map<String, TableSchema> inspected = new HashMap<>();
    private @Nullable FolderRowConverter checking;
    private @Nullable Open open;

    private FolderTarget(
            Disk disk, InstantSource clock, FolderAddress address, String subscriptionId, @Nullable Path localMarker) {
        this.disk = disk;
        this.clock = clock;
        this.address = address;
        this.subscriptionId = subscriptionId;
        this.home = new TargetStateFolder(disk, address, subscriptionId, localMarker);
        this.writer = new TableWriter(
                new MountedDisk(disk, home),
                clock,
                address.folder(),
                home.state(),
                address.settings().sharing());
        this.refs = new TableRefs(disk, address);
        this.replacedTables = new ReplacedTables(disk, writer);
        this.throttle = new CommitThrottle(clock);
    }

    public static FolderTarget open(Disk disk, InstantSource clock, TargetSpec spec) {
        return open(disk, clock, spec, null);
    }

    /** {@code localMarker} is a file on our own side, by which a folder that has vanished is told from one not yet made. */
    public static FolderTarget open(Disk disk, InstantSource clock, TargetSpec spec, @Nullable Path localMarker) {
        return attempt(
                () -> new FolderTarget(disk, clock, FolderAddress.of(disk, spec), spec.subscriptionId(), localMarker));
    }

    /** Writes to the very files from which its rows' schemas were captured, with its journal in a folder of our own. */
    public static FolderTarget ofSource(Disk disk, InstantSource clock, Path state) {
        return new FolderTarget(
                disk, clock, new FolderAddress(state, null, FolderSettings.NONE, true), "journal", null);
    }

    /** Refuses an address at which no copy could be kept. Leaves nothing behind. */
    public static void test(Disk disk, TargetSpec spec) {
        perform(() -> new TargetStateFolder(disk, FolderAddress.of(disk, spec), spec.subscriptionId(), null)
                .requireWritable());
    }

    @Override
    public Guarantee guarantee() {
        return Guarantee.ONCE_AFTER_RECOVERY;
    }

    @Override
    public boolean keepsBytes() {
        return true;
    }

    @Override
    public Optional<Checkpoint> checkpoint() {
        return attempt(() -> Optional.ofNullable(note().checkpoint()));
    }

    @Override
    public Set<String> disturbedTables() {
        return attempt(() -> replacedTables.report(note()));
    }

    @Override
    public Fit inspect(TableSchema table) {
        return attempt(() -> {
            home.exists();
            checking = null;
            Path file = writer.tables().pathOf(refs.lookUp(table));
            if (!disk.exists(file)) {
                TableSchema made = refs.toMake(table);
                TableFile.requireCreatable(file, made);
                if (!CodePages.sharesBytes(table, made)) {
                    inspected.put(table.name(), made);
                }
                return new Fit(
                        Presence.ABSENT,
                        List.of(),
                        Stream.concat(tagsNotCopied(file, made).stream(), LossyColumns.cutTimestamps(table).stream())
                                .toList());
            }
            return read(table, found -> {
                StagedTable staged = found.staged();
                staged.requireWritable();
                inspected.put(table.name(), staged.schema());
                return new Fit(
                        staged.countLive(1) == 0 ? Presence.EMPTY : Presence.POPULATED,
                        FolderRowConverter.missingColumns(table, staged.schema()),
                        LossyColumns.of(
                                table, staged.schema(), address.settings().encoding()));
            });
        });
    }

    @Override
    public List<CheckReport.Finding> obstacles() {
        return disk.servedAs(address.folder()).stream()
                .map(share -> Code.TARGET_UNFIT.problem(
                        "Samba serves the target's folder. From here its clients' opens and cached writes cannot be seen, so no table is restructured or packed.",
                        "If clients use these tables, give the target as %s.".formatted(share)))
                .map(problem -> CheckReport.Finding.of("", "", problem, false))
                .toList();
    }

    @Override
    public List<SchemaObject> missingTags(List<TableSchema> tables) {
        return attempt(() -> {
            Map<Path, IndexTags> folders = new HashMap<>();
            List<SchemaObject> missing = new ArrayList<>();
            for (TableSchema table : tables) {
                Path file = writer.tables().pathOf(refs.lookUp(table));
                Path folder = IndexFileNames.folder(file);
                List<TagDefinition> wanted = TagsTrait.of(table).tags();
                if (wanted.isEmpty() || !disk.exists(file)) {
                    continue;
                }
                IndexTags tags = folders.get(folder);
                if (tags == null) {
                    tags = new IndexTags(disk, folder);
                    folders.put(folder, tags);
                }
                try (TableFile copy = TableFile.open(disk, file, Disk.Access.READ, table.name(), "")) {
                    List<TagDefinition> present = tags.of(copy);
                    wanted.stream()
                            .map(TagDefinition::name)
                            .filter(name ->
                                    present.stream().noneMatch(tag -> tag.name().equalsIgnoreCase(name)))
                            .forEach(name -> missing.add(new SchemaObject("index", name, table.name())));
                }
            }
            return missing;
        });
    }

    /** A table that we make has the source's own fields, so only another code page makes it refuse a value. */
    @Override
    public void checkValues(Row row, BiConsumer<String, Problem> misfit) {
        TableSchema table = inspected.get(row.schema().name());
        if (table != null) {
            if (checking == null || !checking.serves(row.schema())) {
                checking = new FolderRowConverter(row.schema(), table);
            }
            checking.check(row, misfit);
        }
    }

    @Override
    public void begin(@Nullable Checkpoint expected) {
        rollback();
        throttle.begun();
        perform(() -> {
            if (!home.exists()) {
                if (expected != null) {
                    throw home.gone();
                }
                home.make();
            }
            DiskFile lock = home.tryLock();
            try {
                FolderCheckpoint note = lock == null ? null : recovered();
                if (lock == null && address.folder() instanceof SharePath) {
                    throw Code.TARGET_BUSY.exception(
                            "This subscription's state in %s is locked, by a connection that was lost or by another process."
                                    .formatted(address.folder()),
                            "This goes on by itself once the server drops that connection. If two processes run the subscription, stop one.");
                } else if (lock == null || note == null || !Objects.equals(note.checkpoint(), expected)) {
                    throw anotherApplier();
                }
                open = new Open(
                        lock, note, new TargetTransaction(writer, refs, table -> replacedTables.examine(note, table)));
            } finally {
                if (open == null && lock != null) {
                    lock.close();
                }
            }
        });
    }

    @Override
    public void create(TableSchema table) {
        perform(() -> transaction().create(table));
    }

    @Override
    public void load(List<Row> rows) {
        forEach(rows, row -> transaction().table(row.schema()).load(row));
    }

    @Override
    public void finishLoad(TableSchema table) {
        perform(() -> writer.tables().orderIndexes(refs.of(table)));
    }

    @Override
    public void apply(List<Change> changes) {
        forEach(changes, change -> transaction().apply(change));
    }

    @Override
    public void purge(List<Row> keys) {
        forEach(keys, key -> transaction().table(key.schema()).purge(key));
    }

    @Override
    public void flush() {
        perform(() -> transaction().check());
    }

    @Override
    public void commit(Checkpoint next) {
        perform(() -> {
            TargetTransaction transaction = transaction();
            FolderCheckpoint last = Objects.requireNonNull(open).note();
            transaction.commit(replacedTables.next(last, next, transaction.changedTables(), transaction.remade()));
            replacedTables.committed(transaction.changedTables());
            if (!transaction.changedTables().isEmpty()) {
                throttle.committed();
            }
            rollback();
            home.remember();
        });
    }

    @Override
    public void rollback() {
        Open ending = open;
        open = null;
        if (ending != null) {
            try (DiskFile _ = ending.lock()) {
                ending.transaction().close();
            } catch (IOException | ProblemException _) {
                // No row has reached a table. At worst an empty table that the transaction made stays.
            }
        }
    }

    @Override
    public List<Row> find(TableSchema table, List<Row> keys) {
        return attempt(() -> read(table, found -> found.find(table, keys)));
    }

    @Override
    public List<Row> hold(TableSchema table, List<Row> keys) {
        return attempt(() -> transaction().hold(table, keys));
    }

    @Override
    public void giveWay() {
        transaction().giveWay();
    }

    @Override
    public boolean hasLeftOut() {
        return !writer.leftOut().isEmpty()
                && (open == null || !open.transaction().hasTakenLeftOut());
    }

    @Override
    public List<Change> takeLeftOut() {
        return hasLeftOut() ? attempt(() -> transaction().takeLeftOut()) : List.of();
    }

    @Override
    public Duration gatherTime() {
        return throttle.timeToWait();
    }

    @Override
    public TableEntry entryOf(TableSchema table) {
        return attempt(() -> {
            TableRef ref = refs.lookUp(table);
            return new TableEntry(
                    table.name(),
                    writer.tables().pathOf(ref).toString(),
                    Objects.requireNonNullElse(ref.charset(), ""));
        });
    }

    /** A table's counter follows the highest number written to it, whoever drew that, so it may hand out any. */
    @Override
    public List<Counter> counters(TableSchema table) {
        return attempt(() -> read(
                table,
                found -> found.staged().schema().columns().stream()
                        .filter(Column::autoIncrement)
                        .map(column -> Counter.unbounded(column.name()))
                        .toList()));
    }

    @Override
    public Page scan(TableSchema table, String cursor) {
        return attempt(() -> read(table, found -> found.scan(table, cursor)));
    }

    @Override
    public long count(TableSchema table) {
        return attempt(() -> read(table, found -> found.staged().countLive(Long.MAX_VALUE)));
    }

    @Override
    public List<String> advanceCounters(TableSchema table) {
        return attempt(() -> read(table, found -> found.staged().advanceCounters()));
    }

    @Override
    public Optional<LinkSite> site() {
        Path folder = address.folder();
        return Optional.of(new FolderSite(
                new MountedDisk(disk, home),
                HostName.get(),
                subscriptionId,
                List.of(folder),
                table -> attempt(() -> folder.resolve(address.fileOf(disk, table)))));
    }

    @Override
    public boolean removeCheckpoint() {
        rollback();
        perform(() -> {
            if (home.exists()) {
                try (DiskFile lock = home.tryLock()) {
                    if (lock == null) {
                        throw anotherApplier();
                    }
                    // Without its journal, a transaction that was broken off would stay half written.
                    recovered();
                    home.empty();
                }
            }
            home.delete();
        });
        return true;
    }

    @Override
    public void close() {
        rollback();
        writer.close();
    }

    private static ProblemException anotherApplier() {
        return Code.ANOTHER_APPLIER.exception(
                "Another process is applying this subscription to the same folder.",
                "Stop one of the two, then resume.");
    }

    private static List<Problem> tagsNotCopied(Path file, TableSchema table) {
        TableDialect dialect =
                TableFiles.hasExtension(file, "adt") ? TableDialect.ADT : TableDialect.forNewTable(table);
        return CopiedTags.of(TagsTrait.of(table), table, dialect).notes().stream()
                .map(
                        note -> Code.INDEX_NOT_MAINTAINABLE.problem(
                                note,
                                "If the copy's programs need the index as it is, build it with them once the copy no longer receives changes."))
                .toList();
    }

    private FolderCheckpoint note() throws IOException {
        if (open != null) {
            return open.note();
        } else if (!home.exists()) {
            // A subscription that was dropped may have left our tables half written.
            for (String other : home.abandonedCommits()) {
                new FolderTarget(disk, clock, address, other, null).note();
            }
            return FolderCheckpoint.NONE;
        }
        try (DiskFile lock = home.tryLock()) {
            return lock == null ? FolderCheckpoint.parse(writer.note()) : recovered();
        }
    }

    private FolderCheckpoint recovered() throws IOException {
        writer.recover();
        writer.tables().buildIndexes();
        FolderCheckpoint note = FolderCheckpoint.parse(writer.lastNote());
        if (note.leftOutTaken() != null) {
            writer.leftOut().discardThrough(note.leftOutTaken());
        }
        if (note.checkpoint() != null) {
            home.remember();
        }
        return note;
    }

    private TargetTransaction transaction() {
        return Objects.requireNonNull(open, "no transaction is open").transaction();
    }

    private <T> T read(TableSchema table, IOFunction<TargetTable, T> reading) throws IOException {
        if (open != null) {
            return reading.apply(open.transaction().table(table));
        }
        try (TargetTransaction alone = new TargetTransaction(writer, refs, _ -> {})) {
            return reading.apply(alone.table(table));
        }
    }

    private static <T> void forEach(List<T> items, IOConsumer<T> visitor) {
        perform(() -> {
            for (T item : items) {
                visitor.accept(item);
            }
        });
    }

    private static void perform(IORunnable action) {
        attempt(() -> {
            action.run();
            return true;
        });
    }

    private static <T> T attempt(IOSupplier<T> work) {
        try {
            return work.get();
        } catch (IOException e) {
            throw ProblemException.io("use the target folder", e);
        }
    }
}
