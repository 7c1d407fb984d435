package dev.millrace.connector.folder.tables;

import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.TableEntry;
import dev.millrace.api.TableReader;
import dev.millrace.api.TableSession;
import dev.millrace.api.TableSurvey;
import dev.millrace.api.Tables;
import dev.millrace.change.Code;
import dev.millrace.change.CodePages;
import dev.millrace.change.Column;
import dev.millrace.change.Message;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.folder.source.FolderSource;
import dev.millrace.connector.folder.source.FolderSurvey;
import dev.millrace.disk.Disk;
import dev.millrace.spi.SourceEditor;
import dev.millrace.xbase.lock.LockScheme;
import dev.millrace.xbase.table.FileTableReader;
import dev.millrace.xbase.table.files.TableFiles;
import dev.millrace.xbase.write.TableTransaction;
import dev.millrace.xbase.write.TableWriter;
import dev.millrace.xbase.write.files.RecordNumbers;
import dev.millrace.xbase.write.files.SharingSettings;
import dev.millrace.xbase.write.journal.TableRef;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.io.function.IOSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The tables of a dictionary, for the one process that owns it. Any number of sessions may work at once, on any
 * threads; their calls take turns. No file is open between calls.
 */
public final class FolderTables implements Tables, SourceEditor, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FolderTables.class);

    private final Disk disk;
    private final Path folder;
    private final Path state;
    private final Supplier<Definitions> definitions;
    private final FolderSource source;
    private final TableWriter writer;
    private final PendingLogEntries owedEntries;
    private volatile boolean unfinished = true;

    /** Finishes what a crash left unfinished, or else leaves that to {@link #resume} and the next write. */
    public FolderTables(
            Disk disk,
            InstantSource clock,
            Path dictionary,
            Path stateFolder,
            Supplier<Definitions> definitions,
            FolderSource source) {
        this.disk = disk;
        this.folder = Objects.requireNonNull(dictionary.toAbsolutePath().getParent());
        this.state = stateFolder.resolve("writes");
        this.definitions = definitions;
        this.source = source;
        this.writer = new TableWriter(disk, clock, folder, state, SharingSettings.UNKNOWN);
        this.owedEntries = new PendingLogEntries(writer, source);
        // Log entries wait until the source knows its tables, and can queue their rows first.
        finishRows().ifPresent(problem -> LOG.warn("{}", problem));
        source.sweepAfter(this::obstacleToReading);
    }

    /** Tries to finish a commit that was broken off, and returns what prevents it. Costs nothing if there is none. */
    public Optional<Problem> resume() {
        return finishRows().or(() -> obstacleTo(owedEntries.exist(), this::settleEntries));
    }

    private Optional<Problem> finishRows() {
        return obstacleTo(unfinished, () -> {
            unfinished = disk.exists(state);
            return unfinished ? recover() : Map.of();
        });
    }

    private boolean settleEntries() throws IOException {
        owedEntries.settle();
        return true;
    }

    private Optional<Problem> obstacleTo(boolean needed, IOSupplier<?> work) {
        try {
            if (needed) {
                inTurn(work);
            }
            return Optional.empty();
        } catch (ProblemException e) {
            return Optional.of(e.problem());
        }
    }

    @Override
    public TableReader reader(String table) {
        TableEntry entry = entryOf(table);
        return new KeyedReader(
                new FileTableReader(disk, fileOf(entry), entry.name(), entry.encoding()), identityOf(entry));
    }

    @Override
    public TableSurvey survey(String table) {
        TableEntry entry = entryOf(table);
        return new FolderSurvey(disk).table(fileOf(entry), entry.name(), entry.encoding());
    }

    @Override
    public TableSession session() {
        return new FolderTableSession(this);
    }

    /** Sessions wait meanwhile, since the tables stay open throughout. */
    @Override
    public <T> T edit(List<TableSchema> tables, Mode mode, Function<Transaction, T> work) {
        return inTurn(() -> {
            requireFinished();
            try (TableTransaction transaction = mode == Mode.READ ? beginReading() : beginWriting()) {
                FolderEdit edit = new FolderEdit(this, transaction);
                for (TableSchema table : tables) {
                    edit.open(table, mode);
                }
                // Record numbers hold from here on, and a PACK that came just before must be known.
                boolean more = transaction.goesByNumber();
                while (more) {
                    more = source.capture(true);
                }
                return work.apply(edit);
            }
        });
    }

    @Override
    public synchronized void close() {
        writer.close();
    }

    TableRef refOf(String table) {
        TableEntry entry = entryOf(table);
        String charset = entry.encoding().isBlank() ? null : CodePages.canonical(entry.encoding());
        return new TableRef(entry.name(), entry.path(), charset, identityOf(entry));
    }

    synchronized <T> T inTurn(IOSupplier<T> work) {
        return attempt(work);
    }

    /**
     * Whoever asks what became of a commit that was broken off must not see the rows as they were before it, and so
     * repeat it. A conflict is the exception: it waits for the DBA, who must see the rows to fix it.
     */
    void requireFinished() {
        obstacleToReading().ifPresent(obstacle -> {
            throw new ProblemException(obstacle);
        });
    }

    private Optional<Problem> obstacleToReading() {
        return finishRows().filter(obstacle -> obstacle.code() != Code.RECOVERY_CONFLICT);
    }

    TableTransaction beginReading() {
        return writer.begin();
    }

    TableTransaction beginWriting() throws IOException {
        disk.createPrivateFolder(state);
        recover();
        return writer.begin();
    }

    /** Queues log entries that come without rows. */
    synchronized void log(List<Message> entries) {
        if (!entries.isEmpty()) {
            resume().ifPresent(obstacle -> {
                throw new ProblemException(obstacle);
            });
            source.written(Map::of, entries);
        }
    }

    /** Writes a transaction while no sweep runs, and has it queued as one, with its log entries. */
    Map<String, RecordNumbers> commit(TableTransaction transaction, List<Message> entries) throws IOException {
        return commit(transaction, entries, () -> writer.commit(transaction, owedEntries.noteFor(entries), true));
    }

    /** As {@link SourceEditor.Transaction#commit}. If it is broken off, the rows that others then change stay theirs. */
    long commitAmongOthers(TableTransaction transaction) throws IOException {
        AtomicLong head = new AtomicLong(source.headLsn());
        commit(transaction, List.of(), () -> {
            head.set(source.headLsn());
            return writer.commitYielding(transaction);
        });
        return head.get();
    }

    private Map<String, RecordNumbers> commit(
            TableTransaction transaction, List<Message> entries, IOSupplier<Map<String, RecordNumbers>> writing)
            throws IOException {
        if (transaction.changedTables().isEmpty()) {
            log(entries);
            return Map.of();
        }
        if (unfinished) {
            recover();
        }
        owedEntries.settle();
        try {
            Map<String, RecordNumbers> written = captured(entries, () -> {
                try (Closeable _ = transaction::closeFiles) {
                    return writing.get();
                } finally {
                    owedEntries.look();
                }
            });
            inTurn(() -> {
                owedEntries.forget();
                return true;
            });
            return written;
        } catch (ProblemException e) {
            unfinished = writer.isUnfinished();
            if (!unfinished && owedEntries.exist()) {
                // The rows are in, and the entries are as safe as they.
                LOG.warn("{}", e.problem());
                return Map.of();
            }
            if (!unfinished) {
                throw e;
            }
            throw Code.IO_FAILED.exception(
                    "The commit was broken off while it was being written. "
                            + e.problem().message(),
                    "It is finished by itself once that is fixed, so look at the rows before you repeat it.");
        }
    }

    private Map<String, RecordNumbers> recover() throws IOException {
        Map<String, RecordNumbers> written = unfinished ? captured(List.of(), writer::recover) : writer.recover();
        owedEntries.look();
        unfinished = false;
        return written;
    }

    private Map<String, RecordNumbers> captured(List<Message> entries, IOSupplier<Map<String, RecordNumbers>> writing) {
        Map<String, RecordNumbers> written = new HashMap<>();
        source.written(
                () -> {
                    written.putAll(attempt(writing));
                    return written;
                },
                entries);
        return written;
    }

    private TableEntry entryOf(String table) {
        return definitions
                .get()
                .table(table)
                .orElseThrow(() -> Code.NO_SUCH_TABLE.exception(
                        "The dictionary has no table %s.".formatted(table),
                        "Check the name, or add the table to the dictionary."));
    }

    private Path fileOf(TableEntry entry) {
        return attempt(() -> TableFiles.find(disk, folder, entry.path()));
    }

    /** A record number is no field, and tells no two rows that they are the same. */
    private List<String> identityOf(TableEntry entry) {
        return definitions.get().articles().stream()
                .filter(article -> article.table().equalsIgnoreCase(entry.name()))
                .min(Comparator.comparing(article -> !article.enabled()))
                .map(Article::identity)
                .filter(identity -> identity.stream().noneMatch(Column.RECORD_NUMBER.name()::equalsIgnoreCase))
                .orElse(List.of());
    }

    private static <T> T attempt(IOSupplier<T> work) {
        try {
            return work.get();
        } catch (IOException e) {
            throw LockScheme.failure("use", "the table", e);
        }
    }
}
