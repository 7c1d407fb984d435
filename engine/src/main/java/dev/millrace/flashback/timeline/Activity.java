package dev.millrace.flashback.timeline;

import dev.millrace.api.Flashback;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.flashback.span.RowVersions;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.queue.CommitCounts;
import dev.millrace.queue.QueueCursor;
import dev.millrace.queue.QueueEntry;
import dev.millrace.spi.SourceContext;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * How many changes each table had when, for all that the queue holds. The queue's writer counts as it goes, so the queue
 * is read only for what a kill lost, or an earlier release wrote. Thread-safe.
 */
public final class Activity {
    private static final Duration SAVE_INTERVAL = Duration.ofSeconds(30);
    private static final int MAX_UNSAVED = 4096;
    private static final long RECOUNT_LSNS_PER_STEP = 200_000;
    /** Reading on through so many records is quicker than finding a new place in a segment. */
    private static final long NEARBY_LSNS = 50_000;

    private final ChangeQueue queue;
    private final InstantSource clock;
    private final BucketFiles files;
    private final Consumer<Bucket> watcher;
    private final Bucket.Gatherer live = new Bucket.Gatherer();
    // From the writer, after those in the files, though maybe not right after.
    private final List<Bucket> unsaved = new ArrayList<>();
    private long liveAfterLsn;
    private long savedLsn = -1;
    private Instant savedAt;

    /** Call it before anything is written to the queue. */
    public Activity(SourceContext context, Path folder, MassChanges massChanges) {
        queue = context.queue();
        clock = context.clock();
        files = new BucketFiles(context.disk(), folder);
        watcher = massChanges::add;
        liveAfterLsn = queue.head().lsn();
        savedAt = clock.instant();
        queue.onCounts(counts -> {
            synchronized (live) {
                live.add(counts);
            }
        });
    }

    /** Does a bounded piece of upkeep. Returns whether more is left. */
    public synchronized boolean step() {
        gather();
        try {
            if (recount()) {
                return true;
            }
            if (unsaved.size() >= MAX_UNSAVED || clock.instant().isAfter(savedAt.plus(SAVE_INTERVAL))) {
                save();
            }
            return false;
        } catch (IOException e) {
            forgetIfTooMany();
            throw ProblemException.io("store the counts of changes", e);
        }
    }

    /** Stores what has been counted, if that is quick. */
    public synchronized void flush() {
        gather();
        try {
            if (!unsaved.isEmpty() && !recount()) {
                save();
            }
        } catch (IOException e) {
            throw ProblemException.io("store the counts of changes", e);
        }
    }

    /** See {@link Flashback#timeline}. */
    public Flashback.Timeline timeline(Instant from, Instant to, int slots) {
        TimelineBuilder bounds = new TimelineBuilder(from, to, slots);
        return visiting(bounds.startMillis(), bounds.endMillis(), () -> new TimelineBuilder(from, to, slots))
                .build();
    }

    /** The stretches of the queue outside which a table has no change. */
    public List<RowVersions.Stretch> stretchesOf(String table) {
        final class Finder implements BucketFiles.Visitor {
            final List<RowVersions.Stretch> found = new ArrayList<>();

            @Override
            public void visit(long afterLsn, long toLsn, long millis, String name, CommitCounts.Counts counts) {
                if (name.equalsIgnoreCase(table)) {
                    boolean near =
                            !found.isEmpty() && afterLsn - found.getLast().toLsn() < NEARBY_LSNS;
                    found.add(new RowVersions.Stretch(near ? found.removeLast().afterLsn() : afterLsn, toLsn));
                }
            }
        }
        return visiting(Long.MIN_VALUE, Long.MAX_VALUE, Finder::new).found;
    }

    private synchronized <V extends BucketFiles.Visitor> V visiting(long fromMillis, long toMillis, Supplier<V> fresh) {
        gather();
        try {
            for (boolean retried = false; ; retried = true) {
                boolean more = true;
                while (more) {
                    more = recount();
                }
                V visitor = fresh.get();
                long keptLsn = queue.oldest().lsn();
                BucketFiles.Visitor kept = (afterLsn, toLsn, millis, table, counts) -> {
                    if (afterLsn >= keptLsn) {
                        visitor.visit(afterLsn, toLsn, millis, table, counts);
                    } else if (toLsn > keptLsn) {
                        visitor.visit(keptLsn, toLsn, millis, table, counts);
                    }
                };
                if (read(fromMillis, toMillis, kept)) {
                    for (Bucket bucket : unsaved) {
                        bucket.tables()
                                .forEach((table, counts) ->
                                        kept.visit(bucket.afterLsn(), bucket.toLsn(), bucket.millis(), table, counts));
                    }
                    return visitor;
                }
                if (retried) {
                    throw new IOException("what was just written does not read back");
                }
                startOver();
            }
        } catch (IOException e) {
            throw ProblemException.io("read the counts of changes", e);
        }
    }

