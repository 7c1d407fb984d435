package dev.millrace.app.cli.operate;

import dev.millrace.api.CompareReport;
import dev.millrace.api.Decision;
import dev.millrace.api.Engine;
import dev.millrace.api.Hold;
import dev.millrace.api.HoldAnswer;
import dev.millrace.api.ReloadPreview;
import dev.millrace.api.Repairs;
import dev.millrace.api.Status;
import dev.millrace.api.StoppedChange;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.cli.command.SubscriptionCommand;
import dev.millrace.app.cli.command.UsageException;
import dev.millrace.app.cli.output.JsonValues;
import dev.millrace.app.cli.output.Wording;
import dev.millrace.app.cli.report.StoppedReport;
import dev.millrace.change.Code;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "resolve",
        sortOptions = false,
        description = "Show what a subscription or one of its tables waits for, and decide about it.")
public final class ResolveCommand extends SubscriptionCommand {
    /** At most one of these. */
    static final class Action {
        @Option(names = "--retry", description = "Try it again as it is.")
        boolean retry;

        @Option(
                names = "--edit",
                paramLabel = "COL=VALUE",
                description = "Apply it with another value. COL alone means no value.")
        List<String> edits = new ArrayList<>();

        @Option(names = "--insert", description = "Insert the row that an update did not find.")
        boolean insert;

        @Option(names = "--overwrite", description = "Replace whatever rows have its key.")
        boolean overwrite;

        @Option(names = "--skip", description = "Leave out this change, and apply the rest of its transaction.")
        boolean skip;

        @Option(names = "--skip-transaction", description = "Leave out its whole transaction.")
        boolean skipTransaction;

        @Option(
                names = "--replay",
                paramLabel = "LSN",
                description =
                        "Give the rows that the decision at this LSN left out the values that they now have in the source.")
        @Nullable
        Long replay;

        @Option(names = "--log", description = "List the decisions made so far.")
        boolean log;

        @Option(names = "--reload", description = "Empty the tables in the target, and load them again.")
        boolean reload;

        @Option(
                names = "--changes-only",
                description = "Accept the target's rows as they are, and apply only later changes.")
        boolean changesOnly;

        @Option(names = "--set-aside", description = "Send no changes to the --table, and let the others flow.")
        boolean setAside;

        @Option(
                names = "--bring-back",
                description = "Bring a table that was set aside up to date, and let it flow again.")
        boolean bringBack;

        Decision decision(long lsn) {
            Map<String, @Nullable String> values = new LinkedHashMap<>();
            for (String edit : edits) {
                String[] sides = edit.split("=", 2);
                values.put(sides[0].strip(), sides.length == 2 ? sides[1] : null);
            }
            return new Decision(lsn, kind(), values);
        }

        private Decision.Kind kind() {
            if (skip || skipTransaction) {
                return skip ? Decision.Kind.SKIP : Decision.Kind.SKIP_TRANSACTION;
            }
            if (insert || overwrite) {
                return insert ? Decision.Kind.INSERT : Decision.Kind.OVERWRITE;
            }
            return retry ? Decision.Kind.RETRY : Decision.Kind.EDIT;
        }
    }

    @ArgGroup
    @Nullable
    Action action;

    @Option(
            names = "--table",
            paramLabel = "NAME",
            split = ",",
            description = "Only this table, while the others flow. May be repeated.")
    List<String> tables = new ArrayList<>();

    @Option(
            names = "--dry-run",
            description = "With --reload: count the rows that it would delete, and change nothing.")
    boolean dryRun;

    @Override
    protected boolean run(Engine engine) {
        StoppedReport report = new StoppedReport(output(), engine);
        if (dryRun && (action == null || !action.reload)) {
            throw new UsageException("--dry-run goes with --reload.");
        }
        if (action == null) {
            return forEach(engine, name -> report.show(name, tables));
        }
        if (action.setAside && tables.isEmpty()) {
            throw new UsageException("Name the table to set aside with --table.");
        }
        if (action.replay != null && !tables.isEmpty()) {
            throw new UsageException("--replay applies all that a decision left out, so it takes no --table.");
        }
        if (action.log) {
            report.log(chosen(engine), tables);
            return true;
        }
        String name = theOne(engine);
        if (action.reload) {
            showReload(name, engine.repairs().previewReload(name, tables));
            if (dryRun) {
                return true;
            }
        }
        act(engine, name, action);
        boolean free = report.show(name, tables);
        // Whoever acts on some tables has succeeded if nothing else is amiss than that a table is set aside.
        return free
                || (!tables.isEmpty()
                        && engine.replication()
                                .status()
                                .subscription(name)
                                .map(SubscriptionStatus::problem)
                                .filter(problem -> problem.code() == Code.TABLE_SET_ASIDE)
                                .isPresent());
    }

