package dev.millrace.app.window.tree;

import static dev.millrace.app.window.support.Words.text;

import atlantafx.base.controls.Spacer;
import dev.millrace.api.Health;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Icons;
import dev.millrace.app.window.ui.StateBadge;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Item;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.css.PseudoClass;
import javafx.geometry.Pos;
import javafx.scene.control.Label;
import javafx.scene.control.TreeCell;
import javafx.scene.control.TreeItem;
import javafx.scene.layout.HBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** An item's icon and name, and for a subscription its state, which the cell keeps up to date. */
final class ItemCell extends TreeCell<Item> {
    private static final Set<Item.Kind> HOLDING_SUBSCRIPTIONS =
            Set.of(Item.Kind.DICTIONARY, Item.Kind.PUBLICATIONS, Item.Kind.PUBLICATION, Item.Kind.SUBSCRIPTIONS);

    private final FontIcon icon = new FontIcon(Feather.FOLDER);
    private final Label name = new Label("", icon);
    private final Label remark = new Label();
    private final StateBadge state = new StateBadge();
    private final HBox line = new HBox(6, name, new Spacer(), remark, state);
    private final ToIntFunction<Item> totals;

    /** {@code totals} tells how many children an item has without the filter. */
    ItemCell(ToIntFunction<Item> totals) {
        this.totals = totals;
        setPrefWidth(0);
        line.setAlignment(Pos.CENTER_LEFT);
        name.setGraphicTextGap(6);
        remark.getStyleClass().addAll("hint", "toned");
        remark.setMinWidth(USE_PREF_SIZE);
        itemProperty().flatMap(item -> item.dictionary().status()).subscribe(_ -> draw());
        treeItemProperty().flatMap(TreeItem::expandedProperty).subscribe(_ -> draw());
    }

    @Override
    protected void updateItem(@Nullable Item item, boolean empty) {
        super.updateItem(item, empty);
        draw();
    }

    private void draw() {
        Item item = getItem();
        if (item == null || getTreeItem() == null) {
            setGraphic(null);
            return;
        }
        boolean subscription = item.kind() == Item.Kind.SUBSCRIPTION;
        icon.setIconCode(Icons.of(item.kind()));
        name.setText(item.label());
        remark.setText(remarkOn(item));
        Views.show(remark, !subscription);
        Views.tone(remark, item.kind() == Item.Kind.DICTIONARY ? Tone.DANGER : Tone.PLAIN);
        Optional<SubscriptionStatus> shown =
                subscription ? item.dictionary().status().get().subscription(item.name()) : hiddenTrouble(item);
        Views.show(state, subscription || shown.isPresent());
        state.show(shown.orElse(null));
        pseudoClassStateChanged(PseudoClass.getPseudoClass("dictionary"), item.kind() == Item.Kind.DICTIONARY);
        setAccessibleText(Stream.of(name, remark, state)
                .filter(Label::isVisible)
                .map(Label::getText)
                .collect(Collectors.joining(" ")));
        setGraphic(line);
    }

    /** The worst of the subscriptions that a folded item hides, if it needs the DBA's eye. */
    private Optional<SubscriptionStatus> hiddenTrouble(Item item) {
        if (getTreeItem().isExpanded() || !HOLDING_SUBSCRIPTIONS.contains(item.kind())) {
            return Optional.empty();
        }
        Status status = item.dictionary().status().get();
        return item.dictionary().definitions().get().subscriptions().stream()
                .filter(each ->
                        item.publication().isEmpty() || each.publication().equalsIgnoreCase(item.publication()))
                .flatMap(each -> status.subscription(each.name()).stream())
                .min(Comparator.comparing(SubscriptionStatus::health))
                .filter(worst -> worst.health().compareTo(Health.WAITING) <= 0);
    }

    private String remarkOn(Item item) {
        return switch (item.kind()) {
            case DICTIONARY -> {
                int problems = item.dictionary().problems().size();
                yield problems == 0 ? "" : text("tree.problems", problems);
            }
            case PUBLICATIONS, ARTICLES, SUBSCRIPTIONS, TABLES -> {
                int passing = getTreeItem().getChildren().size();
                int total = totals.applyAsInt(item);
                yield passing == total ? Formats.count(total) : text("tree.filtered", passing, total);
            }
            case SOURCE, DUPLICATE, NEW_TABLES -> "";
            case PUBLICATION, ARTICLE, SUBSCRIPTION, TABLE -> item.enabled() ? "" : text("tree.disabled");
        };
    }
}
