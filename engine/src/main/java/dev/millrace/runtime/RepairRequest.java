package dev.millrace.runtime;

import dev.millrace.api.Article;
import dev.millrace.api.CompareReport;
import dev.millrace.api.Hold;
import dev.millrace.api.HoldAnswer;
import dev.millrace.api.LoggedEvent.Kind;
import dev.millrace.api.ReloadPreview;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.catalog.Catalog;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.runtime.subscription.Holds;
import dev.millrace.runtime.subscription.SubscriptionAuditor;
import dev.millrace.runtime.subscription.SubscriptionManager;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import dev.millrace.runtime.subscription.SubscriptionTask;
import dev.millrace.schema.SchemaSync;
import dev.millrace.spi.ReadableTarget;
import dev.millrace.sync.TableChoice;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One compare, repair or reload of some of a subscription's tables, from the capture before it to the proof after it. */
record RepairRequest(
        SubscriptionRunner runner, LocalReplication replication, Catalog catalog, SubscriptionManager subscriptions) {
    CompareReport compare(List<String> tables) {
        // Refused before connecting, by which even a paused copy of the dictionary would fence the original.
        if (Connectors.takesEvents(runner.config().target().address())) {
            throw ReadableTarget.notReadable();
        }
        replication.capture();
        TableChoice chosen = choose(tables);
        if (runner.mayApply()) {
            replication.drainAfresh(runner);
        }
        requireReadableSource(chosen);
        if (!chosen.isAll()) {
            requireNoQuestion(chosen, hold -> hold.question().code() == Code.SCHEMA_CHANGED && isAbout(hold, chosen));
        }
        CompareReport report = compareToTheEnd(chosen);
        if (report.tables().isEmpty()) {
            requireNoQuestion(chosen, _ -> true);
        }
        record(
                Kind.COMPARE,
                chosen,
                (report.differenceCount() == 0
                                ? "Compared %,d rows, and found no difference."
                                        .formatted(report.total().rows())
                                : "Compared %,d rows. %s"
                                        .formatted(report.total().rows(), report.repairSummary()))
                        + (chosen.isAll() && !report.leftOut().isEmpty()
                                ? " Held tables that were left out: %,d."
                                        .formatted(report.leftOut().size())
                                : ""));
        return report;
    }

    CompareReport repair(List<String> tables) {
        TableChoice chosen = prepareRestart(tables);
        requireReadableSource(chosen);
        // What can still be applied is no difference, and what cannot shows here as the stop that the repair frees.
        replication.drainAfresh(runner);
        Supplier<CompareReport> repaired = runner.locked(() -> {
            runner.auditor().releaseForRepair(chosen);
            // A repair of all goes on without the held tables, since an answer may need it first.
            requireNoQuestion(chosen, _ -> !chosen.isAll());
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
            record(Kind.REPAIR, chosen, "Started a repair, which did not reach its end.");
            throw interrupted();
        }
        CompareReport report = runner.locked(repaired);
        record(
                Kind.REPAIR,
                chosen,
                report.resent()
                        ? "Sent %,d rows again.".formatted(report.total().rows())
                        : report.repairSummary());
        noteOutcome();
        if (!report.resent() && report.differenceCount() > 0) {
            requireRepairHeld(chosen);
            if (report.leftOut().isEmpty()) {
                runner.auditor().keepAsLast(report);
            }
        }
        runner.run(() -> runner.auditor().noteRepaired(report));
        requireNoQuestion(
                chosen,
                hold -> hold.question().code() != Code.TABLE_SET_ASIDE
                        || report.tables().isEmpty());
        return report;
    }

    ReloadPreview previewReload(List<String> tables) {
        TableChoice chosen = choose(tables);
        if (Connectors.takesEvents(runner.config().target().address())) {
            return new ReloadPreview(runner.config().assignment().articles().stream()
                    .filter(article -> chosen.includes(TableRoute.nameOf(article)))
                    .map(article -> new ReloadPreview.Table(article.nameInTarget(), -1, true, null))
                    .toList());
        }
        replication.capture();
        ReloadPreview preview = runner.locked(() -> runner.auditor().previewReload(chosen));
        List<String> inPlace = preview.tables().stream()
                .filter(table -> !table.emptied())
                .map(ReloadPreview.Table::table)
                .toList();
        Map<String, CompareReport.TableCounts> repairs = new HashMap<>();
        try {
            if (!inPlace.isEmpty()) {
                compare(inPlace).tables().forEach(counts -> repairs.put(counts.table(), counts));
            }
        } catch (ProblemException uncountable) {
            // A reload gets past troubles that a compare does not, such as a gap in the source's changes.
            if (uncountable.code() == Code.CANCELLED) {
                throw uncountable;
            }
        }
        return new ReloadPreview(preview.tables().stream()
                .map(table -> new ReloadPreview.Table(
                        table.table(), table.rows(), table.emptied(), repairs.get(table.table())))
                .toList());
    }

    TableChoice reload(List<String> tables) {
        return restart(tables, this::reload);
    }

    TableChoice followChangesOnly(List<String> tables) {
        return restart(tables, chosen -> {
            release(chosen);
            runner.auditor().followChangesOnly(chosen);
            return "Accepted the target's rows as they are, to follow changes only.";
        });
    }

    List<String> setAside(String table) {
        // Connecting to Kafka would fence whoever is sending events now.
        if (Connectors.takesEvents(runner.config().target().address())) {
            runner.requireRunnable();
        }
        replication.capture();
        TableChoice chosen = choose(List.of(table));
        List<String> tied = runner.locked(() -> runner.auditor().setAside(chosen));
        record(
                Kind.CONTROL,
                chosen,
                "Set the table aside."
                        + (tied.isEmpty() ? "" : " Tables that wait with it: %,d.".formatted(tied.size())));
        return tied;
    }

    /** {@code how} returns the words for the event log. */
    private TableChoice restart(List<String> tables, Function<TableChoice, String> how) {
        TableChoice chosen = prepareRestart(tables);
        if (!chosen.isAll()) {
            // The backlog stays, so edited articles and queued restructures must have their turn first.
            replication.drainAfresh(runner);
        }
        record(Kind.REPAIR, chosen, runner.locked(() -> how.apply(chosen)));
        return chosen;
    }

    /** The rows go anyway, so a reload also makes the schema changes for which its tables wait. */
    private String reload(TableChoice chosen) {
        SubscriptionAuditor auditor = runner.auditor();
        ReloadPreview before = auditor.previewReload(chosen);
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
        release(chosen);
        auditor.reload(chosen);
        long emptied =
                before.tables().stream().filter(ReloadPreview.Table::emptied).count();
        return "Started a reload. Tables emptied: %,d%s. Tables repaired in place: %,d."
                .formatted(
                        emptied,
                        emptied == 0 || before.tables().stream().anyMatch(table -> table.rows() < 0)
                                ? ""
                                : ", with %,d rows".formatted(before.rowsDeleted()),
                        before.tables().size() - emptied);
    }

    private void release(TableChoice chosen) {
        runner.auditor().releaseForRepair(chosen);
        requireNoQuestion(chosen, hold -> hold.question().code() == Code.SCHEMA_CHANGED || !chosen.isAll());
    }

    private static boolean isAbout(Hold hold, TableChoice tables) {
        return tables.includes(hold.table().toLowerCase(Locale.ROOT));
    }

    private void requireNoQuestion(TableChoice tables, Predicate<Hold> inTheWay) {
        runner.locked(() -> runner.auditor().awaitedBy(tables)).stream()
                .filter(inTheWay)
                .findFirst()
                .ifPresent(hold -> {
                    throw new ProblemException(hold.question());
                });
    }

    private TableChoice choose(List<String> tables) {
        return runner.locked(() -> runner.auditor().choose(tables));
    }

    private void record(Kind kind, TableChoice tables, String message) {
        runner.task().events().byUser(kind, runner.name(), String.join(", ", tables.names()), message);
    }

    /** The alerts go by what is known of all tables, also after a look at one. */
    private void noteOutcome() {
        runner.auditor().lastReport().ifPresent(runner::noteOutcome);
    }

    private TableChoice prepareRestart(List<String> tables) {
        if (!tables.isEmpty()) {
            // A gap or another applier concerns every table, so only a restart of all may go past it.
            replication.capture();
            runner.requireRunnable();
            return choose(tables);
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
    private void requireReadableSource(TableChoice chosen) {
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

    private CompareReport compareToTheEnd(TableChoice tables) {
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
        noteOutcome();
        return report.get();
    }

    private ProblemException interrupted() {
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
    private void requireRepairHeld(TableChoice chosen) {
        CompareReport after = compareToTheEnd(chosen);
        if (after.differenceCount() == 0) {
            return;
        }
        if (!after.drained()) {
            // Changes that it could not apply show as differences, and say nothing about the repair.
            throw interrupted();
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
