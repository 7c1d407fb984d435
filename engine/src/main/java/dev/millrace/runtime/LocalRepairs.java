package dev.millrace.runtime;

import dev.millrace.api.CompareReport;
import dev.millrace.api.CutoverReport;
import dev.millrace.api.Decision;
import dev.millrace.api.DecisionRecord;
import dev.millrace.api.Repairs;
import dev.millrace.api.StoppedChange;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.catalog.Catalog;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.runtime.subscription.ReplicationTimer;
import dev.millrace.runtime.subscription.SubscriptionAuditor;
import dev.millrace.runtime.subscription.SubscriptionManager;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import dev.millrace.runtime.subscription.SubscriptionTask;
import dev.millrace.schema.SchemaSync;
import dev.millrace.spi.ReadableTarget;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Compares, repairs and resolves in this process, taking turns with the timer. */
public final class LocalRepairs implements Repairs {
    private final Catalog catalog;
    private final SubscriptionManager subscriptions;
    private final LocalReplication replication;
    private final ReplicationTimer timer;
    private final Supplier<String> sourceAddress;

    LocalRepairs(
            Catalog catalog,
            SubscriptionManager subscriptions,
            LocalReplication replication,
            ReplicationTimer timer,
            Supplier<String> sourceAddress) {
        this.sourceAddress = sourceAddress;
        this.catalog = catalog;
        this.subscriptions = subscriptions;
        this.replication = replication;
        this.timer = timer;
    }

    @Override
    public CompareReport compare(String subscription) {
        return request(subscription, runner -> {
            // Refused before connecting, by which even a paused copy of the dictionary would fence the original.
            if (Connectors.takesEvents(runner.config().target().address())) {
                throw ReadableTarget.notReadable();
            }
            replication.capture();
            if (runner.mayApply()) {
                replication.drainAfresh(runner);
            }
            requireReadableSource(runner);
            return compareToTheEnd(runner);
        });
    }

    @Override
    public CompareReport repair(String subscription) {
        return request(subscription, runner -> {
            prepareRestart(runner);
            requireReadableSource(runner);
            // What can still be applied is no difference, and what cannot shows here as the stop that the repair frees.
            replication.drainAfresh(runner);
            Supplier<CompareReport> repaired = runner.locked(runner.auditor()::startRepair);
            replication.drainAfresh(runner);
            SubscriptionTask task = runner.task();
            if (task.state().stoppedBy() != null
                    || task.view().waitingFor() != null
                    || !task.view().inStep()) {
                throw interrupted(runner);
            }
            CompareReport report = runner.locked(repaired);
            runner.noteOutcome(report);
            if (!report.resent() && report.differenceCount() > 0) {
                requireRepairHeld(runner);
                runner.auditor().keepAsLast(report);
            }
            forgetSkipped(runner);
            return report;
        });
    }

    @Override
    public void reload(String subscription) {
        restart(subscription, SubscriptionAuditor::reload);
        forgetSkipped(subscriptions.named(subscription));
    }

    @Override
    public void followChangesOnly(String subscription) {
        restart(subscription, SubscriptionAuditor::followChangesOnly);
    }

    @Override
    public void cancel(String subscription) {
        SubscriptionRunner runner = subscriptions.named(subscription);
        runner.run(runner.auditor()::cancelCompare);
    }

    @Override
    public Optional<CompareReport> lastCompare(String subscription) {
        return subscriptions.named(subscription).auditor().lastReport();
    }

    @Override
    public Optional<StoppedChange> stoppedChange(String subscription) {
        SubscriptionRunner runner = subscriptions.named(subscription);
        // Events cannot be read back, and connecting to Kafka would fence whoever is sending them now.
        boolean readsTarget = !Connectors.takesEvents(runner.config().target().address());
        return runner.locked(() -> runner.stopDecisions().stoppedChange(readsTarget));
    }

    @Override
    public SubscriptionStatus resolve(String subscription, Decision decision) {
        return request(subscription, runner -> {
            replication.capture();
            runner.run(() -> runner.stopDecisions().decide(decision));
            runner.drain();
            return replication.settledStatus(runner);
        });
    }

    @Override
    public List<DecisionRecord> decisions(String subscription) {
        return subscriptions.named(subscription).stopDecisions().log();
    }

