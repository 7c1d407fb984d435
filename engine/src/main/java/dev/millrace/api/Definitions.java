package dev.millrace.api;

import dev.millrace.change.Problem;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * All that a dictionary defines about replication, at one moment. Names are looked up without regard to case.
 *
 * @param problems orphans, and definitions that another program has dropped
 * @param readableFields whether table files that are made from a database get readable field names, datetimes and a key
 *     tag. A dictionary of release 0.1.0 goes on making them as it did
 */
public record Definitions(
        List<TableEntry> tables,
        List<Publication> publications,
        List<Article> articles,
        List<Subscription> subscriptions,
        List<Problem> problems,
        HistoryLimit history,
        boolean readableFields) {

    public Definitions(
            List<TableEntry> tables,
            List<Publication> publications,
            List<Article> articles,
            List<Subscription> subscriptions,
            List<Problem> problems) {
        this(tables, publications, articles, subscriptions, problems, HistoryLimit.DEFAULT, true);
    }

    public Optional<TableEntry> table(String name) {
        return named(tables, TableEntry::name, name);
    }

    /** Whether a publication is captured for its history, even with no subscription. */
    public boolean recordsHistory() {
        return publications.stream().anyMatch(each -> each.enabled() && each.keepsHistory());
    }

    public Optional<Publication> publication(String name) {
        return named(publications, Publication::name, name);
    }

    public Optional<Article> article(String publication, String name) {
        return named(articlesOf(publication), Article::name, name);
    }

    public Optional<Subscription> subscription(String name) {
        return named(subscriptions, Subscription::name, name);
    }

    public List<Article> articlesOf(String publication) {
        return articles.stream()
                .filter(article -> article.publication().equalsIgnoreCase(publication))
                .toList();
    }

    /** The tables that have an article in a publication. It finds them in any letter case. */
    public Set<String> publishedIn(String publication) {
        Set<String> published = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        articlesOf(publication).forEach(article -> published.add(article.table()));
        return published;
    }

    /** The articles of a subscription's publication, each {@link #boundTo} it. */
    public List<Article> articlesFor(Subscription subscription) {
        return articlesOf(subscription.publication()).stream()
                .map(article -> boundTo(subscription, article))
                .toList();
    }

    /** An article with all that its rows are mapped by: a subscription's filter values, and this dictionary's naming. */
    public Article boundTo(Subscription subscription, Article article) {
        return article.withValuesOf(subscription).toBuilder()
                .readableFields(readableFields)
                .build();
    }

    /** The names of the values that a publication's filters ask each subscription for. */
    public List<String> valueNamesOf(String publication) {
        return articlesOf(publication).stream()
                .flatMap(article -> article.valueNames().stream())
                .distinct()
                .sorted()
                .toList();
    }

    public List<Subscription> subscriptionsOf(String publication) {
        return subscriptions.stream()
                .filter(subscription -> subscription.publication().equalsIgnoreCase(publication))
                .toList();
    }

    // OpenADS tells names apart by case, so the exact match wins where it has stored both.
    private static <T> Optional<T> named(List<T> items, Function<T, String> nameOf, String name) {
        return items.stream()
                .filter(item -> nameOf.apply(item).equals(name))
                .findFirst()
                .or(() -> items.stream()
                        .filter(item -> nameOf.apply(item).equalsIgnoreCase(name))
                        .findFirst());
    }
}
