package dev.millrace.app.window.properties;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.ui.Focus;
import dev.millrace.app.window.ui.Icons;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.ItemActions;
import dev.millrace.app.window.workspace.Workspace;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import javafx.application.Platform;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.MenuButton;
import javafx.scene.control.OverrunStyle;
import javafx.scene.control.TextField;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.javafx.FontIcon;

/** Shows the form of the selected item. A form with unsaved edits is kept, and comes back with its item. */
public final class PropertiesController {
    private record Draft(Form<?> form, Parent view, Lifetime life) {}

    private final Workspace workspace;
    private final Map<Item, Draft> drafts = new HashMap<>();

    @FXML
    private Label title;

    @FXML
    private Label kind;

    @FXML
    private MenuButton actions;

    @FXML
    private StackPane content;

    public PropertiesController(Workspace workspace) {
        this.workspace = workspace;
    }

    @FXML
    private void initialize() {
        workspace.selection().subscribe(this::show);
        workspace.renameRequests().subscribe((_, _) -> focusName());
        actions.setOnShowing(
                _ -> Optional.ofNullable(workspace.selection().getValue()).ifPresent(this::offerActions));
    }

    @FXML
    private void close() {
        workspace.select(null);
    }

    private void show(@Nullable Item item) {
        drafts.values().forEach(draft -> draft.life().setShowing(false));
        drafts.values()
                .removeIf(draft -> !draft.form().dirty.get()
                        || !draft.form().item.exists()
                        || !workspace.dictionaries().contains(draft.form().dictionary));
        if (item == null) {
            content.getChildren().clear();
            return;
        }
        title.setGraphic(new FontIcon(Icons.of(item.kind())));
        title.setText(item.isNew() ? text("properties.new", text(item.kind()).toLowerCase(Locale.ROOT)) : item.label());
        kind.setText(item.name().isEmpty() || item.isNew() ? item.publication() : text(item.kind()));
        offerActions(item);
        content.getChildren().setAll(viewOf(item));
        if (item.isNew()) {
            focusName();
        }
    }

    private void offerActions(Item item) {
        Views.show(actions, !item.name().isEmpty() && !item.isNew());
        actions.getItems()
                .setAll(new ItemActions(workspace, item)
                        .all().stream().map(Views::menuItem).toList());
    }

    private Node viewOf(Item item) {
        Draft kept = drafts.get(item);
        if (kept != null) {
            kept.life().setShowing(true);
            return kept.view();
        }
        return switch (item.kind()) {
            case PUBLICATION ->
                draft(
                        new PublicationForm(workspace, item),
                        "publication",
                        (form, _) -> new PublicationController(form));
            case ARTICLE ->
                draft(new ArticleForm(workspace, item), "article", (form, _) -> new ArticleController(form));
            case SUBSCRIPTION ->
                draft(new SubscriptionForm(workspace, item), "subscription", SubscriptionController::new);
            case TABLE -> draft(new TableForm(workspace, item), "table", (form, _) -> new TableController(form));
            case SOURCE ->
                draft(new SourceForm(workspace, item), "source", (form, _) -> new SourceLoginController(form));
            case DUPLICATE ->
                draft(new DuplicateForm(workspace, item), "duplicate", (form, _) -> new DuplicateController(form));
            case NEW_TABLES ->
                Views.load("new-tables", new NewTablesController(new NewTablesViewModel(workspace, item)));
            case DICTIONARY -> summary(item, item.dictionary().path().toString());
            case PUBLICATIONS -> summary(item, text("properties.publications"));
            case ARTICLES -> summary(item, text("properties.articles"));
            case SUBSCRIPTIONS -> summary(item, text("properties.subscriptions"));
            case TABLES -> summary(item, text("properties.tables"));
        };
    }

    private <F extends Form<?>> Parent draft(F form, String fields, BiFunction<F, Lifetime, Object> controller) {
        Lifetime life = new Lifetime();
        life.watch(form.dictionary.definitions(), _ -> form.refresh());
        Parent view = Views.load("form", new FormController(form, Views.load(fields, controller.apply(form, life))));
        drafts.put(form.item, new Draft(form, view, life));
        return view;
    }

    private Node summary(Item item, String words) {
        Label about = new Label(words);
        // A path has no place at which it breaks well.
        about.setWrapText(item.kind() != Item.Kind.DICTIONARY);
        about.setTextOverrun(OverrunStyle.LEADING_ELLIPSIS);
        Views.revealWhenCut(about);
        about.getStyleClass().add("hint");
        VBox box = new VBox(about);
        box.getStyleClass().addAll("form", "padded");
        for (Action action : new ItemActions(workspace, item).all()) {
            Button button = Views.button(action);
            button.setMaxWidth(Double.MAX_VALUE);
            box.getChildren().add(button);
        }
        return box;
    }

    // The field exists only once the pane is in the scene and has its skin.
    private void focusName() {
        Platform.runLater(() -> {
            Optional.ofNullable(content.getScene())
                    .ifPresent(scene -> scene.getRoot().applyCss());
            if (content.lookup("#name") instanceof TextField name) {
                name.requestFocus();
                name.selectAll();
            } else {
                Focus.first(content);
            }
        });
    }
}
