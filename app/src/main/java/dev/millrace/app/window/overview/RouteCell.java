package dev.millrace.app.window.overview;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.ui.StateBadge;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Page;
import dev.millrace.app.window.workspace.StatusText;
import dev.millrace.app.window.workspace.Workspace;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.Button;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.control.ListCell;
import org.jspecify.annotations.Nullable;

/** Draws one {@link Route}. The topology is a list of these, so only the lines in sight cost anything. */
final class RouteCell extends ListCell<Route> {
    private final Workspace workspace;
    private final OpenDictionary dictionary;
    private final Parent view;

    @FXML
    private Node source;

    @FXML
    private Label sourceName;

    @FXML
    private Label sourceTables;

    @FXML
    private Junction toPublication;

    @FXML
    private Node publication;

    @FXML
    private Label publicationName;

    @FXML
    private Label articles;

    @FXML
    private Junction toSubscription;

    @FXML
    private Node subscription;

    @FXML
    private Label name;

    @FXML
    private Label twoWay;

    @FXML
    private Label address;

    @FXML
    private StateBadge state;

    @FXML
    private Label detail;

    @FXML
    private Button fix;

    @FXML
    private Button notCopied;

    @FXML
    private Button subscribe;

    @FXML
    private Hyperlink conflicts;

    RouteCell(Workspace workspace, OpenDictionary dictionary, Lifetime life) {
        this.workspace = workspace;
        this.dictionary = dictionary;
        view = Views.load("route", this);
        setPrefWidth(0);
        Stream.of(sourceName, publicationName, name, address, detail).forEach(Views::revealWhenCut);
        life.watch(dictionary.status(), _ -> showStatus());
    }

    @Override
    protected void updateItem(@Nullable Route route, boolean empty) {
        super.updateItem(route, empty);
        setGraphic(route == null ? null : view);
        if (route == null) {
            return;
        }
        source.setVisible(route.firstPublication() && route.firstSubscription());
        sourceName.setText(dictionary.name());
        sourceTables.setText(
                text("overview.tables", dictionary.definitions().get().tables().size()));
        toPublication.show(source.isVisible(), route.firstSubscription(), !route.lastPublication());
        publication.setVisible(route.firstSubscription());
        publicationName.setText(route.publication().name());
        articles.setText(
                route.publication().enabled() ? text("overview.articles", route.articles()) : text("tree.disabled"));
        toSubscription.show(route.firstSubscription(), true, !route.lastSubscription());
        boolean both = subscribed().filter(Subscription::twoWay).isPresent();
        toSubscription.setTwoWay(both);
        Views.show(twoWay, both);
        Views.show(subscription, route.subscription() != null);
        Views.show(subscribe, route.subscription() == null);
        setAccessibleText(route.publication().name());
        subscribed().ifPresent(target -> {
            name.setText(target.name());
            address.setText(Formats.address(target.target()));
        });
        showStatus();
    }

    private void showStatus() {
        status().ifPresent(status -> {
            state.show(status);
            detail.setText(StatusText.detail(status));
            Views.tone(subscription, StateBadge.toneOf(status.health()));
            notCopied.setText(text("notCopied.count", status.notCopied().size()));
            Views.show(notCopied, !status.notCopied().isEmpty());
            Views.show(fix, status.problem() != null || status.differs());
            conflicts.setText(text("overview.conflicts", status.conflicts()));
            Views.show(conflicts, status.conflicts() > 0);
            setAccessibleText(String.join(
                    ", ",
                    twoWay.isVisible() ? status.name() + " " + twoWay.getText() : status.name(),
                    state.getText(),
                    detail.getText()));
        });
    }

    private Optional<SubscriptionStatus> status() {
        return subscribed().flatMap(target -> dictionary.status().get().subscription(target.name()));
    }

    private Optional<Subscription> subscribed() {
        return Optional.ofNullable(getItem()).map(Route::subscription);
    }

    @FXML
    private void fix() {
        status().ifPresent(status -> workspace.show(
                status.problem() == null && status.skipped() == 0
                        ? new Page.Compare(dictionary, status.name())
                        : Page.toFix(dictionary, status.name())));
    }

    @FXML
    private void showNotCopied() {
        subscribed().ifPresent(target -> workspace.show(new Page.Cutover(dictionary, target.name())));
    }

    @FXML
    private void showTables() {
        subscribed().ifPresent(target -> workspace.show(new Page.Tables(dictionary, target.name())));
    }

    @FXML
    private void showConflicts() {
        subscribed().ifPresent(target -> workspace.show(new Page.Conflicts(dictionary, target.name())));
    }

    @FXML
    private void subscribe() {
        workspace.select(Item.of(dictionary, getItem().publication()).unnamed(Item.Kind.SUBSCRIPTION));
    }
}
