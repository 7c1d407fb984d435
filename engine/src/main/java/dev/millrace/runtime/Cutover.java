package dev.millrace.runtime;

import dev.millrace.api.CompareReport;
import dev.millrace.api.CutoverReport;
import dev.millrace.api.CutoverReport.Step;
import dev.millrace.api.NotCopied;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.change.ProblemException;
import dev.millrace.decision.DecisionLog;
import dev.millrace.runtime.monitor.Verdict;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import dev.millrace.schema.Coverage;
import dev.millrace.schema.SchemaCutover;
import dev.millrace.schema.SchemaCutover.Outcome;
import dev.millrace.schema.SchemaSync;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run of a subscription's cutover checklist. The checks all run, so that one report lists all that is open. What
 * could get in the way of further changes is made only once they have all passed.
 */
final class Cutover {
    private static final int MAX_LISTED = 100;

    private final SubscriptionRunner runner;
    private final LocalReplication replication;
    private final Supplier<CompareReport> compare;
    private final List<String> without;
    private final Coverage coverage;
    private final List<Step> steps = new ArrayList<>();
    private final Set<NotCopied> lacking = new LinkedHashSet<>();
    private List<NotCopied> excluded = List.of();
    private List<NotCopied> orphans = List.of();
    private List<CompareReport.TableCounts> tables = List.of();
    private @Nullable SchemaCutover schema;

    Cutover(
            SubscriptionRunner runner,
            LocalReplication replication,
            Supplier<CompareReport> compare,
            List<String> without) {
        this.runner = runner;
        this.replication = replication;
        this.compare = compare;
        this.without = without;
        coverage = runner.task().features().coverage();
    }

    CutoverReport run(String source) {
        replication.capture();
        replication.drain(List.of(runner));
        SubscriptionStatus drained = replication.settledStatus(runner);
        List<String> objections = Verdict.objectionsToCutover(drained);
        steps.add(new Step(
                "Drain",
                objections.isEmpty(),
                objections.isEmpty()
                        ? "The target has every change, up to LSN %,d.".formatted(drained.lsn())
                        : String.join("\n", objections)));
        if (allPassed()) {
            check();
        } else {
            // These are known without the target, and the DBA may as well hear of them now.
            lacking.addAll(coverage.lacking());
            lacking.addAll(skipped());
        }
        if (allPassed()) {
            finish(drained.lsn());
        }
        return new CutoverReport(
                runner.name(),
                source,
                runner.config().subscription().target(),
                replication.status().time(),
                drained.lsn(),
                List.copyOf(steps),
                tables,
                lacking.stream().filter(this::isOpen).toList(),
                lacking.stream()
                        .flatMap(item -> coverage.acceptanceOf(item).stream())
                        .distinct()
                        .toList(),
                excluded);
    }

    private void check() {
        attempt("Tables and columns", "The target gets every table and column that is not excluded.", () -> {
            excluded = connected(sync -> sync.coverage().run());
            return new Outcome("", coverage.lacking());
        });
        attempt("Skipped changes", "No change was left out.", () -> new Outcome("", skipped()));
        attempt(
                "Schema",
                "The target has every object, but for those that the last steps make.",
                () -> connected(sync -> {
                    SchemaCutover read = sync.cutover();
                    schema = read;
                    return read.makeObjects(sync);
                }));
        if (schema != null) {
            attempt("Orphans", "There is no relation to check.", () -> {
                Outcome found = connected(schema()::findOrphans);
                orphans = found.lacking();
                return found;
            });
        }
        try {
            steps.add(compared(compare.get()));
        } catch (ProblemException failure) {
            steps.add(new Step("Compare", false, failure.problem().toString()));
        }
    }

    private void finish(long lsn) {
        if (!isStill(lsn)) {
            steps.add(stillness(false));
            return;
        }
        attempt("Counters", "The target has no counters to move.", () -> {
            List<String> moved = runner.locked(runner.auditor()::advanceCounters);
            Outcome sequences = connected(schema()::setSequences);
            return sequences.summary().isEmpty()
                    ? new Outcome(String.join("\n", moved), sequences.lacking())
                    : sequences;
        });
        if (allPassed()) {
            attempt("Constraints and views", "There is none to make.", () -> connected(schema()::makeConstraints));
        }
        if (allPassed()) {
            attempt("Foreign keys and triggers", "There is none to make.", this::makeKeysAndTriggers);
        }
        // The next connection tells the source of the new foreign keys, by which it must order any later changes.
        runner.run(runner.task()::disconnect);
        if (allPassed()) {
            runner.drain();
            steps.add(stillness(isStill(lsn)));
        }
    }

    private Outcome makeKeysAndTriggers() {
        // Whoever accepted orphans has accepted that no foreign key forbids them.
        return connected(sync -> schema().makeKeysAndTriggers(
                        sync,
                        orphans,
                        (key, cause) -> coverage.acceptanceOf(cause)
                                .ifPresent(accepted -> coverage.acceptWith(key, accepted))));
    }

