package dev.millrace.app.cli.operate;

import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.TableStatus;
import dev.millrace.app.cli.command.Subcommand;
import dev.millrace.app.cli.report.StatusReport;
import dev.millrace.app.cli.report.TableReport;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "status",
        description = "Show each subscription's state, position and lag, also while another process runs them.")
@SuppressWarnings("NullAway.Init")
public final class StatusCommand extends Subcommand {
    @Parameters(paramLabel = "DICTIONARY", description = "The dictionary, an .add file.")
    Path dictionary;

    @Option(names = "--tables", description = "List every table, and not only those that are held or differ.")
    boolean allTables;

    @Override
    protected boolean run() {
        Status status = millrace().status(dictionary);
        boolean wanted = allTables || output().isJson() || !StatusReport.allWell(status);
        Map<String, List<TableStatus>> tables =
                wanted ? millrace().dictionaries().tables(dictionary) : Map.of();
        StatusReport.print(output(), status, tables, dictionary);
        if (!output().isJson()) {
            for (SubscriptionStatus one : status.subscriptions()) {
                List<TableStatus> own = tables.getOrDefault(one.name(), List.of());
                if (allTables) {
                    TableReport.printAll(output(), one.name(), own, status.time());
                } else {
                    TableReport.printNoteworthy(output(), one.name(), own, status.time());
                }
            }
        }
        if (!status.owned()) {
            output().text("No engine is running, so these figures are the last that one knew.");
        }
        return StatusReport.allWell(status);
    }
}
