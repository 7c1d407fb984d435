package dev.millrace.app.window.shell;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Replication;
import dev.millrace.api.ServiceStatus;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.alerts.AlertsViewModel;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.ItemActions;
import dev.millrace.app.window.workspace.KeepRunning;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Page;
import dev.millrace.app.window.workspace.Prompt;
import dev.millrace.app.window.workspace.Workspace;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.IntegerProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleIntegerProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;

/** What the menu and the toolbar do to the current dictionary. */
final class ShellViewModel {
    static final List<Duration> INTERVALS = List.of(
            Duration.ofMillis(50),
            Replication.DEFAULT_INTERVAL,
            Duration.ofSeconds(1),
            Duration.ofSeconds(5),
            Duration.ofSeconds(30),
            Duration.ofMinutes(5));

    final BooleanProperty timed = new SimpleBooleanProperty();
    final ObjectProperty<Duration> interval = new SimpleObjectProperty<>(Replication.DEFAULT_INTERVAL);
    final ObservableValue<Boolean> noDictionary;
    final ObservableValue<Boolean> cannotProcess;
    final IntegerProperty openAlerts = new SimpleIntegerProperty();
    /** Whether the system's service has the current dictionary. */
    final BooleanProperty keptRunning = new SimpleBooleanProperty();

    private final Latest serviceReads = Latest.answerOnly();
    private final Workspace workspace;
    private final ObservableValue<Optional<Duration>> engineInterval;
    private boolean followingEngine;

    ShellViewModel(Workspace workspace) {
        this.workspace = workspace;
        noDictionary = workspace.current().map(_ -> false).orElse(true);
        cannotProcess = whenPresent(workspace.current())
                .flatMap(OpenDictionary::processing)
                .orElse(true);
        engineInterval = whenPresent(workspace.current())
                .flatMap(OpenDictionary::status)
                .map(status -> Optional.ofNullable(status.interval()))
                .orElse(Optional.empty());
        engineInterval.subscribe(_ -> followEngine());
        whenPresent(workspace.current()).flatMap(OpenDictionary::finishedJobs).subscribe(_ -> followEngine());
        workspace.current().subscribe(_ -> readService());
        timed.subscribe((_, _) -> setTimer());
        interval.subscribe((_, _) -> {
            if (timed.get()) {
                setTimer();
            }
        });
        workspace
                .ticks()
                .subscribe(_ -> openAlerts.set(workspace.dictionaries().stream()
                        .mapToInt(ShellViewModel::troubleIn)
                        .sum()));
    }

    /** A stop that began before the dictionary was opened has no alert here, and counts all the same. */
    private static int troubleIn(OpenDictionary open) {
        Status status = open.status().get();
        boolean troubled =
                status.needsAttention() || status.subscriptions().stream().anyMatch(SubscriptionStatus::differs);
        return Math.max(AlertsViewModel.standing(open.alerts()).size(), troubled ? 1 : 0);
    }

    void withDictionary(Consumer<OpenDictionary> work) {
        Optional.ofNullable(workspace.current().getValue()).ifPresent(work);
    }

    void show(Function<OpenDictionary, Page> page) {
        withDictionary(open -> workspace.show(page.apply(open)));
    }

    void withRoot(Consumer<ItemActions> work) {
        withDictionary(open -> work.accept(new ItemActions(workspace, Item.root(open))));
    }

    /** For the selected item, or else for the current dictionary. */
    List<Action> editActions() {
        return Optional.ofNullable(workspace.selection().getValue())
                .filter(item -> !item.isNew())
                .or(() -> Optional.ofNullable(workspace.current().getValue()).map(Item::root))
                .map(item -> new ItemActions(workspace, item).all())
                .orElse(List.of());
    }

    void toggleKeepRunning() {
        KeepRunning service = new KeepRunning(workspace);
        withDictionary(keptRunning.get() ? service::confirmOff : service::confirmOn);
    }

    private void readService() {
        keptRunning.set(false);
        withDictionary(open -> serviceReads.run(
                () -> new KeepRunning(workspace).service().status(open.path()).state(),
                state -> keptRunning.set(
                        state != ServiceStatus.State.NOT_INSTALLED && state != ServiceStatus.State.STOPPED),
                problem -> workspace.feedback().tell(Tone.WARNING, problem.message())));
    }

    void closeTab() {
        Optional.ofNullable(workspace.activePage().getValue()).ifPresent(workspace::close);
    }

    void keys() {
        inform(text("menu.keys"), text("help.keys"));
    }

    void about() {
        inform(text("app.title"), text("help.about", workspace.millrace().dataFolder()));
    }

    private void inform(String title, String message) {
        workspace.feedback().show(new Prompt.Question(Tone.ACCENT, title, message, List.of()));
    }

    private void followEngine() {
        followingEngine = true;
        timed.set(engineInterval.getValue().isPresent());
        engineInterval.getValue().ifPresent(interval::set);
        followingEngine = false;
    }

    private void setTimer() {
        if (!followingEngine) {
            withDictionary(open -> open.setTimer(timed.get() ? interval.get() : null));
        }
    }
}
