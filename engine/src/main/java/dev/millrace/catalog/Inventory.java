package dev.millrace.catalog;

import dev.millrace.api.Article;
import dev.millrace.api.Publication;
import dev.millrace.api.TableEntry;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;

/** The four kinds of definition that concern replication. */
record Inventory(
        Shelf<TableEntry> tables,
        Shelf<Publication> publications,
        Shelf<Article> articles,
        Shelf<Enrolment> subscriptions) {
    /** An inventory as {@code catalog.json} holds it. */
    record Stored(
            List<Shelf.Entry<TableEntry>> tables,
            List<Shelf.Entry<Publication>> publications,
            List<Shelf.Entry<Article>> articles,
            List<Shelf.Entry<Enrolment>> subscriptions) {
        static final Stored EMPTY = new Stored(List.of(), List.of(), List.of(), List.of());

        Stored {
            tables = List.copyOf(tables);
            publications = List.copyOf(publications);
            articles = List.copyOf(articles);
            subscriptions = List.copyOf(subscriptions);
            // An id names a folder here and in targets, so it must not be able to name any other.
            subscriptions.forEach(entry ->
                    Objects.requireNonNull(UUID.fromString(entry.value().id())));
        }
    }

    static Inventory of(Stored stored) {
        return new Inventory(
                new Shelf<>(new RowForm.OfTable(), stored.tables()),
                new Shelf<>(new RowForm.OfPublication(), stored.publications()),
                new Shelf<>(new RowForm.OfArticle(), stored.articles()),
                new Shelf<>(new RowForm.OfSubscription(), stored.subscriptions()));
    }

    static Inventory empty() {
        return of(Stored.EMPTY);
    }

    /** Without any password that another program left in an address. */
    Stored stored() {
        return new Stored(
                tables.entries(),
                publications.entries(),
                articles.entries(),
                subscriptions.entries().stream()
                        .map(entry -> new Shelf.Entry<>(
                                entry.value(),
                                entry.row()
                                        .withJson(entry.row()
                                                .json()
                                                .set(
                                                        "uri",
                                                        entry.value()
                                                                .subscription()
                                                                .target()))))
                        .toList());
    }

    Inventory copy() {
        return plus(empty());
    }

    Inventory reading(List<DictionaryRow> rows) {
        return new Inventory(
                tables.reading(rows), publications.reading(rows), articles.reading(rows), subscriptions.reading(rows));
    }

    Inventory plus(Inventory other) {
        return new Inventory(
                tables.plus(other.tables),
                publications.plus(other.publications),
                articles.plus(other.articles),
                subscriptions.plus(other.subscriptions));
    }

    /** What is here and not in the other. A table that no article names is none of our business. */
    Inventory vanishedFrom(Inventory other) {
        Set<String> published = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        articles.plus(other.articles).values().forEach(article -> published.add(article.table()));
        Shelf<TableEntry> gone = tables.minus(other.tables);
        gone.values().stream()
                .filter(table -> !published.contains(table.name()))
                .forEach(gone::remove);
        return new Inventory(
                gone,
                publications.minus(other.publications),
                articles.minus(other.articles),
                subscriptions.minus(other.subscriptions));
    }

    long distance(Inventory other) {
        return tables.distance(other.tables)
                + publications.distance(other.publications)
                + articles.distance(other.articles)
                + subscriptions.distance(other.subscriptions);
    }

    List<Shelf<?>> shelves() {
        return List.of(tables, publications, articles, subscriptions);
    }
}
