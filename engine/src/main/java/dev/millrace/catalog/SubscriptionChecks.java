package dev.millrace.catalog;

import dev.millrace.api.Article;
import dev.millrace.api.ExtensionSetup;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.xbase.expression.RowFilter;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** What a subscription's extensions, filter values and directions must satisfy to be saved. */
final class SubscriptionChecks {
    private static final Duration MAX_TIME_LIMIT = Duration.ofDays(1);
    private static final String NAME = "[\\p{L}_][\\p{L}\\p{M}\\p{N}_]*";

    private SubscriptionChecks() {}

    /** Their jars are first opened when it runs. */
    static void checkExtensions(Subscription subscription) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (ExtensionSetup extension : subscription.extensions()) {
            String name = extension.name();
            DictionaryNames.check("extension", name);
            if (!names.add(name)) {
                throw Code.DUPLICATE_NAME.exception(
                        "Subscription %s has an extension %s already.".formatted(subscription.name(), name),
                        "Choose another name.");
            }
            if (extension.jar().isBlank() || extension.jar().indexOf(0) >= 0) {
                throw Code.INVALID_ARGUMENT.exception(
                        "Extension %s has no jar.".formatted(name), "Give the path of a jar, or of a folder of jars.");
            }
            if (!extension.timeLimit().isPositive() || extension.timeLimit().compareTo(MAX_TIME_LIMIT) > 0) {
                throw Code.INVALID_ARGUMENT.exception(
                        "The time limit of extension %s is out of range.".formatted(name),
                        "Give more than nothing and at most a day, such as 30s.");
            }
            if (extension.settings().keySet().stream().anyMatch(key -> !key.matches("[^=\\s\\p{Cntrl}]+"))) {
                throw Code.INVALID_ARGUMENT.exception(
                        "A setting of extension %s has no name, or one with a space or = in it.".formatted(name),
                        "Give each setting a name such as table.");
            }
        }
    }

    /**
     * No edit may stop a subscription that runs. A new one may lack its values, since a procedure sets them only
     * afterwards; until then it gets no row.
     */
    static void checkValues(DefinitionSet before, DefinitionSet after, Function<TableEntry, TableSchema> schemas) {
        Set<Article> oldArticles = new HashSet<>(before.articles().values());
        List<Article> asking = after.articles().values().stream()
                .filter(article -> article.enabled() && !article.valueNames().isEmpty())
                .toList();
        for (StoredSubscription stored : after.subscriptions().values()) {
            Subscription subscription = stored.subscription();
            Subscription old = before.subscriptions().values().stream()
                    .filter(each -> each.id().equals(stored.id()))
                    .map(StoredSubscription::subscription)
                    .findFirst()
                    .orElse(null);
            boolean sameValues = old != null && old.filterValues().equals(subscription.filterValues());
            if (!sameValues) {
                checkNames(subscription);
            }
            for (Article article : asking) {
                boolean sameArticle = oldArticles.contains(article);
                if (!article.publication().equalsIgnoreCase(subscription.publication())
                        || (sameValues && sameArticle)) {
                    continue;
                }
                List<String> lacked = article.valuesLackedBy(subscription);
                if (lacked.isEmpty()) {
                    after.tables()
                            .find(article.table())
                            .ifPresent(table -> checkTypes(
                                    subscription, article, ArticleChecks.captured(article, schemas.apply(table))));
                } else if (old != null
                        && subscription.enabled()
                        && (!sameArticle || article.valuesLackedBy(old).isEmpty())) {
                    throw missing(subscription, article, lacked.getFirst());
                }
            }
        }
    }

    /** An article that turns inward would stop the one-way subscriptions that run. */
    static void checkDirections(DefinitionSet before, DefinitionSet after) {
        Set<Article> oldArticles = new HashSet<>(before.articles().values());
        for (Article article : after.articles().values()) {
            if (article.direction().goesOut() || !article.enabled() || oldArticles.contains(article)) {
                continue;
            }
            for (StoredSubscription stored : after.subscriptions().values()) {
                Subscription follower = stored.subscription();
                if (follower.publication().equalsIgnoreCase(article.publication())
                        && follower.enabled()
                        && !follower.twoWay()
                        && before.subscriptions().find(follower.name()).isPresent()) {
                    throw Code.INVALID_ARGUMENT.exception(
                            "Article %s cannot go inward while subscription %s is one-way."
                                    .formatted(article.name(), follower.name()),
                            "Make that subscription two-way first, or move it to another publication.");
                }
            }
        }
    }

    /** Requires a value for each name in the filters of its publication, and for no other. */
    static void requireEachValue(Subscription subscription, List<Article> articles) {
        Set<String> named = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (Article article : articles) {
            if (article.publication().equalsIgnoreCase(subscription.publication())) {
                named.addAll(article.valueNames());
                article.valuesLackedBy(subscription).stream().findFirst().ifPresent(name -> {
                    throw missing(subscription, article, name);
                });
            }
        }
        subscription.filterValues().keySet().stream()
                .filter(name -> !named.contains(name))
                .findFirst()
                .ifPresent(name -> {
                    throw Code.INVALID_ARGUMENT.exception(
                            "No filter of publication %s names :%s, so subscription %s would get the rows of the others too."
                                    .formatted(subscription.publication(), name, subscription.name()),
                            "Check the name, or give an article a filter such as STORE = :%s first.".formatted(name));
                });
    }

    private static void checkNames(Subscription subscription) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (String name : subscription.filterValues().keySet()) {
            if (!name.matches(NAME) || !names.add(name)) {
                throw Code.INVALID_ARGUMENT.exception(
                        "Subscription %s has a filter value whose name is not a single word, or is given twice."
                                .formatted(subscription.name()),
                        "Use letters, digits and underscores, as in store_no. Letter case makes no difference.");
            }
        }
    }

    private static void checkTypes(Subscription subscription, Article article, TableSchema table) {
        try {
            RowFilter.compile(article.filter(), subscription.filterValues(), table, Set.of());
        } catch (ProblemException unfit) {
            throw unfit.code()
                    .exception(
                            "Subscription %s: %s"
                                    .formatted(
                                            subscription.name(), unfit.problem().message()),
                            unfit.problem().remedy());
        }
    }

    private static ProblemException missing(Subscription subscription, Article article, String name) {
        return Code.INVALID_ARGUMENT.exception(
                "The filter on %s names :%s, and subscription %s has no value for it."
                        .formatted(article.table(), name, subscription.name()),
                "First give the subscription a filter value named %s.".formatted(name));
    }
}
