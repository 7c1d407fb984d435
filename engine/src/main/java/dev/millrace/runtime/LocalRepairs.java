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
import dev.millrace.apply.table.TableRoute;
import dev.millrace.catalog.Catalog;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.runtime.subscription.Holds;
import dev.millrace.runtime.subscription.ReplicationTimer;
import dev.millrace.runtime.subscription.SubscriptionAuditor;
import dev.millrace.runtime.subscription.SubscriptionManager;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import dev.millrace.runtime.subscription.SubscriptionTask;
import dev.millrace.schema.SchemaSync;
import dev.millrace.spi.ReadableTarget;
import dev.millrace.sync.TableChoice;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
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
        return request(subscription, runner -> {
            // Refused before connecting, by which even a paused copy of the dictionary would fence the original.
            if (Connectors.takesEvents(runner.config().target().address())) {
                throw ReadableTarget.notReadable();
            }
            replication.capture();
            TableChoice chosen = choose(runner, tables);
            if (runner.mayApply()) {
                replication.drainAfresh(runner);
            }
            requireReadableSource(runner, chosen);
            if (!chosen.isAll()) {
                requireNoQuestion(
                        runner, chosen, hold -> hold.question().code() == Code.SCHEMA_CHANGED && isAbout(hold, chosen));
            }
            CompareReport report = compareToTheEnd(runner, chosen);
            if (report.tables().isEmpty()) {
                requireNoQuestion(runner, chosen, _ -> true);
            }
            record(
                    runner,
                    Kind.COMPARE,
                    chosen,
                    report.differenceCount() == 0
                            ? "Compared %,d rows, and found no difference."
                                    .formatted(report.total().rows())
                            : "Compared %,d rows. %s".formatted(report.total().rows(), report.repairSummary()));
            return report;
        });
    }

    @Override
    public CompareReport repair(String subscription, List<String> tables) {
        return request(subscription, runner -> {
            TableChoice chosen = prepareRestart(runner, tables);
            requireReadableSource(runner, chosen);
            // What can still be applied is no difference, and what cannot shows here as the stop that the repair frees.
            replication.drainAfresh(runner);
            Supplier<CompareReport> repaired = runner.locked(() -> {
                runner.auditor().releaseForRepair(chosen);
                // A repair of all goes on with the tables that flow, since it may be what the answer to a question
                // needs.
                requireNoQuestion(runner, chosen, _ -> !chosen.isAll());
                return runner.auditor().startRepair(chosen);
            });
            replication.drainAfresh(runner);
            SubscriptionTask task = runner.task();
            boolean done = chosen.isAll()
                    ? task.state().stoppedBy() == null
                            && task.view().waitingFor() == null
                            && task.view().inStep()
                    : runner.auditor().follow(chosen);
            if (!done) {
                record(runner, Kind.REPAIR, chosen, "Started a repair, which did not reach its end.");
                throw interrupted(runner);
            }
            CompareReport report = runner.locked(repaired);
            record(
                    runner,
                    Kind.REPAIR,
                    chosen,
                    report.resent()
                            ? "Sent %,d rows again.".formatted(report.total().rows())
                            : report.repairSummary());
            noteOutcome(runner);
            if (!report.resent() && report.differenceCount() > 0) {
                requireRepairHeld(runner, chosen);
                if (report.leftOut().isEmpty()) {
                    runner.auditor().keepAsLast(report);
                }
            }
            runner.run(() -> runner.auditor().noteRepaired(report));
            requireNoQuestion(
                    runner,
                    chosen,
                    hold -> hold.question().code() != Code.TABLE_SET_ASIDE
                            || report.tables().isEmpty());
            return report;
        });
    }

    @Override
    public void reload(String subscription, List<String> tables) {
        restart(subscription, tables, LocalRepairs::reload, "Started a reload.");
    }

    /** The rows go anyway, so a reload also makes the schema changes for which its tables wait. */
    private static void reload(SubscriptionRunner runner, TableChoice chosen) {
        SubscriptionAuditor auditor = runner.auditor();
        Predicate<Hold> approves = hold -> hold.answers().contains(HoldAnswer.APPROVE)
                && isAbout(hold, chosen)
                && !runner.config().subscription().keepExtra();
        if (chosen.isAll() && auditor.awaitedBy(chosen).stream().anyMatch(approves)) {
            // The target may have no position to write from yet, and the questions may be out of date.
            auditor.reload(chosen);
            runner.task().step();
        }
        auditor.awaitedBy(chosen).stream()
                .filter(approves)
                .forEach(hold -> Holds.answer(runner, hold, HoldAnswer.APPROVE));
        release(runner, chosen);
        auditor.reload(chosen);
    }

    private static void release(SubscriptionRunner runner, TableChoice chosen) {
        runner.auditor().releaseForRepair(chosen);
        requireNoQuestion(runner, chosen, hold -> hold.question().code() == Code.SCHEMA_CHANGED || !chosen.isAll());
    }

    private static boolean isAbout(Hold hold, TableChoice tables) {
        return tables.includes(hold.table().toLowerCase(Locale.ROOT));
    }

    @Override
    public ReloadPreview previewReload(String subscription, List<String> tables) {
        return request(subscription, runner -> {
            TableChoice chosen = choose(runner, tables);
            if (Connectors.takesEvents(runner.config().target().address())) {
                return new ReloadPreview(runner.config().assignment().articles().stream()
                        .filter(article -> chosen.includes(TableRoute.nameOf(article)))
                        .map(article -> new ReloadPreview.Table(article.nameInTarget(), -1, true))
                        .toList());
            }
            replication.capture();
            return runner.locked(() -> runner.auditor().previewReload(chosen));
        });
    }

    @Override
    public void followChangesOnly(String subscription, List<String> tables) {
        restart(
                subscription,
                tables,
                (runner, chosen) -> {
                    release(runner, chosen);
                    runner.auditor().followChangesOnly(chosen);
                },
                "Accepted the target's rows as they are, to follow changes only.");
    }

    @Override
    public List<String> setAside(String subscription, String table) {
        return request(subscription, runner -> {
            // Connecting to Kafka would fence whoever is sending events now.
            if (Connectors.takesEvents(runner.config().target().address())) {
                runner.requireRunnable();
            }
            replication.capture();
            TableChoice chosen = choose(runner, List.of(table));
            List<String> tied = runner.locked(() -> runner.auditor().setAside(chosen));
            record(
                    runner,
                    Kind.CONTROL,
                    chosen,
                    "Set the table aside."
                            + (tied.isEmpty() ? "" : " Tables that wait with it: %,d.".formatted(tied.size())));
            return tied;
        });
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
        return request(subscription, runner -> {
            CutoverReport report =
                    new Cutover(runner, replication, () -> compare(subscription), without).run(sourceAddress.get());
            List<String> failed = report.steps().stream()
                    .filter(step -> !step.passed())
                    .map(CutoverReport.Step::name)
                    .toList();
            record(
                    runner,
                    Kind.CUTOVER,
                    TableChoice.ALL,
                    (failed.isEmpty()
                                    ? "Cutover: go."
                                    : "Cutover: no-go. Steps that failed: %s.".formatted(String.join(", ", failed)))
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

    private void restart(
            String subscription, List<String> tables, BiConsumer<SubscriptionRunner, TableChoice> how, String event) {
        request(subscription, runner -> {
            TableChoice chosen = prepareRestart(runner, tables);
            if (!chosen.isAll()) {
                // The backlog stays, so edited articles and queued restructures must have their turn first.
                replication.drainAfresh(runner);
            }
            runner.run(() -> how.accept(runner, chosen));
            record(runner, Kind.REPAIR, chosen, event);
            return runner;
        });
    }

    private static void requireNoQuestion(SubscriptionRunner runner, TableChoice tables, Predicate<Hold> inTheWay) {
        runner.locked(() -> runner.auditor().awaitedBy(tables)).stream()
                .filter(inTheWay)
                .findFirst()
                .ifPresent(hold -> {
                    throw new ProblemException(hold.question());
                });
    }

    private static TableChoice choose(SubscriptionRunner runner, List<String> tables) {
        return runner.locked(() -> runner.auditor().choose(tables));
    }

    private static void record(SubscriptionRunner runner, Kind kind, TableChoice tables, String message) {
        runner.task().events().byUser(kind, runner.name(), String.join(", ", tables.names()), message);
    }

    /** The alerts go by what is known of all tables, also after a look at one. */
    private static void noteOutcome(SubscriptionRunner runner) {
        runner.auditor().lastReport().ifPresent(runner::noteOutcome);
    }

    private TableChoice prepareRestart(SubscriptionRunner runner, List<String> tables) {
        if (!tables.isEmpty()) {
            // A gap or another applier concerns every table, so only a restart of all may go past it.
            replication.capture();
            runner.requireRunnable();
            return choose(runner, tables);
        }
        replication.captureAcrossGap();
        Problem blocker = runner.config().blocker();
        if (blocker != null && blocker.code() == Code.ANOTHER_APPLIER) {
            catalog.moveReplqLsn(runner.name(), runner.config().subscription().replqLsn());
            subscriptions.update();
        }
        runner.requireRunnable();
        runner.forgetTarget();
        return TableChoice.ALL;
    }

    /** The shadow of a table that cannot be captured is stale, and would pass a stale copy as equal. */
    private void requireReadableSource(SubscriptionRunner runner, TableChoice chosen) {
        Optional<Problem> trouble = replication
                .status()
                .source()
                .troubleWith(runner.config().assignment().articles().stream()
                        .filter(article -> chosen.includes(TableRoute.nameOf(article)))
                        .map(Article::table)
                        .toList())
                .or(runner.branch()::trouble);
        if (trouble.isPresent() && trouble.get().code() != Code.BLANK_KEY) {
            throw new ProblemException(trouble.get());
        }
    }

    private static CompareReport compareToTheEnd(SubscriptionRunner runner, TableChoice tables) {
        runner.run(() -> {
            runner.startRequestedCompare();
            runner.auditor().limitCompare(tables);
        });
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
        noteOutcome(runner);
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
    private static void requireRepairHeld(SubscriptionRunner runner, TableChoice chosen) {
        CompareReport after = compareToTheEnd(runner, chosen);
        if (after.differenceCount() == 0) {
            return;
        }
        if (!after.drained()) {
            // Changes that it could not apply show as differences, and say nothing about the repair.
            throw interrupted(runner);
        }
        List<String> tables = after.tables().stream()
                .filter(table -> table.differenceCount() > 0)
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
