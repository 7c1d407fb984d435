package dev.millrace.app.window.workspace;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Millrace;
import dev.millrace.api.Monitor;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.FilePicker;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Preferences;
import dev.millrace.app.window.support.Tone;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javafx.beans.property.IntegerProperty;
import javafx.beans.property.LongProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.ReadOnlyIntegerProperty;
import javafx.beans.property.ReadOnlyLongProperty;
import javafx.beans.property.SimpleIntegerProperty;
import javafx.beans.property.SimpleLongProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import javafx.collections.FXCollections;
import javafx.collections.ListChangeListener;
import javafx.collections.ObservableList;
import org.jspecify.annotations.Nullable;

/** What is open in the window, and where the user is in it. FX thread only. */
public final class Workspace {
    private static final Duration TICK = Duration.ofMillis(500);
    private static final int TICKS_PER_IDLE_POLL = 4;

    private final Millrace millrace;
    private final Preferences preferences;
    private final FilePicker files;
    private final Feedback feedback = new Feedback();
    private final ObservableList<OpenDictionary> dictionaries = FXCollections.observableArrayList();
    private final ObjectProperty<@Nullable OpenDictionary> current = new SimpleObjectProperty<>();
    private final ObjectProperty<@Nullable Item> selection = new SimpleObjectProperty<>();
    private final IntegerProperty renameRequests = new SimpleIntegerProperty();
    private final ObservableList<Page> pages = FXCollections.observableArrayList();
    private final Map<Page, Lifetime> lifetimes = new HashMap<>();
    private final ObjectProperty<@Nullable Page> activePage = new SimpleObjectProperty<>();
    private final LongProperty ticks = new SimpleLongProperty();
    private final Set<OpenDictionary> demos = new HashSet<>();
    private final Set<Item> editedItems = new LinkedHashSet<>();
    private boolean ended;

    public Workspace(Millrace millrace, Preferences preferences, FilePicker files) {
        this.millrace = millrace;
        this.preferences = preferences;
        this.files = files;
        activePage.subscribe(active -> lifetimes.forEach((page, lifetime) -> lifetime.setShowing(page.equals(active))));
        Background.after(TICK, this::tick);
    }

    public Millrace millrace() {
        return millrace;
    }

    public Preferences preferences() {
        return preferences;
    }

    public FilePicker files() {
        return files;
    }

    public Feedback feedback() {
        return feedback;
    }

    public ObservableList<OpenDictionary> dictionaries() {
        return dictionaries;
    }

    /** The dictionary that the toolbar and the tabs are about. */
    public ObservableValue<@Nullable OpenDictionary> current() {
        return current;
    }

    /** What the properties pane shows. */
    public ObservableValue<@Nullable Item> selection() {
        return selection;
    }

    public ReadOnlyIntegerProperty renameRequests() {
        return renameRequests;
    }

    public ObservableList<Page> pages() {
        return pages;
    }

    public ObservableValue<@Nullable Page> activePage() {
        return activePage;
    }

    /** Goes up twice a second. */
    public ReadOnlyLongProperty ticks() {
        return ticks;
    }

    public Lifetime lifetimeOf(Page page) {
        return lifetimes.computeIfAbsent(page, _ -> new Lifetime());
    }

    /** The pages of the current dictionary, and those of none. */
    public List<Page> visiblePages() {
        return pages.stream()
                .filter(page -> !(page instanceof Page.Owned owned)
                        || owned.dictionary().equals(current.get()))
                .toList();
    }

    public Optional<OpenDictionary> opened(Path file) {
        return dictionaries.stream()
                .filter(open -> open.path()
                        .toAbsolutePath()
                        .normalize()
                        .equals(file.toAbsolutePath().normalize()))
                .findFirst();
    }

    public void add(OpenDictionary dictionary) {
        if (ended) {
            dictionary.close();
            return;
        }
        dictionaries.add(dictionary);
        dictionary.definitions().subscribe((_, _) -> forgetWhatIsGone());
        dictionary.alerts().addListener((ListChangeListener<Monitor.Alert>) change -> {
            while (change.next()) {
                change.getAddedSubList().forEach(alert -> announce(dictionary, alert));
            }
        });
        pages.addAll(
                new Page.Overview(dictionary),
                new Page.Queue(dictionary),
                new Page.Timeline(dictionary),
                new Page.Console(dictionary));
        selection.set(null);
        show(new Page.Overview(dictionary));
    }

    /** A demo holds nothing of the user's, so it closes without a question. */
    public void addDemo(OpenDictionary demo) {
        demos.add(demo);
        add(demo);
    }

    public void select(@Nullable Item item) {
        // Never by way of null: the tree would clear its selection in the middle of making one.
        selection.set(item);
        if (item != null && !item.dictionary().equals(current.get())) {
            show(new Page.Overview(item.dictionary()));
        }
    }

    /** Notes whether an item's form holds edits that closing its dictionary would lose. */
    public void setEdited(Item item, boolean edited) {
        if (edited) {
            editedItems.add(item);
        } else {
            editedItems.remove(item);
        }
    }

    /** Selects an item and puts the cursor in its name. */
    public void rename(Item item) {
        select(item);
        renameRequests.set(renameRequests.get() + 1);
    }

