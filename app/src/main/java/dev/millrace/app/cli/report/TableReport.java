package dev.millrace.app.cli.report;

import dev.millrace.api.TableStatus;
import dev.millrace.app.cli.output.Grid;
import dev.millrace.app.cli.output.JsonValues;
import dev.millrace.app.cli.output.Output;
import dev.millrace.app.cli.output.Wording;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Prints the tables of one subscription. */
public final class TableReport {
    private static final int MAX_NOTEWORTHY = 20;

    private TableReport() {}

    public static void printAll(Output output, String subscription, List<TableStatus> tables, Instant now) {
        output.text("");
        try (Grid grid = new Grid(
                output, List.of("table of " + subscription, "state", "rows", "changes", "skipped", "last compare"))) {
            tables.forEach(table -> grid.add(
                    table.table(),
                    state(table),
                    table.rows() == null ? "?" : table.rows(),
                    table.state() == TableStatus.State.UNKNOWN ? "?" : table.changes(),
                    table.skipped(),
                    lastCompare(table, now)));
        }
    }

    /** Prints the first few that are held or differ, if any are. */
    public static void printNoteworthy(Output output, String subscription, List<TableStatus> tables, Instant now) {
        List<TableStatus> noteworthy = tables.stream()
                .filter(table -> table.problem() != null || table.differs())
                .toList();
        if (!noteworthy.isEmpty()) {
            printAll(
                    output,
                    subscription,
                    noteworthy.stream().limit(MAX_NOTEWORTHY).toList(),
                    now);
        }
        if (noteworthy.size() > MAX_NOTEWORTHY) {
            output.text("and %,d more: --tables lists all".formatted(noteworthy.size() - MAX_NOTEWORTHY));
        }
    }

    static Map<String, @Nullable Object> fields(TableStatus table) {
        TableStatus.Compared compared = table.lastCompare();
        return JsonValues.object(
                "table", table.table(),
                "sourceTable", table.sourceTable(),
                "state", Wording.of(table.state()),
                "rows", table.rows(),
                "changes", table.state() == TableStatus.State.UNKNOWN ? null : table.changes(),
                "skipped", table.skipped(),
                "lastCompare",
                        compared == null
                                ? null
                                : JsonValues.object(
                                        "time", compared.time(),
                                        "missing", compared.missing(),
                                        "extra", compared.extra(),
                                        "different", compared.different()),
                "problem", table.problem());
    }

    private static String state(TableStatus table) {
        boolean underWay = table.state() == TableStatus.State.LOADING || table.state() == TableStatus.State.REPAIRING;
        return Wording.of(table.state())
                + (underWay && table.total() > 0 ? ", %,d of %,d rows".formatted(table.done(), table.total()) : "");
    }

    private static String lastCompare(TableStatus table, Instant now) {
        TableStatus.Compared compared = table.lastCompare();
        if (compared == null) {
            return "none";
        }
        return Wording.ago(compared.time(), now)
                + (compared.differenceCount() == 0
                        ? ", equal then"
                        : ", %,d missing, %,d extra, %,d different"
                                .formatted(compared.missing(), compared.extra(), compared.different()));
    }
}
