package dev.millrace.runtime.monitor;

import dev.millrace.api.Decision;
import dev.millrace.api.DecisionRecord;
import dev.millrace.api.Definitions;
import dev.millrace.api.Flashback;
import dev.millrace.api.Hold;
import dev.millrace.api.LoadProgress;
import dev.millrace.api.NotCopied;
import dev.millrace.api.Progress;
import dev.millrace.api.SourceHealth;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.api.TableStatus;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.conflict.ConflictLog;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.runtime.subscription.CaptureRunner;
import dev.millrace.runtime.subscription.Holds;
import dev.millrace.runtime.subscription.ReplicationTimer;
import dev.millrace.runtime.subscription.SubscriptionConfig;
import dev.millrace.runtime.subscription.SubscriptionFeatures;
import dev.millrace.runtime.subscription.SubscriptionManager;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import dev.millrace.runtime.subscription.SubscriptionState;
import dev.millrace.runtime.subscription.SubscriptionTask;
import dev.millrace.spi.Source;
import dev.millrace.spi.SourceContext;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out the status from what the source, the queue and the runners have in memory. */
public final class StatusCollector {
    private static final Duration STALE_AFTER = Duration.ofMinutes(1);

    private static final Duration KEEPS_UP_WITHIN = Duration.ofSeconds(5);
    // A busy source leaves a subscription caught up for moments, which must not make its badge flicker.
    private static final Duration BUSY_FOR = Duration.ofSeconds(2);

    /** What is known of one subscription at one address, beyond what its runner knows. */
    private static final class Notes {
        final SourceLooks looks = new SourceLooks();
        final Proof proof = new Proof();
        final LoadTracker load = new LoadTracker();
        volatile @Nullable SubscriptionStatus atOpen;
        volatile @Nullable Commit positionAtOpen;
        volatile Instant ranAt = Instant.MIN;
        volatile Instant behindAt = Instant.MIN;
        volatile @Nullable Instant oldestUnapplied;
        volatile ConflictLog.Tally conflicts = ConflictLog.Tally.NONE;
    }

    private final SourceContext sourceContext;
    private final SubscriptionManager subscriptionManager;
    private final ReplicationTimer timer;
    private final CaptureRunner capture;
    private final Supplier<Definitions> definitions;
    private final Flashback flashback;
    private final Status atOpen;
    private final Map<List<String>, Notes> notes = new ConcurrentHashMap<>();
    private volatile @Nullable Problem stateTrouble;
    private volatile @Nullable Instant historyFrom;

    /** {@code atOpen} supplies each subscription's figures until its target has been reached. */
    public StatusCollector(
            SourceContext sourceContext,
            SubscriptionManager subscriptionManager,
            ReplicationTimer timer,
            CaptureRunner capture,
            Supplier<Definitions> definitions,
            Flashback flashback,
            Status atOpen) {
        this.definitions = definitions;
        this.flashback = flashback;
        historyFrom = atOpen.historyFrom();
        this.sourceContext = sourceContext;
        this.subscriptionManager = subscriptionManager;
        this.timer = timer;
        this.capture = capture;
        this.atOpen = atOpen;
        for (SubscriptionRunner runner : subscriptionManager.all()) {
            atOpen.subscription(runner.name()).ifPresent(last -> {
                notesOf(runner).atOpen = last;
                notesOf(runner)
                        .proof
                        .resume(last, comparedAt(runner, runner.task().tables(runner.config())));
                notesOf(runner).positionAtOpen = last.contactAt() == null ? null : commitAt(last.lsn());
            });
            countConflicts(runner);
        }
    }

    public Status status() {
        Instant now = sourceContext.clock().instant();
        SourceHealth health = sourceHealth();
        List<SubscriptionStatus> subscriptions = new ArrayList<>();
        for (SubscriptionRunner runner : subscriptionManager.all()) {
            subscriptions.add(statusOf(runner, health, now));
        }
        return new Status(
                now,
                true,
                timer.interval(),
                sourceContext.queue().head().lsn(),
                sourceContext.queue().sizeBytes(),
                health,
                subscriptions,
                historyFrom,
                definitions.get().recordsHistory());
    }

