package dev.millrace.app.window.properties;

import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
import dev.millrace.api.Setup;
import dev.millrace.api.Subscription;
import dev.millrace.app.window.connection.Rules;
import dev.millrace.app.window.connection.TargetViewModel;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.Workspace;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;

final class SubscriptionForm extends Form<Subscription> {
    static final List<Duration> COMPARE_PERIODS =
            List.of(Duration.ZERO, Duration.ofHours(1), Duration.ofHours(6), Duration.ofDays(1), Duration.ofDays(7));

    final StringProperty comment = new SimpleStringProperty("");
    final BooleanProperty enabled = new SimpleBooleanProperty();
    final ObjectProperty<Duration> compareEvery = new SimpleObjectProperty<>(Duration.ZERO);
    final Rules rules = new Rules();
    final TargetViewModel target;

    SubscriptionForm(Workspace workspace, Item item) {
        super(workspace, item);
        target = new TargetViewModel(workspace.millrace(), workspace.files(), this::testOf);
        track(name, comment, enabled, compareEvery, target.address, target.user, target.password, target.twoWay);
        rules.onChange(this::changed);
    }

    @Override
    Subscription stored(Definitions all) {
        return all.subscription(item.name())
                .orElseGet(() -> Subscription.of(
                        freeName("copy", taken -> all.subscription(taken).isPresent()), item.publication(), ""));
    }

    @Override
    void load(Subscription subscription) {
        name.set(subscription.name());
        comment.set(subscription.comment());
        enabled.set(subscription.enabled());
        compareEvery.set(subscription.compareEvery());
        rules.load(subscription.rules());
        target.load(subscription.target(), subscription.user());
        target.twoWay.set(subscription.twoWay());
        if (!item.isNew()) {
            Background.run(
                    () -> dictionary.engine().setup().hasPassword(item.name()),
                    target.passwordStored::set,
                    failure -> problem.set(Advice.of(failure)));
        }
    }

    @Override
    Subscription value() {
        TargetViewModel.Login login = target.login();
        return Subscription.of(name.get().strip(), item.publication(), login.address()).toBuilder()
                .user(login.user())
                .comment(comment.get())
                .enabled(enabled.get())
                .rules(rules.chosen())
                .compareEvery(compareEvery.get())
                .twoWay(target.twoWay.get())
                .build();
    }

    // The position is the engine's, and may move while the form is open.
    @Override
    Edit edit(Subscription typed) {
        Subscription subscription = stored(dictionary.definitions().get()).toBuilder()
                .name(typed.name())
                .target(typed.target())
                .user(typed.user())
                .comment(typed.comment())
                .enabled(typed.enabled())
                .rules(typed.rules())
                .compareEvery(typed.compareEvery())
                .twoWay(typed.twoWay())
                .build();
        return item.isNew()
                ? new Edit.CreateSubscription(subscription)
                : new Edit.AlterSubscription(item.name(), subscription);
    }

    @Override
    Item itemOf(Subscription subscription) {
        return Item.of(dictionary, subscription);
    }

    @Override
    boolean hasExtras() {
        return !target.password.get().isEmpty();
    }

    @Override
    Consumer<Setup> extras() {
        String subscription = name.get().strip();
        String password = target.password.get();
        return password.isEmpty() ? super.extras() : setup -> setup.setPassword(subscription, password);
    }

    // The stored password is for the stored address only, and the window never sees it.
    private Runnable testOf(TargetViewModel.Login login) {
        Subscription stored = stored(dictionary.definitions().get());
        return !item.isNew() && login.equals(new TargetViewModel.Login(stored.target(), stored.user(), ""))
                ? () -> dictionary.engine().replication().testConnection(item.name())
                : () -> workspace
                        .millrace()
                        .testConnection(dictionary.folder(), login.address(), login.user(), login.password());
    }
}
