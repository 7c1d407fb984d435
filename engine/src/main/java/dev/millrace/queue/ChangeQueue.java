package dev.millrace.queue;

import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.commons.io.function.IOSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The durable queue of one source's committed changes: a folder of segments, and the file {@code synced}.
 *
 * <p>One thread at a time writes, and any may read. Readers see a transaction once it is committed and synced.
 * <b>When a write or a sync fails, the queue is back at {@link #head}</b>: the open transaction and every commit since
 * the last sync are gone, and the writer goes on from there when the disk lets it. If the disk refuses even
 * that and we stop before the next sync, the next open may find those commits after all, as after a crash.
 */
public final class ChangeQueue implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeQueue.class);

    private final InstantSource clock;
    private final QueueLimits limits;
    private final SyncedLog log;
    private final SegmentWriter out;
    private final TransactionWriter writer;
    private final SyncedFile syncedFile;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private final CommitCounts.Counter counter;
    private final List<CommitCounts> unsyncedCounts = new ArrayList<>();
    private volatile Consumer<CommitCounts> countsListener = _ -> {};
    private volatile Duration historyAge;
    private volatile long historyBytes;
    private volatile long historyRoomBytes = Long.MAX_VALUE;

    private ChangeQueue(InstantSource clock, QueueLimits limits, SyncedLog log, SegmentWriter out) {
        this.clock = clock;
        this.limits = limits;
        this.log = log;
        this.out = out;
        this.writer = new TransactionWriter(out, limits.segmentBytes(), log.head());
        this.syncedFile = new SyncedFile(log.segments().disk(), log.segments().folder());
        this.counter = new CommitCounts.Counter(log.head().commit().lsn());
        this.historyAge = limits.grace();
        this.historyBytes = limits.mostBytes();
        syncedFile.write(log.head());
    }

    /** Opens or creates a queue. The caller must be its only owner. */
    public static ChangeQueue open(Disk disk, InstantSource clock, Path folder) {
        return open(disk, clock, folder, QueueLimits.DEFAULT);
    }

    public static ChangeQueue open(Disk disk, InstantSource clock, Path folder, QueueLimits limits) {
        try {
            disk.createFolder(folder);
            Segments segments = new Segments(disk, folder);
            segments.refresh();
            for (Segment segment : segments.oldestFirst()) {
                segment.setSize(segment.sizeOnDisk());
            }
            QueueAnchor head = settle(segments, QueueRecovery.of(segments, SyncedFile.read(disk, folder)));
            return new ChangeQueue(clock, limits, new SyncedLog(segments, head), new SegmentWriter(segments, head));
        } catch (IOException e) {
            throw ProblemException.io("open the queue in " + folder, e);
        }
    }

    /** Cuts the unfinished tail, and makes the rest durable: a killed owner leaves commits that it never synced. */
    private static QueueAnchor settle(Segments segments, QueueRecovery.Outcome found) throws IOException {
        QueueAnchor head = found.head();
        Segment before = segments.holding(head.commit().lsn());
        if (head.offset() == 0 && before != null) {
            try (DiskFile damaged = segments.disk().open(before.file(), Disk.Access.WRITE)) {
                damaged.sync();
            }
        }
        segments.disk().syncFolder(segments.folder());
        try (SegmentWriter out = new SegmentWriter(segments, head)) {
            if (head.offset() == 0) {
                out.start(head);
            } else {
                out.rewriteFrom(found.provenOffset());
            }
            out.sync();
            return QueueAnchor.after(head.queueId(), head.commit(), head.segment(), out.offset());
        }
    }

    /** Stays the same for the life of the queue. */
    public String id() {
        return log.head().queueId();
    }

    /** The last synced commit. Its LSN is 0 while the queue is empty. */
    public Commit head() {
        return log.head().commit();
    }

    /** The earliest commit that a cursor can start after. */
    public Commit oldest() {
        return read(() -> log.firstCommitFrom(0));
    }

    /** Empty if the LSN has expired, is past the head or is no commit. Throws if its record is damaged. */
    public Optional<Commit> commitAt(long lsn) {
        return read(() -> log.commitAt(lsn));
    }

    /** The first commit at or after an LSN that can be read, or else the head. */
    public Commit firstCommitFrom(long lsn) {
        return read(() -> log.firstCommitFrom(lsn));
    }

    /** The last commit that is wanted, among those that a cursor can start after and that precede the first late one. */
    public Optional<Commit> lastCommit(Predicate<Commit> late, Predicate<Commit> wanted) {
        return read(() -> log.lastCommit(late, wanted));
    }

    public Optional<Instant> timeOfFirstCommitAfter(long lsn) {
        return lsn >= head().lsn()
                ? Optional.empty()
                : Optional.of(read(() -> log.firstCommitFrom(lsn + 1)).time());
    }

    /** Whether any reader has met a damaged record that is still here. */
    public boolean hasKnownDamage() {
        return log.segments().oldestFirst().stream().anyMatch(segment -> segment.firstBadLsn() != Long.MAX_VALUE);
    }

    public long sizeBytes() {
        return log.segments().sizeBytes();
    }

    /** Runs on the writer's thread whenever the head has moved. */
    public void onSync(Runnable listener) {
        listeners.add(listener);
    }

    /** Tells one listener of each transaction once it is synced, on the writer's thread. */
    public void onCounts(Consumer<CommitCounts> listener) {
        countsListener = listener;
    }

    public QueueLimits limits() {
        return limits;
    }

    /**
     * Sets how long, and up to what size of the queue, {@link #release} keeps the changes that nobody needs.
     *
     * @param roomBytes the size beyond which the disk has no room for them
     */
    public void keepHistory(Duration age, long bytes, long roomBytes) {
        historyRoomBytes = roomBytes;
        historyAge = age;
        historyBytes = bytes;
    }

    public QueueCursor cursorAfter(long commitLsn) {
        return new QueueCursor(
                log,
                commitAt(commitLsn)
                        .orElseThrow(() -> commitLsn < log.firstLsn()
                                ? log.expired(commitLsn + 1)
                                : Code.CHECKPOINT_MISMATCH.exception(
                                        "The queue has no commit at LSN %d.".formatted(commitLsn),
                                        "Repair or reload the subscription.")));
    }

    public void begin() {
        requireTransaction(false);
        counter.startAfter(writer.committed().commit().lsn());
        write(() -> {
            writer.begin();
            return this;
        });
    }

    /** Returns the change's LSN. */
    public long append(Change change) {
        requireTransaction(true);
        counter.count(change);
        return write(() -> writer.append(change));
    }

    /** Adds a {@link HistoryNote.Kind#OLD_ROW}. */
    public void appendOldRow(Row row) {
        requireTransaction(true);
        write(() -> writer.appendOldRow(row));
    }

    /** Adds a note of a kind that has no row. */
    public void appendNote(HistoryNote.Kind kind, TableSchema table) {
        requireTransaction(true);
        write(() -> writer.appendNote(kind, table));
    }

    /** Ends the transaction, which may be empty. It is neither durable nor visible until {@link #sync}. */
    public Commit commit(String origin, String sourcePosition) {
        requireTransaction(true);
        Commit commit = write(() -> writer.commit(clock.instant(), origin, sourcePosition, head().lsn()));
        unsyncedCounts.add(counter.end(commit));
        return commit;
    }

    /** Takes back the open transaction, if there is one. No reader has seen its LSNs, and the next one gets them. */
    public void abort() {
        if (writer.inTransaction()) {
            write(() -> {
                writer.abort();
                return this;
            });
        }
    }

    /** Makes every commit so far durable and visible. Costs nothing if there is none. */
    public void sync() {
        QueueAnchor committed = writer.committed();
        if (committed.commit().lsn() > head().lsn()) {
            write(() -> {
                out.sync();
                return this;
            });
            unsyncedCounts.forEach(countsListener);
            unsyncedCounts.clear();
            log.advance(committed);
            syncedFile.write(committed);
            listeners.forEach(Runnable::run);
        }
    }

    /**
     * Drops the segments that nobody needs once they are past the limits of history, and the oldest in any case while the
     * queue is over its own size limit too.
     */
    public void release(long neededAfterLsn) {
        release(neededAfterLsn, Long.MAX_VALUE);
    }

    /** As {@link #release}, for changes that no repair could bring back: those that are needed stay, whatever the size. */
    public void releaseOnlyUpTo(long neededAfterLsn) {
        release(neededAfterLsn, neededAfterLsn);
    }

    private void release(long neededAfterLsn, long keptAfterLsn) {
        try {
            synchronized (log) {
                Segments segments = log.segments();
                long size = segments.sizeBytes();
                for (Segment oldest : segments.oldestFirst()) {
                    Segment next = segments.after(oldest.firstLsn());
                    if (next == null
                            || next.firstLsn() > log.head().segment()
                            || next.firstLsn() - 1 > keptAfterLsn
                            || !isSpent(next.firstLsn() - 1, neededAfterLsn, size)) {
                        return;
                    }
                    segments.delete(oldest);
                    size -= oldest.size();
                }
            }
        } catch (IOException e) {
            throw ProblemException.io("remove an old part of the queue", e);
        }
    }

    /** Closes the files. What was not synced may or may not be there at the next open, as after a crash. */
    @Override
    public void close() {
        try (out;
                syncedFile) {
            syncedFile.sync();
        } catch (IOException e) {
            LOG.debug("Could not close the queue: {}", e.getMessage());
        }
    }

    private boolean isSpent(long lsn, long neededAfterLsn, long queueBytes) throws IOException {
        if (lsn > neededAfterLsn) {
            return queueBytes > Math.max(limits.mostBytes(), historyBytes);
        }
        return queueBytes > Math.min(historyBytes, historyRoomBytes)
                || !log.firstCommitFrom(lsn).time().plus(historyAge).isAfter(clock.instant());
    }

    private void requireTransaction(boolean open) {
        if (writer.inTransaction() != open) {
            throw new IllegalStateException(open ? "no transaction is open" : "a transaction is already open");
        }
    }

    private <T> T read(IOSupplier<T> lookUp) {
        // Keeps release from taking a segment away in the middle.
        synchronized (log) {
            try {
                return lookUp.get();
            } catch (IOException e) {
                throw ProblemException.io("read the queue", e);
            }
        }
    }

    private <T> T write(IOSupplier<T> step) {
        try {
            return step.get();
        } catch (IOException e) {
            fallBackToHead();
            throw ProblemException.io("write the queue in " + log.segments().folder(), e);
        } catch (ProblemException e) {
            fallBackToHead();
            throw e;
        }
    }

    /** After a failed sync the system may have dropped the unsynced pages, so syncing again would prove nothing. */
    private void fallBackToHead() {
        writer.resetTo(log.head());
        unsyncedCounts.clear();
        try {
            out.abandon(log.head());
            out.sync();
        } catch (IOException e) {
            LOG.debug("Could not yet cut the queue back to its head: {}", e.getMessage());
        }
    }
}
