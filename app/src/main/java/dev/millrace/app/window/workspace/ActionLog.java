package dev.millrace.app.window.workspace;

import dev.millrace.app.window.support.ShellWords;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;

/** What the user has asked of a dictionary, as the statements and commands that do the same. It is never written down. */
public final class ActionLog {
    private static final int MAX_ENTRIES = 1000;

    /** One action. */
    public record Entry(Instant time, String text) {}

    private final ObservableList<Entry> entries = FXCollections.observableArrayList();
    private final Path dictionary;

    ActionLog(Path dictionary) {
        this.dictionary = dictionary;
    }

    /** The newest first. */
    public ObservableList<Entry> entries() {
        return entries;
    }

    /** Notes a command, whose first argument is the dictionary. Any thread may call it. */
    public void command(String name, String... arguments) {
        add(ShellWords.line(Stream.of(("millrace " + name).split(" "), new String[] {dictionary.toString()}, arguments)
                .flatMap(Stream::of)
                .toList()));
    }

    void add(String text) {
        Entry entry = new Entry(Instant.now(), text.strip());
        Platform.runLater(() -> {
            entries.addFirst(entry);
            entries.remove(Math.min(entries.size(), MAX_ENTRIES), entries.size());
        });
    }
}
