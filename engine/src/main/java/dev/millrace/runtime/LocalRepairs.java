package dev.millrace.runtime;

import dev.millrace.api.Article;
import dev.millrace.api.CompareReport;
import dev.millrace.api.CutoverReport;
import dev.millrace.api.Decision;
import dev.millrace.api.DecisionRecord;
import dev.millrace.api.Hold;
import dev.millrace.api.HoldAnswer;
import dev.millrace.api.LoggedEvent.Kind;
import dev.millrace.api.ReloadPreview;
import dev.millrace.api.Repairs;
import dev.millrace.api.SchemaChange;
import dev.millrace.api.StoppedChange;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.catalog.Catalog;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.runtime.subscription.Holds;
import dev.millrace.runtime.subscription.ReplicationTimer;
import dev.millrace.runtime.subscription.SubscriptionManager;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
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
    public CompareReport compare(String subscription, List<String> tables) {
        return request(subscription, runner -> on(runner).compare(tables));
    }

    @Override
    public CompareReport repair(String subscription, List<String> tables) {
        return request(subscription, runner -> on(runner).repair(tables));
    }

    @Override
    public void reload(String subscription, List<String> tables) {
        request(subscription, runner -> on(runner).reload(tables));
    }

    @Override
    public ReloadPreview previewReload(String subscription, List<String> tables) {
        return request(subscription, runner -> on(runner).previewReload(tables));
    }

    @Override
    public void followChangesOnly(String subscription, List<String> tables) {
        request(subscription, runner -> on(runner).followChangesOnly(tables));
    }

    @Override
    public List<String> setAside(String subscription, String table) {
        return request(subscription, runner -> on(runner).setAside(table));
    }

    @Override
    public Optional<SchemaChange> schemaChange(String subscription, Hold hold) {
        if (hold.site() != Hold.Site.TARGET || hold.question().code() != Code.SCHEMA_CHANGED) {
            return Optional.empty();
        }
        return request(subscription, runner -> {
            if (Connectors.takesEvents(runner.config().target().address())) {
                return Optional.empty();
            }
            replication.capture();
            return runner.locked(() -> Holds.schemaChange(runner, hold));
        });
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
        return runner.locked(() -> runner.stopDecisions().stoppedChange(readsTarget, articlesOf(runner)));
    }

    @Override
    public SubscriptionStatus resolve(String subscription, Decision decision) {
        return request(subscription, runner -> {
            replication.capture();
            runner.locked(() -> runner.stopDecisions().holdApprovedBy(decision, articlesOf(runner)))
                    .ifPresentOrElse(
                            hold -> replication.answer(runner.name(), hold, HoldAnswer.APPROVE),
                            () -> runner.run(() -> runner.stopDecisions().decide(decision)));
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
        return request(subscription, runner -> {
            CutoverReport report =
                    new Cutover(runner, replication, () -> compare(subscription), without).run(sourceAddress.get());
            List<String> failed = report.steps().stream()
                    .filter(step -> !step.passed())
                    .map(CutoverReport.Step::name)
                    .toList();
            runner.task()
                    .events()
                    .byUser(
                            Kind.CUTOVER,
                            runner.name(),
                            "",
                            (failed.isEmpty()
                                            ? "Cutover: go."
                                            : "Cutover: no-go. Steps that failed: %s."
                                                    .formatted(String.join(", ", failed)))
                                    + (without.isEmpty()
                                            ? ""
                                            : " Accepted as absent: %s.".formatted(String.join(", ", without))));
            return report;
        });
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

    private static List<Article> articlesOf(SubscriptionRunner runner) {
        return runner.config().assignment().articles();
    }

    private RepairRequest on(SubscriptionRunner runner) {
        return new RepairRequest(runner, replication, catalog, subscriptions);
    }
}
