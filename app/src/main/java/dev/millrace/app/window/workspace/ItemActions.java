package dev.millrace.app.window.workspace;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.TableEntry;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.Formats;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What can be done to an item of the tree. The context menu, the Edit menu and the properties pane all offer these. */
public record ItemActions(Workspace workspace, Item item) {
    public List<Action> all() {
        OpenDictionary dictionary = item.dictionary();
        Action newPublication = Action.of(
                "action.newPublication", () -> workspace.select(new Item(dictionary, Item.Kind.PUBLICATION, "", "")));
        Action newArticle = Action.of("action.newArticle", () -> workspace.select(item.unnamed(Item.Kind.ARTICLE)));
        Action newSubscription =
                Action.of("action.newSubscription", () -> workspace.select(item.unnamed(Item.Kind.SUBSCRIPTION)));
        Action publishAll = Action.of(
                "action.publishAll",
                () -> new Publishing(workspace, dictionary, item.publication()).confirmAndAdd(_ -> true));
        Action publishSome =
                Action.of("action.publishSome", () -> workspace.select(item.unnamed(Item.Kind.NEW_TABLES)));
        Action addTable = Action.of("action.addTable", this::addTable);
        Action browse = Action.of("action.browse", this::open);
        return switch (item.kind()) {
            case DICTIONARY ->
                List.of(
                        newPublication,
                        addTable,
                        Action.of("action.export", this::export),
                        Action.of("action.closeDictionary", this::close));
            case PUBLICATIONS -> List.of(newPublication);
            case PUBLICATION -> withEditing(newArticle, publishSome, publishAll, newSubscription);
            case ARTICLES -> List.of(newArticle, publishSome, publishAll);
            case ARTICLE -> withEditing(browse);
            case SUBSCRIPTIONS -> List.of(newSubscription);
            case SUBSCRIPTION -> {
                SubscriptionActions actions = new SubscriptionActions(workspace, dictionary, item.name());
                boolean paused = dictionary
                        .status()
                        .get()
                        .subscription(item.name())
                        .filter(status -> status.state() == SubscriptionStatus.State.PAUSED)
                        .isPresent();
                yield withEditing(
                        actions.fix(),
                        Action.of("action.tables", () -> workspace.show(new Page.Tables(dictionary, item.name()))),
                        actions.compare(),
                        Action.of("action.cutover", () -> workspace.show(new Page.Cutover(dictionary, item.name()))),
                        actions.extensions(),
                        actions.conflicts(),
                        paused ? actions.resume() : actions.pause(),
                        actions.reload(),
                        Action.of(
                                "action.duplicate",
                                () -> workspace.select(
                                        new Item(dictionary, Item.Kind.DUPLICATE, item.publication(), item.name()))));
            }
            case SOURCE, TABLES -> List.of(addTable);
            case DUPLICATE, NEW_TABLES -> List.of();
            case TABLE -> List.of(browse);
        };
    }

    /** What a double click or Enter does. */
    public void open() {
        OpenDictionary dictionary = item.dictionary();
        switch (item.kind()) {
            case DICTIONARY -> workspace.show(new Page.Overview(dictionary));
            case TABLE -> workspace.show(new Page.Rows(dictionary, item.name()));
            case ARTICLE ->
                definitions()
                        .article(item.publication(), item.name())
                        .flatMap(article -> definitions().table(article.table()))
                        .ifPresent(table -> workspace.show(new Page.Rows(dictionary, table.name())));
            case SUBSCRIPTION -> {
                boolean heldUp = dictionary
                        .status()
                        .get()
                        .subscription(item.name())
                        .map(SubscriptionStatus::problem)
                        .isPresent();
                workspace.show(
                        heldUp ? Page.toFix(dictionary, item.name()) : new Page.Compare(dictionary, item.name()));
            }
            case PUBLICATIONS, PUBLICATION, ARTICLES, SUBSCRIPTIONS, TABLES, SOURCE, DUPLICATE, NEW_TABLES ->
                workspace.select(item);
        }
    }

