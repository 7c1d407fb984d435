package dev.millrace.app.window.history;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Edit;
import dev.millrace.api.HistoryLimit;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.change.ProblemException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import org.jspecify.annotations.Nullable;

/** The setting of how far back history goes. */
final class LimitViewModel {
    final StringProperty age = new SimpleStringProperty();
    final StringProperty size = new SimpleStringProperty();
    final StringProperty note = new SimpleStringProperty("");
    final BooleanProperty shortens = new SimpleBooleanProperty();
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();

    private final OpenDictionary dictionary;
    private final Runnable dismiss;
    private final HistoryLimit stored;

    LimitViewModel(OpenDictionary dictionary, Runnable dismiss) {
        this.dictionary = dictionary;
        this.dismiss = dismiss;
        stored = dictionary.definitions().get().history();
        HistoryLimit shown = stored.keepsHistory() ? stored : HistoryLimit.DEFAULT;
        age.set(shown.ageText().replaceFirst("^1d$", "1 day").replaceFirst("d$", " days"));
        size.set(shown.sizeText().replaceFirst("(?<=\\d)(?=\\D)", " "));
        note.set(text(
                stored.keepsHistory() ? "flashback.limit.note" : "flashback.limit.unset",
                Formats.bytes(dictionary.status().get().queueBytes())));
        Stream.of(age, size).forEach(field -> field.subscribe((_, _) -> check()));
    }

    void save() {
        try {
            List<Edit> edits = List.of(new Edit.LimitHistory(HistoryLimit.parse(age.get(), size.get())));
            dictionary.ask(
                    text("flashback.limit.saving"),
                    _ -> Background.doing(() -> dictionary.apply(edits)).call(),
                    _ -> dismiss.run(),
                    failure -> problem.set(Advice.of(failure)));
        } catch (ProblemException unclear) {
            problem.set(Advice.of(unclear.problem()));
        }
    }

    private void check() {
        problem.set(null);
        try {
            HistoryLimit typed = HistoryLimit.parse(age.get(), size.get());
            shortens.set(typed.age().compareTo(stored.keepsHistory() ? stored.age() : Duration.ofDays(1)) < 0
                    || typed.bytes() < dictionary.status().get().queueBytes());
        } catch (ProblemException halfTyped) {
            shortens.set(false);
        }
    }
}
