package dev.millrace.app.cli.operate;

import dev.millrace.api.CellView;
import dev.millrace.api.CompareReport;
import dev.millrace.api.Engine;
import dev.millrace.api.Repairs;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.cli.command.SubscriptionCommand;
import dev.millrace.app.cli.output.Output;
import dev.millrace.app.cli.output.Wording;
import dev.millrace.app.cli.report.StoppedReport;
import dev.millrace.app.report.Reports;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "compare", description = "List the rows that are missing, extra or different in a target.")
public final class CompareCommand extends SubscriptionCommand {
    @Option(names = "--repair", description = "Also make the target equal to the source.")
    boolean repair;

    @Option(
            names = "--table",
            paramLabel = "NAME",
            split = ",",
            description = "Only this table, while the others flow. May be repeated.")
    List<String> tables = new ArrayList<>();

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Also save the report: as HTML if the name ends in .html, or else as Markdown.")
    @Nullable
    Path reportFile;

    @Override
    protected boolean run(Engine engine) {
        Repairs repairs = engine.repairs();
        List<String> documents = new ArrayList<>();
        boolean well = forEach(engine, name -> {
            CompareReport report = showingProgress(
                    engine, () -> repair ? repairs.repair(name, tables) : repairs.compare(name, tables));
            documents.add(Reports.markdown(report));
            boolean equal = print(output(), report);
            if (tables.isEmpty() && !report.leftOut().isEmpty()) {
                output().note("%s: left out, since they are held or set aside: %s. See millrace status."
                        .formatted(name, String.join(", ", report.leftOut())));
                equal = false;
            }
            // Rows without a key cannot be compared, but the copy lacks them.
            Optional<Problem> heldBack = engine.replication()
                    .status()
                    .subscription(name)
                    .map(SubscriptionStatus::problem)
                    .filter(problem -> problem.code() == Code.BLANK_KEY);
            heldBack.ifPresent(problem -> output().problem(name, problem));
            return equal && heldBack.isEmpty();
        });
        if (reportFile != null && !documents.isEmpty()) {
            try {
                Files.writeString(reportFile, Reports.contentFor(reportFile, String.join("\n", documents)));
            } catch (IOException e) {
                throw ProblemException.io("write the report " + reportFile, e);
            }
        }
        return well;
    }

    /** Tells whether the copy is equal now. */
    public static boolean print(Output output, CompareReport report) {
        String name = report.subscription();
        report.differences().forEach(difference -> print(output, name, difference));
        long rows = report.total().rows();
        long missing = report.total().missing();
        long extra = report.total().extra();
        long different = report.total().different();
        output.record(
                "name",
                name,
                "kind",
                "summary",
                "tables",
                report.tables().size(),
                "rows",
                rows,
                "missing",
                missing,
                "extra",
                extra,
                "different",
                different,
                "repaired",
                report.repaired(),
                "resent",
                report.resent(),
                "unjudged",
                report.unjudged(),
                "leftOut",
                report.leftOut(),
                "drained",
                report.drained());
        String scope = "%s in %s"
                .formatted(
                        Wording.count(rows, "row"),
                        Wording.count(report.tables().size(), "table"));
        if (report.resent()) {
            output.text(
                    "%s: sent %s again. Events cannot be read back, so nothing was compared.".formatted(name, scope));
            return true;
        }
        output.text(
                report.differenceCount() == 0
                        ? "%s: equal, %s".formatted(name, scope)
                        : "%s: %s%d missing, %d extra, %d different, of %s"
                                .formatted(
                                        name, report.repaired() ? "repaired " : "", missing, extra, different, scope));
        if (report.differenceCount() > report.differences().size()) {
            output.note("%s: only the first %s are listed."
                    .formatted(name, Wording.count(report.differences().size(), "difference")));
        }
        if (!report.repaired() && report.differenceCount() > 0) {
            output.note("%s: %s".formatted(name, report.repairSummary()));
        }
        report.unjudged()
                .forEach((table, what) -> output.note(
                        "%s: extensions transform table %s, so this was not judged: %s.".formatted(name, table, what)));
        if (!report.drained() && !report.repaired()) {
            output.note("%s: changes are waiting that could not be applied. See millrace status.".formatted(name));
        }
        return report.repaired() || report.differenceCount() == 0;
    }

    private static void print(Output output, String name, CompareReport.Difference difference) {
        List<CellView> cells =
                difference.cells().stream().filter(CellView::changed).toList();
        output.record(
                "name",
                name,
                "kind",
                Wording.of(difference.kind()),
                "table",
                difference.table(),
                "key",
                difference.key(),
                "source",
                difference.kind() == CompareReport.Kind.EXTRA ? null : StoppedReport.side(cells, CellView::after),
                "target",
                difference.kind() == CompareReport.Kind.MISSING ? null : StoppedReport.side(cells, CellView::before));
        output.text("%-9s  %s  %s".formatted(Wording.of(difference.kind()), difference.table(), difference.key()));
        if (difference.kind() == CompareReport.Kind.DIFFERENT) {
            cells.forEach(cell -> output.text("           %s: source %s, target %s"
                    .formatted(cell.column(), quoted(cell.after()), quoted(cell.before()))));
        }
    }

    private static String quoted(@Nullable String value) {
        return value == null ? "NULL" : "'" + value + "'";
    }
}