    public void drop() {
        String name = item.name();
        switch (item.kind()) {
            case PUBLICATION ->
                confirmDrop(
                        text("drop.publication", definitions().articlesOf(name).size()),
                        new Edit.DropPublication(name));
            case ARTICLE ->
                confirmDrop(text("drop.article", item.publication()), new Edit.DropArticle(item.publication(), name));
            case SUBSCRIPTION -> confirmDrop(text("drop.subscription"), new Edit.DropSubscription(name));
            case DICTIONARY, PUBLICATIONS, ARTICLES, SUBSCRIPTIONS, TABLES, TABLE, SOURCE, DUPLICATE, NEW_TABLES -> {}
        }
    }

    public void export() {
        item.dictionary().log().command("export");
        item.dictionary()
                .ask(
                        text("job.exporting"),
                        engine -> engine.statements().export(),
                        script -> workspace
                                .feedback()
                                .show(new Prompt.Script(
                                        text("script.setup", item.dictionary().name()), script)));
    }

    public void close() {
        workspace.confirmClosing(List.of(item.dictionary()), () -> workspace.close(item.dictionary(), () -> {}));
    }

    private List<Action> withEditing(Action... first) {
        return Stream.concat(
                        Stream.of(first),
                        Stream.of(
                                Action.of(
                                        item.enabled() ? "action.disable" : "action.enable",
                                        () -> toggled().ifPresent(this::apply)),
                                Action.of("action.rename", () -> workspace.rename(item)),
                                Action.destructive("action.drop", this::drop)))
                .toList();
    }

    private Optional<Edit> toggled() {
        String name = item.name();
        return switch (item.kind()) {
            case PUBLICATION ->
                definitions().publication(name).map(p -> new Edit.AlterPublication(name, p.withEnabled(!p.enabled())));
            case ARTICLE ->
                definitions()
                        .article(item.publication(), name)
                        .map(a -> new Edit.AlterArticle(
                                name, a.toBuilder().enabled(!a.enabled()).build()));
            case SUBSCRIPTION ->
                definitions()
                        .subscription(name)
                        .map(s -> new Edit.AlterSubscription(
                                name, s.toBuilder().enabled(!s.enabled()).build()));
            case DICTIONARY, PUBLICATIONS, ARTICLES, SUBSCRIPTIONS, TABLES, TABLE, SOURCE, DUPLICATE, NEW_TABLES ->
                Optional.empty();
        };
    }

    /** A server is asked for its tables, and a local folder's are files to choose from. */
    private void addTable() {
        item.dictionary()
                .ask(text("job.listingTables"), engine -> engine.source().address(), address -> {
                    if (address.isEmpty()) {
                        addFile();
                    } else {
                        workspace.select(item.unnamed(Item.Kind.NEW_TABLES));
                    }
                });
    }

    private void addFile() {
        workspace.files().open(text("open.table"), "dbf", "adt").ifPresent(file -> {
            Path folder = item.dictionary().folder();
            String path = (file.startsWith(folder) ? folder.relativize(file) : file).toString();
            apply(new Edit.AddTable(new TableEntry(Formats.fileName(file).replaceFirst("\\.[^.]*$", ""), path, "")));
        });
    }

    private void confirmDrop(String consequences, Edit edit) {
        workspace
                .feedback()
                .confirm(
                        text("drop.title", item.name()),
                        consequences,
                        Action.destructive("drop.confirm", () -> apply(edit)));
    }

    private void apply(Edit edit) {
        item.dictionary()
                .ask(
                        text("job.saving"),
                        _ -> Background.doing(() -> item.dictionary().apply(List.of(edit)))
                                .call(),
                        _ -> {},
                        workspace.feedback()::fail);
    }

    private Definitions definitions() {
        return item.dictionary().definitions().get();
    }
}
