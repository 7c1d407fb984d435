package dev.millrace.catalog;

import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.HistoryLimit;
import dev.millrace.api.Subscription;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A dictionary and our state beside it, put together.
 *
 * @param vanished what we have seen in the dictionary and another program has dropped
 * @param foreign the rows that are not about replication, in their order
 */
record CatalogContents(
        DefinitionSet live,
        DefinitionSet vanished,
        List<DictionaryRow> foreign,
        HistoryLimit history,
        boolean readableFields) {
    private static final int MAX_NAMED = 10;

    static CatalogContents empty() {
        return of(List.of(), DefinitionSet.empty(), HistoryLimit.DEFAULT, true);
    }

    static CatalogContents of(
            List<DictionaryRow> rows, DefinitionSet known, HistoryLimit history, boolean readableFields) {
        DefinitionSet live = known.reading(rows);
        List<DefinitionList<?>> ours = live.shelves();
        return new CatalogContents(
                live,
                known.vanishedFrom(live),
                rows.stream()
                        .filter(row -> ours.stream().noneMatch(list -> list.holds(row)))
                        .toList(),
                history,
                readableFields);
    }

    /** In the order in which OpenADS saves them. */
    List<DictionaryRow> rows() {
        return Stream.of(
                        live.tables().rows(),
                        foreign.stream(),
                        live.publications().rows(),
                        live.articles().rows(),
                        live.subscriptions().rows())
                .flatMap(Function.identity())
                .toList();
    }

    String password(String subscription, Map<String, String> byKey) {
        StoredSubscription found = live.subscriptions().require(subscription);
        String stored = byKey.get(found.passwordKey());
        return stored != null
                ? stored
                : DefinitionCodec.OfSubscription.address(live.subscriptions().rowOf(found))
                        .password();
    }

    DefinitionSet known() {
        return live.plus(vanished);
    }

    Definitions definitions() {
        return new Definitions(
                live.tables().values(),
                live.publications().values(),
                live.articles().values(),
                live.subscriptions().values().stream()
                        .map(StoredSubscription::subscription)
                        .toList(),
                Stream.concat(vanishing().stream(), orphans().stream()).toList(),
                history,
                readableFields);
    }

    private Optional<Problem> vanishing() {
        List<String> names = vanished.shelves().stream()
                .flatMap(list -> list.names().stream().map(name -> list.kind() + " " + name))
                .toList();
        if (names.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(
                Code.DEFINITIONS_VANISHED.problem(
                        "Another program has dropped from the dictionary: %s%s."
                                .formatted(
                                        names.stream().limit(MAX_NAMED).collect(Collectors.joining(", ")),
                                        names.size() > MAX_NAMED
                                                ? " and %d more".formatted(names.size() - MAX_NAMED)
                                                : ""),
                        "Restore them from Millrace's copy (millrace restore), or forget them if that was meant (millrace restore --forget)."));
    }

    private List<Problem> orphans() {
        List<Problem> problems = new ArrayList<>();
        for (Article article : live.articles().values()) {
            String what = "Article " + article.name();
            orphan(what, live.publications(), article.publication()).ifPresent(problems::add);
            orphan(what, live.tables(), article.table()).ifPresent(problems::add);
            if (article.identity().isEmpty()) {
                problems.add(ArticleChecks.noIdentity(article));
            }
        }
        for (StoredSubscription stored : live.subscriptions().values()) {
            Subscription subscription = stored.subscription();
            orphan("Subscription " + subscription.name(), live.publications(), subscription.publication())
                    .ifPresent(problems::add);
        }
        return problems;
    }

    private static Optional<Problem> orphan(String what, DefinitionList<?> parents, String parent) {
        if (parents.find(parent).isPresent()) {
            return Optional.empty();
        }
        return Optional.of(Code.ORPHAN.problem(
                parent.isEmpty()
                        ? "%s names no %s.".formatted(what, parents.kind())
                        : "%s names the %s %s, which the dictionary lacks.".formatted(what, parents.kind(), parent),
                "Give it a %s that exists, or drop it.".formatted(parents.kind())));
    }
}
