package dev.millrace.app.window.queue;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.QueueReader;
import dev.millrace.api.QueueRecord;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.TableEntry;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.RowSource;
import dev.millrace.app.window.support.RowWindow;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.workspace.Feedback;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Page;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import org.jspecify.annotations.Nullable;

public final class QueueViewModel {
    private static final Set<String> UNDOABLE = Set.of("INSERT", "UPDATE", "DELETE", "TX_BEGIN", "TX_COMMIT");

    final ObservableList<QueueReader> queues = FXCollections.observableArrayList();
    final ObjectProperty<@Nullable QueueReader> queue = new SimpleObjectProperty<>();
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();
    final ObjectProperty<QueueReader.@Nullable Detail> detail = new SimpleObjectProperty<>();
    final StringProperty count = new SimpleStringProperty("");
    final StringProperty whyEmpty = new SimpleStringProperty("");
    final ObservableList<String> tables = FXCollections.observableArrayList("");
    /** Changes whenever some delivery may have. */
    final ObjectProperty<List<Long>> positions = new SimpleObjectProperty<>(List.of());

    final QueueFilter filter = new QueueFilter();
    final RowWindow<QueueRecord> records = new RowWindow<>(this::fail);
    final @Nullable OpenDictionary dictionary;
    private final Workspace workspace;
    private final Callable<List<QueueReader>> opening;
    private final Lifetime life;
    private final Latest details = Latest.answerOnly();
    private Delivery.@Nullable Finder deliveries;
    private @Nullable QueueSearch search;
    private int matchesShown;

    /** With no dictionary, nobody is known to have received anything. */
    public QueueViewModel(
            Workspace workspace,
            @Nullable OpenDictionary dictionary,
            Callable<List<QueueReader>> opening,
            Lifetime life) {
        this.workspace = workspace;
        this.dictionary = dictionary;
        this.opening = opening;
        this.life = life;
        queue.subscribe((_, _) -> restart());
        filter.onChange(this::restart);
        records.selected().subscribe((_, record) -> describe(record));
        records.extent().subscribe(_ -> showCount());
        records.following().set(dictionary != null);
        life.watch(workspace.ticks(), _ -> lookAgain());
        life.onEnd(this::dropSearch);
        if (dictionary != null) {
            life.watch(dictionary.definitions(), all -> {
                deliveries = new Delivery.Finder(all);
                all.tables().stream()
                        .map(TableEntry::name)
                        .filter(name -> !tables.contains(name))
                        .forEach(tables::add);
            });
            life.watch(
                    dictionary.status(),
                    status -> positions.set(Stream.concat(
                                    status.subscriptions().stream().map(SubscriptionStatus::lsn),
                                    dictionary.definitions().get().subscriptions().stream()
                                            .map(Subscription::replqLsn))
                            .toList()));
        }
        open();
    }

    Delivery delivery(QueueRecord record) {
        QueueReader reader = queue.get();
        return dictionary == null || deliveries == null || reader == null
                ? new Delivery(List.of(), List.of())
                : deliveries.of(record, reader.isOpenAds(), dictionary.status().get());
    }

    /** The selected record, if it is a row's change in our own queue, or an end of a transaction there. */
    Optional<QueueRecord> undoable() {
        QueueReader reader = queue.get();
        return Optional.ofNullable(detail.get())
                .map(QueueReader.Detail::record)
                .filter(record ->
                        reader != null && !reader.isOpenAds() && record.crcOk() && UNDOABLE.contains(record.type()));
    }

    void jumpTo(String typed) {
        QueueReader reader = queue.get();
        String digits = typed.replaceAll("[\\s,.'\\u00a0\\u202f]", "");
        if (!digits.matches("\\d{1,18}")) {
            problem.set(Advice.of(Code.INVALID_ARGUMENT.problem(text("queue.badLsn"), text("queue.badLsn.remedy"))));
        } else if (reader != null) {
            problem.set(null);
            filter.clear();
            Background.run(
                    () -> Math.min(
                            reader.positionOf(Long.parseLong(digits)),
                            reader.extent().end() - 1),
                    records::jumpTo,
                    this::fail);
        }
    }