    public void show(Page page) {
        if (!pages.contains(page)) {
            pages.add(page);
        }
        if (page instanceof Page.Owned owned && !owned.dictionary().equals(current.get())) {
            Item selected = selection.get();
            if (selected != null && !selected.dictionary().equals(owned.dictionary())) {
                selection.set(null);
            }
            current.set(owned.dictionary());
        }
        activePage.set(page);
    }

    /** Closes a tab, after asking if edits would be lost. An overview stays as long as its dictionary. */
    public void close(Page page) {
        if (lifetimeOf(page).unsaved().get()) {
            feedback.confirm(
                    text("close.page"),
                    text("close.unsaved", page.title()),
                    Action.destructive("close.discard", () -> remove(page::equals)));
        } else if (!(page instanceof Page.Overview)) {
            remove(page::equals);
        }
    }

    /** Runs {@code closing} at once, or after saying what would stop, fill up or be lost. */
    public void confirmClosing(List<OpenDictionary> which, Runnable closing) {
        List<OpenDictionary> own = which.stream()
                .filter(dictionary -> !demos.contains(dictionary) && !dictionary.isAttached())
                .toList();
        List<OpenDictionary> affected = own.stream()
                .filter(dictionary -> !dictionary.effectsOfClosing().isEmpty())
                .toList();
        if (affected.isEmpty()) {
            confirmLosingEdits(which, closing);
            return;
        }
        List<String> effects = Stream.concat(
                        affected.stream().flatMap(dictionary -> dictionary.effectsOfClosing().stream()),
                        unsavedEdits(which).stream())
                .toList();
        feedback.show(new Prompt.Question(
                Tone.WARNING,
                text("close.title"),
                String.join("\n\n", effects),
                List.of(
                        Action.destructive("close.confirm", closing),
                        Action.preferred("close.keepRunning", () -> new KeepRunning(this).turnOn(affected, closing)))));
    }

    void confirmLosingEdits(List<OpenDictionary> which, Runnable closing) {
        List<String> losses = unsavedEdits(which);
        if (losses.isEmpty()) {
            closing.run();
        } else {
            feedback.confirm(
                    text("close.editsTitle"), String.join("\n", losses), Action.destructive("close.discard", closing));
        }
    }

    private List<String> unsavedEdits(List<OpenDictionary> which) {
        return Stream.concat(
                        pages.stream()
                                .filter(page -> page instanceof Page.Owned owned
                                        && which.contains(owned.dictionary())
                                        && lifetimeOf(page).unsaved().get())
                                .map(page -> text("close.unsaved", page.title())),
                        editedItems.stream()
                                .filter(item -> which.contains(item.dictionary()) && item.exists())
                                .map(item -> text(
                                        item.isNew() ? "close.uncreated" : "close.unsavedForm",
                                        text(item.kind()).toLowerCase(Locale.ROOT),
                                        item.name())))
                .toList();
    }

    /** Takes a dictionary out of the window, and goes on once its engine has let go of the files. */
    public void close(OpenDictionary asked, Runnable then) {
        // A hand-over to the service opens it anew.
        OpenDictionary dictionary = opened(asked.path()).orElse(asked);
        dictionaries.remove(dictionary);
        demos.remove(dictionary);
        editedItems.removeIf(item -> item.dictionary().equals(dictionary));
        selection.set(null);
        current.set(dictionaries.isEmpty() ? null : dictionaries.getLast());
        remove(page -> page instanceof Page.Owned owned
                ? owned.dictionary().equals(dictionary)
                : page instanceof Page.Home && dictionaries.isEmpty());
        feedback.run(
                text("job.closing", dictionary.name()),
                Background.doing(dictionary::close),
                _ -> then.run(),
                feedback::fail);
    }

    /** Waits for every engine to close. For when the window has gone. */
    public void end() {
        ended = true;
        lifetimes.values().forEach(Lifetime::end);
        dictionaries.forEach(OpenDictionary::close);
    }

    private void announce(OpenDictionary dictionary, Monitor.Alert alert) {
        if (alert.cleared()) {
            dictionary.alerts().stream()
                    .filter(raised -> raised.kind() == alert.kind()
                            && raised.subscription().equals(alert.subscription()))
                    .forEach(raised -> feedback.notices()
                            .removeIf(notice -> notice.message().equals(raised.message())));
            feedback.tell(Tone.SUCCESS, alert.message());
        } else {
            feedback.tell(
                    Tone.DANGER, alert.message(), Action.of("action.show", () -> show(Page.about(dictionary, alert))));
        }
    }

    private void forgetWhatIsGone() {
        Item selected = selection.get();
        if (selected != null && !selected.exists()) {
            selection.set(null);
        }
        remove(page -> !page.exists());
    }

    private void remove(Predicate<Page> unwanted) {
        for (Page page : pages.stream().filter(unwanted).toList()) {
            lifetimeOf(page).end();
            lifetimes.remove(page);
            pages.remove(page);
        }
        List<Page> left = visiblePages();
        Page active = activePage.get();
        if (active == null || !left.contains(active)) {
            activePage.set(left.isEmpty() ? null : left.getFirst());
        }
    }

    private void tick() {
        if (!ended) {
            Background.after(TICK, this::tick);
            boolean all =
                    ticks.get() % TICKS_PER_IDLE_POLL == 0 || !feedback.jobs().isEmpty();
            dictionaries.stream()
                    .filter(open -> all || open.status().get().interval() != null)
                    .forEach(OpenDictionary::poll);
            ticks.set(ticks.get() + 1);
        }
    }
}
