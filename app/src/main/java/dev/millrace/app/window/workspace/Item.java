package dev.millrace.app.window.workspace;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.Publication;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;

/**
 * A place in a dictionary's tree.
 *
 * @param publication the one that it is or lies in, or empty
 * @param name empty for a group, and for a definition that is still to be created
 */
public record Item(OpenDictionary dictionary, Kind kind, String publication, String name) {
    public enum Kind {
        DICTIONARY,
        SOURCE,
        PUBLICATIONS,
        PUBLICATION,
        ARTICLES,
        ARTICLE,
        SUBSCRIPTIONS,
        SUBSCRIPTION,
        TABLES,
        TABLE,
        /** A subscription that is to be made like the one named. */
        DUPLICATE,
        /** The choice of tables to add. */
        NEW_TABLES
    }

    public static Item root(OpenDictionary dictionary) {
        return new Item(dictionary, Kind.DICTIONARY, "", dictionary.name());
    }

    public static Item source(OpenDictionary dictionary) {
        return new Item(dictionary, Kind.SOURCE, "", "");
    }

    public static Item of(OpenDictionary dictionary, Publication publication) {
        return new Item(dictionary, Kind.PUBLICATION, publication.name(), publication.name());
    }

    public static Item of(OpenDictionary dictionary, Article article) {
        return new Item(dictionary, Kind.ARTICLE, article.publication(), article.name());
    }

    public static Item of(OpenDictionary dictionary, Subscription subscription) {
        return new Item(dictionary, Kind.SUBSCRIPTION, subscription.publication(), subscription.name());
    }

    public static Item of(OpenDictionary dictionary, TableEntry table) {
        return new Item(dictionary, Kind.TABLE, "", table.name());
    }

    /** A group, or a new definition, in the same publication. */
    public Item unnamed(Kind other) {
        return new Item(dictionary, other, publication, "");
    }

    /** Whether it stands for a definition that is still to be created. */
    public boolean isNew() {
        return kind == Kind.DUPLICATE
                || (name.isEmpty() && (kind == Kind.PUBLICATION || kind == Kind.ARTICLE || kind == Kind.SUBSCRIPTION));
    }

    public String label() {
        return name.isEmpty() ? text(kind) : name;
    }

    public boolean enabled() {
        Definitions all = dictionary.definitions().get();
        return switch (kind) {
            case PUBLICATION -> all.publication(name).map(Publication::enabled).orElse(true);
            case ARTICLE -> all.article(publication, name).map(Article::enabled).orElse(true);
            case SUBSCRIPTION ->
                all.subscription(name).map(Subscription::enabled).orElse(true);
            case DICTIONARY, PUBLICATIONS, ARTICLES, SUBSCRIPTIONS, TABLES, TABLE, SOURCE, DUPLICATE, NEW_TABLES ->
                true;
        };
    }

    /** False once it has been dropped or renamed. */
    public boolean exists() {
        Definitions all = dictionary.definitions().get();
        return switch (kind) {
            case DICTIONARY, SOURCE, PUBLICATIONS, TABLES, NEW_TABLES -> true;
            case PUBLICATION -> name.isEmpty() || all.publication(name).isPresent();
            case ARTICLES, SUBSCRIPTIONS -> all.publication(publication).isPresent();
            case ARTICLE -> name.isEmpty() || all.article(publication, name).isPresent();
            case SUBSCRIPTION, DUPLICATE ->
                name.isEmpty() || all.subscription(name).isPresent();
            case TABLE -> all.table(name).isPresent();
        };
    }
}
