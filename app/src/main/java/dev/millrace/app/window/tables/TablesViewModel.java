package dev.millrace.app.window.tables;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.TableStatus;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.workspace.OpenDictionary;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.LongProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleLongProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;

/** The grid's rows are the tables' names, so that new figures redraw the cells in sight and nothing else. */
final class TablesViewModel {
    final StringProperty filter = new SimpleStringProperty("");
    final BooleanProperty onlyTroubled = new SimpleBooleanProperty();
    final StringProperty count = new SimpleStringProperty("");
    /** Those that need attention come first. */
    final ObjectProperty<List<String>> names = new SimpleObjectProperty<>(List.of());
    /** Goes up with each set of figures. */
    final LongProperty version = new SimpleLongProperty();

    private final OpenDictionary dictionary;
    private final String subscription;
    private final Latest reads = Latest.everyAnswer();
    private Map<String, TableLine> lines = Map.of();
    private List<TableStatus> tables = List.of();

    TablesViewModel(OpenDictionary dictionary, String subscription, Lifetime life) {
        this.dictionary = dictionary;
        this.subscription = subscription;
        life.watch(dictionary.status(), _ -> read());
        filter.subscribe((_, _) -> arrange());
        onlyTroubled.subscribe((_, _) -> arrange());
    }

    Optional<TableLine> line(String table) {
        return Optional.ofNullable(lines.get(table));
    }

    boolean isSetAside(String table) {
        return line(table)
                .filter(line -> line.table().state() == TableStatus.State.SET_ASIDE)
                .isPresent();
    }

    private void read() {
        // If the engine is gone, the subscription's status says so, and with it every table.
        reads.run(() -> dictionary.engine().replication().tables(subscription), this::show, _ -> show(tables));
    }

    private void show(List<TableStatus> now) {
        SubscriptionStatus status = dictionary
                .status()
                .get()
                .subscription(subscription)
                .orElseGet(() -> SubscriptionStatus.builder(subscription).build());
        long placed = now.stream()
                .flatMap(table -> Stream.ofNullable(table.lastCompare()))
                .mapToLong(TableStatus.Compared::differenceCount)
                .sum();
        Map<String, TableLine> next = new HashMap<>();
        now.forEach(table -> next.put(table.table(), new TableLine(table, status, status.differences() > placed)));
        tables = now;
        lines = next;
        arrange();
        version.set(version.get() + 1);
    }

    private void arrange() {
        List<String> shown = lines.values().stream()
                .filter(line -> !onlyTroubled.get() || line.needsAttention())
                .filter(line -> Formats.matches(line.table().table(), filter.get())
                        || Formats.matches(line.table().sourceTable(), filter.get()))
                .sorted(Comparator.comparing((TableLine line) -> !line.needsAttention())
                        .thenComparing(line -> line.table().table(), String.CASE_INSENSITIVE_ORDER))
                .map(line -> line.table().table())
                .toList();
        names.set(shown);
        String all = text("overview.tables", lines.size());
        count.set(shown.size() == lines.size() ? all : text("unit.of", shown.size(), all));
    }
}
