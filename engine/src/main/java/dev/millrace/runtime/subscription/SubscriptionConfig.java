package dev.millrace.runtime.subscription;

import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.Publication;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.apply.table.SubscribedArticles;
import dev.millrace.catalog.Catalog;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.runtime.registry.TwoWaySites;
import dev.millrace.spi.ColumnUsage;
import dev.millrace.spi.Source;
import dev.millrace.spi.TargetSpec;
import dev.millrace.twoway.Directions;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the definitions mean for one subscription.
 *
 * @param enabled whether both it and its publication are
 * @param blocker why it cannot run as it is defined
 */
public record SubscriptionConfig(
        SubscribedArticles assignment,
        TargetSpec target,
        boolean enabled,
        @Nullable Problem blocker) {

    static SubscriptionConfig of(
            Catalog catalog,
            Definitions definitions,
            Subscription subscription,
            Path base,
            Map<String, Source.Published> published) {
        String name = subscription.name();
        List<Article> articles = definitions.articlesFor(subscription).stream()
                .filter(Article::enabled)
                .toList();
        Optional<Publication> publication = definitions.publication(subscription.publication());
        Problem blocker = publication.isEmpty()
                ? Code.ORPHAN.problem(
                        "Subscription %s follows %s, which is no publication."
                                .formatted(name, subscription.publication()),
                        "Choose another publication, or drop the subscription.")
                : articles.stream()
                        .flatMap(article -> unfit(article, definitions, published).stream())
                        .findFirst()
                        .orElse(null);
        if (blocker == null) {
            blocker = definitions.problems().stream()
                    .filter(problem -> problem.code() == Code.DEFINITIONS_VANISHED)
                    .findFirst()
                    .orElse(null);
        }
        if (blocker == null) {
            blocker = (subscription.twoWay()
                            ? TwoWaySites.unfit(subscription.target(), articles)
                            : Directions.unfitForOneWay(articles))
                    .orElse(null);
        }
        if (blocker == null && subscription.replqLsn() > catalog.ownReplqLsn(name)) {
            blocker = Code.ANOTHER_APPLIER.problem(
                    "Another program has moved %s to LSN %d of OpenADS's queue, so it is applying changes too."
                            .formatted(name, subscription.replqLsn()),
                    "Stop that program, then repair the subscription.");
        }
        return new SubscriptionConfig(
                new SubscribedArticles(subscription, articles),
                new TargetSpec(
                        subscription.target(),
                        base,
                        subscription.user(),
                        catalog.password(name),
                        catalog.subscriptionId(name)),
                subscription.enabled() && publication.map(Publication::enabled).orElse(true),
                blocker);
    }

    /** The tables to capture, by lower-case name. A table is captured once, so its first article gives its identity. */
    static Map<String, Source.Published> published(Definitions definitions) {
        Map<String, TableEntry> tables = new HashMap<>();
        definitions.tables().forEach(table -> tables.putIfAbsent(lower(table.name()), table));
        Map<String, List<Article>> articlesOf =
                definitions.articles().stream().collect(Collectors.groupingBy(article -> lower(article.table())));
        Map<String, Source.Published> published = new LinkedHashMap<>();
        for (Article article : definitions.articles()) {
            TableEntry table = tables.get(lower(article.table()));
            if (article.enabled() && table != null && !article.identity().isEmpty()) {
                published.putIfAbsent(
                        lower(table.name()),
                        new Source.Published(
                                table,
                                article.identity(),
                                ColumnUsage.of(table.name(), articlesOf.getOrDefault(lower(table.name()), List.of()))));
            }
        }
        return published;
    }

    public Subscription subscription() {
        return assignment.subscription();
    }

    public List<String> tables() {
        return assignment.articles().stream().map(Article::table).toList();
    }

    /** Whether going from that configuration to this changes what is written where, as a moved position or a comment does not. */
    boolean changesWritesOf(SubscriptionConfig old) {
        return !target.equals(old.target)
                || !assignment.articles().equals(old.assignment.articles())
                || !subscription().rules().equals(old.subscription().rules())
                || !subscription().keepExtra().equals(old.subscription().keepExtra())
                || subscription().twoWay() != old.subscription().twoWay()
                || subscription().conflictMode() != old.subscription().conflictMode()
                || !subscription().extensions().equals(old.subscription().extensions())
                || !subscription().name().equals(old.subscription().name());
    }

    private static Optional<Problem> unfit(
            Article article, Definitions definitions, Map<String, Source.Published> published) {
        Source.Published table = published.get(lower(article.table()));
        if (table == null || article.identity().isEmpty()) {
            return Optional.of(
                    definitions.table(article.table()).isEmpty()
                            ? Code.ORPHAN.problem(
                                    "Article %s names the table %s, which the dictionary lacks."
                                            .formatted(article.name(), article.table()),
                                    "Add the table, or drop the article.")
                            : Code.NO_IDENTITY.problem(
                                    "Article %s has no identity columns.".formatted(article.name()),
                                    "Choose the columns that identify a row."));
        }
        if (!lower(table.identity().toString()).equals(lower(article.identity().toString()))) {
            return Optional.of(Code.NO_IDENTITY.problem(
                    "Article %s identifies rows of %s by %s, while another article goes by %s."
                            .formatted(article.name(), article.table(), article.identity(), table.identity()),
                    "Give all articles of a table the same identity columns."));
        }
        return Optional.empty();
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
