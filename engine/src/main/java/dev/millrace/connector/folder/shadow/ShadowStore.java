package dev.millrace.connector.folder.shadow;

import dev.millrace.change.Change;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.folder.read.RecordSchema;
import dev.millrace.disk.Disk;
import dev.millrace.json.Json;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.queue.HistoryNote;
import dev.millrace.queue.OldRows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.commons.io.function.IOBiFunction;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the shadows at the head of the queue. A step is synced in the journal, then committed and synced in the queue,
 * then written into the shadows; a crash after any of these is made good from the serial in the queue's last commit.
 *
 * <p>One thread at a time writes. Others {@link #read}, and see the shadows only as they are at the head.
 */
public final class ShadowStore implements AutoCloseable {
    /** The changes of one transaction. */
    public interface Changes {
        Changes NONE = _ -> {};

        void emit(Consumer<Change> queue) throws IOException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(ShadowStore.class);
    private static final long CHECKPOINT_BYTES = 16L << 20;
    private static final long TOLERATED_WASTE_BYTES = 1L << 20;

    private final Disk disk;
    private final Path path;
    private final ChangeQueue queue;
    private final long replqFrom;
    private final ReadWriteLock lock = new ReentrantReadWriteLock();
    private final Set<String> damaged = ConcurrentHashMap.newKeySet();
    private final Set<String> grown = new LinkedHashSet<>();
    private ShadowFolder folder;
    private volatile FolderPosition position;
    private volatile boolean usable = true;
    private long stepStart;
    private long schemaChanges;
    private List<Change> attached = List.of();
    private boolean begun;
    private boolean commitInDoubt;

    public ShadowStore(Disk disk, Path path, ChangeQueue queue, long replqFrom) throws IOException {
        this.disk = disk;
        this.path = path;
        this.queue = queue;
        this.replqFrom = replqFrom;
        this.folder = openFolder();
        this.position = positionAtHead();
    }

    /** Notes that a step failed half way. Nothing is read or written until {@link #recover} succeeds. */
    public void fail(Throwable cause) {
        usable = false;
        if (cause instanceof ShadowDamagedException damage) {
            damaged.add(damage.table());
        }
    }

    /** Recovers as after a crash, if there is need, and tells whether there was. */
    public boolean recover() throws IOException {
        if (usable) {
            return false;
        }
        lock.writeLock().lock();
        try {
            queue.abort();
            queue.sync();
            if (commitInDoubt) {
                // A commit whose sync failed may still be on the disk. Its step must stay until another has taken its
                // place.
                mark(position.replq());
                commitInDoubt = false;
            }
            folder.close();
            folder = openFolder();
            position = positionAtHead();
            stepStart = 0;
            schemaChanges++;
            dropUnless(table -> !damaged.contains(table));
            damaged.clear();
            usable = true;
            return true;
        } finally {
            lock.writeLock().unlock();
        }
    }

    public FolderPosition.Replq replq() {
        return position.replq();
    }

    /** Adds changes that concern no shadow to the next transaction that has any. */
    public void attach(List<Change> entries) {
        attached = entries;
    }

    /** Takes back those that have not been queued. */
    public List<Change> detach() {
        List<Change> left = attached;
        attached = List.of();
        return left;
    }

    ShadowJournal journal() {
        return folder.journal();
    }

    /** For the writing thread. */
    @Nullable
    public Shadow get(String table) {
        return folder.get(table);
    }

    /** Rises whenever a shadow comes, goes or is replaced. */
    public long schemaChanges() {
        return schemaChanges;
    }

    public Shadow create(RecordSchema form, boolean keepsRows) {
        return folder.create(form, keepsRows);
    }

    public Optional<TableSchema> schema(String table) {
        lock.readLock().lock();
        try {
            return Optional.ofNullable(folder.get(table)).map(Shadow::schema);
        } finally {
            lock.readLock().unlock();
        }
    }

    /** Gives a shadow and the LSN at which it stands. Empty if the table has none that can be read just now. */
    public <T> Optional<T> read(String table, IOBiFunction<Shadow, Long, T> reading) {
        lock.readLock().lock();
        try {
            Shadow shadow = folder.get(table);
            return usable && shadow != null && shadow.state().filled()
                    ? Optional.of(reading.apply(shadow, queue.head().lsn()))
                    : Optional.empty();
        } catch (IOException e) {
            fail(e);
            throw ProblemException.io("read the shadow of table " + table, e);
        } finally {
            lock.readLock().unlock();
        }
    }

    /** Puts shadows whose files are synced in the place of any others, with no word to the queue. */
    public void install(List<Shadow> shadows) throws IOException {
        if (!shadows.isEmpty()) {
            folder.syncNames();
            exclusively(() -> {
                shadows.forEach(folder::put);
                schemaChanges++;
                checkpoint();
            });
        }
    }

    public void dropUnless(Predicate<String> wanted) throws IOException {
        List<String> unwanted = folder.all().stream()
                .map(shadow -> shadow.state().name())
                .filter(wanted.negate())
                .toList();
        if (!unwanted.isEmpty()) {
            exclusively(() -> {
                unwanted.forEach(folder::drop);
                schemaChanges++;
                checkpoint();
            });
        }
    }

    /**
     * Replaces a shadow by one whose files are synced, and queues the Alter if their schemas differ. That leaves the
     * pass unfinished, since the rows that changed with the schema are yet to be swept.
     */
    public void replace(Shadow old, Shadow successor) throws IOException {
        folder.syncNames();
        Changes alter = changes -> {
            if (!OldRows.survive(old.schema(), successor.schema())
                    || !ShadowState.epochOf(old.schema()).equals(ShadowState.epochOf(successor.schema()))) {
                queueOldRows(old);
            }
            changes.accept(new Change.Alter(old.schema(), successor.schema()));
        };
        step(
                () -> List.of(successor.state()),
                old.form().hasSchemaOf(successor.form()) ? Changes.NONE : alter,
                "",
                replq(),
                true);
        schemaChanges++;
        checkpoint();
    }

    /** Takes the records in the journal, with their changes, if any. The states that they lead to are asked for afterwards. */
    public void step(IOSupplier<List<ShadowState>> after, Changes changes, String origin, FolderPosition.Replq replq)
            throws IOException {
        step(after, changes, origin, replq, isPartial());
    }

    /** The same, for a sweep, which knows whether its changes end a whole pass. */
    void step(
            IOSupplier<List<ShadowState>> after,
            Changes changes,
            String origin,
            FolderPosition.Replq replq,
            boolean partial)
            throws IOException {
        boolean queued = emit(changes);
        List<ShadowState> states = after.get();
        FolderPosition next = queued ? new FolderPosition(position.serial() + 1, replq, partial) : position;
        ShadowJournal journal = journal();
        for (ShadowState state : states) {
            journal.add(ShadowJournal.Kind.STATE, state.number(), 0, Json.write(state));
        }
        long end = journal.add(ShadowJournal.Kind.SEAL, 0, next.serial());
        // A commit may reach the disk before we sync it, so its step must be there first.
        journal.sync();
        exclusively(() -> {
            if (queued) {
                commitInDoubt = true;
                queue.commit(origin, next.encode());
                queue.sync();
                commitInDoubt = false;
                position = next;
                attached = List.of();
            }
            journal.add(ShadowJournal.Kind.TAKEN, 0, 0);
            journal.flush();
            folder.take(stepStart, end);
        });
        stepStart = journal.mark().offset();
        states.stream().filter(ShadowState::keepsRows).forEach(state -> grown.add(state.name()));
    }

    /** Bounds the journal and the space of old rows. Call it when no shadow waits to be installed. */
    public void tidy() throws IOException {
        if (stepStart > CHECKPOINT_BYTES) {
            checkpoint();
        }
        for (String table : grown) {
            Shadow shadow = folder.get(table);
            if (shadow != null && shadow.state().keepsRows()) {
                compactIfWasteful(shadow);
            }
        }
        grown.clear();
    }

    /** Queues changes that move no shadow, if there are any. They count once {@link #settle} has synced them. */
    public void pass(Changes changes, String origin, Supplier<FolderPosition.Replq> afterwards) throws IOException {
        boolean queued = emit(changes);
        FolderPosition.Replq replq = afterwards.get();
        if (queued) {
            position = position.at(replq);
            queue.commit(origin, position.encode());
        }
    }

    /** Makes the queue's head say how far OpenADS's queue has been taken. */
    public void settle(FolderPosition.Replq replq) {
        queue.sync();
        if (queue.head().lsn() == 0 && replq.equals(replq().takenOver())) {
            // With no commit at all, the first shadow says that the backlog is over.
            position = position.at(replq);
        } else if (!replq.equals(replq())) {
            mark(replq);
        }
    }

    /** Whether the queue's head is the commit of a partial look, or follows one with no whole pass since. */
    public boolean isPartial() {
        return position.partial();
    }

    /** Makes the queue's head say that a whole pass has ended. */
    void endPass() {
        if (isPartial()) {
            position = new FolderPosition(position.serial(), replq(), false);
            mark(replq());
        }
    }

    /** Commits an empty transaction. */
    public Commit mark(FolderPosition.Replq replq) {
        position = position.at(replq);
        queue.begin();
        Commit commit = queue.commit("", position.encode());
        queue.sync();
        return commit;
    }

    @Override
    public void close() {
        lock.writeLock().lock();
        try (ShadowFolder closing = folder) {
            if (usable && stepStart > 0) {
                closing.checkpoint(position.serial());
            }
        } catch (IOException | ProblemException e) {
            LOG.warn("The shadows will be rolled forward at the next start: {}", e.getMessage());
        } finally {
            usable = false;
            lock.writeLock().unlock();
        }
    }

    private void exclusively(IORunnable work) throws IOException {
        lock.writeLock().lock();
        try {
            work.run();
        } catch (Throwable e) {
            fail(e);
            throw e;
        } finally {
            lock.writeLock().unlock();
        }
    }

    /** Leaves a transaction open if there were changes. */
    private boolean emit(Changes changes) throws IOException {
        begun = false;
        changes.emit(change -> {
            begin();
            queue.append(change);
        });
        if (begun) {
            attached.forEach(queue::append);
        }
        return begun;
    }

    private void begin() {
        if (!begun) {
            queue.begin();
            begun = true;
        }
    }

    /** Tells the history that the changes which follow give a table's record numbers to other rows. */
    void notePack(TableSchema table) {
        begin();
        queue.appendNote(HistoryNote.Kind.PACK, table);
    }

    /** Keeps in the history the values that a restructure is about to drop or convert. */
    private void queueOldRows(Shadow old) throws IOException {
        if (old.state().filled()) {
            begin();
            try (ShadowFiles files = old.open(Disk.Access.READ)) {
                old.scan(files, 0, (record, raw, offset) -> {
                    Row row = files.row(record, raw, offset);
                    if (row != null) {
                        queue.appendOldRow(row);
                    }
                    return true;
                });
            }
            queue.appendNote(HistoryNote.Kind.OLD_ROWS_END, old.schema());
        }
    }

    private void checkpoint() throws IOException {
        folder.checkpoint(position.serial());
        stepStart = 0;
    }

    private void compactIfWasteful(Shadow shadow) throws IOException {
        ShadowState state = shadow.state();
        long kept = state.counts().keptBytes();
        long stored = disk.stat(ShadowFiles.pathsOf(path, state).getLast())
                .map(Disk.Stamp::size)
                .orElse(0L);
        if (stored - kept
                > kept
                        + TOLERATED_WASTE_BYTES
                        + (kept == 0 ? 0 : shadow.records() * shadow.form().length())) {
            Shadow compact = create(shadow.form(), shadow.form().hasMemos() || kept > 0);
            ShadowBuilder.rewrite(shadow, compact, UnaryOperator.identity());
            install(List.of(compact));
        }
    }

    private ShadowFolder openFolder() throws IOException {
        return new ShadowFolder(
                disk,
                path,
                queue.id(),
                FolderPosition.of(queue.head()).map(FolderPosition::serial).orElse(0L));
    }

    private FolderPosition positionAtHead() {
        boolean firstOpen =
                folder.all().stream().noneMatch(shadow -> shadow.state().filled());
        return FolderPosition.of(queue.head())
                .orElse(new FolderPosition(0, FolderPosition.Replq.firstOpen(replqFrom, firstOpen), false));
    }
}
