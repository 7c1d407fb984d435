package dev.millrace.runtime;

import dev.millrace.api.Hold;
import dev.millrace.api.HoldAnswer;
import dev.millrace.api.LoggedEvent.Kind;
import dev.millrace.api.Replication;
import dev.millrace.api.SourceHealth;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.TableStatus;
import dev.millrace.catalog.Catalog;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.runtime.monitor.StatusCollector;
import dev.millrace.runtime.monitor.TimerMemory;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.runtime.subscription.CaptureRunner;
import dev.millrace.runtime.subscription.Holds;
import dev.millrace.runtime.subscription.ReplicationTimer;
import dev.millrace.runtime.subscription.SubscriptionManager;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import dev.millrace.runtime.thread.Scheduler;
import dev.millrace.spi.Source;
import dev.millrace.spi.SourceContext;
import dev.millrace.state.Actor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Runs replication in this process. */
final class LocalReplication implements Replication {
    private static final int MAX_TRIES = 3;
    private static final int MAX_ROUNDS = 6;
    private static final Duration RETRY_DELAY = Duration.ofMillis(150);

    private final SourceContext sourceContext;
    private final Scheduler scheduler;
    private final Catalog catalog;
    private final SubscriptionManager subscriptions;
    private final CaptureRunner capture;
    private final ReplicationTimer timer;
    private final TimerMemory timerMemory;
    private final StatusCollector collector;
    private final StatusPublisher statusPublisher;

    LocalReplication(
            SourceContext sourceContext,
            Scheduler scheduler,
            Catalog catalog,
            SubscriptionManager subscriptions,
            CaptureRunner capture,
            ReplicationTimer timer,
            TimerMemory timerMemory,
            StatusCollector collector,
            StatusPublisher statusPublisher) {
        this.sourceContext = sourceContext;
        this.scheduler = scheduler;
        this.catalog = catalog;
        this.subscriptions = subscriptions;
        this.capture = capture;
        this.timer = timer;
        this.timerMemory = timerMemory;
        this.collector = collector;
        this.statusPublisher = statusPublisher;
    }

    @Override
    public Status status() {
        return collector.status();
    }

    @Override
    public List<TableStatus> tables(String subscription) {
        return collector.tables(subscriptions.named(subscription));
    }

    @Override
    public Status process() {
        capture();
        List<SubscriptionRunner> runners = subscriptions.all().stream()
                .filter(SubscriptionRunner::mayApply)
                .toList();
        drain(runners);
        runners.forEach(collector::noteRun);
        return statusPublisher.update();
    }

    @Override
    public void start(Duration interval) {
        Duration before = timer.interval();
        if (before == null) {
            subscriptions.all().forEach(runner -> runner.run(runner.task()::retry));
        }
        timer.start(interval);
        if (!interval.equals(before)) {
            timerMemory.remember(interval);
            record(Kind.CONTROL, "", "Started the timer, to run every %,d ms.".formatted(interval.toMillis()));
        }
    }

    @Override
    public void startIfLeftOn() {
        if (timer.interval() == null) {
            timerMemory.interval().ifPresent(this::start);
        }
    }

    @Override
    public void stop() {
        boolean ran = timer.interval() != null;
        timerMemory.remember(null);
        timer.stop();
        if (ran) {
            record(Kind.CONTROL, "", "Stopped the timer.");
        }
        subscriptions.all().stream()
                .filter(runner -> runner.task().host().hasExtensions())
                .forEach(runner -> runner.run(runner.task()::close));
        statusPublisher.update();
    }

    @Override
    public void pause(String subscription) {
        SubscriptionRunner runner = subscriptions.named(subscription);
        runner.pause();
        record(Kind.CONTROL, runner.name(), "Paused the subscription.");
        statusPublisher.update();
    }

    @Override
    public void resume(String subscription) {
        SubscriptionRunner runner = subscriptions.named(subscription);
        runner.resume();
        record(Kind.CONTROL, runner.name(), "Resumed the subscription.");
        timer.wake();
        statusPublisher.update();
    }

    @Override
    public List<Problem> approve(String subscription) {
        List<SubscriptionRunner> runners =
                subscription.isEmpty() ? subscriptions.all() : List.of(subscriptions.named(subscription));
        List<Problem> answered = new ArrayList<>();
        // Only a question that has been put may be answered, so nothing is captured before they are listed.
        for (SourceHealth.Trouble trouble : collector.status().source().troubles()) {
            if (trouble.problem().code().yieldsToApproval()
                    && (subscription.isEmpty()
                            || trouble.affects(runners.getFirst().config().tables()))) {
                answerAtSource(trouble.table(), trouble.problem().code(), HoldAnswer.APPROVE);
                recordAnswer("", trouble.table(), trouble.problem(), HoldAnswer.APPROVE);
                answered.add(trouble.problem());
            }
        }
        for (SubscriptionRunner runner : runners) {
            List<Problem> own = new ArrayList<>(Holds.approveAtTarget(runner));
            if (runner.isTwoWay()) {
                own.addAll(Holds.approveAtBranch(runner));
            }
            own.forEach(question -> recordAnswer(runner.name(), "", question, HoldAnswer.APPROVE));
            answered.addAll(own);
        }
        if (!answered.isEmpty()) {
            capture();
            timer.wake();
        }
        statusPublisher.update();
        return answered;
    }

