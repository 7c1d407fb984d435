package dev.millrace.runtime.mirror;

import dev.millrace.api.Direction;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.NotCopied;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.connector.SourceSurvey;
import dev.millrace.spi.NameIndex;
import dev.millrace.spi.NamePattern;
import dev.millrace.spi.TableSelection;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Applies a plan's table patterns, exclusions and keys to a source's tables. */
final class TableChooser {
    private final MirrorPlan plan;
    private final SourceSurvey source;
    private final NameIndex<SourceSurvey.Listed> index;
    private final TableSelection earlier;
    private final TableSelection selection;

    /**
     * Exclusions add up from run to run, so that forgetting one never copies a table that was to stay behind.
     *
     * @param published the tables that have an article, which only this plan's own exclusions take away
     */
    TableChooser(MirrorPlan plan, SourceSurvey source, TableSelection earlier, Set<String> published) {
        this.plan = plan;
        this.source = source;
        this.earlier = earlier;
        index = new NameIndex<>(source.tables(), SourceSurvey.Listed::names);
        Set<SourceSurvey.Listed> named = tablesOf(plan.tables().stream().filter(typed -> !isPattern(typed)));
        Set<SourceSurvey.Listed> excludedNow = tablesOf(plan.excluded().stream());
        List<String> exclusions = Stream.concat(
                        earlier.excluded().stream().filter(typed -> !isOverruled(typed, plan.tables(), named)),
                        plan.excluded().stream())
                .distinct()
                .toList();
        Set<SourceSurvey.Listed> excluded = tablesOf(exclusions.stream());
        // A full name is worth keeping only as an exception to an exclusion.
        List<String> inclusions = Stream.concat(
                        earlier.included().stream().filter(typed -> !isOverruled(typed, plan.excluded(), excludedNow)),
                        plan.tables().stream())
                .filter(typed -> isPattern(typed) || matching(typed).stream().anyMatch(excluded::contains))
                .distinct()
                .toList();
        excluded.removeAll(tablesOf(inclusions.stream().filter(typed -> !isPattern(typed))));
        excluded.removeIf(table -> published.contains(table.name()) && !excludedNow.contains(table));
        selection = new TableSelection(
                inclusions,
                exclusions,
                Stream.concat(
                                excluded.stream().map(SourceSurvey.Listed::name),
                                source.ignored().stream().map(NotCopied::name))
                        .collect(Collectors.toCollection(TreeSet::new)));
    }

    /** As it is to be stored. */
    TableSelection selection() {
        return selection;
    }

    /** Throws if the plan names what the source lacks, since a mistyped exclusion would copy the table. */
    void requireMatches() {
        if (source.tables().isEmpty()) {
            throw new ProblemException(source.noTables());
        }
        for (String typed : plan.tables()) {
            if (plan.excluded().stream().anyMatch(typed::equalsIgnoreCase)) {
                throw Code.INVALID_ARGUMENT.exception(
                        "%s is both asked for and excluded.".formatted(typed), "Leave one of the two out.");
            }
        }
        // A pattern may be meant for tables that are yet to come.
        Stream.of(
                        plan.tables(),
                        plan.keys().keySet(),
                        plan.directions().keySet(),
                        plan.excluded().stream()
                                .filter(typed -> !isKnownAlready(typed))
                                .toList())
                .flatMap(Collection::stream)
                .filter(typed -> !isPattern(typed) && matching(typed).isEmpty())
                .findFirst()
                .ifPresent(typed -> {
                    throw noSuchTable(typed);
                });
        if (chosen().isEmpty()) {
            throw !plan.tables().isEmpty() && matching(plan.tables().getFirst()).isEmpty()
                    ? noSuchTable(plan.tables().getFirst())
                    : Code.NO_SUCH_TABLE.exception("Every table is excluded.", "Name one in full with --table.");
        }
        plan.keys().forEach(this::requireUsable);
    }

    /** The tables to copy, in the source's order. */
    List<SourceSurvey.Listed> chosen() {
        Set<SourceSurvey.Listed> named = tablesOf(plan.tables().stream());
        return source.tables().stream()
                .filter(table -> plan.tables().isEmpty() || named.contains(table))
                .filter(table -> !selection.leftOut().contains(table.name()))
                .toList();
    }

    /** What stays behind on purpose. */
    List<NotCopied> leftOut() {
        return Stream.concat(
                        source.tables().stream()
                                .filter(table -> selection.leftOut().contains(table.name()))
                                .map(table -> new NotCopied(NotCopied.TABLE, "", table.name(), "It is excluded.")),
                        source.ignored().stream())
                .toList();
    }

    /** A table's own key comes first, and then that of the longest pattern whose columns the table has. */
    Map<SourceSurvey.Listed, List<String>> keysOf(Map<String, List<String>> byPattern) {
        return byTable(byPattern, source::hasColumns);
    }

    /** A table's own name comes first, and then the longest pattern. */
    Map<SourceSurvey.Listed, Direction> directionsOf(Map<String, Direction> byPattern) {
        return byTable(byPattern, (_, _) -> true);
    }

    private <T> Map<SourceSurvey.Listed, T> byTable(
            Map<String, T> byPattern, BiPredicate<SourceSurvey.Listed, T> suits) {
        Map<SourceSurvey.Listed, T> chosen = new HashMap<>();
        byPattern.entrySet().stream()
                .sorted(Comparator.comparing((Map.Entry<String, T> choice) -> isPattern(choice.getKey()))
                        .thenComparingInt(choice -> -choice.getKey().length())
                        .thenComparing(Map.Entry::getKey))
                .forEach(choice -> matching(choice.getKey()).stream()
                        .filter(table -> !isPattern(choice.getKey()) || suits.test(table, choice.getValue()))
                        .forEach(table -> chosen.putIfAbsent(table, choice.getValue())));
        return chosen;
    }

    /** A table that is left out anyway, or has gone since it was excluded, may still be named. */
    private boolean isKnownAlready(String typed) {
        return earlier.excluded().contains(typed)
                || source.ignored().stream().anyMatch(table -> new NamePattern(typed).matches(table.name()));
    }

    private void requireUsable(String typed, List<String> key) {
        List<SourceSurvey.Listed> tables = matching(typed);
        if (isPattern(typed)
                && !tables.isEmpty()
                && tables.stream().noneMatch(table -> source.hasColumns(table, key))) {
            throw Code.NO_IDENTITY.exception(
                    "No table that matches %s has the key %s.".formatted(typed, String.join(", ", key)),
                    "Check the names of the columns.");
        }
    }

    private List<SourceSurvey.Listed> matching(String typed) {
        return index.find(typed);
    }

    private ProblemException noSuchTable(String typed) {
        return SourceSurvey.noSuchTable(
                typed, source.tables().stream().map(SourceSurvey.Listed::name).toList());
    }

    /** Whether this run says the opposite of an earlier one's name or pattern. */
    private boolean isOverruled(String typed, List<String> opposite, Set<SourceSurvey.Listed> oppositeTables) {
        return isPattern(typed)
                ? opposite.stream().anyMatch(typed::equalsIgnoreCase)
                : matching(typed).stream().anyMatch(oppositeTables::contains);
    }

    private Set<SourceSurvey.Listed> tablesOf(Stream<String> typed) {
        return typed.flatMap(each -> matching(each).stream()).collect(Collectors.toCollection(HashSet::new));
    }

    private static boolean isPattern(String typed) {
        return new NamePattern(typed).hasWildcard();
    }
}
