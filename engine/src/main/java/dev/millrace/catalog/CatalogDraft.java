package dev.millrace.catalog;

import dev.millrace.api.Article;
import dev.millrace.api.Edit;
import dev.millrace.api.HistoryLimit;
import dev.millrace.api.Publication;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.change.Code;
import dev.millrace.change.CodePages;
import dev.millrace.change.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/** A working copy of the contents, on which edits are checked and made. It is thrown away if one is refused. */
final class CatalogDraft {

    private final List<DictionaryRow> foreign;
    private final Map<String, String> newPasswords = new HashMap<>();
    private final Set<String> changedArticles = new HashSet<>();
    private final DefinitionCodec.OfArticle articleForm = new DefinitionCodec.OfArticle();
    private final Function<TableEntry, TableSchema> readSchema;
    private final Map<TableEntry, TableSchema> schemas = new HashMap<>();
    private DefinitionSet live;
    private DefinitionSet vanished;
    private HistoryLimit history;
    private boolean readableFields;

    CatalogDraft(CatalogContents contents, Function<TableEntry, TableSchema> readSchema) {
        this.readSchema = readSchema;
        this.live = contents.live().copy();
        this.vanished = contents.vanished();
        this.history = contents.history();
        this.readableFields = contents.readableFields();
        this.foreign = new ArrayList<>(contents.foreign());
    }

    CatalogContents contents() {
        return new CatalogContents(live, vanished.vanishedFrom(live), List.copyOf(foreign), history, readableFields);
    }

    /** By their keys. */
    Map<String, String> newPasswords() {
        return newPasswords;
    }

    void apply(List<Edit> edits) {
        DefinitionSet before = live.copy();
        edits.forEach(this::apply);
        SubscriptionChecks.checkValues(before, live, table -> schemas.computeIfAbsent(table, readSchema));
        SubscriptionChecks.checkDirections(before, live);
        ArticleChecks.checkTargetsDiffer(live.articles().values(), changedArticles);
        ArticleChecks.checkIdentitiesAgree(live.articles().values(), changedArticles);
    }

    void setPassword(String subscription, String password) {
        StoredSubscription old = live.subscriptions().require(subscription);
        live.subscriptions().replace(old, withPassword(old, password));
    }

    /** A position that another program has moved since the caller looked stays, so that the caller gets to see it. */
    void moveReplqLsn(String subscription, long seen, long lsn) {
        StoredSubscription old = live.subscriptions().require(subscription);
        if (old.subscription().replqLsn() <= Math.max(seen, old.ownReplqLsn())) {
            live.subscriptions().replace(old, old.movedTo(lsn));
        }
    }

    void restoreVanished() {
        live = live.plus(vanished);
    }

    void forgetVanished() {
        vanished = DefinitionSet.empty();
    }

    private void apply(Edit edit) {
        switch (edit) {
            case Edit.AddTable(TableEntry table) -> live.tables().add(checked(table));
            case Edit.AlterTable(String name, TableEntry table) ->
                alterTable(live.tables().require(name), table);
            case Edit.CreatePublication(Publication publication) -> {
                DictionaryNames.check("publication", publication.name());
                live.publications().add(publication);
            }
            case Edit.AlterPublication(String name, Publication publication) ->
                alterPublication(live.publications().require(name), publication);
            case Edit.DropPublication(String name) ->
                dropPublication(live.publications().require(name));
            case Edit.CreateArticle(Article article) -> live.articles().add(checked(article));
            case Edit.AlterArticle(String name, Article article) ->
                alterArticle(article(article.publication(), name), article);
            case Edit.DropArticle(String publication, String name) ->
                live.articles().remove(article(publication, name));
            case Edit.CreateSubscription(Subscription subscription) ->
                live.subscriptions()
                        .add(checked(StoredSubscription.of(subscription).movedTo(0), 0));
            case Edit.AlterSubscription(String name, Subscription subscription) -> {
                StoredSubscription old = live.subscriptions().require(name);
                live.subscriptions()
                        .replace(
                                old,
                                checked(
                                        old.with(subscription),
                                        old.subscription().replqLsn()));
            }
            case Edit.DuplicateSubscription duplicate -> duplicate(duplicate);
            case Edit.DropSubscription(String name) ->
                live.subscriptions().remove(live.subscriptions().require(name));
            case Edit.LimitHistory(HistoryLimit limit) -> history = checked(limit);
            case Edit.UseReadableFields(boolean readable) -> readableFields = readable;
        }
    }

    private void duplicate(Edit.DuplicateSubscription edit) {
        StoredSubscription original = live.subscriptions().require(edit.original());
        Subscription copy = original.subscription().duplicate(edit.name(), edit.target(), edit.filterValues());
        TargetAddress target = TargetAddress.parse(edit.target());
        for (StoredSubscription other : live.subscriptions().values()) {
            if (other.subscription().publication().equals(copy.publication())
                    && other.subscription().target().equals(target.address())) {
                throw Code.DUPLICATE_NAME.exception(
                        "Subscription %s has that target already."
                                .formatted(other.subscription().name()),
                        "Give the new subscription a target of its own.");
            }
        }
        SubscriptionChecks.requireEachValue(copy, live.articles().values());
        boolean sameServer = original.subscription().isOnServerOf(target.address());
        live.subscriptions()
                .add(checked(StoredSubscription.of(copy).withPasswordKey(sameServer ? original.passwordKey() : ""), 0));
    }

