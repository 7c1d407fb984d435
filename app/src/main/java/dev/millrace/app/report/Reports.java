package dev.millrace.app.report;

import dev.millrace.api.CellView;
import dev.millrace.api.CompareReport;
import dev.millrace.api.ReportText;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.commonmark.Extension;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.jspecify.annotations.Nullable;

/** Reports as a file holds them: in Markdown, or as a web page that needs no other file. */
public final class Reports {
    private static final int MAX_VALUE_LENGTH = 200;
    private static final List<Extension> TABLES = List.of(TablesExtension.create());
    private static final String PAGE_HEAD = """
            <!DOCTYPE html>
            <html lang="en">
            <meta charset="utf-8">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
            <meta name="color-scheme" content="light dark">
            <title>Millrace report</title>
            <style>
            body { font: 15px/1.5 system-ui, sans-serif; max-width: 70em; margin: 2em auto; padding: 0 1em; }
            h1 + p { font-size: 1.2em; padding: .6em 1em; border: 1px solid #8888; border-radius: 6px; }
            table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
            th, td { padding: .3em .8em; border-bottom: 1px solid #8885; vertical-align: top; }
            th:not([align]) { text-align: left; }
            </style>
            """;

    private Reports() {}

    /** A web page if the file's name asks for one, and else the Markdown itself. */
    public static String contentFor(Path file, String markdown) {
        if (!file.toString().matches("(?i).*\\.html?")) {
            return markdown;
        }
        return PAGE_HEAD
                + HtmlRenderer.builder()
                        .extensions(TABLES)
                        .build()
                        .render(Parser.builder().extensions(TABLES).build().parse(markdown));
    }

    /** Unlike a cutover's report, this holds the values that differ. */
    public static String markdown(CompareReport report) {
        long differing = report.differenceCount();
        String title = "Compare of " + report.subscription();
        ReportText text = report.resent()
                ? new ReportText(title, "Not compared.", "The target cannot be read, so every row was sent again.")
                : report.repaired()
                        ? new ReportText(title, "Repaired.", "Rows written or deleted: %,d.".formatted(differing))
                        : differing > 0
                                ? new ReportText(title, "Different.", "Rows that differ: %,d.".formatted(differing))
                                : new ReportText(title, "Equal.", "The tables below are the same as in the source.");
        return text.facts(
                        "Compared: " + report.time().truncatedTo(ChronoUnit.SECONDS),
                        "Tables: %,d".formatted(report.tables().size()),
                        report.drained()
                                ? "No change was left waiting."
                                : "Some changes could not be applied, and count as differences.")
                .counts(report.tables())
                .table("Not compared", List.of("Table"), report.leftOut(), List::of)
                .table(
                        "Not judged, since extensions change it",
                        List.of("Table", "What"),
                        List.copyOf(report.unjudged().entrySet()),
                        table -> List.of(table.getKey(), table.getValue()))
                .table(
                        differing > report.differences().size()
                                ? "The first %,d differences"
                                        .formatted(report.differences().size())
                                : "Differences",
                        List.of("Table", "Key", "Row is", "In the source", "In the target"),
                        report.differences(),
                        row -> List.of(
                                row.table(),
                                row.key(),
                                row.kind().name().toLowerCase(Locale.ROOT),
                                row.kind() == CompareReport.Kind.EXTRA ? "" : values(row, CellView::after),
                                row.kind() == CompareReport.Kind.MISSING ? "" : values(row, CellView::before)))
                .markdown();
    }

    private static String values(CompareReport.Difference row, Function<CellView, @Nullable String> side) {
        return row.cells().stream()
                .filter(CellView::changed)
                .map(cell -> cell.column() + ": " + shortened(Objects.requireNonNullElse(side.apply(cell), "NULL")))
                .collect(Collectors.joining("\n"));
    }

    private static String shortened(String value) {
        return value.codePointCount(0, value.length()) <= MAX_VALUE_LENGTH
                ? value
                : value.substring(0, value.offsetByCodePoints(0, MAX_VALUE_LENGTH)) + "…";
    }
}