    private void act(Engine engine, String name, Action chosen) {
        Repairs repairs = engine.repairs();
        if (chosen.replay != null) {
            repairs.replay(name, chosen.replay);
            output().text("%s: replayed what was left out at LSN %d.".formatted(name, chosen.replay));
            return;
        }
        if (chosen.reload) {
            repairs.reload(name, tables);
        } else if (chosen.changesOnly) {
            repairs.followChangesOnly(name, tables);
        } else if (chosen.setAside) {
            tables.forEach(table -> repairs.setAside(name, table));
        } else if (chosen.bringBack) {
            bringBack(engine, name);
        } else if (!chosen.retry
                || repairs.stoppedChange(name)
                        .filter(stopped -> stopped.choices().contains(Decision.Kind.RETRY))
                        .isPresent()) {
            decide(engine, name, chosen);
            return;
        }
        showingProgress(engine, engine.replication()::process);
    }

    private void showReload(String name, ReloadPreview preview) {
        for (ReloadPreview.Table table : preview.tables()) {
            CompareReport.TableCounts repair = table.repair();
            String what = table.emptied()
                    ? "deletes %s of %s, and loads the table again"
                            .formatted(
                                    table.rows() < 0 ? "all rows" : Wording.count(table.rows(), "row"), table.table())
                    : "repairs %s in place, since emptying it would take other rows along. ".formatted(table.table())
                            + (repair == null
                                    ? "Its differences cannot be counted first"
                                    : "That deletes %s, overwrites %,d and adds %,d"
                                            .formatted(
                                                    Wording.count(repair.extra(), "row"),
                                                    repair.different(),
                                                    repair.missing()));
            output().text("%s: a reload %s.".formatted(name, what));
            if (dryRun) {
                output().record(
                                "name",
                                name,
                                "table",
                                table.table(),
                                "rows",
                                table.rows() < 0 ? null : table.rows(),
                                "emptied",
                                table.emptied(),
                                "repair",
                                repair == null
                                        ? null
                                        : JsonValues.object(
                                                "missing",
                                                repair.missing(),
                                                "extra",
                                                repair.extra(),
                                                "different",
                                                repair.different()));
            }
        }
    }

    private void bringBack(Engine engine, String name) {
        List<Hold> all = engine.replication().status().subscription(name).orElseThrow().holds().stream()
                .filter(hold -> hold.answers().contains(HoldAnswer.BRING_BACK))
                .toList();
        List<Hold> holds = all.stream()
                .filter(hold -> tables.isEmpty() || tables.stream().anyMatch(hold.table()::equalsIgnoreCase))
                .toList();
        if (all.isEmpty()) {
            throw Code.NOT_FOUND.exception(
                    "No table of %s is set aside.".formatted(name), "See what it waits for with millrace status.");
        }
        if (holds.size() < tables.size()) {
            throw Code.NOT_FOUND.exception(
                    "Only these tables of %s are set aside: %s."
                            .formatted(name, all.stream().map(Hold::table).collect(Collectors.joining(", "))),
                    "Name those. The tables that foreign keys tie to them come back with them.");
        }
        holds.forEach(hold -> engine.replication().answer(name, hold, HoldAnswer.BRING_BACK));
    }

    private void decide(Engine engine, String name, Action chosen) {
        StoppedChange stopped = engine.repairs()
                .stoppedChange(name)
                .orElseThrow(() -> Code.NOT_FOUND.exception(
                        "Subscription %s is not stopped at a change.".formatted(name),
                        "See its state with millrace status."));
        String table = stopped.change().table();
        if (!tables.isEmpty() && tables.stream().noneMatch(table::equalsIgnoreCase)) {
            throw Code.NOT_FOUND.exception(
                    "Subscription %s is stopped at a change to %s, which --table does not name.".formatted(name, table),
                    "Look at that change with millrace resolve, and decide about it.");
        }
        Decision decision = chosen.decision(stopped.change().lsn());
        showingProgress(engine, () -> engine.repairs().resolve(name, decision));
        long skipped = chosen.skipTransaction ? stopped.transactionSize() : 1;
        output().text(
                        chosen.skip || chosen.skipTransaction
                                ? "%s: left out %d of its transaction's %s. To apply that later: --replay %d"
                                        .formatted(
                                                name,
                                                skipped,
                                                Wording.count(stopped.transactionSize(), "change"),
                                                decision.lsn())
                                : "%s: decided to %s at LSN %d."
                                        .formatted(name, Wording.of(decision.kind()), decision.lsn()));
    }

    // A decision is never made for several subscriptions at once.
    private String theOne(Engine engine) {
        List<String> all = chosen(engine);
        Status status = engine.replication().status();
        List<String> meant = all.size() == 1
                ? all
                : all.stream()
                        .filter(name -> status.subscription(name)
                                .filter(one -> one.state() == SubscriptionStatus.State.STOPPED)
                                .isPresent())
                        .toList();
        if (meant.size() != 1) {
            throw new UsageException("Name the subscription: %s.".formatted(String.join(", ", all)));
        }
        return meant.getFirst();
    }
}