    @Override
    public void replay(String subscription, long lsn) {
        request(subscription, runner -> {
            replication.capture();
            runner.requireRunnable();
            replication.drainAfresh(runner);
            Problem problem = replication.settledStatus(runner).problem();
            if (problem != null) {
                throw new ProblemException(problem);
            }
            runner.run(() -> {
                // It may have been paused since the drain.
                runner.requireRunnable();
                runner.stopDecisions().replay(lsn);
            });
            return lsn;
        });
    }

    @Override
    public CutoverReport cutover(String subscription, List<String> without) {
        return request(
                subscription,
                runner -> new Cutover(runner, replication, () -> compare(subscription), without)
                        .run(sourceAddress.get()));
    }

    <T> T request(String subscription, Function<SubscriptionRunner, T> work) {
        SubscriptionRunner runner = subscriptions.named(subscription);
        AtomicReference<@Nullable T> result = new AtomicReference<>();
        try {
            replication.inParallel(List.of(runner), _ -> result.set(runner.request(() -> work.apply(runner))));
        } finally {
            timer.wake();
        }
        replication.settledStatus(runner);
        return Objects.requireNonNull(result.get());
    }

    private void restart(String subscription, Consumer<SubscriptionAuditor> how) {
        request(subscription, runner -> {
            prepareRestart(runner);
            runner.run(() -> how.accept(runner.auditor()));
            return runner;
        });
    }

    private void prepareRestart(SubscriptionRunner runner) {
        replication.captureAcrossGap();
        Problem blocker = runner.config().blocker();
        if (blocker != null && blocker.code() == Code.ANOTHER_APPLIER) {
            catalog.moveReplqLsn(runner.name(), runner.config().subscription().replqLsn());
            subscriptions.update();
        }
        runner.requireRunnable();
        runner.forgetTarget();
    }

    /** The shadow of a table that cannot be captured is stale, and would pass a stale copy as equal. */
    private void requireReadableSource(SubscriptionRunner runner) {
        Optional<Problem> trouble = replication
                .status()
                .source()
                .troubleWith(runner.config().tables())
                .or(runner.branch()::trouble);
        if (trouble.isPresent() && trouble.get().code() != Code.BLANK_KEY) {
            throw new ProblemException(trouble.get());
        }
    }

    private static void forgetSkipped(SubscriptionRunner runner) {
        runner.task().features().coverage().noteRewritten(runner.stopDecisions().log());
    }

    private static CompareReport compareToTheEnd(SubscriptionRunner runner) {
        runner.run(runner::startRequestedCompare);
        Optional<CompareReport> report = Optional.empty();
        while (report.isEmpty()) {
            report = runner.locked(() -> {
                if (!runner.auditor().isComparing()) {
                    throw Code.CANCELLED.exception(
                            "The compare of %s was cancelled.".formatted(runner.name()), "Start it again.");
                }
                return runner.auditor().compareStep(runner.mayApply());
            });
        }
        runner.noteOutcome(report.get());
        return report.get();
    }

    private static ProblemException interrupted(SubscriptionRunner runner) {
        SubscriptionTask task = runner.task();
        Problem failure = task.state().stoppedBy() == null
                ? task.view().waitingFor()
                : task.state().stoppedBy();
        return failure == null
                ? Code.CANCELLED.exception(
                        "The repair of %s was interrupted.".formatted(runner.name()),
                        "It goes on when the subscription next runs.")
                : new ProblemException(failure);
    }

    /** A target may take a write and store something else, so only a compare proves a repair. */
    private static void requireRepairHeld(SubscriptionRunner runner) {
        CompareReport after = compareToTheEnd(runner);
        if (after.differenceCount() == 0) {
            return;
        }
        if (!after.drained()) {
            // Changes that it could not apply show as differences, and say nothing about the repair.
            throw interrupted(runner);
        }
        List<String> tables = after.tables().stream()
                .filter(table -> table.missing() + table.extra() + table.different() > 0)
                .map(CompareReport.TableCounts::table)
                .toList();
        List<String> triggers = runner.locked(() -> runner.auditor().withSchema(SchemaSync::triggers));
        String found = "The repair of %s did not hold. Rows that still differ: %,d, in %s."
                .formatted(runner.name(), after.differenceCount(), String.join(", ", tables));
        throw triggers.isEmpty()
                ? Code.TARGET_DIFFERS.exception(
                        found + " The target stores other values than it is given, or another program writes there.",
                        "Compare to see the columns, check their types in the target, and repair again.")
                : Code.TARGET_DIFFERS.exception(
                        found
                                + " These triggers act on the rows that Millrace writes: %s."
                                        .formatted(String.join(", ", triggers)),
                        "Disable them until the cutover, and repair again.");
    }
}