    private boolean read(long fromMillis, long toMillis, BucketFiles.Visitor visitor) throws IOException {
        try {
            return files.read(fromMillis, toMillis, visitor);
        } catch (NoSuchFileException deleted) {
            return false;
        }
    }

    private void gather() {
        List<Bucket> fresh;
        synchronized (live) {
            fresh = live.take();
        }
        fresh.forEach(watcher);
        unsaved.addAll(fresh);
    }

    private void save() throws IOException {
        if (!unsaved.isEmpty()) {
            files.append(unsaved);
            savedLsn = unsaved.getLast().toLsn();
            liveAfterLsn = savedLsn;
            unsaved.clear();
            files.deleteUpTo(queue.oldest().lsn());
        }
        savedAt = clock.instant();
    }

    /** While the disk refuses them, they are left to be counted again. */
    private void forgetIfTooMany() {
        if (unsaved.size() >= 4 * MAX_UNSAVED) {
            liveAfterLsn = unsaved.getLast().toLsn();
            unsaved.clear();
        }
    }

    /** Counts some of the changes between the files and the writer's own counts. Returns whether more are left. */
    private boolean recount() throws IOException {
        if (savedLsn < 0) {
            openFiles();
        }
        if (savedLsn >= liveAfterLsn) {
            return false;
        }
        long oldest = queue.oldest().lsn();
        if (savedLsn < oldest) {
            startOver();
            return savedLsn < liveAfterLsn;
        }
        Bucket.Gatherer gatherer = new Bucket.Gatherer();
        CommitCounts.Counter counter = new CommitCounts.Counter(savedLsn);
        long end = Math.min(liveAfterLsn, savedLsn + RECOUNT_LSNS_PER_STEP);
        long reached = savedLsn;
        long readLsn = savedLsn;
        try {
            for (QueueCursor cursor = queue.cursorAfter(savedLsn); reached < end; ) {
                switch (Objects.requireNonNull(cursor.next())) {
                    case QueueEntry.Changed(long lsn, Change change, int _) -> {
                        counter.count(change);
                        readLsn = lsn;
                    }
                    case QueueEntry.Committed(Commit commit) -> {
                        gatherer.add(counter.end(commit));
                        reached = commit.lsn();
                        readLsn = reached;
                    }
                }
            }
        } catch (ProblemException failure) {
            if (failure.code() != Code.QUEUE_DAMAGED) {
                throw failure;
            }
            // What can be read of a damaged transaction counts with the next one that is whole.
            Commit next = queue.firstCommitFrom(readLsn + 1);
            gatherer.add(counter.end(next));
            if (next.lsn() > liveAfterLsn) {
                unsaved.removeIf(bucket -> bucket.afterLsn() < next.lsn());
                liveAfterLsn =
                        unsaved.isEmpty() ? next.lsn() : unsaved.getFirst().afterLsn();
            }
        }
        List<Bucket> counted = gatherer.take();
        files.append(counted);
        savedLsn = counted.getLast().toLsn();
        return savedLsn < liveAfterLsn;
    }

    private void openFiles() throws IOException {
        BucketFiles.End end = files.open().orElse(null);
        if (end != null && end.lsn() <= liveAfterLsn && isOfThisQueue(end)) {
            savedLsn = end.lsn();
        } else {
            startOver();
        }
    }

    private boolean isOfThisQueue(BucketFiles.End end) {
        try {
            return queue.commitAt(end.lsn())
                    .filter(commit -> commit.hash() == end.hash())
                    .isPresent();
        } catch (ProblemException damaged) {
            return false;
        }
    }

    private void startOver() throws IOException {
        files.deleteAll();
        savedLsn = Math.min(queue.oldest().lsn(), liveAfterLsn);
    }
}
