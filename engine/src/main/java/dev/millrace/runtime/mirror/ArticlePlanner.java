package dev.millrace.runtime.mirror;

import dev.millrace.api.Article;
import dev.millrace.api.Direction;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.TableSurvey;
import dev.millrace.change.Problem;
import dev.millrace.connector.SourceSurvey;
import dev.millrace.types.PostgresTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Decides each table's article. One that an earlier run made keeps its names, and its key unless the plan gives another. */
final class ArticlePlanner {
    /**
     * @param survey with the key that the table gets, or the problem that leaves it out
     * @param article what the table would have, even if it is left out
     * @param warnings doubts that do not keep it from being copied
     */
    record Planned(SourceSurvey.Listed table, TableSurvey survey, Article article, List<Problem> warnings) {
        boolean isCopied() {
            return survey.problem() == null;
        }
    }

    private static final String AS_BEFORE = "as before";

    private final MirrorPlan plan;
    private final SourceSurvey source;
    private final String publication;
    private final ArticleDefaults defaults;
    private final Map<SourceSurvey.Listed, List<String>> chosenKeys;
    private final Map<SourceSurvey.Listed, List<String>> earlierKeys;
    private final Map<SourceSurvey.Listed, Direction> chosenDirections;
    private final Map<SourceSurvey.Listed, Direction> earlierDirections;
    private final Map<String, Article> earlier = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    // A table is captured once, so all of its articles must have the same key.
    private final Map<String, List<String>> capturedKeys = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    ArticlePlanner(MirrorDraft draft, TargetVisit visit) {
        plan = draft.plan();
        source = draft.source();
        publication = draft.subscription().publication();
        defaults = new ArticleDefaults(draft, visit);
        chosenKeys = draft.chooser().keysOf(plan.keys());
        earlierKeys = draft.chooser().keysOf(draft.settings().keys());
        chosenDirections = draft.chooser().directionsOf(plan.directions());
        earlierDirections = draft.chooser().directionsOf(draft.settings().directionPatterns());
        draft.existing()
                .articlesOf(draft.subscription().earlierPublication())
                .forEach(article -> earlier.putIfAbsent(article.table(), article));
        draft.existing().articles().stream()
                .filter(Article::enabled)
                .forEach(article -> capturedKeys.putIfAbsent(article.table(), article.identity()));
    }

    /** Reads only the tables whose key is not settled. The surveys of the others have no schema. */
    List<Planned> plan(List<SourceSurvey.Listed> tables) {
        return plan(tables, table -> !keepsKey(table));
    }

    List<Planned> planAndSurveyAll(List<SourceSurvey.Listed> tables) {
        return plan(tables, _ -> true);
    }

    private List<Planned> plan(List<SourceSurvey.Listed> tables, Predicate<SourceSurvey.Listed> surveyed) {
        Map<SourceSurvey.Listed, List<String>> keys = new LinkedHashMap<>();
        tables.stream().filter(surveyed).forEach(table -> keys.put(table, givenKey(table)));
        Map<String, TableSurvey> surveys = new HashMap<>();
        source.survey(keys).forEach(survey -> surveys.put(survey.name(), survey));
        List<Planned> planned = new ArrayList<>();
        for (SourceSurvey.Listed table : tables) {
            TableSurvey survey = surveys.get(table.name());
            boolean inherits = !chosenKeys.containsKey(table) && capturedKeys.containsKey(table.name());
            if (survey == null) {
                survey = new TableSurvey(table.name(), table.file(), null, 0, givenKey(table), AS_BEFORE, false, null);
            } else {
                survey = defaults.completed(table, inherits ? survey.withKey(survey.key(), AS_BEFORE) : survey);
            }
            List<Problem> warnings = new ArrayList<>();
            source.warning(table).ifPresent(warnings::add);
            if (inherits) {
                source.keyWarning(table, survey.key()).ifPresent(warnings::add);
            }
            if (plan.historyOnly() && survey.schema() != null) {
                PostgresTypes.lacksOldRows(survey.schema(), "source")
                        .map(lack -> lack.code()
                                .problem(
                                        "The source does not log the old rows of table %s, so it cannot be rewound or undone."
                                                .formatted(table.name()),
                                        "Run this there: ALTER TABLE %s REPLICA IDENTITY FULL;"
                                                .formatted(table.entry().path())))
                        .ifPresent(warnings::add);
            }
            planned.add(new Planned(table, survey, articleOf(table, survey.key()), warnings));
        }
        return planned;
    }

    private boolean keepsKey(SourceSurvey.Listed table) {
        Article old = earlier.get(table.name());
        return old != null && old.hasIdentity(givenKey(table));
    }

    /** Empty if the source is to propose one. */
    private List<String> givenKey(SourceSurvey.Listed table) {
        return Stream.of(
                        Optional.ofNullable(chosenKeys.get(table)),
                        Optional.ofNullable(earlier.get(table.name())).map(Article::identity),
                        Optional.ofNullable(capturedKeys.get(table.name())),
                        Optional.ofNullable(earlierKeys.get(table)))
                .flatMap(Optional::stream)
                .findFirst()
                .orElse(List.of());
    }

    private Article articleOf(SourceSurvey.Listed table, List<String> key) {
        Article article = Optional.ofNullable(earlier.get(table.name()))
                .orElseGet(() -> defaults.newArticle(table, key)
                        .withDirection(earlierDirections.getOrDefault(table, Direction.BOTH)));
        return article.toBuilder()
                .publication(publication)
                .identity(key)
                .direction(chosenDirections.getOrDefault(table, article.direction()))
                .conflicts(Objects.requireNonNullElse(plan.conflicts(), article.conflicts()))
                .filter(plan.filters().entrySet().stream()
                        .filter(filter -> filter.getKey().equalsIgnoreCase(article.table()))
                        .map(Map.Entry::getValue)
                        .findFirst()
                        .orElse(article.filter()))
                .build();
    }
}
