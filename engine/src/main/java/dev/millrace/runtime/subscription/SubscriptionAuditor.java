package dev.millrace.runtime.subscription;

import dev.millrace.api.CompareReport;
import dev.millrace.api.Hold;
import dev.millrace.api.ReloadPreview;
import dev.millrace.api.TableStatus;
import dev.millrace.apply.ClashException;
import dev.millrace.apply.table.SyncEvent;
import dev.millrace.apply.table.SyncPhase;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.schema.SchemaSync;
import dev.millrace.spi.ReadableTarget;
import dev.millrace.state.StateFile;
import dev.millrace.sync.CompareReports;
import dev.millrace.sync.Comparison;
import dev.millrace.sync.DifferenceCounts;
import dev.millrace.sync.TableChoice;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compares and repairs one subscription, in steps, on whichever thread has its {@link SubscriptionTask}. */
public final class SubscriptionAuditor {
    private static final Duration BOOKMARK_INTERVAL = Duration.ofSeconds(10);

    private final SubscriptionTask task;
    private final InstantSource clock;
    private final StateFile<CompareReport> lastReport;
    private final StateFile<Comparison.Bookmark> bookmark;
    private @Nullable Comparison comparison;
    private TableChoice compared = TableChoice.ALL;
    private int decisionsBefore;
    private int decisionsBeforeRepair;
    private boolean drained;
    private Instant bookmarkAt = Instant.MAX;

    public SubscriptionAuditor(SubscriptionTask task) {
        this.task = task;
        clock = task.sourceContext().clock();
        Disk disk = task.sourceContext().disk();
        lastReport = new StateFile<>(disk, task.folder().resolve("compare.json"), CompareReport.class);
        bookmark = new StateFile<>(disk, task.folder().resolve("comparing.json"), Comparison.Bookmark.class);
        task.facts().seed(task.subscribed(), lastReport::read, task.state().verifiedAt() != null);
    }

    /** Any thread may ask. */
    public Optional<CompareReport> lastReport() {
        return lastReport.read();
    }

    public boolean isComparing() {
        return comparison != null;
    }

    /** Starts a compare from the beginning or, if {@code resuming}, where a restart interrupted one. */
    public void startCompare(boolean resuming) {
        comparison = (resuming ? bookmark.read() : Optional.<Comparison.Bookmark>empty())
                .map(Comparison::new)
                .orElseGet(Comparison::new);
        compared = TableChoice.ALL;
        // What a resumed compare has passed may be older than any decision.
        decisionsBefore = resuming && bookmark.read().isPresent() ? 0 : decisionCount();
        drained = true;
        bookmarkAt = clock.instant().plus(BOOKMARK_INTERVAL);
    }

    /** Narrows the compare that has just been started. */
    public void limitCompare(TableChoice tables) {
        compared = tables;
    }

    /** Refuses a name that is none of the subscription's tables. No name means all. */
    public TableChoice choose(List<String> tables) {
        return TableChoice.of(task.subscribed(), tables);
    }

    /** Holds one table, and returns those that wait with it. */
    public List<String> setAside(TableChoice table) {
        cancelCompare();
        return table.names().stream()
                .flatMap(name -> task
                        .changingHolds(session -> {
                            session.place();
                            return session.held().setAside(name);
                        })
                        .stream())
                .distinct()
                .toList();
    }

    /** Ends the holds that a repair or reload of these tables may end, and steps until those tables flow or it stops. */
    public void releaseForRepair(TableChoice tables) {
        if (!awaitedBy(tables).isEmpty()) {
            task.changingHolds(session -> {
                session.held().releaseForRepair(tables);
                return tables;
            });
        }
        boolean more = true;
        while (more && task.features().holds().isAnyDue()) {
            more = task.step();
        }
    }

    /** The questions for which any of these tables waits. */
    public List<Hold> awaitedBy(TableChoice tables) {
        return task.subscribed().articles().stream()
                .map(TableRoute::nameOf)
                .filter(tables::includes)
                .flatMap(name -> task.features().holds().awaitedBy(name).stream())
                .distinct()
                .toList();
    }

    /** Whether these tables follow the queue, with no pass left to run. */
    public boolean follow(TableChoice tables) {
        return tables.names().stream()
                .allMatch(table -> task.facts().phase(table) == SyncPhase.FOLLOW
                        && !task.features().holds().waits(table));
    }

    public void cancelCompare() {
        comparison = null;
        task.progress().show(null);
    }

    /**
     * Takes the compare one stretch further, and returns its report at the end. A subscription that may not apply, or
     * cannot, is compared as it stands.
     */
    public Optional<CompareReport> compareStep(boolean mayApply) {
        Comparison running = Objects.requireNonNull(comparison);
        if (mayApply && task.step()) {
            return Optional.empty();
        }
        boolean applying = mayApply && task.state().isRunning();
        try {
            boolean more = task.using(session -> {
                if (!session.connection().isReadable()) {
                    throw ReadableTarget.notReadable();
                }
                boolean unfinished = session.compare(running, compared, applying);
                drained &= !session.takeChangesWaited();
                return unfinished;
            });
            return more ? keepBookmark(running) : Optional.of(finish(running.counts(), false, decisionsBefore));
        } catch (ClashException stopped) {
            return Optional.empty();
        } catch (ProblemException failure) {
            cancelCompare();
            throw failure;
        }
    }