    private SourceHealth sourceHealth() {
        SourceHealth health = sourceContext.source().health();
        if (health.checkedAt() == null) {
            health = new SourceHealth(
                    atOpen.source().checkedAt(),
                    health.failures(),
                    capture.hasLooked() || !health.troubles().isEmpty() ? health.troubles() : lastTroubles(),
                    capture.hasLooked() ? health.retention() : atOpen.source().retention());
        }
        Problem unwritable = stateTrouble;
        if (unwritable != null) {
            health = health.troubledBy(unwritable);
        }
        return timer.captureFailure().map(health::troubledBy).orElse(health);
    }

    /** Says why our own state cannot be written, or that it can. */
    public void noteState(@Nullable Problem trouble) {
        stateTrouble = trouble;
    }

    /** The last commit that a subscription's target is known to have. */
    public Optional<Commit> positionOf(SubscriptionRunner runner) {
        return Optional.ofNullable(runner.task().view().position())
                .or(() -> Optional.ofNullable(notesOf(runner).positionAtOpen));
    }

    /** A request has just captured and drained. However long that took, its outcome is news. */
    public void noteRun(SubscriptionRunner runner) {
        notesOf(runner).ranAt = sourceContext.clock().instant();
        notesOf(runner).behindAt = Instant.MIN;
    }

    /** Looks up what {@link #status} must not wait for: the age of each backlog and of the history, and the conflicts. */
    public void measure() {
        List<SubscriptionRunner> runners = subscriptionManager.all();
        for (SubscriptionRunner runner : runners) {
            notesOf(runner).oldestUnapplied = positionOf(runner)
                    .filter(position -> position.changeCount()
                            < sourceContext.queue().head().changeCount())
                    .flatMap(this::timeOfFirstCommitAfter)
                    .orElse(null);
            countConflicts(runner);
        }
        try {
            historyFrom = flashback.oldest().map(Flashback.Moment::time).orElse(null);
        } catch (ProblemException damaged) {
            historyFrom = null;
        }
        notes.keySet().retainAll(runners.stream().map(StatusCollector::keyOf).collect(Collectors.toSet()));
    }

    private void countConflicts(SubscriptionRunner runner) {
        try {
            notesOf(runner).conflicts = runner.task().features().conflicts().tally();
        } catch (ProblemException unreadable) {
            // Whoever lists the conflicts is told why. The rest of the status still holds.
        }
    }

    /** Damage is for the applier to report, and must not keep the status from being stored. */
    private Optional<Instant> timeOfFirstCommitAfter(Commit position) {
        ChangeQueue queue = sourceContext.queue();
        try {
            return queue.timeOfFirstCommitAfter(
                    Math.max(position.lsn(), queue.oldest().lsn()));
        } catch (ProblemException damaged) {
            return Optional.empty();
        }
    }

    private SubscriptionStatus statusOf(SubscriptionRunner runner, SourceHealth health, Instant now) {
        SubscriptionTask task = runner.task();
        SubscriptionTask.View view = task.view();
        Notes known = notesOf(runner);
        Optional<SubscriptionStatus> last = Optional.ofNullable(known.atOpen);
        Optional<Commit> position = positionOf(runner);
        Commit head = sourceContext.queue().head();
        long behind = position.map(commit -> Math.max(0, head.changeCount() - commit.changeCount()))
                        .orElseGet(() -> last.map(SubscriptionStatus::behind).orElse(0L))
                + runner.branch().owed();
        Duration lag = behind == 0 || position.isEmpty()
                ? Duration.ZERO
                : Duration.between(Objects.requireNonNullElse(known.oldestUnapplied, head.time()), now);
        List<Hold> holds = holdsOf(runner, health, last);
        List<TableStatus> tables = task.tables(runner.config());
        List<NotCopied> notCopied = task.features().coverage().open();
        LoadProgress load = known.load.of(tables);
        boolean sourceRecent = isSourceRecent(runner, now);
        Verdict.Facts facts = factsOf(runner, health, holds, behind, sourceRecent && isTargetRecent(runner, now));
        Verdict verdict = Verdict.of(facts);
        boolean timed = timer.interval() != null;
        if (timed && verdict.state() == State.BEHIND) {
            known.behindAt = now;
        }
        boolean flows = verdict.state() == State.BEHIND || verdict.state() == State.CAUGHT_UP;
        return SubscriptionStatus.builder(runner.name())
                .state(verdict.state())
                .problem(verdict.problem())
                .lsn(position.map(Commit::lsn).orElse(0L))
                .behind(behind)
                .lag(lag.isNegative() ? Duration.ZERO : lag)
                .measured(position.isPresent() && facts.troubles().isEmpty() && sourceRecent)
                .keepingUp(timed
                        && flows
                        && facts.lookedLately()
                        && lag.compareTo(KEEPS_UP_WITHIN) < 0
                        && known.behindAt.isAfter(now.minus(BUSY_FOR)))
                .applied(task.progress().written())
                .contactAt(
                        view.contactAt() == null
                                ? last.map(SubscriptionStatus::contactAt).orElse(null)
                                : view.contactAt())
                .progress(progressOf(task.progress().progress(), load))
                .load(verdict.state() == State.LOADING || runner.isBusy() || timed ? load : null)
                .guarantee(
                        view.guarantee() == null
                                ? last.map(SubscriptionStatus::guarantee).orElse(null)
                                : view.guarantee())
                .verifiedAt(verifiedAt(runner, tables, notCopied, facts))
                .holds(holds)
                .notCopied(notCopied)
                .skipped(skippedOf(tables))
                .differences(differencesOf(runner, tables))
                .conflicts(known.conflicts.count())
                .build();
    }

