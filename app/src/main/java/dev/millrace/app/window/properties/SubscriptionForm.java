package dev.millrace.app.window.properties;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Subscription;
import dev.millrace.app.window.connection.Rules;
import dev.millrace.app.window.connection.TargetViewModel;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Problem;
import java.time.Duration;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
    final ObjectProperty<Optional<LocalTime>> compareAt = new SimpleObjectProperty<>(Optional.empty());
    final ValueFields values = new ValueFields(this::changed);
    final Rules rules = new Rules();
    final TargetViewModel target;

    SubscriptionForm(Workspace workspace, Item item) {
        super(workspace, item);
        target = new TargetViewModel(workspace.millrace(), workspace.files(), this::testOf);
        track(name, comment, enabled, compareEvery, target.address, target.user, target.password, target.twoWay);
        track(compareAt, target.keepExtra, target.settings.edits());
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
        target.keepExtra.set(subscription.keepExtra());
        compareAt.set(Optional.ofNullable(subscription.compareAt()));
        values.load(
                "",
                dictionary.definitions().get().valueNamesOf(subscription.publication()),
                subscription.filterValues());
        if (!item.isNew()) {
            Background.run(
                    () -> dictionary.engine().setup().hasPassword(item.name()),
                    target.passwordStored::set,
                    failure -> problem.set(Advice.of(failure)));
        }
    }

    // The position is the engine's, and may move while the form is open.
    @Override
    Subscription value() {
        TargetViewModel.Login login = target.login();
        Subscription stored = stored(dictionary.definitions().get());
        return stored.toBuilder()
                .name(name.get().strip())
                .target(login.address())
                .user(login.user())
                .comment(comment.get())
                .enabled(enabled.get())
                .replqLsn(0)
                .rules(rules.chosen())
                .compareEvery(compareEvery.get())
                .compareAt(compareAt.get().orElse(null))
                .twoWay(target.twoWay.get())
                .keepExtra(target.keepExtra.get())
                .filterValues(values.over("", stored.filterValues()))
                .build();
    }

    @Override
    List<Edit> edits(Subscription subscription) {
        return List.of(
                item.isNew()
                        ? new Edit.CreateSubscription(subscription)
                        : new Edit.AlterSubscription(item.name(), subscription));
    }

    @Override
    Optional<Problem> objection() {
        return item.isNew() && !target.address.get().isEmpty() ? values.lackIn("", Map.of()) : Optional.empty();
    }

    @Override
    void confirm(Runnable store) {
        if (stored(dictionary.definitions().get()).keepExtra() && !target.keepExtra.get()) {
            workspace
                    .feedback()
                    .confirm(
                            text("keepExtra.off.title"),
                            text("keepExtra.off.message"),
                            Action.destructive("keepExtra.off.confirm", store));
        } else {
            store.run();
        }
    }

    /** Each full hour, with the one that is set if it is none of them. */
    List<Optional<LocalTime>> compareTimes() {
        Stream<LocalTime> hours = IntStream.range(0, 24).mapToObj(hour -> LocalTime.of(hour, 0));
        return Stream.concat(
                        Stream.of(Optional.<LocalTime>empty()),
                        Stream.concat(hours, compareAt.get().stream())
                                .distinct()
                                .sorted()
                                .map(Optional::of))
                .toList();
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
    Consumer<Engine> extras() {
        String subscription = name.get().strip();
        String password = target.password.get();
        return password.isEmpty() ? super.extras() : engine -> engine.setup().setPassword(subscription, password);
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
