package dev.millrace.app.cli.operate;

import dev.millrace.api.CutoverReport;
import dev.millrace.api.Engine;
import dev.millrace.api.Subscription;
import dev.millrace.app.cli.command.SubscriptionCommand;
import dev.millrace.app.cli.output.JsonValues;
import dev.millrace.app.cli.report.NotCopiedReport;
import dev.millrace.app.report.Reports;
import dev.millrace.change.ProblemException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "cutover", description = "Drain, compare, finish the target's schema, and say go or no-go.")
public final class CutoverCommand extends SubscriptionCommand {
    private static final int MAX_NAMES_SHOWN = 20;
    private static final String INDENT = " ".repeat(9);

    @Option(
            names = "--without",
            paramLabel = "PATTERN",
            description =
                    "Accept, on record, that the target lacks what matches: a name, or KIND:NAME, with * for any text.")
    List<String> without = new ArrayList<>();

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Also write the full report: as a web page if FILE ends in .html, or else in Markdown.")
    @Nullable
    Path reportFile;

    @Override
    protected boolean run(Engine engine) {
        List<String> documents = new ArrayList<>();
        // An earlier report's "go" must not outlive a cutover that fails, and a bad path shows before the long work.
        save(documents);
        boolean go = forEach(engine, name -> {
            CutoverReport report =
                    showingProgress(engine, () -> engine.repairs().cutover(name, without));
            print(report);
            record(report);
            if (report.go()
                    && engine.setup()
                            .definitions()
                            .subscription(name)
                            .filter(Subscription::twoWay)
                            .isEmpty()) {
                output().text(
                                "For a way back from a folder or PostgreSQL, run mirror again with --two-way before anyone writes there.");
            }
            documents.add(report.markdown());
            return report.go();
        });
        save(documents);
        return go;
    }

    private void save(List<String> documents) {
        try {
            if (reportFile != null) {
                Files.writeString(reportFile, Reports.contentFor(reportFile, String.join("\n", documents)));
            }
        } catch (IOException e) {
            throw ProblemException.io("write the report " + reportFile, e);
        }
    }

    private void print(CutoverReport report) {
        for (CutoverReport.Step step : report.steps()) {
            List<String> lines = step.detail().lines().toList();
            output().text("%-6s  %s: %s"
                    .formatted(step.passed() ? "ok" : "FAILED", step.name(), lines.isEmpty() ? "" : lines.getFirst()));
            lines.stream().skip(1).forEach(line -> output().paragraph(INDENT, INDENT + "  ", line));
        }
        NotCopiedReport.print(
                output(),
                "Accepted as absent",
                report.accepted().stream().map(CutoverReport.Acceptance::item).toList(),
                MAX_NAMES_SHOWN);
        NotCopiedReport.print(output(), "Excluded", report.excluded(), MAX_NAMES_SHOWN);
        output().text("%s: %s".formatted(report.subscription(), report.go() ? "go" : "no-go"));
    }

    private void record(CutoverReport report) {
        output().record(
                        "name", report.subscription(),
                        "go", report.go(),
                        "steps",
                                report.steps().stream()
                                        .map(step -> JsonValues.object(
                                                "step", step.name(), "passed", step.passed(), "detail", step.detail()))
                                        .toList(),
                        "open",
                                report.open().stream()
                                        .map(NotCopiedReport::fields)
                                        .toList(),
                        "accepted",
                                report.accepted().stream()
                                        .map(CutoverCommand::fields)
                                        .toList(),
                        "excluded",
                                report.excluded().stream()
                                        .map(NotCopiedReport::fields)
                                        .toList());
    }

    private static Map<String, @Nullable Object> fields(CutoverReport.Acceptance accepted) {
        Map<String, @Nullable Object> fields = NotCopiedReport.fields(accepted.item());
        fields.putAll(
                JsonValues.object("pattern", accepted.pattern(), "user", accepted.user(), "time", accepted.time()));
        return fields;
    }
}
