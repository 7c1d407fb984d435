package dev.millrace.api;

import java.util.Map;

/** One change to a dictionary's definitions. An alter takes the present name, and renames if the new one differs. */
public sealed interface Edit {
    record AddTable(TableEntry table) implements Edit {}

    record AlterTable(String name, TableEntry table) implements Edit {}

    record CreatePublication(Publication publication) implements Edit {}

    record AlterPublication(String name, Publication publication) implements Edit {}

    /** Drops its articles too. */
    record DropPublication(String name) implements Edit {}

    record CreateArticle(Article article) implements Edit {}

    record AlterArticle(String name, Article article) implements Edit {}

    record DropArticle(String publication, String name) implements Edit {}

    record CreateSubscription(Subscription subscription) implements Edit {}

    record AlterSubscription(String name, Subscription subscription) implements Edit {}

    /**
     * A subscription with all settings of the original but these, which starts with a load of its own. It gets the
     * original's password only if its target is on the same server.
     */
    record DuplicateSubscription(String original, String name, String target, Map<String, String> filterValues)
            implements Edit {}

    record DropSubscription(String name) implements Edit {}

    record LimitHistory(HistoryLimit limit) implements Edit {}

    /** See {@link Definitions#readableFields}. */
    record UseReadableFields(boolean readable) implements Edit {}
}
