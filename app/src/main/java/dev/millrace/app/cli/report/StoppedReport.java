package dev.millrace.app.cli.report;

import dev.millrace.api.CellView;
import dev.millrace.api.ChangeView;
import dev.millrace.api.Decision;
import dev.millrace.api.Engine;
import dev.millrace.api.Hold;
import dev.millrace.api.SchemaChange;
import dev.millrace.api.Status;
import dev.millrace.api.StoppedChange;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.cli.output.Grid;
import dev.millrace.app.cli.output.JsonValues;
import dev.millrace.app.cli.output.Output;
import dev.millrace.app.cli.output.Wording;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code resolve} prints: a stopped change with all that is needed to decide, and the log of decisions. */
public final class StoppedReport {
    private static final int NEIGHBOURS_SHOWN = 10;

    private final Output output;
    private final Engine engine;

    public StoppedReport(Output output, Engine engine) {
        this.output = output;
        this.engine = engine;
    }

    /** Tells whether the subscription is free to go on. */
    public boolean show(String name) {
        return show(name, List.of());
    }

    /** As {@link #show(String)}, with only the questions about these tables, if any are named. */
    public boolean show(String name, List<String> tables) {
        StoppedChange stopped = engine.repairs()
                .stoppedChange(name)
                // A restructure holds its own table alone, and says nothing of those that were named.
                .filter(found -> found.problem().code() != Code.SCHEMA_CHANGED
                        || tables.isEmpty()
                        || tables.stream().anyMatch(found.change().table()::equalsIgnoreCase))
                .orElse(null);
        Status status = engine.replication().status();
        SubscriptionStatus now = status.subscription(name).orElseThrow();
        Map<String, @Nullable Object> fields = StatusReport.fields(status, now);
        if (stopped != null) {
            fields.putAll(JsonValues.object(
                    "change",
                    fields(stopped.change()),
                    "targetRows",
                    stopped.targetRows().stream()
                            .map(row -> side(row, CellView::before))
                            .toList(),
                    "transactionSize",
                    stopped.transactionSize(),
                    "choices",
                    stopped.choices().stream().map(Wording::hyphenated).toList()));
        }
        Map<Hold, Optional<SchemaChange>> holds = new LinkedHashMap<>();
        now.holds().stream()
                .filter(hold -> tables.isEmpty()
                        || hold.table().isEmpty()
                        || tables.stream().anyMatch(hold.table()::equalsIgnoreCase))
                .forEach(hold -> holds.put(hold, engine.repairs().schemaChange(name, hold)));
        fields.put(
                "schemaChanges",
                holds.values().stream()
                        .flatMap(Optional::stream)
                        .map(StoppedReport::fields)
                        .toList());
        output.record(fields);
        output.text("%s: %s".formatted(name, StatusReport.state(now)));
        if (stopped != null && holds.values().stream().allMatch(Optional::isEmpty)) {
            describe(stopped);
        }
        holds.forEach((hold, change) -> describe(name, hold, change));
        Problem problem = stopped == null ? now.problem() : stopped.problem();
        if (problem != null
                && now.holds().stream().noneMatch(hold -> hold.question().equals(problem))) {
            output.problem(name, problem);
        }
        return stopped == null
                && now.state() != SubscriptionStatus.State.STOPPED
                && now.state() != SubscriptionStatus.State.WAITING;
    }

    public void log(List<String> names, List<String> tables) {
        try (Grid grid = new Grid(
                output,
                List.of("name", "time", "user", "lsn", "decision", "table", "cause", "skipped", "replayedAt"))) {
            for (String name : names) {
                engine.repairs().decisions(name).stream()
                        .filter(entry -> tables.isEmpty() || tables.stream().anyMatch(entry.table()::equalsIgnoreCase))
                        .forEach(entry -> grid.add(
                                name,
                                entry.time(),
                                entry.user(),
                                entry.decision().lsn(),
                                Wording.hyphenated(entry.decision().kind()),
                                entry.table(),
                                entry.cause().code().name(),
                                entry.skipped(),
                                entry.replayedAt()));
            }
        }
    }

