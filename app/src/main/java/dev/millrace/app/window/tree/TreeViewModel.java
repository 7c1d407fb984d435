package dev.millrace.app.window.tree;

import dev.millrace.api.Definitions;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Workspace;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.collections.ListChangeListener;

/** The branches that pass the filter, and which of them the user has opened or closed. */
final class TreeViewModel {
    private static final int MAX_ARTICLES_UNFOLDED = 8;

    /** @param total how many children it has without the filter */
    record Branch(Item item, List<Branch> children, int total) {}

    final StringProperty filter = new SimpleStringProperty("");
    final ObjectProperty<List<Branch>> branches = new SimpleObjectProperty<>(List.of());
    private final Workspace workspace;
    private final Map<Item, Boolean> unfolded = new HashMap<>();

    TreeViewModel(Workspace workspace) {
        this.workspace = workspace;
        filter.subscribe(_ -> grow());
        workspace.dictionaries().forEach(this::watch);
        workspace.dictionaries().addListener((ListChangeListener<OpenDictionary>) change -> {
            while (change.next()) {
                change.getAddedSubList().forEach(this::watch);
            }
            unfolded.keySet().removeIf(item -> !workspace.dictionaries().contains(item.dictionary()));
            grow();
        });
    }

    boolean isUnfolded(Branch branch) {
        boolean byDefault = switch (branch.item().kind()) {
            case TABLES, ARTICLES -> branch.children().size() <= MAX_ARTICLES_UNFOLDED;
            case DICTIONARY,
                    PUBLICATIONS,
                    PUBLICATION,
                    ARTICLE,
                    SUBSCRIPTIONS,
                    SUBSCRIPTION,
                    TABLE,
                    SOURCE,
                    DUPLICATE,
                    NEW_TABLES -> true;
        };
        return !filter.get().isBlank() || unfolded.getOrDefault(branch.item(), byDefault);
    }

    void setUnfolded(Item item, boolean now) {
        unfolded.put(item, now);
    }

    private void watch(OpenDictionary dictionary) {
        dictionary.definitions().subscribe((_, _) -> grow());
    }

    private void grow() {
        branches.set(workspace.dictionaries().stream().map(this::branchOf).toList());
    }

    private Branch branchOf(OpenDictionary open) {
        Definitions all = open.definitions().get();
        Item root = Item.root(open);
        // An orphan has no publication to sit under, and must still be within reach to be fixed or dropped.
        Stream<Item> orphans = Stream.concat(
                        all.articles().stream().map(each -> Item.of(open, each)),
                        all.subscriptions().stream().map(each -> Item.of(open, each)))
                .filter(item -> all.publication(item.publication()).isEmpty());
        return branch(
                root,
                Stream.of(
                        leaf(Item.source(open)),
                        branch(
                                root.unnamed(Item.Kind.PUBLICATIONS),
                                Stream.concat(
                                        all.publications().stream().map(each -> branchOf(Item.of(open, each), all)),
                                        orphans.map(this::leaf))),
                        branch(
                                root.unnamed(Item.Kind.TABLES),
                                all.tables().stream().map(each -> leaf(Item.of(open, each))))));
    }

    private Branch branchOf(Item publication, Definitions all) {
        OpenDictionary open = publication.dictionary();
        return branch(
                publication,
                Stream.of(
                        branch(
                                publication.unnamed(Item.Kind.ARTICLES),
                                all.articlesOf(publication.name()).stream().map(each -> leaf(Item.of(open, each)))),
                        branch(
                                publication.unnamed(Item.Kind.SUBSCRIPTIONS),
                                all.subscriptionsOf(publication.name()).stream()
                                        .map(each -> leaf(Item.of(open, each))))));
    }

    private Branch leaf(Item item) {
        return new Branch(item, List.of(), 0);
    }

    private Branch branch(Item item, Stream<Branch> children) {
        List<Branch> all = children.toList();
        return new Branch(
                item,
                all.stream()
                        .filter(child -> !child.children().isEmpty()
                                || Formats.matches(child.item().name(), filter.get()))
                        .toList(),
                all.size());
    }
}
