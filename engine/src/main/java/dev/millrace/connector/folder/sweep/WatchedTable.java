package dev.millrace.connector.folder.sweep;

import dev.millrace.api.SourceHealth;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.RowKey;
import dev.millrace.connector.folder.read.FileWatch;
import dev.millrace.connector.folder.read.SourceTable;
import dev.millrace.connector.folder.read.UnstableReadException;
import dev.millrace.connector.folder.review.UncountedRecordCheck;
import dev.millrace.connector.folder.shadow.BlockDigests;
import dev.millrace.connector.folder.shadow.DraftEntries;
import dev.millrace.connector.folder.shadow.Shadow;
import dev.millrace.connector.folder.shadow.ShadowDraft;
import dev.millrace.connector.folder.sweep.ReadCoverage.Moment;
import dev.millrace.disk.Disk;
import dev.millrace.spi.Source;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One published table: when to look at it next, and at how much of it. None of this is stored. */
public final class WatchedTable {
    /** How much of a table to compare. */
    enum Need {
        NOTHING,
        RECORDS,
        RECORDS_AND_MEMOS
    }

    private static final Logger LOG = LoggerFactory.getLogger(WatchedTable.class);

    private final Source.Published published;
    private final WatchedFiles files;
    private final TableTroubles troubles;
    private final UnqueuedChanges unqueued = new UnqueuedChanges();
    private final SweepLimits limits;
    private final TablePace pace;
    private final LookProgress progress = new LookProgress();
    // The next pass looks at it.
    private boolean overdue = true;
    // That look reads all of it, whatever it costs.
    private boolean wholeRequested = true;
    // No look at a part will do until one has read all of it.
    private boolean wholeNeeded;
    // Whether its size or time has moved, where those are only hints and are asked for in batches.
    private boolean moved;
    private boolean timesHaveLied;
    private boolean expectsNoChange;
    private boolean described;
    private Instant triedAt = Instant.EPOCH;
    private Instant readWholeAt = Instant.EPOCH;
    private final UncountedRecordCheck uncounted = new UncountedRecordCheck();
    private boolean readThrough;
    // Why the last look did not get through: it waits with a held table, or for the budget.
    private boolean tied;
    private boolean deferred;

    WatchedTable(Disk disk, Path home, Source.Published published, SweepLimits limits) {
        this.limits = limits;
        this.pace = new TablePace(limits);
        this.files = new WatchedFiles(disk, home, published);
        this.troubles = new TableTroubles(disk, published);
        this.published = published;
    }

    Source.Published published() {
        return published;
    }

    public String name() {
        return published.table().name();
    }

    public SourceTable open() {
        return files.open();
    }

    /** Adds its troubles to a list. */
    public void report(Instant now, boolean thorough, List<SourceHealth.Trouble> into) {
        troubles.report(now, thorough, into);
    }

    /** Our own writer has written these records, and a look at the whole table is to find them. */
    public void noteOwnWrites(Collection<Long> records) {
        records.forEach(record -> unqueued.ownWrites().set(Math.toIntExact(record)));
    }

    boolean hasBeenTried() {
        return !triedAt.equals(Instant.EPOCH);
    }

    WatchedFiles files() {
        return files;
    }

    TableTroubles troubles() {
        return troubles;
    }

    UnqueuedChanges unqueued() {
        return unqueued;
    }

    TablePace pace() {
        return pace;
    }

    LookProgress progress() {
        return progress;
    }

    /** The start of the last complete look at it. Any thread may ask. */
    public Optional<Instant> checkedAt() {
        return progress.checkedAt();
    }

    /** One of its files has a new size or time. */
    void noteMoved(Instant now) {
        if (!moved) {
            pace.noteChange(now);
        }
        moved = true;
    }

    /** Whether it wants a turn from a budget, which reads no table more often than once in a period. */
    boolean isDueForReread(Instant now, Duration period, long bytesPerSecond) {
        if (!files.isLocated() || isCatchingUp()) {
            return false;
        }
        if (readThrough && !wholeNeeded) {
            return moved || progress.isBehind() || FileWatch.apart(progress.oldestRead(), now, period);
        }
        return (moved || FileWatch.apart(triedAt, now, period)) && !(wholeNeeded && mustRest(now, bytesPerSecond));
    }

    /** Whether its trusted times have moved since some of its records were read. */
    boolean isCatchingUp() {
        return pace.isTrusted() && readThrough && progress.isBehind();
    }