    public Supplier<CompareReport> startRepair() {
        return startRepair(TableChoice.ALL);
    }

    /** Marks tables for repair. {@link SubscriptionTask#step} does the work, and the result then tells what it repaired. */
    public Supplier<CompareReport> startRepair(TableChoice tables) {
        Problem cause = task.state().stoppedBy();
        decisionsBeforeRepair = decisionCount();
        restart(
                cause == null ? SyncEvent.REPAIR_CHOSEN : SyncEvent.RESCUE_CHOSEN,
                cause != null && (cause.code() == Code.QUEUE_DAMAGED || cause.code() == Code.SCHEMA_CHANGED),
                tables);
        DifferenceCounts counts = new DifferenceCounts();
        task.collect(counts);
        return () -> {
            task.collect(null);
            drained = true;
            counts.retain(tables);
            for (TableStatus table : task.tables(task.subscribed())) {
                if (table.state() == TableStatus.State.FOLLOWING
                        && tables.includes(table.table().toLowerCase(Locale.ROOT))) {
                    counts.cover(table.table(), Objects.requireNonNullElse(table.rows(), 0L));
                }
            }
            return finish(counts, true, decisionsBeforeRepair);
        };
    }

    public void reload(TableChoice tables) {
        int decisions = decisionCount();
        restart(SyncEvent.EMPTIED, true, tables);
        noteMadeUpFor(
                decisions,
                table -> tables.includes(table) && !task.features().holds().waits(table));
    }

    public ReloadPreview previewReload(TableChoice tables) {
        return new ReloadPreview(task.using(session -> session.previewReload(tables)));
    }

    public void followChangesOnly(TableChoice tables) {
        Problem cause = task.state().stoppedBy();
        // A target that merely differs keeps its place, so that the changes made while the DBA decided still arrive.
        restart(SyncEvent.CHANGES_ONLY_CHOSEN, cause != null && cause.code() != Code.TARGET_DIFFERS, tables);
        task.facts().forgetCompares(tables);
    }

    /** Whether the target's tables are meant to equal the source's, so that a scheduled compare makes sense. */
    public boolean expectsEquality() {
        return task.using(session -> session.connection().isReadable()
                && session.connection().states().values().stream()
                        .noneMatch(state -> state.phase() == SyncPhase.CHANGES_ONLY));
    }

    /** Moves the counters of every table past its data, and says what it moved. */
    public List<String> advanceCounters() {
        return task.writing(session -> session.writer().advanceCounters());
    }

    /** Does work on the target's schema, from a position that is the target's own. */
    public <T> T withSchema(Function<SchemaSync, T> work) {
        return task.writing(session -> work.apply(session.writer().schema()));
    }

    /** Shows a repair's report again, after the compare that proved it. */
    public void keepAsLast(CompareReport report) {
        lastReport.write(report);
    }

    private void restart(SyncEvent choice, boolean jump, TableChoice tables) {
        cancelCompare();
        task.restart(choice, jump, tables);
    }

    private int decisionCount() {
        return task.features().decisions().records().size();
    }

    /** What the first so many decisions skipped is no longer missing from the tables that are {@code equal}. */
    private void noteMadeUpFor(int decisions, Predicate<String> equal) {
        Set<String> done = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        Set<String> open = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        task.subscribed()
                .articles()
                .forEach(article -> (equal.test(TableRoute.nameOf(article)) ? done : open).add(article.table()));
        done.removeIf(open::contains);
        if (open.isEmpty()) {
            task.features().coverage().noteMadeUpFor(decisions);
        } else {
            task.features().coverage().noteMadeUpFor(decisions, done);
        }
    }

    private Optional<CompareReport> keepBookmark(Comparison running) {
        Instant now = clock.instant();
        if (now.isAfter(bookmarkAt) && compared.isAll()) {
            bookmarkAt = now.plus(BOOKMARK_INTERVAL);
            bookmark.write(running.bookmark(running.counts().report(task.name(), now, false, drained)));
        }
        return Optional.empty();
    }

    private CompareReport finish(DifferenceCounts counts, boolean repaired, int decisions) {
        boolean scheduleServed = !repaired && compared.isAll();
        cancelCompare();
        CompareReport found = counts.report(task.name(), clock.instant(), repaired, drained);
        CompareReport report = CompareReports.inScope(found, task.subscribed().articles());
        boolean whole = report.leftOut().isEmpty();
        lastReport.write(
                whole
                        ? report
                        : CompareReports.merged(
                                lastReport.read(), report, task.subscribed().articles()));
        task.facts().noteCompared(task.subscribed(), report);
        Set<String> equal = CompareReports.equalTables(report);
        noteMadeUpFor(decisions, equal::contains);
        boolean clean = !report.resent() && report.differenceCount() == 0;
        if (whole || scheduleServed) {
            bookmark.delete();
            task.noteCompared(
                    report.time(), clean && whole && awaitedBy(TableChoice.ALL).isEmpty());
        } else if (!clean) {
            task.noteCompared(task.state().comparedAt(), false);
        }
        return report;
    }

    /** A repair has held, so its tables lack nothing that was skipped before it. */
    public void noteRepaired(CompareReport report) {
        Set<String> tables = report.tables().stream()
                .map(table -> table.table().toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        noteMadeUpFor(decisionsBeforeRepair, tables::contains);
    }
}