    /** Runs a step, which passes unless it finds something lacking that nobody has accepted. */
    private void attempt(String name, String ifNothingToSay, Supplier<Outcome> work) {
        try {
            Outcome outcome = work.get();
            coverage.accept(outcome.lacking(), without);
            lacking.addAll(outcome.lacking());
            List<NotCopied> open =
                    outcome.lacking().stream().filter(this::isOpen).distinct().toList();
            long accepted = outcome.lacking().stream().distinct().count() - open.size();
            String detail = Stream.of(
                            outcome.summary(),
                            accepted == 0 ? "" : "Accepted as absent: %,d.".formatted(accepted),
                            describe(open))
                    .filter(line -> !line.isEmpty())
                    .collect(Collectors.joining("\n"));
            steps.add(new Step(name, open.isEmpty(), detail.isEmpty() ? ifNothingToSay : detail));
        } catch (ProblemException failure) {
            steps.add(new Step(name, false, failure.problem().toString()));
        }
    }

    private static String describe(List<NotCopied> open) {
        if (open.isEmpty()) {
            return "";
        }
        List<String> lines = new ArrayList<>();
        lines.add(
                "Open: %,d. Settle each, or accept that the target goes without it (on the command line: --without PATTERN)."
                        .formatted(open.size()));
        open.stream()
                .collect(Collectors.groupingBy(
                        item -> List.of(item.kind(), item.reason()), LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(alike -> lines.add(describeAlike(alike)));
        return String.join("\n", lines);
    }

    /** One line for the items of one kind that are open for one reason. */
    private static String describeAlike(List<NotCopied> items) {
        String names = items.stream().limit(MAX_LISTED).map(NotCopied::label).collect(Collectors.joining(", "));
        String more = items.size() > MAX_LISTED ? " and %,d more".formatted(items.size() - MAX_LISTED) : "";
        return "%s: %s%s. %s"
                .formatted(
                        items.getFirst().kind(), names, more, items.getFirst().reason());
    }

    private Step compared(CompareReport report) {
        tables = report.tables();
        long excused = report.differenceCount() == 0 ? 0 : excused(report.differences());
        if (report.differenceCount() > excused) {
            return new Step(
                    "Compare",
                    false,
                    "Rows that differ: %,d. %s".formatted(report.differenceCount() - excused, report.repairSummary()));
        }
        long rows = tables.stream().mapToLong(CompareReport.TableCounts::rows).sum();
        String apart = report.unjudged().isEmpty()
                ? ""
                : ", apart from what extensions change in "
                        + String.join(", ", report.unjudged().keySet());
        return new Step(
                "Compare",
                true,
                excused == 0
                        ? "All %,d rows are equal%s.".formatted(rows, apart)
                        : "Of %,d rows, only those differ whose skipped changes were accepted: %,d%s."
                                .formatted(rows, excused, apart));
    }

    /** How many of the differences are in rows of a skipped change whose absence was accepted. */
    private long excused(List<CompareReport.Difference> differences) {
        Set<List<String>> unexplained = new HashSet<>();
        differences.forEach(difference -> unexplained.add(List.of(difference.table(), difference.key())));
        DecisionLog decisions = runner.task().features().decisions();
        coverage.skipped(decisions.records()).forEach((lsn, item) -> {
            if (!isOpen(item)) {
                connected(sync -> {
                    decisions.readSkipped(lsn, batch -> sync.rowsNamedBy(batch).forEach(unexplained::remove));
                    return lsn;
                });
            }
        });
        return differences.stream()
                .filter(difference -> !unexplained.contains(List.of(difference.table(), difference.key())))
                .count();
    }

    private boolean isStill(long lsn) {
        replication.capture();
        SubscriptionStatus now = replication.settledStatus(runner);
        return Verdict.objectionsToCutover(now).isEmpty() && now.lsn() == lsn;
    }

    private static Step stillness(boolean still) {
        return new Step(
                "No new writes",
                still,
                still
                        ? "Nothing was written meanwhile."
                        : "The source is still being written to. Stop its programs, and run the cutover again.");
    }

    private List<NotCopied> skipped() {
        return List.copyOf(coverage.skipped(runner.stopDecisions().log()).values());
    }

    private boolean isOpen(NotCopied item) {
        return coverage.acceptanceOf(item).isEmpty();
    }

    private boolean allPassed() {
        return steps.stream().allMatch(Step::passed);
    }

    private SchemaCutover schema() {
        return Objects.requireNonNull(schema);
    }

    private <T> T connected(Function<SchemaSync, T> work) {
        return runner.locked(() -> {
            // It may have been paused since the drain.
            runner.requireRunnable();
            return runner.auditor().withSchema(work);
        });
    }
}