    void salvage() {
        QueueReader reader = queue.get();
        Feedback feedback = workspace.feedback();
        if (reader != null) {
            workspace
                    .files()
                    .save(text("queue.salvage.title"), Path.of("salvaged.replq"))
                    .ifPresent(file -> feedback.run(
                            text("job.writing", Formats.fileName(file)),
                            () -> reader.salvage(file),
                            saved -> feedback.tell(
                                    Tone.SUCCESS,
                                    text("notice.salvaged", saved, Formats.fileName(file)),
                                    Action.of("toolbar.open", () -> workspace.show(new Page.QueueFile(file)))),
                            failure -> feedback.fail(Advice.of(failure, Action.of("action.tryAgain", this::salvage)))));
        }
    }

    private void open() {
        Background.run(
                () -> {
                    List<QueueReader> readers = opening.call();
                    return Map.entry(
                            readers,
                            readers.stream()
                                    .filter(reader -> reader.extent().end()
                                            > reader.extent().first())
                                    .findFirst());
                },
                opened -> {
                    life.onEnd(() -> Background.run(
                            Background.doing(() -> opened.getKey().forEach(QueueReader::close)), _ -> {}, this::fail));
                    queues.setAll(opened.getKey());
                    opened.getValue().or(() -> queues.stream().findFirst()).ifPresent(queue::set);
                },
                this::fail);
    }

    private void fail(Problem failure) {
        if (!failure.equals(whenPresent(problem).map(Advice::problem).getValue())) {
            problem.set(
                    Advice.of(failure, Action.of("action.tryAgain", queues.isEmpty() ? this::open : this::restart)));
        }
    }

    private void restart() {
        QueueReader reader = queue.get();
        if (reader == null) {
            return;
        }
        try {
            Optional<QueueReader.Search> wanted = filter.search();
            problem.set(null);
            dropSearch();
            search = wanted.map(what -> new QueueSearch(reader, what, this::showMatches, this::fail))
                    .orElse(null);
            records.show(search == null ? everything(reader) : RowSource.of(List.of()));
            lookAgain();
            showCount();
        } catch (ProblemException e) {
            problem.set(Advice.of(e.problem()));
        }
    }

    // Across a gap a read runs on into the next stretch, which an export would then get twice.
    private static RowSource<QueueRecord> everything(QueueReader reader) {
        return new RowSource<>(
                reader::extent,
                (from, most) -> reader.read(from, most).stream()
                        .filter(record -> record.position() < from + most)
                        .toList());
    }

    private void lookAgain() {
        if (search == null) {
            records.refresh();
        } else {
            search.advance();
        }
    }

    private void dropSearch() {
        if (search != null) {
            search.drop();
        }
        matchesShown = 0;
    }

    private void showMatches(QueueSearch scan) {
        if (scan.found().size() != matchesShown) {
            matchesShown = scan.found().size();
            records.update(RowSource.of(scan.found()));
        }
        showCount();
    }

    private void showCount() {
        QueueReader.Extent all = records.extent().getValue();
        whyEmpty.set(text(search == null ? "queue.empty" : search.share() < 1 ? "history.searching" : "queue.noMatch"));
        if (search == null) {
            count.set(text("queue.count", all.end() - all.first()));
        } else if (search.isFull()) {
            count.set(text("queue.tooMany", matchesShown));
        } else {
            count.set(
                    search.share() < 1
                            ? text("queue.searching", matchesShown, search.share())
                            : text("queue.matches", matchesShown));
        }
    }

    private void describe(@Nullable QueueRecord record) {
        QueueReader reader = queue.get();
        details.run(
                () -> record == null || reader == null
                        ? Optional.<QueueReader.Detail>empty()
                        : Optional.of(reader.detail(record.position())),
                found -> detail.set(found.orElse(null)),
                this::fail);
    }
}