    /** Whether it must be read whole, and the budget has yet to make up for the last time. */
    boolean awaitsBudget(Instant now) {
        return wholeNeeded && !wholeRequested && !pace.isTrusted() && mustRest(now, limits.rereadBytesPerSecond());
    }

    private boolean mustRest(Instant now, long bytesPerSecond) {
        // A table that is held reads every changed record twice at each look, and must leave the others their share.
        return !FileWatch.apart(
                readWholeAt, now, pace.timeToRead(bytesPerSecond).multipliedBy(troubles.hasProblem() ? 4 : 1));
    }

    /** Nothing calls for a look in this pass. */
    void passOver(Moment now) {
        if (pace.isTrusted() && readThrough) {
            progress.confirm(now);
        }
    }

    /** The last pass whose changes have all been queued, but for those of locked records and of a table in trouble. */
    long queuedThroughPass() {
        // Such a table is shown as held up, and must not keep the passes over the others from ending.
        if (!readThrough && (troubles.hasProblem() || tied || !(pace.isLarge() || deferred))) {
            return Long.MAX_VALUE;
        }
        return Math.min(
                progress.complete().pass(),
                unqueued.awaited()
                        .filter(ParentWaits.Blocker::isLook)
                        .mapToLong(blocker -> blocker.pass() - 2)
                        .min()
                        .orElse(Long.MAX_VALUE));
    }

    /** Whether its traits are yet to be checked in this run. Asking counts as checking. */
    boolean needsDescribing() {
        boolean first = !described;
        described = true;
        return first;
    }

    Need need(Instant now) {
        try {
            if (overdue || moved || !files.isLocated() || uncounted.isDue(now)) {
                return Need.RECORDS_AND_MEMOS;
            }
            if (pace.isTrusted() && files.mayMemosHaveChanged(now)) {
                return Need.RECORDS_AND_MEMOS;
            }
            boolean changed = (pace.isTrusted() && files.mayTableHaveChanged(now))
                    || files.isAnyReleased(unqueued.held())
                    || files.isAnyReleased(unqueued.blank());
            // Differences that the last look left behind may lie in memos.
            boolean memos = troubles.hasProblem() || !unqueued.held().isEmpty();
            return !changed ? Need.NOTHING : memos ? Need.RECORDS_AND_MEMOS : Need.RECORDS;
        } catch (IOException | ProblemException e) {
            return Need.RECORDS_AND_MEMOS;
        }
    }

    /** Whether a look for which there is this need compares memos too. */
    boolean comparesMemos(Need need) {
        return need == Need.RECORDS_AND_MEMOS
                || !pace.isTrusted()
                || !readThrough
                || pace.hasTurn()
                || progress.isBehindInMemos();
    }

    /** Opens the table for a look. */
    SourceTable begin(Moment now, Need need, boolean memos) {
        expectsNoChange = need == Need.NOTHING
                && readThrough
                && !progress.isBehind()
                && unqueued.records().isEmpty();
        readThrough = false;
        tied = false;
        deferred = false;
        moved = false;
        triedAt = now.time();
        if (need != Need.NOTHING) {
            progress.noteChange(now, need == Need.RECORDS_AND_MEMOS);
        }
        try {
            return files.begin(now.time(), memos, isMemo -> {
                progress.noteChange(now, isMemo);
                expectsNoChange = false;
            });
        } finally {
            pace.describe(files.bytes(true), !timesHaveLied && files.timesShowWrites());
        }
    }

    /** What the look that has begun is to read, or null for the whole table. */
    @Nullable
    TablePart part(SourceTable live, Shadow shadow, boolean memos, Moment now) {
        long size = files.bytes(memos);
        long allowed = pace.spend(size, progress.isBehind());
        if (wholeRequested || wholeNeeded || allowed >= size) {
            return null;
        }
        long slice = (long) Math.ceil((double) allowed / size * live.records());
        boolean near = !pace.isTrusted() || progress.hasChangedIn(now);
        long tail = near ? (long) Math.ceil((double) pace.tailBytes() / size * live.records()) : 0;
        TablePart part = TablePart.of(
                TableBlocks.of(shadow.form(), limits),
                progress.next(),
                slice,
                Math.max(1, shadow.records() + 1 - tail),
                live.records());
        if (near) {
            part.blocks().or(pace.recentBlocks());
        }
        unqueued.records().forEach(part::add);
        return part;
    }

    BlockDigests digestsOf(Shadow shadow, Instant now) {
        return shadow.digests(TableBlocks.of(shadow.form(), limits).recordsPerBlock(), now);
    }

    /** No look at a part will do. Returns whether the look at all of it may follow at once. */
    boolean needWhole(Instant now) {
        wholeNeeded = true;
        deferred = awaitsBudget(now);
        return !deferred;
    }

