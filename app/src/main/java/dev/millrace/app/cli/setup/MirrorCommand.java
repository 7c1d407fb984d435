package dev.millrace.app.cli.setup;

import dev.millrace.api.ConflictRule;
import dev.millrace.api.Engine;
import dev.millrace.api.HistoryLimit;
import dev.millrace.api.Mirror;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableSurvey;
import dev.millrace.app.cli.command.Subcommand;
import dev.millrace.app.cli.command.UsageException;
import dev.millrace.app.cli.operate.ProcessCommand;
import dev.millrace.app.cli.report.NotCopiedReport;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "mirror",
        description = "Copy a folder or a database to a target, and keep the copy live. Run again, it carries on.",
        footer = {"", "Passwords come from MILLRACE_PASSWORD (target) and MILLRACE_SOURCE_PASSWORD, or are asked for."})
@SuppressWarnings("NullAway.Init")
public final class MirrorCommand extends Subcommand {
    @Parameters(
            index = "0",
            paramLabel = "SOURCE",
            description =
                    "A folder of tables or smb://user@server/share/folder, in which only --two-way writes, or postgresql://user@host/db.")
    String source;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "TARGET",
            description =
                    "A folder, smb://user@server/share/folder, sqlite:FILE, postgresql://user@host/db, mariadb://user@host/db, kafka://host:port/prefix, jsonl:FILE, or an OpenADS server as tls://user@host/folder or tcp://.")
    String target = "";

    @Mixin
    PlanOptions options = new PlanOptions();

    @Option(names = "--once", description = "End when the copy is up to date.")
    boolean once;

    @Option(names = "--changes-only", description = "Copy no existing rows: the target has them already.")
    boolean changesOnly;

    @Option(
            names = "--two-way",
            description = "Also bring the target's own changes back. The source is the hub, and decides.")
    boolean twoWay;

    @Option(
            names = "--conflicts",
            paramLabel = "RULE",
            description =
                    "When both sides change a row: stop, source-wins, target-wins, newest:COLUMN, merge or extension.")
    @Nullable
    String conflicts;

    @Option(
            names = "--compare-at",
            paramLabel = "HH:MM",
            description = "The time of the daily compare. By default 02:00.")
    String compareAt = "";

    @Override
    protected boolean run() {
        if (target.isBlank() && !options.historyOnly) {
            throw new UsageException("TARGET is missing or empty. To keep a history and no copy, add --history-only.");
        }
        ConflictRule rule = conflicts == null ? null : ConflictRule.parse(conflicts);
        Mirror mirror = options.withPlan(
                terminal(),
                source,
                target,
                changesOnly,
                plan -> millrace()
                        .mirror(plan.toBuilder()
                                .twoWay(twoWay)
                                .conflicts(rule)
                                .compareAt(Subscription.timeOfDay(compareAt))
                                .build()));
        try (Engine engine = mirror.engine()) {
            millrace().dictionaries().remember(engine.dictionary());
            output().text("Dictionary: " + engine.dictionary());
            boolean complete = printKeys(mirror);
            if (options.historyOnly) {
                HistoryLimit limit = engine.setup().definitions().history();
                output().text("Keeping a history of %s within %s. Changes are recorded only while Millrace runs."
                        .formatted(limit.ageText(), limit.sizeText()));
            } else {
                askPasswordIfNeeded(engine, mirror.subscription());
            }
            return ProcessCommand.deliver(this, engine, !once) && complete;
        }
    }

    private boolean printKeys(Mirror mirror) {
        for (TableSurvey table : mirror.tables()) {
            output().record(
                            "table",
                            table.name(),
                            "key",
                            table.key(),
                            "keyReason",
                            table.keyReason(),
                            "dictionary",
                            mirror.engine().dictionary(),
                            "problem",
                            table.problem(),
                            "warning",
                            mirror.warnings().get(table.name()));
            if (table.problem() == null) {
                output().text("%s: key %s (%s)"
                        .formatted(table.name(), String.join(", ", table.key()), table.keyReason()));
            } else {
                output().problem(table.name() + " is left out", table.problem());
            }
        }
        NotCopiedReport.print(output(), "Left out on purpose", mirror.leftOut(), Integer.MAX_VALUE);
        mirror.warnings().values().forEach(warning -> output().problem("Warning", warning));
        return mirror.tables().stream().allMatch(table -> table.problem() == null);
    }

    private void askPasswordIfNeeded(Engine engine, String subscription) {
        if (terminal().console() == null) {
            return;
        }
        try {
            engine.replication().testConnection(subscription);
        } catch (ProblemException failed) {
            // Any other failure shows in the subscription's state.
            output().flush();
            String typed = failed.code() == Code.LOGIN_FAILED ? terminal().askPassword() : "";
            if (!typed.isEmpty()) {
                engine.setup().setPassword(subscription, typed);
            }
        }
    }
}
