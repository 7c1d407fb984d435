package dev.millrace.app.window.console;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Definitions;
import dev.millrace.api.Publication;
import dev.millrace.api.StatementResult;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.ItemActions;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Workspace;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;

/** Runs statements. The history lasts as long as the tab and is never written down, since it may hold passwords and rows. */
final class ConsoleViewModel {
    final ObservableList<StatementResult> results = FXCollections.observableArrayList();
    /** The newest first. */
    final ObservableList<String> history = FXCollections.observableArrayList();

    final BooleanProperty running = new SimpleBooleanProperty();
    final StringProperty took = new SimpleStringProperty("");
    private final Workspace workspace;
    private final OpenDictionary dictionary;
    private List<String> vocabulary = List.of();
    private int recalled = -1;
    private String draft = "";

    ConsoleViewModel(Workspace workspace, OpenDictionary dictionary, Lifetime life) {
        this.workspace = workspace;
        this.dictionary = dictionary;
        // A transaction left open would go on holding its locks. With none open, this fails and no harm is done.
        life.onEnd(() -> Background.run(() -> dictionary.engine().statements().execute("ROLLBACK"), _ -> {}, _ -> {}));
        Background.run(
                () -> dictionary.engine().statements().vocabulary(),
                words -> vocabulary = words,
                workspace.feedback()::fail);
    }

    List<String> wordsStartingWith(String start) {
        Definitions all = dictionary.definitions().get();
        return Stream.of(
                        SqlEditor.KEYWORDS.stream(),
                        vocabulary.stream(),
                        all.tables().stream().map(TableEntry::name),
                        all.publications().stream().map(Publication::name),
                        all.subscriptions().stream().map(Subscription::name))
                .flatMap(words -> words)
                .filter(word -> word.regionMatches(true, 0, start, 0, start.length()))
                .distinct()
                .toList();
    }

    void run(String script) {
        if (script.isBlank() || running.get()) {
            return;
        }
        history.remove(script);
        history.addFirst(script);
        recalled = -1;
        running.set(true);
        dictionary.ask(
                text("job.statements"),
                engine -> {
                    long start = System.nanoTime();
                    return Map.entry(engine.statements().execute(script), Duration.ofNanos(System.nanoTime() - start));
                },
                timed -> {
                    running.set(false);
                    took.set(Formats.duration(timed.getValue()));
                    results.setAll(timed.getKey());
                },
                failure -> {
                    running.set(false);
                    workspace.feedback().fail(failure);
                });
    }

    /** An older script or, with a negative step, a newer one. Past the newest comes what was being typed. */
    String recall(int step, String present) {
        if (recalled < 0) {
            draft = present;
            recalled = history.indexOf(present) == 0 ? 0 : -1;
        }
        recalled = Math.clamp((long) recalled + step, -1, history.size() - 1);
        return recalled < 0 ? draft : history.get(recalled);
    }

    void export() {
        new ItemActions(workspace, Item.root(dictionary)).export();
    }
}
