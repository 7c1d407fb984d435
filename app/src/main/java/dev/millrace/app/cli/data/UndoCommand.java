package dev.millrace.app.cli.data;

import dev.millrace.api.CellView;
import dev.millrace.api.ChangeView;
import dev.millrace.api.Engine;
import dev.millrace.api.Flashback;
import dev.millrace.api.PointInTime;
import dev.millrace.api.Undo;
import dev.millrace.app.cli.command.EngineCommand;
import dev.millrace.app.cli.output.Grid;
import dev.millrace.app.cli.output.JsonValues;
import dev.millrace.app.cli.output.ProgressBars;
import dev.millrace.app.cli.output.Wording;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "undo",
        sortOptions = false,
        description = "Show what reversing some changes in the source would do, and with --apply do it.")
@SuppressWarnings("NullAway.Init")
public final class UndoCommand extends EngineCommand {
    private static final int CHANGES_SHOWN = 10;
    private static final int MAX_VALUE_LENGTH = 40;

    @Option(
            names = "--after",
            required = true,
            paramLabel = PointOption.LABEL,
            converter = PointOption.class,
            description = "The last moment at which all was well.")
    PointInTime after;

    @Option(
            names = "--to",
            required = true,
            paramLabel = PointOption.LABEL,
            converter = PointOption.class,
            description = "The end of the changes to reverse.")
    PointInTime to;

    @Option(names = "--table", paramLabel = "PATTERN", description = "Only the tables that match, with * for any text.")
    List<String> tables = new ArrayList<>();

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "KIND",
            description = "Only these kinds of change: insert, update, delete.")
    List<Flashback.Kind> kinds = new ArrayList<>();

    @Option(names = "--apply", description = "Make the changes, as one transaction. Without it nothing is written.")
    boolean apply;

    @Override
    protected boolean run(Engine engine) {
        Flashback.Span span = kinds.isEmpty()
                ? new Flashback.Span(after, to, tables)
                : new Flashback.Span(after, to, tables, Set.copyOf(kinds));
        try (Undo undo = engine.flashback().undo(span)) {
            Undo.Report report = ProgressBars.during(terminal(), undo::progress, apply ? undo::apply : undo::preview);
            if (output().isJson()) {
                record(report);
            } else {
                print(report);
            }
        }
        return true;
    }

    private void print(Undo.Report report) {
        output().text("The changes after %s, up to %s:".formatted(moment(report.after()), moment(report.to())));
        for (Undo.TableCounts table : report.tables()) {
            output().text((apply
                            ? "%s: inserted %,d, updated %,d and deleted %,d rows%s."
                            : "%s: would insert %,d, update %,d and delete %,d rows%s.")
                    .formatted(
                            table.table(),
                            table.inserts(),
                            table.updates(),
                            table.deletes(),
                            table.left() == 0 ? "" : "; %,d left".formatted(table.left())));
            List<ChangeView> shown = report.changes().stream()
                    .filter(change -> change.table().equals(table.table()))
                    .limit(apply ? 0 : CHANGES_SHOWN)
                    .toList();
            shown.forEach(change -> output().text("  " + line(change)));
            if (!shown.isEmpty() && shown.size() < rowsOf(table)) {
                output().text("  and %,d more".formatted(rowsOf(table) - shown.size()));
            }
        }
        printLeft(report);
        report.notes().forEach(output()::text);
        output().text(ending(report));
    }

    private void printLeft(Undo.Report report) {
        long left = report.tables().stream().mapToLong(Undo.TableCounts::left).sum();
        if (left == 0) {
            return;
        }
        output().text(
                        left == report.left().size()
                                ? "These stay as they are:"
                                : "The first %,d of the %,d that stay as they are:"
                                        .formatted(report.left().size(), left));
        try (Grid grid = new Grid(output(), List.of("Table", "Row", "Column", "Why"))) {
            report.left().forEach(each -> grid.add(each.table(), each.key(), each.column(), each.reason()));
        }
    }

    private String ending(Undo.Report report) {
        List<Flashback.Span> applied = report.applied();
        if (report.tables().stream().allMatch(table -> rowsOf(table) == 0)) {
            return "There is nothing to undo.";
        } else if (!apply) {
            return "Nothing was written. To do it, add --apply.";
        } else if (applied.isEmpty()) {
            return "Undone. Its own changes are not in the queue yet: see millrace status.";
        }
        return "Undone. To undo this undo: "
                + applied.reversed().stream()
                        .map(span -> "--after %s --to %s"
                                .formatted(span.after().typed(), span.to().typed()))
                        .collect(Collectors.joining(", then "));
    }

    private static String line(ChangeView change) {
        String cells = change.cells().stream()
                .filter(cell -> cell.changed() && change.type().equals("UPDATE"))
                .map(cell -> "%s %s -> %s".formatted(cell.column(), shortened(cell.before()), shortened(cell.after())))
                .collect(Collectors.joining(", "));
        return "%s %s%s".formatted(change.type(), change.key(), cells.isEmpty() ? "" : ": " + cells);
    }

    private static String shortened(@Nullable String value) {
        String text = Objects.requireNonNullElse(value, "");
        return text.isEmpty()
                ? "(empty)"
                : text.length() <= MAX_VALUE_LENGTH ? text : text.substring(0, MAX_VALUE_LENGTH) + "...";
    }

    private static String moment(Flashback.Moment moment) {
        return "LSN %d (%s)".formatted(moment.lsn(), Wording.of(moment.time()));
    }

    private static long rowsOf(Undo.TableCounts table) {
        return table.inserts() + table.updates() + table.deletes();
    }

    private void record(Undo.Report report) {
        output().record(
                        "after", report.after().lsn(),
                        "to", report.to().lsn(),
                        "applied", apply,
                        "tables",
                                report.tables().stream()
                                        .map(UndoCommand::fields)
                                        .toList(),
                        "changes",
                                report.changes().stream()
                                        .map(UndoCommand::fields)
                                        .toList(),
                        "left", report.left().stream().map(UndoCommand::fields).toList(),
                        "notes", report.notes(),
                        "spans",
                                report.applied().stream()
                                        .map(UndoCommand::fields)
                                        .toList());
    }

    private static Map<String, @Nullable Object> fields(Undo.TableCounts table) {
        return JsonValues.object(
                "table", table.table(),
                "inserts", table.inserts(),
                "updates", table.updates(),
                "deletes", table.deletes(),
                "left", table.left());
    }

    private static Map<String, @Nullable Object> fields(ChangeView change) {
        return JsonValues.object(
                "type", change.type(),
                "table", change.table(),
                "key", change.key(),
                "cells",
                        change.cells().stream()
                                .filter(CellView::changed)
                                .map(UndoCommand::fields)
                                .toList());
    }

    private static Map<String, @Nullable Object> fields(CellView cell) {
        return JsonValues.object("column", cell.column(), "before", cell.before(), "after", cell.after());
    }

    private static Map<String, @Nullable Object> fields(Undo.Left left) {
        return JsonValues.object(
                "table", left.table(), "key", left.key(), "column", left.column(), "reason", left.reason());
    }

    private static Map<String, @Nullable Object> fields(Flashback.Span span) {
        return JsonValues.object(
                "after",
                Long.parseLong(span.after().typed()),
                "to",
                Long.parseLong(span.to().typed()));
    }
}
