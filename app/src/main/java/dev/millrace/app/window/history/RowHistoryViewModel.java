package dev.millrace.app.window.history;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Flashback;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.change.Row;
import dev.millrace.change.Values;
import java.util.List;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.beans.value.ObservableValue;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import org.jspecify.annotations.Nullable;

/** The changes to one row that the queue still holds, the newest first. */
final class RowHistoryViewModel {
    final ObservableList<Flashback.Version> changes = FXCollections.observableArrayList();
    final StringProperty note = new SimpleStringProperty("");

    private final OpenDictionary dictionary;
    private final String table;
    private final ObservableValue<@Nullable Row> row;
    private final ObservableValue<Boolean> wanted;
    private final Latest searches = Latest.answerOnly();

    RowHistoryViewModel(
            OpenDictionary dictionary,
            String table,
            ObservableValue<@Nullable Row> row,
            ObservableValue<Boolean> wanted,
            Lifetime life) {
        this.dictionary = dictionary;
        this.table = table;
        this.row = row;
        this.wanted = wanted;
        wanted.subscribe((_, _) -> search());
        life.watch(row, _ -> search());
        life.watch(dictionary.finishedJobs(), _ -> search());
    }

    private void search() {
        Row selected = row.getValue();
        boolean published = dictionary.definitions().get().articles().stream()
                .anyMatch(article -> article.enabled() && article.table().equalsIgnoreCase(table));
        boolean possible = wanted.getValue()
                && selected != null
                && published
                && !selected.schema().key().isEmpty();
        String key = possible ? Values.displayKey(selected) : "";
        changes.clear();
        note.set(text(selected == null ? "history.select" : possible ? "history.searching" : "history.unpublished"));
        searches.run(
                () -> possible
                        ? dictionary.engine().flashback().history(table, List.of(key))
                        : List.<Flashback.Version>of(),
                found -> {
                    // The row as it is shows in the table above.
                    changes.setAll(
                            found.size() == 1
                                            && found.getFirst().change().type().equals("FIRST")
                                    ? List.of()
                                    : found.reversed());
                    if (possible) {
                        note.set(text("history.none", key));
                    }
                },
                failure -> note.set(failure.toString()));
    }
}
