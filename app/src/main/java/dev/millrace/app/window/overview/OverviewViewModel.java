package dev.millrace.app.window.overview;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Monitor;
import dev.millrace.api.SourceHealth;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.SourceProblems;
import dev.millrace.app.window.workspace.StatusText;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import org.jspecify.annotations.Nullable;

final class OverviewViewModel {
    private static final int MAX_PROBLEMS_SHOWN = 20;
    private static final int RATE_SECONDS = 3;
    private static final int POLLS_PER_HISTORY = 4;

    final StringProperty behind = new SimpleStringProperty();
    final StringProperty lag = new SimpleStringProperty();
    final StringProperty rate = new SimpleStringProperty();
    final StringProperty queue = new SimpleStringProperty();
    final StringProperty retained = new SimpleStringProperty("");
    final StringProperty verified = new SimpleStringProperty();
    final BooleanProperty differs = new SimpleBooleanProperty();
    final StringProperty historyFrom = new SimpleStringProperty("");
    final StringProperty summary = new SimpleStringProperty();
    final ObservableList<Route> routes = FXCollections.observableArrayList();
    final ObservableList<Advice> problems = FXCollections.observableArrayList();
    final ObjectProperty<@Nullable History> history = new SimpleObjectProperty<>();
    final StringProperty historyOf = new SimpleStringProperty("");
    final ObservableList<Monitor.Hop> hops = FXCollections.observableArrayList();
    final BooleanProperty tracing = new SimpleBooleanProperty();
    private final Workspace workspace;
    private final OpenDictionary dictionary;
    private final Deque<Status> recent = new ArrayDeque<>();
    private final Latest histories = Latest.answerOnly();
    private int polls;

    OverviewViewModel(Workspace workspace, OpenDictionary dictionary, Lifetime life) {
        this.workspace = workspace;
        this.dictionary = dictionary;
        life.watch(dictionary.definitions().map(Route::of), routes::setAll);
        life.watch(dictionary.status(), this::show);
        life.watch(
                whenPresent(workspace.selection())
                        .map(item -> item.kind() == Item.Kind.SUBSCRIPTION ? item.name() : "")
                        .orElse(""),
                this::showHistoryOf);
    }

    /** The empty name stands for all subscriptions. */
    void showHistoryOf(String subscription) {
        historyOf.set(subscription);
        readHistory();
    }

    void trace() {
        tracing.set(true);
        dictionary.ask(
                text("job.tracing"),
                engine -> engine.monitor().trace(),
                result -> {
                    tracing.set(false);
                    hops.setAll(result);
                },
                problem -> {
                    tracing.set(false);
                    workspace.feedback().fail(problem);
                });
    }

    private void show(Status status) {
        List<SubscriptionStatus> all = status.subscriptions();
        behind.set(StatusText.behind(all));
        lag.set(StatusText.lag(all));
        rate.set(dictionary.isLost() ? text("overview.unknown") : perSecond(rateUpTo(status)));
        differs.set(all.stream().anyMatch(SubscriptionStatus::differs));
        historyFrom.set(
                status.historyFrom() == null ? "" : text("overview.history", Formats.time(status.historyFrom())));
        queue.set(Formats.bytes(status.queueBytes()));
        long comparable = all.stream().filter(StatusText::isComparable).count();
        SourceHealth.Retention retention = status.source().retention();
        retained.set(retention == null ? "" : Formats.bytes(retention.bytes()));
        List<Instant> proofs = all.stream()
                .flatMap(each -> Stream.ofNullable(each.verifiedAt()))
                .sorted()
                .toList();
        verified.set(
                differs.get()
                        ? text("overview.differs")
                        : proofs.isEmpty()
                                ? text("overview.unverified")
                                : proofs.size() < comparable
                                        ? text("unit.of", proofs.size(), comparable)
                                        : Formats.shortTime(proofs.getFirst()));
        summary.set(all.stream()
                .collect(Collectors.groupingBy(SubscriptionStatus::health, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(entry -> entry.getValue() + " " + text(entry.getKey()).toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(", ")));
        List<Problem> now =
                dictionary.problems().stream().limit(MAX_PROBLEMS_SHOWN).toList();
        if (!now.equals(problems.stream().map(Advice::problem).toList())) {
            problems.setAll(now.stream()
                    .map(new SourceProblems(workspace, dictionary)::advice)
                    .toList());
        }
        if (++polls % POLLS_PER_HISTORY == 0) {
            readHistory();
        }
    }

    static String perSecond(double changes) {
        return text("unit.rate", Math.round(changes));
    }

    private double rateUpTo(Status status) {
        recent.addLast(status);
        recent.removeIf(old -> old.time().isBefore(status.time().minusSeconds(RATE_SECONDS)));
        Status first = recent.getFirst();
        return Math.max(0, OpenDictionary.applied(status) - OpenDictionary.applied(first))
                * 1000.0
                / Math.max(500, Duration.between(first.time(), status.time()).toMillis());
    }

    private void readHistory() {
        Status status = dictionary.status().get();
        List<String> names = status.subscriptions().stream()
                .map(SubscriptionStatus::name)
                .filter(name -> historyOf.get().isEmpty() || historyOf.get().equals(name))
                .toList();
        histories.run(
                () -> History.of(
                        names.stream()
                                .map(dictionary.engine().monitor()::history)
                                .toList(),
                        status.time()),
                history::set,
                _ -> history.set(null));
    }
}
