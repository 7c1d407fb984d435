package dev.millrace.api;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Builds a report in Markdown, in which names and values stay plain text. */
public final class ReportText {
    private final List<String> parts = new ArrayList<>();

    public ReportText(String title, String verdict, String explanation) {
        parts.add("# " + escape(title));
        parts.add("**%s** %s".formatted(escape(verdict), escape(explanation)));
    }

    public ReportText facts(String... facts) {
        parts.add(List.of(facts).stream().map(fact -> "- " + escape(fact)).collect(Collectors.joining("\n")));
        return this;
    }

    /** Adds a section with one table, unless there are no items. */
    public <T> ReportText table(String title, List<String> headings, List<T> items, Function<T, List<?>> cells) {
        if (!items.isEmpty()) {
            parts.add("## " + escape(title));
            parts.add(row(headings) + "\n|"
                    + cells.apply(items.getFirst()).stream()
                            .map(cell -> cell instanceof Long ? "--:|" : "---|")
                            .collect(Collectors.joining())
                    + "\n"
                    + items.stream().map(cells).map(ReportText::row).collect(Collectors.joining("\n")));
        }
        return this;
    }

    public ReportText counts(List<CompareReport.TableCounts> tables) {
        return table(
                "Rows",
                List.of("Table", "Source rows", "Missing", "Extra", "Different"),
                tables,
                table -> List.of(table.table(), table.rows(), table.missing(), table.extra(), table.different()));
    }

    public String markdown() {
        return String.join("\n\n", parts) + "\n";
    }

    private static String row(List<?> cells) {
        return cells.stream()
                .map(cell -> cell instanceof Long number ? "%,d".formatted(number) : escape(cell.toString()))
                .collect(Collectors.joining(" | ", "| ", " |"));
    }

    // An underscore within a word means nothing to Markdown, and names are full of them.
    private static String escape(String text) {
        return text.replaceAll("[\\\\|*<`\\[&#]|(?<![\\p{L}\\p{N}])_|_(?![\\p{L}\\p{N}])", "\\\\$0")
                .replaceAll("\\R", "<br>");
    }
}