    /** One side of some cells, by column. */
    public static Map<String, @Nullable Object> side(List<CellView> cells, Function<CellView, @Nullable String> side) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        cells.forEach(cell -> values.put(cell.column(), side.apply(cell)));
        return values;
    }

    private void describe(StoppedChange stopped) {
        if (output.isJson()) {
            return;
        }
        output.text(headline(stopped.change()));
        List<Map<String, @Nullable Object>> inTarget = stopped.targetRows().stream()
                .map(row -> side(row, CellView::before))
                .toList();
        try (Grid grid = new Grid(
                output,
                Stream.concat(
                                Stream.of("column", "before", "after"),
                                inTarget.stream().map(_ -> "in target"))
                        .toList())) {
            for (CellView cell : stopped.change().cells()) {
                List<@Nullable Object> values = new ArrayList<>(List.of(cell.column()));
                values.add(cell.before());
                values.add(cell.after());
                inTarget.forEach(row -> values.add(row.get(cell.column())));
                grid.add(values);
            }
        }
        if (stopped.transactionSize() > 1) {
            output.text("Its transaction has %s:".formatted(Wording.count(stopped.transactionSize(), "change")));
            stopped.transaction().stream()
                    .limit(NEIGHBOURS_SHOWN)
                    .forEach(change -> output.text("  " + headline(change)));
        }
        output.text("Choices: "
                + stopped.choices().stream()
                        .map(kind ->
                                kind == Decision.Kind.APPROVE ? "millrace approve" : "--" + Wording.hyphenated(kind))
                        .collect(Collectors.joining(", ")));
    }

    private void describe(String name, Hold hold, Optional<SchemaChange> restructure) {
        ProblemReport advice = new ProblemReport(output, engine.dictionary());
        output.problem(name, hold.question());
        if (restructure.isEmpty() || output.isJson()) {
            hold.answers().forEach(answer -> output.note("  " + advice.howToGive(answer, hold, name)));
            return;
        }
        SchemaChange change = restructure.get();
        try (Grid grid = new Grid(output, List.of("", "column", "in the target", "in the source"))) {
            for (CellView cell : change.columns()) {
                String mark = !cell.changed() ? "" : cell.before() == null ? "+" : cell.after() == null ? "-" : "~";
                grid.add(mark, cell.column(), Objects.toString(cell.before(), ""), Objects.toString(cell.after(), ""));
            }
        }
        for (SchemaChange.Option option : change.options()) {
            output.text("");
            output.text(advice.howToGive(option.answer(), hold, name));
            option.effects().forEach(effect -> output.text("  " + effect));
            if (option.destroys() && change.rows() >= 0) {
                output.text(
                        "  Those values are lost in %s of the target.".formatted(Wording.count(change.rows(), "row")));
            }
            option.sql().forEach(statement -> output.text("    " + statement.replaceAll("\\s*\\R\\s*", " ") + ";"));
        }
    }

    private static Map<String, @Nullable Object> fields(SchemaChange change) {
        return JsonValues.object(
                "table",
                change.table(),
                "rows",
                change.rows() < 0 ? null : change.rows(),
                "before",
                side(change.columns(), CellView::before),
                "after",
                side(change.columns(), CellView::after),
                "options",
                change.options().stream()
                        .map(option -> JsonValues.object(
                                "answer",
                                Wording.hyphenated(option.answer()),
                                "effects",
                                option.effects(),
                                "destroys",
                                option.destroys(),
                                "sql",
                                option.sql()))
                        .toList());
    }

    private static String headline(ChangeView change) {
        return "LSN %d: %s %s %s".formatted(change.lsn(), change.type(), change.table(), change.key());
    }

    private static Map<String, @Nullable Object> fields(ChangeView change) {
        return JsonValues.object(
                "lsn",
                change.lsn(),
                "type",
                change.type(),
                "table",
                change.table(),
                "key",
                change.key(),
                "before",
                side(change.cells(), CellView::before),
                "after",
                side(change.cells(), CellView::after));
    }
}