    private static HistoryLimit checked(HistoryLimit limit) {
        if (limit.age().isNegative() || limit.bytes() < 0) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The history's age and size cannot be negative.", "Give an age of zero to keep no history.");
        }
        return limit;
    }

    private static TableEntry checked(TableEntry table) {
        DictionaryNames.check("table", table.name());
        if (table.path().isBlank() || table.path().indexOf(0) >= 0) {
            throw Code.INVALID_ARGUMENT.exception(
                    "Table %s has no file.".formatted(table.name()), "Give the path of its file.");
        }

        return new TableEntry(table.name(), table.path(), CodePages.canonical(table.encoding()));
    }

    private void alterTable(TableEntry old, TableEntry table) {
        live.tables().replace(old, checked(table));
        if (old.name().equals(table.name())) {
            return;
        }
        foreign.replaceAll(row -> TableRenames.carry(row, old.name(), table.name()));
        for (Article article : live.articles().values()) {
            if (article.table().equalsIgnoreCase(old.name())) {
                // The copies keep the name that they have.
                live.articles()
                        .replace(article, placed(article, article.publication(), table.name(), article.nameInTarget()));
            }
        }
    }

    private void alterPublication(Publication old, Publication publication) {
        live.publications().replace(old, publication);
        if (old.name().equals(publication.name())) {
            return;
        }
        DictionaryNames.check("publication", publication.name());
        for (Article article : articlesOf(old)) {
            Article moved = placed(article, publication.name(), article.table(), article.targetTable());
            ArticleChecks.checkName(moved);
            live.articles().replace(article, moved);
        }
        for (StoredSubscription follower : subscriptionsOf(old)) {
            Subscription subscription = follower.subscription();
            live.subscriptions()
                    .replace(
                            follower,
                            follower.placed(publication.name(), subscription.target(), subscription.replqLsn()));
        }
    }

    private void dropPublication(Publication publication) {
        List<String> followers = subscriptionsOf(publication).stream()
                .map(follower -> follower.subscription().name())
                .toList();
        if (!followers.isEmpty()) {
            throw Code.STILL_IN_USE.exception(
                    "Publication %s still has subscriptions: %s."
                            .formatted(publication.name(), String.join(", ", followers)),
                    "Drop them first.");
        }
        articlesOf(publication).forEach(live.articles()::remove);
        live.publications().remove(publication);
    }

    private void alterArticle(Article old, Article article) {
        // An article that has gone bad, as when its table was restructured, can always be switched off.
        Article switchedOff = old.toBuilder().enabled(false).build();
        live.articles().replace(old, article.equals(switchedOff) ? article : checked(article));
    }

    // OpenADS compares names exactly, so references are stored in the letter case of their objects' names.
    private Article checked(Article given) {
        ArticleChecks.checkName(given);
        TableEntry table = live.tables().require(given.table());
        Article article = placed(
                given,
                live.publications().require(given.publication()).name(),
                table.name(),
                given.targetTable().strip());
        ArticleChecks.checkColumns(article, schemas.computeIfAbsent(table, readSchema));
        changedArticles.add(articleForm.nameOf(article));
        return article;
    }

    private StoredSubscription checked(StoredSubscription stored, long replqLsn) {
        Subscription subscription = stored.subscription();
        DictionaryNames.check("subscription", subscription.name());
        SubscriptionChecks.checkExtensions(subscription);
        TargetAddress target = TargetAddress.parse(subscription.target());
        if (target.address().isEmpty()) {
            throw Code.INVALID_ARGUMENT.exception(
                    "Subscription %s has no target.".formatted(subscription.name()),
                    "Give a folder or a database address.");
        }
        if (PasswordDetector.showIn(target.address())) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The target address of subscription %s seems to hold a password that Millrace cannot take out, and would be stored in plain sight."
                            .formatted(subscription.name()),
                    "Write a login as scheme://user:password@host. For TLS, use a key file with no password, protected by file rights.");
        }
        if (subscription.keepExtra() && subscription.twoWay()) {
            throw Code.INVALID_ARGUMENT.exception(
                    "Subscription %s cannot both be two-way and keep the target's own rows: a two-way subscription brings those rows to the source."
                            .formatted(subscription.name()),
                    "Choose one of the two.");
        }
        if (subscription.compareEvery().isNegative()) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The time between compares cannot be negative.", "Give zero for never.");
        }
        StoredSubscription placed = stored.placed(
                live.publications().require(subscription.publication()).name(), target.address(), replqLsn);
        return target.password().isEmpty() ? placed : withPassword(placed, target.password());
    }

    private StoredSubscription withPassword(StoredSubscription stored, String password) {
        if (password.isEmpty()) {
            return stored.withPasswordKey("");
        }
        String key = UUID.randomUUID().toString();
        newPasswords.put(key, password);
        return stored.withPasswordKey(key);
    }

    private Article article(String publication, String name) {
        return live.articles().require(publication + DefinitionCodec.OfArticle.SEPARATOR + name);
    }

    private List<Article> articlesOf(Publication publication) {
        return live.articles().values().stream()
                .filter(article -> belongs(article.publication(), publication))
                .toList();
    }

    private List<StoredSubscription> subscriptionsOf(Publication publication) {
        return live.subscriptions().values().stream()
                .filter(follower -> belongs(follower.subscription().publication(), publication))
                .toList();
    }

    // Where OpenADS has stored a name in two letter cases, each keeps its own dependants.
    private boolean belongs(String reference, Publication publication) {
        return reference.equals(publication.name())
                || (reference.equalsIgnoreCase(publication.name())
                        && !live.publications().names().contains(reference));
    }

    private static Article placed(Article article, String publication, String table, String targetTable) {
        return article.toBuilder()
                .publication(publication)
                .table(table)
                .targetTable(targetTable)
                .filterValues(Map.of())
                .readableFields(false)
                .build();
    }
}