    /** Each of a subscription's tables. None is shown as following while nothing is known to reach it. */
    public List<TableStatus> tables(SubscriptionRunner runner) {
        Map<String, Problem> troubles = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        sourceHealth().troubles().forEach(trouble -> troubles.putIfAbsent(trouble.table(), trouble.problem()));
        return runner.task().tables(runner.config()).stream()
                .map(table -> {
                    Problem trouble = troubles.get(table.sourceTable());
                    return trouble == null || table.problem() != null
                            ? table
                            : new TableStatus(
                                    table.table(),
                                    table.sourceTable(),
                                    TableStatus.State.HELD,
                                    table.rows(),
                                    table.changes(),
                                    table.done(),
                                    table.total(),
                                    table.skipped(),
                                    table.lastCompare(),
                                    trouble);
                })
                .toList();
    }

    private static Optional<Instant> comparedAt(SubscriptionRunner runner, List<TableStatus> tables) {
        return Proof.ofTables(tables, runner.task().features().decisions().records());
    }

    private @Nullable Instant verifiedAt(
            SubscriptionRunner runner, List<TableStatus> tables, List<NotCopied> notCopied, Verdict.Facts facts) {
        Notes known = notesOf(runner);
        Instant keptApartAt =
                known.conflicts.keptApartAt(runner.config().assignment().articles(), runner.isTwoWay());
        return known.proof
                .unlessOutgrown(comparedAt(runner, tables), notCopied)
                .filter(time -> !facts.showDifference() && (keptApartAt == null || keptApartAt.isBefore(time)))
                .orElse(null);
    }

    /** A row that was applied with typed values differs too, and counts until a compare has been through its table. */
    private static long differencesOf(SubscriptionRunner runner, List<TableStatus> tables) {
        SubscriptionFeatures features = runner.task().features();
        List<DecisionRecord> decisions = features.decisions().records();
        Map<String, Long> edited = features.coverage().editedByTable(decisions);
        long differences = 0;
        for (TableStatus table : tables) {
            TableStatus.Compared compared = table.lastCompare();
            long edits = edited.getOrDefault(table.sourceTable(), 0L);
            if (compared != null && edits > 0) {
                edits = Math.min(
                        edits,
                        decisions.stream()
                                .filter(each -> each.decision().kind() == Decision.Kind.EDIT
                                        && each.table().equalsIgnoreCase(table.sourceTable())
                                        && each.time().isAfter(compared.time()))
                                .count());
            }
            differences += edits + (compared == null ? 0 : compared.differenceCount());
        }
        return differences;
    }

    /** Two articles of one table share its skipped changes. */
    private static long skippedOf(List<TableStatus> tables) {
        Map<String, Long> bySource = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        tables.stream()
                .filter(table -> table.skipped() > 0)
                .forEach(table -> bySource.put(table.sourceTable(), table.skipped()));
        return bySource.values().stream().mapToLong(Long::longValue).sum();
    }

