package dev.millrace.connector.folder.sweep;

import dev.millrace.api.SourceHealth;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.RowKey;
import dev.millrace.connector.folder.read.DuplicateKeyException;
import dev.millrace.connector.folder.read.FileWatch;
import dev.millrace.connector.folder.read.SourceIndexTags;
import dev.millrace.connector.folder.read.SourceTable;
import dev.millrace.connector.folder.read.UnstableReadException;
import dev.millrace.connector.folder.review.UncountedRecordCheck;
import dev.millrace.connector.folder.schema.KeyFinder;
import dev.millrace.connector.folder.shadow.BlockDigests;
import dev.millrace.connector.folder.shadow.DraftEntries;
import dev.millrace.connector.folder.shadow.Shadow;
import dev.millrace.connector.folder.shadow.ShadowDraft;
import dev.millrace.connector.folder.shadow.ShadowReads;
import dev.millrace.connector.folder.sweep.ReadCoverage.Moment;
import dev.millrace.disk.Disk;
import dev.millrace.spi.Source;
import dev.millrace.xbase.lock.LockScheme;
import dev.millrace.xbase.table.files.TableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One published table: when to look at it next, and what the last look left behind. None of this is stored. */
public final class WatchedTable {
    /** How much of a table to compare. */
    enum Need {
        NOTHING,
        RECORDS,
        RECORDS_AND_MEMOS
    }

    private static final Logger LOG = LoggerFactory.getLogger(WatchedTable.class);
    /** How long a lock or a blank key may stay before it is reported. */
    private static final Duration GRACE_PERIOD = Duration.ofSeconds(5);

    private final Disk disk;
    private final Path home;
    private final Source.Published published;
    private @Nullable FileWatch table;
    private @Nullable FileWatch memo;
    private final SweepLimits limits;
    private final TablePace pace;
    private final LookProgress progress = new LookProgress();
    private final PendingDeletes pendingDeletes = new PendingDeletes();
    private final BitSet ownWrites = new BitSet();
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
    private @Nullable Problem problem;
    private List<Long> held = List.of();
    private final DelayedProblem waiting = new DelayedProblem();
    private final DelayedProblem blankKeys = new DelayedProblem();
    private final DelayedProblem parents = new DelayedProblem();
    private final UncountedRecordCheck uncounted = new UncountedRecordCheck();
    private List<Long> blank = List.of();
    private Map<RowKey, ParentWaits.Wait> waits = Map.of();
    private Set<ParentWaits.Blocker> awaitedChildren = Set.of();
    private boolean readThrough;
    // Why the last look did not get through: it waits with a held table, or for the budget.
    private boolean tied;
    private boolean deferred;
    private long unkeyed;

    WatchedTable(Disk disk, Path home, Source.Published published, SweepLimits limits) {
        this.limits = limits;
        this.pace = new TablePace(limits);
        this.disk = disk;
        this.home = home;
        this.published = published;
    }

    Source.Published published() {
        return published;
    }

    public String name() {
        return published.table().name();
    }

    /** Where the table is, or should be. */
    public Path file() {
        try {
            return SourceTable.reading(name(), this::locate).file();
        } catch (ProblemException unreachable) {
            return home;
        }
    }

    TablePace pace() {
        return pace;
    }

    LookProgress progress() {
        return progress;
    }

    PendingDeletes pendingDeletes() {
        return pendingDeletes;
    }

    /** The start of the last complete look at it. Any thread may ask. */
    public Optional<Instant> checkedAt() {
        return progress.checkedAt();
    }

