package dev.millrace.app.window.events;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.LoggedEvent;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.workspace.OpenDictionary;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import org.jspecify.annotations.Nullable;

final class EventsViewModel {
    /** The empty choice stands for all kinds. */
    static final List<Optional<LoggedEvent.Kind>> KINDS = Stream.concat(
                    Stream.of(Optional.<LoggedEvent.Kind>empty()),
                    Stream.of(LoggedEvent.Kind.values()).map(Optional::of))
            .toList();

    // More than the log's files hold.
    private static final int MAX_EVENTS = 60_000;

    final StringProperty search = new SimpleStringProperty("");
    final ObjectProperty<Optional<LoggedEvent.Kind>> kind = new SimpleObjectProperty<>(Optional.empty());
    final StringProperty count = new SimpleStringProperty("");
    /** The newest first. */
    final ObjectProperty<List<LoggedEvent>> shown = new SimpleObjectProperty<>(List.of());

    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();

    private final OpenDictionary dictionary;
    private final Latest reads = Latest.everyAnswer();
    private List<LoggedEvent> all = List.of();

    EventsViewModel(OpenDictionary dictionary, Lifetime life) {
        this.dictionary = dictionary;
        life.watch(dictionary.status(), _ -> read());
        search.subscribe((_, _) -> arrange());
        kind.subscribe((_, _) -> arrange());
    }

    static String whoDid(LoggedEvent event) {
        return event.user().isEmpty() ? text("events.engine") : event.user();
    }

    private void read() {
        long seen = lastId();
        reads.run(
                () -> dictionary.engine().monitor().eventsAfter(seen, MAX_EVENTS),
                this::add,
                failure -> problem.set(Advice.of(failure)));
    }

    private void add(List<LoggedEvent> news) {
        problem.set(null);
        long seen = lastId();
        if (!news.isEmpty()) {
            all = Stream.concat(news.reversed().stream().filter(event -> event.id() > seen), all.stream())
                    .limit(MAX_EVENTS)
                    .toList();
            arrange();
        }
    }

    private long lastId() {
        return all.isEmpty() ? 0 : all.getFirst().id();
    }

    private void arrange() {
        shown.set(all.stream().filter(this::isWanted).toList());
        String total = text("events.count", all.size());
        count.set(
                shown.get().size() == all.size()
                        ? total
                        : text("unit.of", shown.get().size(), total));
    }

    private boolean isWanted(LoggedEvent event) {
        return kind.get().map(wanted -> wanted == event.kind()).orElse(true)
                && (search.get().isBlank()
                        || Stream.of(whoDid(event), event.subscription(), event.table(), event.key(), event.message())
                                .anyMatch(part -> Formats.matches(part, search.get())));
    }
}