    @Override
    public void answer(String subscription, Hold hold, HoldAnswer answer) {
        SubscriptionRunner runner = subscriptions.named(subscription);
        // The counts are part of the question, so an answer to an earlier one must not pass for an answer to this.
        if (!collector
                .status()
                .subscription(runner.name())
                .orElseThrow()
                .holds()
                .contains(hold)) {
            throw Code.NOT_FOUND.exception(
                    "That question is no longer open, or has changed.",
                    "Look at the status of %s again.".formatted(runner.name()));
        }
        if (!hold.answers().contains(answer)) {
            throw Code.INVALID_ARGUMENT.exception(
                    "%s does not suit this question.".formatted(answer), "Choose one of %s.".formatted(hold.answers()));
        }
        if (hold.site() == Hold.Site.SOURCE && answer != HoldAnswer.BRING_FORWARD) {
            answerAtSource(hold.table(), hold.question().code(), answer);
        } else {
            Holds.answer(runner, hold, answer);
        }
        recordAnswer(runner.name(), hold.table(), hold.question(), answer);
        capture();
        timer.wake();
        statusPublisher.update();
    }

    @Override
    public void dropSlot() {
        if (!sourceContext.source().burdensItsServer()) {
            throw Code.NOT_SUPPORTED.exception(
                    "The source is a folder, which has no replication slot.", "There is nothing to drop.");
        }
        if (!subscriptions.all().isEmpty()) {
            throw Code.STILL_IN_USE.exception(
                    "The slot still serves: %s."
                            .formatted(subscriptions.all().stream()
                                    .map(SubscriptionRunner::name)
                                    .collect(Collectors.joining(", "))),
                    "Drop those subscriptions first.");
        }
        if (status().recordsHistory()) {
            throw Code.STILL_IN_USE.exception(
                    "The slot still serves the history that this dictionary records.",
                    "End that with millrace drop, or set the publication's KEEP_HISTORY to false first.");
        }
        sourceContext.source().release();
        record(Kind.CONTROL, "", "Dropped the source's replication slot.");
        capture();
        statusPublisher.update();
    }

    /** Goes on past a gap in the source's changes, which only those who are about to rewrite a target may do. */
    void captureAcrossGap() {
        capture();
        if (sourceContext.source().health().troubles().stream()
                .anyMatch(trouble -> trouble.problem().code() == Code.SOURCE_GAP)) {
            sourceContext.source().release();
            capture();
        }
    }

    @Override
    public void testConnection(String subscription) {
        Connectors.test(
                sourceContext.disk(), subscriptions.named(subscription).config().target());
    }

    private void record(Kind kind, String subscription, String message) {
        sourceContext.events().byUser(kind, subscription, "", message);
    }

    private void recordAnswer(String subscription, String table, Problem question, HoldAnswer answer) {
        String chosen = answer.name().toLowerCase(Locale.ROOT).replace('_', ' ');
        sourceContext
                .events()
                .byUser(
                        Kind.DECISION,
                        subscription,
                        table,
                        "Answered \"%s\" to: %s".formatted(chosen, question.message()));
    }

    private void answerAtSource(String table, Code question, HoldAnswer answer) {
        // A question about the whole source may come from an earlier process. This one has to meet it first.
        if (table.isEmpty() && !capture.hasLooked()) {
            capture();
        }
        Source source = sourceContext.source();
        if (source.health().troubles().stream()
                .anyMatch(now -> now.table().equals(table) && now.problem().code() == question)) {
            if (answer == HoldAnswer.IGNORE) {
                source.ignore(table);
            } else {
                source.approve(table);
            }
        }
    }

    /** A branch's edit is captured at the hub before it goes on, or its answer goes back, so two-way takes a few rounds. */
    void drain(List<SubscriptionRunner> runners) {
        for (int round = 1; ; round++) {
            long moves = movesOf(runners);
            scheduler.inParallel(runners, this::drainAfresh);
            if (round == MAX_ROUNDS || moves == movesOf(runners)) {
                return;
            }
            capture();
        }
    }

    private static long movesOf(List<SubscriptionRunner> runners) {
        return runners.stream().mapToLong(runner -> runner.branch().moves()).sum();
    }

    /** Runs work for the caller, on threads that its interrupt cannot reach. */
    <T> void inParallel(Collection<T> items, Consumer<T> work) {
        String user = Actor.current();
        scheduler.inParallel(items, item -> {
            try (Actor.Scope _ = Actor.actAs(user)) {
                work.accept(item);
            }
        });
    }

    /** Queues all that has been written, under the definitions as they now stand. */
    void capture() {
        // Whoever asked for a capture did not make the edits that another program has.
        try (Actor.Scope _ = Actor.actAs("")) {
            catalog.refresh();
        }
        scheduler.inParallel(List.of(capture), CaptureRunner::captureAll);
    }

    /** The status at the end of a request that has captured and drained. */
    SubscriptionStatus settledStatus(SubscriptionRunner runner) {
        collector.noteRun(runner);
        return statusPublisher.update().subscription(runner.name()).orElseThrow();
    }

    /** A lock that another program holds for a moment should not fail a whole run. */
    void drainAfresh(SubscriptionRunner runner) {
        for (int tries = 1; ; tries++) {
            runner.run(runner.task()::retry);
            runner.drain();
            Problem waitingFor = runner.task().view().waitingFor();
            if (tries == MAX_TRIES
                    || waitingFor == null
                    || !Set.of(Code.TABLE_LOCKED, Code.TARGET_BUSY, Code.CHANGED_SINCE_READ)
                            .contains(waitingFor.code())) {
                return;
            }
            scheduler.rest(RETRY_DELAY);
        }
    }
}
