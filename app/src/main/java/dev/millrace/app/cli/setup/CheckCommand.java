package dev.millrace.app.cli.setup;

import dev.millrace.api.CheckReport;
import dev.millrace.api.CopyPlan;
import dev.millrace.app.cli.command.Subcommand;
import dev.millrace.app.cli.command.UsageException;
import dev.millrace.app.cli.output.Wording;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "check",
        description = "Print the plan of a mirror, and all that would not arrive exactly. Writes nothing.")
@SuppressWarnings("NullAway.Init")
public final class CheckCommand extends Subcommand {
    private static final int RECORDS_SHOWN = 20;

    @Parameters(
            index = "0",
            paramLabel = "SOURCE",
            description = "A folder of tables, smb://user@server/share/folder or postgresql://user@host/db.")
    String source;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "TARGET",
            description = "The target; any database if left out.")
    String target = "";

    @Mixin
    PlanOptions options = new PlanOptions();

    @Option(names = "--two-way", description = "Also report what would keep the target's changes from coming back.")
    boolean twoWay;

    @Option(names = "--ddl", description = "Print only the SQL that would make the target's schema.")
    boolean ddl;

    @Option(names = "--plan", description = "With --json, print the plan too, ahead of the findings.")
    boolean planInJson;

    @Override
    protected boolean run() {
        if (ddl && target.isBlank()) {
            throw new UsageException("--ddl needs a TARGET, whose dialect the statements have.");
        }
        CheckReport report = options.withPlan(
                terminal(), source, target, false, plan -> millrace().check(plan.withTwoWay(twoWay)));
        if (ddl) {
            return printStatements(report);
        }
        PlanReport.print(output(), report.plan());
        if (planInJson) {
            PlanReport.record(output(), report.plan());
        }
        report.samples().forEach(this::print);
        report.findings().forEach(this::print);
        long blocking =
                report.findings().stream().filter(CheckReport.Finding::blocking).count();
        output().text("Checked %s in %s: %s%s.%s"
                .formatted(
                        Wording.count(report.rows(), "row"),
                        Wording.count(report.tables(), "table"),
                        Wording.count(report.findings().size(), "finding"),
                        report.findings().isEmpty() ? "" : ", of which %d would stop the copy".formatted(blocking),
                        report.plan().notCarried().isEmpty()
                                ? ""
                                : " Not carried: %,d."
                                        .formatted(report.plan().notCarried().size())));
        return blocking == 0;
    }

    /** Standard output is fit for a file, so what else matters goes to standard error. */
    private boolean printStatements(CheckReport report) {
        CopyPlan plan = report.plan();
        output().script(plan.statements().stream().map(sql -> sql + ";\n").collect(Collectors.joining()));
        if (plan.statements().isEmpty()) {
            output().note("There is no statement: the target has its schema already, or is no SQL database.");
        }
        if (!plan.notCarried().isEmpty()) {
            output().note("Not carried: %,d. Without --ddl, check lists them."
                    .formatted(plan.notCarried().size()));
        }
        List<CheckReport.Finding> blocking =
                report.findings().stream().filter(CheckReport.Finding::blocking).toList();
        blocking.forEach(finding -> output().problem(finding.table(), finding.problem()));
        return blocking.isEmpty();
    }

    private void print(CheckReport.Sample sample) {
        output().text("%s: read as %s, its text looks like: %s"
                .formatted(sample.table(), sample.codePage(), String.join(" | ", sample.texts())));
    }

    private void print(CheckReport.Finding finding) {
        String kind =
                Wording.hyphenated(finding.dirt() == null ? finding.problem().code() : finding.dirt());
        output().record(
                        "table",
                        finding.table(),
                        "column",
                        finding.column(),
                        "kind",
                        kind,
                        "blocking",
                        finding.blocking(),
                        "count",
                        finding.count(),
                        "records",
                        finding.records(),
                        "problem",
                        finding.problem());
        output().text("%s%s: %s%s"
                .formatted(
                        finding.table().isEmpty() ? "The server" : finding.table(),
                        finding.column().isEmpty() ? "" : "." + finding.column(),
                        kind,
                        finding.blocking() ? ", stops the copy" : ""));
        output().text("  " + finding.problem().message());
        if (finding.records().isEmpty() && finding.count() > 0) {
            output().text("  " + Wording.count(finding.count(), "row"));
        } else if (!finding.records().isEmpty()) {
            output().text("  %s: %s%s"
                    .formatted(
                            Wording.count(finding.count(), "record"),
                            finding.records().stream()
                                    .limit(RECORDS_SHOWN)
                                    .map(String::valueOf)
                                    .collect(Collectors.joining(", ")),
                            finding.count() > RECORDS_SHOWN ? ", ... (--json lists more)" : ""));
        }
        output().text("  " + finding.problem().remedy());
        if (finding.dirt() != null && finding.blocking()) {
            output().text("  To choose a rule: --rule %s=null or --rule %s=text".formatted(kind, kind));
        }
    }
}
