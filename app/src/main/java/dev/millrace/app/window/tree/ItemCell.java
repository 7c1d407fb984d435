package dev.millrace.app.window.tree;

import static dev.millrace.app.window.support.Words.text;

import atlantafx.base.controls.Spacer;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Icons;
import dev.millrace.app.window.ui.StateBadge;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Item;
import javafx.css.PseudoClass;
import javafx.geometry.Pos;
import javafx.scene.control.Label;
import javafx.scene.control.TreeCell;
import javafx.scene.layout.HBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** An item's icon and name, and for a subscription its state, which the cell keeps up to date. */
final class ItemCell extends TreeCell<Item> {
    private final FontIcon icon = new FontIcon(Feather.FOLDER);
    private final Label name = new Label("", icon);
    private final Label remark = new Label();
    private final StateBadge state = new StateBadge();
    private final HBox line = new HBox(6, name, new Spacer(), remark, state);

    ItemCell() {
        setPrefWidth(0);
        line.setAlignment(Pos.CENTER_LEFT);
        name.setGraphicTextGap(6);
        remark.getStyleClass().addAll("hint", "toned");
        remark.setMinWidth(USE_PREF_SIZE);
        itemProperty().flatMap(item -> item.dictionary().status()).subscribe(_ -> draw());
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
        Views.show(state, subscription);
        if (subscription) {
            state.show(
                    item.dictionary().status().get().subscription(item.name()).orElse(null));
        }
        pseudoClassStateChanged(PseudoClass.getPseudoClass("dictionary"), item.kind() == Item.Kind.DICTIONARY);
        setAccessibleText(item.label() + " " + (subscription ? state : remark).getText());
        setGraphic(line);
    }

    private String remarkOn(Item item) {
        return switch (item.kind()) {
            case DICTIONARY -> {
                int problems = item.dictionary().problems().size();
                yield problems == 0 ? "" : text("tree.problems", problems);
            }
            case PUBLICATIONS, ARTICLES, SUBSCRIPTIONS, TABLES ->
                Formats.count(getTreeItem().getChildren().size());
            case PUBLICATION, ARTICLE, SUBSCRIPTION, TABLE -> item.enabled() ? "" : text("tree.disabled");
        };
    }
}
