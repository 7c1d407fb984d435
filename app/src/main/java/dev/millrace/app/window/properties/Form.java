package dev.millrace.app.window.properties;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Prompt;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Problem;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.beans.value.ObservableValue;
import org.jspecify.annotations.Nullable;

/** A definition as it is being edited. The engine checks it after each key, exactly as it would on saving. */
abstract class Form<T> {
    final Workspace workspace;
    final OpenDictionary dictionary;
    final Item item;
    final StringProperty name = new SimpleStringProperty("");
    final BooleanProperty dirty = new SimpleBooleanProperty();
    final BooleanProperty saving = new SimpleBooleanProperty();
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();
    private final Latest checks = Latest.answerOnly();
    private @Nullable T loaded;
    private @Nullable T untouched;
    private boolean loading;

    Form(Workspace workspace, Item item) {
        this.workspace = workspace;
        this.item = item;
        dictionary = item.dictionary();
    }

    /** Whether it holds something that the user has typed and not saved. A new item's proposals do not count. */
    final void noteEdits() {
        workspace.setEdited(item, dirty.get() && (hasExtras() || !value().equals(untouched)));
    }

    /** The definition as the dictionary has it, or for a new item one to start from. */
    abstract T stored(Definitions all);

    abstract void load(T definition);

    /** What the fields now say. */
    abstract T value();

    abstract List<Edit> edits(T definition);

    abstract Item itemOf(T definition);

    /** Whether something has been typed that is no part of the definition. */
    boolean hasExtras() {
        return false;
    }

    /** The work of saving that. */
    Consumer<Engine> extras() {
        return _ -> {};
    }

    /** What is wrong with the fields before the engine can be asked, if anything. */
    Optional<Problem> objection() {
        return Optional.empty();
    }

    /** The work of writing the statements that do what saving would. */
    Function<Engine, String> statements() {
        List<Edit> edits = edits(value());
        return engine -> engine.statements().show(edits);
    }

    /** Runs once it is saved, if the form stays. */
    void saved() {
        reload();
    }

    final void track(ObservableValue<?>... fields) {
        Stream.of(fields).forEach(field -> field.subscribe((_, _) -> changed()));
    }

    /** Takes in an edit made elsewhere, unless that would wipe out the user's own. */
    final void refresh() {
        if (loaded == null
                || (!dirty.get()
                        && item.exists()
                        && !stored(dictionary.definitions().get()).equals(loaded))) {
            reload();
        }
    }

    final void revert() {
        if (item.isNew()) {
            dirty.set(false);
            noteEdits();
            workspace.select(null);
        } else {
            reload();
        }
    }

    final void showSql() {
        dictionary.ask(
                text("job.exporting"),
                statements()::apply,
                script -> workspace.feedback().show(new Prompt.Script(text("script.form"), script)));
    }

    final void save() {
        if (!dirty.get() || saving.get()) {
            return;
        }
        if (!objects()) {
            confirm(this::store);
        }
    }

    /** Goes on to save, at once or after asking. */
    void confirm(Runnable store) {
        store.run();
    }

    private void store() {
        T definition = value();
        List<Edit> edits = edits(definition);
        Consumer<Engine> extras = extras();
        saving.set(true);
        dictionary.ask(
                text("job.saving"),
                engine -> {
                    dictionary.apply(edits);
                    extras.accept(engine);
                    return itemOf(definition);
                },
                saved -> {
                    saving.set(false);
                    dirty.set(false);
                    noteEdits();
                    Item selected = workspace.selection().getValue();
                    if (saved.equals(item)) {
                        saved();
                    } else if (selected == null || selected.equals(item)) {
                        workspace.select(saved);
                    }
                },
                failure -> {
                    saving.set(false);
                    problem.set(Advice.of(failure));
                });
    }

    final void changed() {
        if (loading) {
            return;
        }
        dirty.set(item.isNew() || hasExtras() || !value().equals(untouched));
        noteEdits();
        List<Edit> edits = edits(value());
        if (dirty.get()) {
            Optional<Problem> objection = objection();
            checks.run(
                    () -> objection.or(() -> dictionary.engine().setup().check(edits)),
                    found -> problem.set(
                            found.filter(_ -> dirty.get()).map(Advice::of).orElse(null)),
                    failure -> problem.set(Advice.of(failure)));
        } else {
            problem.set(null);
        }
    }

    /** The stem, or the stem with the first number that makes it free. */
    static String freeName(String stem, Predicate<String> taken) {
        return Stream.iterate(1, n -> n + 1)
                .map(n -> n == 1 ? stem : stem + n)
                .filter(taken.negate())
                .findFirst()
                .orElseThrow();
    }

    private boolean objects() {
        Optional<Problem> objection = objection();
        objection.map(Advice::of).ifPresent(problem::set);
        return objection.isPresent();
    }

    final void reload() {
        T definition = stored(dictionary.definitions().get());
        loading = true;
        load(definition);
        loading = false;
        loaded = definition;
        untouched = value();
        dirty.set(item.isNew());
        noteEdits();
        problem.set(null);
    }
}