    /** Its files, once it has been looked at. */
    List<FileWatch> files() {
        return table == null ? List.of() : memo == null ? List.of(table) : List.of(table, memo);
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
        if (table == null || isCatchingUp()) {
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
                readWholeAt, now, pace.timeToRead(bytesPerSecond).multipliedBy(problem == null ? 1 : 4));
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
        if (!readThrough && (problem != null || tied || !(pace.isLarge() || deferred))) {
            return Long.MAX_VALUE;
        }
        return Math.min(
                progress.complete().pass(),
                awaited()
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
            if (overdue || moved || table == null || uncounted.isDue(now)) {
                return Need.RECORDS_AND_MEMOS;
            }
            if (pace.isTrusted() && memo != null && memo.mayHaveChanged(now)) {
                return Need.RECORDS_AND_MEMOS;
            }
            boolean changed = pace.isTrusted() && table.mayHaveChanged(now);
            if (problem != null || !held.isEmpty()) {
                // The last look left differences behind, which may lie in memos.
                return changed || isAnyReleased(held) || isAnyReleased(blank) ? Need.RECORDS_AND_MEMOS : Need.NOTHING;
            }
            return changed || isAnyReleased(blank) ? Need.RECORDS : Need.NOTHING;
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
                && leftOver().isEmpty();
        readThrough = false;
        tied = false;
        deferred = false;
        moved = false;
        triedAt = now.time();
        if (need != Need.NOTHING) {
            progress.noteChange(now, need == Need.RECORDS_AND_MEMOS);
        }
        FileWatch located = SourceTable.reading(name(), () -> {
            FileWatch found = locate();
            note(found, now, false);
            return found;
        });
        SourceTable live = SourceTable.open(disk, located.file(), published);
        try {
            Path memoFile = live.file().memoPath().orElse(null);
            if (memo == null || !memo.file().equals(memoFile)) {
                memo = memoFile == null ? null : new FileWatch(disk, memoFile);
            }
            if (memo != null && memos) {
                note(memo, now, true);
            }
        } catch (IOException toBeMetInTheLook) {
            memo = null;
        }
        pace.describe(bytes(true), !timesHaveLied && disk.timesShowWrites(located.file()));
        return live;
    }

    /** What the look that has begun is to read, or null for the whole table. */
    @Nullable
    TablePart part(SourceTable live, Shadow shadow, boolean memos, Moment now) {
        long size = bytes(memos);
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
        leftOver().forEach(part::add);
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
        if (expectsNoChange && pace.isTrusted() && standsStill()) {
            LOG.warn(
                    "Table {} has changed while its file's time stood still, and is now read again regularly.", name());
            timesHaveLied = true;
            pace.describe(bytes(true), false);
        }
    }

    public SourceTable open() {
        return SourceTable.open(disk, SourceTable.reading(name(), this::locate).file(), published);
    }

    /** Makes the next pass compare everything. */
    public void requestFullCompare() {
        overdue = true;
        wholeRequested = true;
    }

    /** Our own writer has written these records, and a look at the whole table is to find them. */
    public void noteOwnWrites(Collection<Long> records) {
        records.forEach(record -> ownWrites.set(Math.toIntExact(record)));
    }

    BitSet ownWrites() {
        return ownWrites;
    }

    /** What the last look found has been queued. */
    void forgetQueuedOwnWrites() {
        if (!ownWrites.isEmpty()) {
            BitSet left = new BitSet();
            leftOver().forEach(record -> left.set(Math.toIntExact(record)));
            ownWrites.and(left);
        }
    }

    /** Has the next look take place as if the file's time had moved. */
    void requestLook() {
        overdue = true;
    }

    /** A look has ended, with these records left as they were. */
    void looked(Instant now, List<Long> heldNow) {
        overdue = false;
        wholeRequested = false;
        problem = null;
        if (Collections.disjoint(new HashSet<>(held), heldNow)) {
            waiting.clear();
        }
        held = heldNow;
        if (!held.isEmpty()) {
            waiting.note(
                    LockScheme.waitingFor("record %d of table %s".formatted(held.getFirst(), name()))
                            .problem(),
                    now);
        }
    }

    /** A look has brought the shadow or its draft up to date, but for the held records and these blank ones. */
    void readAllBut(List<Long> blankNow) {
        readThrough = true;
        blank = blankNow;
    }

    /** The look that has begun has read a part, or with null the whole table. */
    void advance(@Nullable TablePart part, boolean memos, Moment now) {
        wholeNeeded &= part != null;
        progress.advance(
                part == null ? 1 : part.first(),
                part == null ? ReadCoverage.END : part.end(),
                memos || memo == null,
                pace.isTrusted(),
                now);
    }

    /** The records of which the last look has captured nothing, or an earlier state. */
    Set<Long> unread() {
        Set<Long> records = new HashSet<>(unreadOfItself());
        waits.values().forEach(wait -> records.add(wait.record()));
        return records;
    }

    /** As {@link #unread}, without the rows that only wait for a parent. */
    Set<Long> unreadOfItself() {
        if (!readThrough) {
            return Set.of(SourceTable.WHOLE_TABLE);
        }
        Set<Long> records = new HashSet<>(held);
        records.addAll(blank);
        return records;
    }

    /** As {@link #unread}, with the rows whose deletes wait for their own children. */
    Set<Long> unreadOrUndeleted() {
        Set<Long> records = unread();
        records.addAll(pendingDeletes.records());
        return records;
    }

    /** Whether its looks get through, and have yet to go round it from this pass on. */
    boolean isPartlyUnreadSince(long pass) {
        return (readThrough || deferred) && progress.complete().pass() < pass;
    }

    UncountedRecordCheck uncounted() {
        return uncounted;
    }

    boolean canBeOpened() {
        try (SourceTable _ = open()) {
            return true;
        } catch (ProblemException e) {
            return false;
        }
    }

    boolean hasChangedSinceLook() {
        try {
            return table == null || table.hasChanged();
        } catch (IOException e) {
            return true;
        }
    }

    /** The records of other tables for which any of its changes wait. */
    Stream<ParentWaits.Blocker> awaited() {
        return Stream.concat(
                waits.values().stream().flatMap(wait -> wait.blockers().stream()), awaitedChildren.stream());
    }

    /** The children's own troubles show why. */
    void waitToDelete(Set<ParentWaits.Blocker> children) {
        awaitedChildren = children;
    }

    /** Its rows that wait for their parents. */
    public Map<RowKey, ParentWaits.Wait> waits() {
        return waits;
    }

    void waitFor(Map<RowKey, ParentWaits.Wait> next, Instant now) {
        if (Collections.disjoint(waits.keySet(), next.keySet())) {
            parents.clear();
        }
        waits = next;
        next.values().stream()
                .flatMap(wait -> wait.blockers().stream())
                .findAny()
                .ifPresent(blocker -> parents.note(
                        LockScheme.waitingFor(
                                        "a locked or unread record of table %s, to which %d row(s) of table %s may belong"
                                                .formatted(blocker.table(), next.size(), name()))
                                .problem(),
                        now));
    }

    /** Has a duplicate's problem offer another key. The search reads the table, so it is not repeated for the same pair. */
    ProblemException withKeyOffer(SourceTable live, ProblemException failure) {
        if (!(failure instanceof DuplicateKeyException)) {
            return failure;
        }
        String message = failure.problem().message();
        if (problem != null && problem.message().equals(message)) {
            return new ProblemException(problem);
        }
        try {
            KeyFinder keys = new KeyFinder(live, new SourceIndexTags(disk));
            return Code.DUPLICATE_KEY.exception(message, keys.remedyForDuplicate(published.identity()));
        } catch (ProblemException noOffer) {
            return failure;
        }
    }

    /** A look has come to nothing. */
    void failed(Moment now, ProblemException failure, List<Long> heldNow) {
        readThrough = false;
        blank = List.of();
        boolean unsettled = failure instanceof UnstableReadException;
        wholeNeeded |= wholeRequested || failure.code().effect() != Code.Effect.PASSES;
        wholeRequested = false;
        progress.requireReadFrom(now.pass());
        held = unsettled ? heldNow : List.of();
        problem = unsettled ? null : failure.problem();
        // A file that is restored need not be the one that we watch, but costs little to try while it is missing.
        overdue = held.isEmpty()
                && (failure.code().effect() == Code.Effect.PASSES
                        || (failure.code() == Code.MEMO_DAMAGED && memo == null));
        if (unsettled) {
            waiting.note(failure.problem(), now.time());
        } else {
            waiting.clear();
        }
    }

    /** Whether another look may get through: the last was the first to meet a program at work, or waits for one. */
    public boolean isWorthRetrying() {
        return waiting.sightings == 1 || awaited().anyMatch(ParentWaits.Blocker::isLook);
    }

    void noteBlankKeys(Shadow shadow, Instant now) throws IOException {
        long count = shadow.state().counts().unkeyed();
        if (count == 0) {
            blankKeys.clear();
        } else if (count != unkeyed) {
            blankKeys.note(
                    Code.BLANK_KEY.problem(
                            "Table %s has %d live record(s) with a blank %s, such as record %d. They reach no target."
                                    .formatted(
                                            name(),
                                            count,
                                            String.join(", ", shadow.schema().keyNames()),
                                            ShadowReads.firstUnkeyed(shadow)),
                            "Fill in their keys or delete them."),
                    now);
        }
        unkeyed = count;
    }

    /** Adds its troubles to a list. A thorough pass has no time to see what stays, and tells all. */
    public void report(Instant now, boolean thorough, List<SourceHealth.Trouble> troubles) {
        // Questions are reported from where they are stored.
        if (problem != null && problem.code().effect() != Code.Effect.ASKS) {
            troubles.add(new SourceHealth.Trouble(name(), problem));
        }
        waiting.report(now, thorough && waiting.sightings > 1, troubles);
        parents.report(now, thorough, troubles);
        blankKeys.report(now, thorough, troubles);
    }

    /** The records of which a look has found a change and not queued it. */
    private Set<Long> leftOver() {
        Set<Long> records = new HashSet<>(held);
        records.addAll(blank);
        records.addAll(pendingDeletes.records());
        waits.values().forEach(wait -> records.add(wait.record()));
        return records;
    }

    private long bytes(boolean withMemos) {
        return (table == null ? 0 : table.size()) + (memo == null || !withMemos ? 0 : memo.size());
    }

    private void note(FileWatch file, Moment now, boolean isMemo) throws IOException {
        if (file.note(now.time())) {
            progress.noteChange(now, isMemo);
            expectsNoChange = false;
        }
    }

    private boolean standsStill() {
        try {
            return table != null && table.standsStill() && (memo == null || memo.standsStill());
        } catch (IOException e) {
            return false;
        }
    }

    private FileWatch locate() throws IOException {
        if (table == null || !disk.exists(table.file())) {
            Path found = TableFiles.find(disk, home, published.table().path());
            table = table != null && table.file().equals(found) ? table : new FileWatch(disk, found);
        }
        return table;
    }

    private boolean isAnyReleased(List<Long> records) {
        if (records.isEmpty()) {
            return false;
        }
        try (SourceTable live = open()) {
            return records.stream().anyMatch(record -> !live.isAnyLocked(record, 1));
        }
    }

    /** A problem that is normal for a moment. */
    private final class DelayedProblem {
        private @Nullable Problem problem;
        private Instant since = Instant.EPOCH;
        private int sightings;
        private boolean shown;

        void note(Problem found, Instant now) {
            since = problem == null ? now : since;
            problem = found;
            sightings = Math.min(sightings + 1, 2);
        }

        void clear() {
            problem = null;
            sightings = 0;
            shown = false;
        }

        void report(Instant now, boolean atOnce, List<SourceHealth.Trouble> troubles) {
            if (problem != null && (shown || atOnce || FileWatch.apart(since, now, GRACE_PERIOD))) {
                shown = true;
                troubles.add(new SourceHealth.Trouble(name(), problem));
            }
        }
    }
}
