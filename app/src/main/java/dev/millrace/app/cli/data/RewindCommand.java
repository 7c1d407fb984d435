package dev.millrace.app.cli.data;

import dev.millrace.api.Engine;
import dev.millrace.api.Flashback;
import dev.millrace.api.PointInTime;
import dev.millrace.api.Rewind;
import dev.millrace.app.cli.command.EngineCommand;
import dev.millrace.app.cli.output.Grid;
import dev.millrace.app.cli.output.JsonValues;
import dev.millrace.app.cli.output.ProgressBars;
import dev.millrace.app.cli.output.Wording;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "rewind", description = "Write the tables as they were into a new folder or an empty database.")
@SuppressWarnings("NullAway.Init")
public final class RewindCommand extends EngineCommand {
    @Option(
            names = "--to",
            required = true,
            paramLabel = PointOption.LABEL,
            converter = PointOption.class,
            description =
                    "The moment, such as 14:30, 'yesterday 17:00' or '10 minutes ago', or an LSN. 0 is the first load.")
    PointInTime to;

    @Option(
            names = "--into",
            required = true,
            paramLabel = "TARGET",
            description = "A new folder, or an empty database.")
    String into;

    @Option(names = "--table", paramLabel = "PATTERN", description = "Only these tables. * stands for any text.")
    List<String> tables = new ArrayList<>();

    @Override
    protected boolean run(Engine engine) {
        Rewind.Report report = rewindAskingForPassword(engine);
        Flashback.Moment moment = report.moment();
        long rows = report.tables().stream().mapToLong(Rewind.Written::rows).sum();
        output().text("Rewound to %s (LSN %d): %s in %s."
                .formatted(
                        Wording.of(moment.time()),
                        moment.lsn(),
                        Wording.count(rows, "row"),
                        Wording.count(report.tables().size(), "table")));
        if (!output().isJson()) {
            try (Grid grid = new Grid(output(), List.of("table", "rows"))) {
                report.tables().forEach(table -> grid.add(table.table(), table.rows()));
            }
        }
        output().record(
                        "lsn", moment.lsn(),
                        "time", moment.time(),
                        "rows", rows,
                        "tables",
                                report.tables().stream()
                                        .map(table -> JsonValues.object("table", table.table(), "rows", table.rows()))
                                        .toList(),
                        "notes", report.notes());
        report.notes().forEach(output()::note);
        return true;
    }

    private Rewind.Report rewindAskingForPassword(Engine engine) {
        try {
            return rewind(engine, terminal().password());
        } catch (ProblemException failed) {
            String password = failed.code() == Code.LOGIN_FAILED ? terminal().askPassword("target") : "";
            if (password.isEmpty()) {
                throw failed;
            }
            return rewind(engine, password);
        }
    }

    private Rewind.Report rewind(Engine engine, String password) {
        try (Rewind rewind = engine.flashback().rewind(new Rewind.Request(to, tables, into, "", password))) {
            return output().isQuiet() ? rewind.run() : ProgressBars.during(terminal(), rewind::progress, rewind::run);
        }
    }
}
