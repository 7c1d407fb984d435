package dev.millrace.sync;

import dev.millrace.api.Article;
import dev.millrace.api.CompareReport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Relates a report on some tables to the rest of the subscription. */
public final class CompareReports {
    private CompareReports() {}

    /** The report, with the tables of these articles that it says nothing of, and those that flow inward. */
    public static CompareReport inScope(CompareReport report, List<Article> articles) {
        Set<String> covered = namesIn(report);
        return report.inScope(
                articles.stream()
                        .map(Article::nameInTarget)
                        .filter(table -> !covered.contains(table))
                        .toList(),
                articles.stream()
                        .filter(article -> !article.direction().goesOut())
                        .map(Article::nameInTarget)
                        .toList());
    }

    /** In lower case, the tables that it proves equal, or that were sent again whole. */
    public static Set<String> equalTables(CompareReport report) {
        return report.tables().stream()
                .filter(table -> report.resent()
                        || (table.differenceCount() == 0
                                && report.drained()
                                && (report.repaired() || !report.unjudged().containsKey(table.table()))))
                .map(table -> table.table().toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
    }

    /**
     * What is known of all tables once a report on some has come, so that a look at one does not hide the differences in
     * another. What a repair found is no longer a difference.
     */
    public static CompareReport merged(Optional<CompareReport> earlier, CompareReport latest, List<Article> articles) {
        Map<String, CompareReport.TableCounts> counts = new HashMap<>();
        List<CompareReport.Difference> differences = new ArrayList<>();
        Map<String, String> unjudged = new TreeMap<>();
        boolean drained = latest.drained();
        Set<String> wanted =
                articles.stream().map(Article::nameInTarget).collect(Collectors.toCollection(HashSet::new));
        for (CompareReport report :
                Stream.concat(Stream.of(latest), earlier.stream()).toList()) {
            for (CompareReport.TableCounts table : report.tables()) {
                if (wanted.contains(table.table())) {
                    counts.put(
                            table.table(),
                            report.repaired()
                                    ? new CompareReport.TableCounts(table.table(), table.rows(), 0, 0, 0)
                                    : table);
                    drained &= report.drained() || table.differenceCount() == 0;
                }
            }
            report.differences().stream()
                    .filter(difference -> !report.repaired() && wanted.contains(difference.table()))
                    .limit(CompareReport.MAX_LISTED - differences.size())
                    .forEach(differences::add);
            report.unjudged().forEach((table, what) -> {
                if (wanted.contains(table)) {
                    unjudged.put(table, what);
                }
            });
            wanted.removeAll(namesIn(report));
        }
        List<CompareReport.TableCounts> tables = articles.stream()
                .map(article -> counts.get(article.nameInTarget()))
                .filter(Objects::nonNull)
                .toList();
        CompareReport all = new CompareReport(
                latest.subscription(),
                latest.time(),
                latest.resent(),
                latest.resent(),
                drained,
                tables,
                differences,
                unjudged,
                List.of(),
                List.of());
        return inScope(all, articles);
    }

    private static Set<String> namesIn(CompareReport report) {
        return report.tables().stream().map(CompareReport.TableCounts::table).collect(Collectors.toSet());
    }
}
