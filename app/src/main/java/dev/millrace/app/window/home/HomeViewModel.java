package dev.millrace.app.window.home;

import dev.millrace.api.DictionarySummary;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Opener;
import dev.millrace.app.window.workspace.Workspace;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import org.jspecify.annotations.Nullable;

/** Reads what each known dictionary has stored, and so opens and starts none. Those in the window are shown live. */
final class HomeViewModel {
    private static final int TICKS_PER_READ = 6;

    /** The worst first. */
    final ObjectProperty<Map<HomeLine.Key, HomeLine>> lines = new SimpleObjectProperty<>(Map.of());

    final StringProperty summary = new SimpleStringProperty("");
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();

    private final Workspace workspace;
    private final Latest reads = Latest.everyAnswer();
    private List<DictionarySummary> stored = List.of();
    private long readAt = -TICKS_PER_READ;

    HomeViewModel(Workspace workspace, Lifetime life) {
        this.workspace = workspace;
        life.watch(workspace.ticks(), tick -> {
            if (tick.longValue() >= readAt + TICKS_PER_READ) {
                readAt = tick.longValue();
                read();
            }
            show();
        });
        // What was last read of a dictionary must not stand for it once the window has opened or closed it.
        workspace.dictionaries().subscribe(() -> {
            stored = stored.stream()
                    .filter(each -> each.status() == null || !each.status().owned())
                    .toList();
            readAt = -TICKS_PER_READ;
        });
    }

    Optional<HomeLine> line(HomeLine.Key key) {
        return Optional.ofNullable(lines.get().get(key));
    }

    void open(HomeLine.Key key) {
        new Opener(workspace).open(key.dictionary());
    }

    private void read() {
        reads.run(
                () -> workspace.millrace().dictionaries().list(),
                all -> {
                    stored = all;
                    problem.set(null);
                    show();
                },
                failure -> {
                    stored = List.of();
                    problem.set(Advice.of(failure));
                });
    }

    private void show() {
        Map<Path, DictionarySummary> all = new LinkedHashMap<>();
        stored.forEach(each -> all.put(each.dictionary(), each));
        for (OpenDictionary open : workspace.dictionaries()) {
            DictionarySummary known = all.get(open.path());
            all.put(
                    open.path(),
                    new DictionarySummary(
                            open.path(),
                            known == null ? "" : known.source(),
                            open.definitions().get().subscriptions(),
                            open.status().get(),
                            null));
        }
        Map<HomeLine.Key, HomeLine> next = new LinkedHashMap<>();
        all.values().stream()
                .flatMap(each -> HomeLine.of(each).stream())
                .sorted(HomeLine.WORST_FIRST)
                .forEach(line -> next.put(line.key(), line));
        lines.set(next);
        summary.set(next.values().stream()
                .collect(Collectors.groupingBy(HomeLine::state, LinkedHashMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(each -> each.getValue() + " " + each.getKey().toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(", ")));
    }
}
