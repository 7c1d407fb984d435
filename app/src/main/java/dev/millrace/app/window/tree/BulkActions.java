package dev.millrace.app.window.tree;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Publishing;
import dev.millrace.app.window.workspace.Workspace;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What can be done to several items of the tree at once. They are of one kind and one dictionary. */
record BulkActions(Workspace workspace, OpenDictionary dictionary, Item.Kind kind, List<Item> items) {
    /** A range that was selected across groups counts as its most frequent kind of item. */
    static BulkActions of(Workspace workspace, List<Item> selected) {
        List<Item> alike = selected.stream()
                .collect(Collectors.groupingBy(
                        item -> Map.entry(item.dictionary(), item.kind()), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .max(Comparator.comparingInt(List::size))
                .orElseThrow();
        return new BulkActions(
                workspace, alike.getFirst().dictionary(), alike.getFirst().kind(), alike);
    }

    List<Action> all() {
        List<Action> actions = new ArrayList<>();
        if (kind == Item.Kind.TABLE) {
            definitions()
                    .publications()
                    .forEach(publication -> actions.add(new Action(
                            text("bulk.publish", items.size(), publication.name()),
                            Tone.PLAIN,
                            () -> publishIn(publication.name()))));
        }
        if (isDroppable()) {
            actions.add(counted("bulk.enable", () -> apply(enabling(true))));
            actions.add(counted("bulk.disable", () -> apply(enabling(false))));
            actions.add(counted("bulk.drop", this::drop));
        }
        return actions;
    }

    void drop() {
        if (!isDroppable()) {
            return;
        }
        boolean articles = kind == Item.Kind.ARTICLE;
        List<Edit> edits = items.stream()
                .<Edit>map(item -> articles
                        ? new Edit.DropArticle(item.publication(), item.name())
                        : new Edit.DropSubscription(item.name()))
                .toList();
        workspace
                .feedback()
                .confirm(
                        text("bulk.drop.title", what()),
                        Publishing.named(items.stream().map(Item::name).toList()) + ".\n"
                                + text(articles ? "bulk.drop.articles" : "bulk.drop.subscriptions"),
                        Action.destructive("drop.confirm", () -> apply(edits)));
    }

    private boolean isDroppable() {
        return kind == Item.Kind.ARTICLE || kind == Item.Kind.SUBSCRIPTION;
    }

    private String what() {
        return text(kind == Item.Kind.ARTICLE ? "bulk.articles" : "bulk.subscriptions", items.size());
    }

    private Action counted(String key, Runnable work) {
        return new Action(text(key, what()), Tone.PLAIN, work);
    }

    private List<Edit> enabling(boolean enabled) {
        Set<Item> chosen = Set.copyOf(items);
        return Stream.<Edit>concat(
                        definitions().articles().stream()
                                .filter(old -> old.enabled() != enabled && chosen.contains(Item.of(dictionary, old)))
                                .map(old -> new Edit.AlterArticle(
                                        old.name(),
                                        old.toBuilder().enabled(enabled).build())),
                        definitions().subscriptions().stream()
                                .filter(old -> old.enabled() != enabled && chosen.contains(Item.of(dictionary, old)))
                                .map(old -> new Edit.AlterSubscription(
                                        old.name(),
                                        old.toBuilder().enabled(enabled).build())))
                .toList();
    }

    private void publishIn(String publication) {
        Set<Item> chosen = Set.copyOf(items);
        new Publishing(workspace, dictionary, publication)
                .confirmAndAdd(table -> chosen.contains(Item.of(dictionary, table)));
    }

    private void apply(List<Edit> edits) {
        dictionary.run(text("job.saving"), _ -> dictionary.apply(edits));
    }

    private Definitions definitions() {
        return dictionary.definitions().get();
    }
}