    /** A load's last figures are stale once no table is being written. */
    private static @Nullable Progress progressOf(@Nullable Progress shown, @Nullable LoadProgress load) {
        return shown != null && shown.work() == Progress.Work.LOAD && load == null ? null : shown;
    }

    /** Until this engine has looked, a two-way target's questions are those that the last one knew. */
    private List<Hold> holdsOf(SubscriptionRunner runner, SourceHealth health, Optional<SubscriptionStatus> last) {
        Stream<Hold> earlier = last.filter(_ -> runner.isTwoWay() && !capture.hasLooked()).stream()
                .flatMap(status -> status.holds().stream())
                .filter(hold -> hold.site() == Hold.Site.TARGET && !hold.table().isEmpty());
        return Stream.concat(Holds.of(runner, health).stream(), earlier)
                .distinct()
                .toList();
    }

    private Verdict.Facts factsOf(
            SubscriptionRunner runner, SourceHealth health, List<Hold> holds, long behind, boolean lookedLately) {
        SubscriptionConfig config = runner.config();
        SubscriptionState state = runner.task().state();
        Set<String> tables = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        if (!health.troubles().isEmpty()) {
            tables.addAll(config.tables());
        }
        return new Verdict.Facts(
                !config.enabled() || state.isPaused(),
                state.pausedBy(),
                config.blocker() != null ? config.blocker() : state.stoppedBy(),
                Stream.of(
                                health.troubles().stream()
                                        .filter(trouble ->
                                                trouble.table().isEmpty() || tables.contains(trouble.table()))
                                        .map(SourceHealth.Trouble::problem),
                                runner.branch().trouble().stream(),
                                holds.stream().map(Hold::question))
                        .flatMap(problems -> problems)
                        .toList(),
                timer.failureOf(runner).orElse(runner.task().view().waitingFor()),
                tablesOf(runner),
                behind,
                lookedLately);
    }

    private Verdict.Tables tablesOf(SubscriptionRunner runner) {
        if (runner.task().view().inStep()) {
            return Verdict.Tables.IN_STEP;
        }
        boolean active = timer.interval() != null || runner.isBusy();
        boolean loading = runner.task().progress().progress() != null
                || positionOf(runner).isEmpty();
        return active && loading ? Verdict.Tables.SYNCING : Verdict.Tables.UNCHECKED;
    }

    private boolean isSourceRecent(SubscriptionRunner runner, Instant now) {
        Notes known = notesOf(runner);
        Source source = sourceContext.source();
        Instant staleBefore = staleBefore(now);
        Instant checkedAt = source.checkedAt(runner.config().tables()).orElse(null);
        boolean recent = known.looks.isRecent(checkedAt, now, staleBefore, timer.interval() != null)
                && source.activeAt().filter(staleBefore::isBefore).isPresent();
        return recent || known.ranAt.isAfter(staleBefore);
    }

    private boolean isTargetRecent(SubscriptionRunner runner, Instant now) {
        return Stream.of(runner.task().view().contactAt(), notesOf(runner).ranAt)
                .anyMatch(time -> time != null && time.isAfter(staleBefore(now)));
    }

    private Instant staleBefore(Instant now) {
        return now.minus(STALE_AFTER)
                .minus(Objects.requireNonNullElse(timer.interval(), Duration.ZERO)
                        .multipliedBy(2));
    }

    /** What an earlier run found at the source. Whether our disk has room is known afresh. */
    private List<SourceHealth.Trouble> lastTroubles() {
        return atOpen.source().troubles().stream()
                .filter(trouble -> trouble.problem().code() != Code.DISK_FULL)
                .toList();
    }

    /** A commit that has left the queue is stood in for by the oldest one, under its own LSN. */
    private Commit commitAt(long lsn) {
        Commit oldest = sourceContext.queue().oldest();
        Optional<Commit> found;
        try {
            found = sourceContext.queue().commitAt(lsn);
        } catch (ProblemException damaged) {
            found = Optional.empty();
        }
        return found.orElseGet(() -> new Commit(lsn, 0, oldest.time(), "", "", oldest.changeCount()));
    }

    private Notes notesOf(SubscriptionRunner runner) {
        return notes.computeIfAbsent(keyOf(runner), _ -> new Notes());
    }

    private static List<String> keyOf(SubscriptionRunner runner) {
        return List.of(
                runner.config().target().subscriptionId(),
                runner.config().target().address());
    }
}