    void beginWhole(Instant now) {
        readWholeAt = wholeNeeded ? now : readWholeAt;
    }

    /** Its changes wait with those of a table that is held. */
    void waitWithHeldTable() {
        tied = true;
        wholeNeeded = true;
    }

    /** A look has found that these records differ. */
    void noteChanged(ShadowDraft draft, Instant now) {
        DraftEntries entries = draft.entries();
        if (entries.count() == 0) {
            return;
        }
        pace.noteChange(now);
        TableBlocks layout = TableBlocks.of(draft.shadow().form(), limits);
        for (int entry = Math.max(1, entries.count() - limits.recentBlocks(true)); entry <= entries.count(); entry++) {
            pace.noteChangeIn(layout.blockOf(entries.record(entry)));
        }
        if (expectsNoChange && pace.isTrusted() && files.standsStill()) {
            LOG.warn(
                    "Table {} has changed while its file's time stood still, and is now read again regularly.", name());
            timesHaveLied = true;
            pace.describe(files.bytes(true), false);
        }
    }

    /** Makes the next pass compare everything. */
    public void requestFullCompare() {
        overdue = true;
        wholeRequested = true;
    }

    /** Has the next look take place as if the file's time had moved. */
    void requestLook() {
        overdue = true;
    }

    /** A look has ended, with these records left as they were. */
    void looked(Instant now, List<Long> heldNow) {
        overdue = false;
        wholeRequested = false;
        troubles.looked(unqueued.held(), heldNow, now);
        unqueued.hold(heldNow);
    }

    /** A look has brought the shadow or its draft up to date, but for the held records and these blank ones. */
    void readAllBut(List<Long> blankNow) {
        readThrough = true;
        unqueued.leaveBlank(blankNow);
    }

    /** The look that has begun has read a part, or with null the whole table. */
    void advance(@Nullable TablePart part, boolean memos, Moment now) {
        wholeNeeded &= part != null;
        progress.advance(
                part == null ? 1 : part.first(),
                part == null ? ReadCoverage.END : part.end(),
                memos || !files.hasMemoFile(),
                pace.isTrusted(),
                now);
    }

    /** The records of which the last look has captured nothing, or an earlier state. */
    Set<Long> unread() {
        Set<Long> records = new HashSet<>(unreadOfItself());
        unqueued.waits().values().forEach(wait -> records.add(wait.record()));
        return records;
    }

    /** As {@link #unread}, without the rows that only wait for a parent. */
    Set<Long> unreadOfItself() {
        if (!readThrough) {
            return Set.of(SourceTable.WHOLE_TABLE);
        }
        Set<Long> records = new HashSet<>(unqueued.held());
        records.addAll(unqueued.blank());
        return records;
    }

    /** As {@link #unread}, with the rows whose deletes wait for their own children. */
    Set<Long> unreadOrUndeleted() {
        Set<Long> records = unread();
        records.addAll(unqueued.pendingDeletes().records());
        return records;
    }

    /** Whether its looks get through, and have yet to go round it from this pass on. */
    boolean isPartlyUnreadSince(long pass) {
        return (readThrough || deferred) && progress.complete().pass() < pass;
    }

    UncountedRecordCheck uncounted() {
        return uncounted;
    }

    void waitFor(Map<RowKey, ParentWaits.Wait> next, Instant now) {
        troubles.noteWaits(unqueued.waits().keySet(), next, now);
        unqueued.waitForParents(next);
    }

    /** A look has come to nothing. */
    void failed(Moment now, ProblemException failure, List<Long> heldNow) {
        readThrough = false;
        unqueued.leaveBlank(List.of());
        wholeNeeded |= wholeRequested || failure.code().effect() != Code.Effect.PASSES;
        wholeRequested = false;
        progress.requireReadFrom(now.pass());
        unqueued.hold(failure instanceof UnstableReadException ? heldNow : List.of());
        troubles.failed(failure, now.time());
        // A file that is restored need not be the one that we watch, but costs little to try while it is missing.
        overdue = unqueued.held().isEmpty()
                && (failure.code().effect() == Code.Effect.PASSES
                        || (failure.code() == Code.MEMO_DAMAGED && !files.hasMemoFile()));
    }

    /** Whether another look may get through: the last was the first to meet a program at work, or waits for one. */
    public boolean isWorthRetrying() {
        return troubles.hasJustMetProgram() || unqueued.awaited().anyMatch(ParentWaits.Blocker::isLook);
    }
}
