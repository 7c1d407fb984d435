package dev.millrace.app.window.properties;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Definitions;
import dev.millrace.api.Publication;
import dev.millrace.api.TableEntry;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.ticks.Ticks;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Publishing;
import dev.millrace.app.window.workspace.Workspace;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import org.jspecify.annotations.Nullable;

/** The source's tables that a publication lacks, and their way into it. */
final class NewTablesViewModel {
    record Offer(TableEntry table, BooleanProperty ticked) {}

    final Workspace workspace;
    final Ticks<Offer> offers = new Ticks<>(offer -> offer.table().name(), Offer::ticked, _ -> true);

    /** Empty to list the tables in the dictionary and publish none. */
    final StringProperty publication;

    final BooleanProperty listing = new SimpleBooleanProperty();
    final BooleanProperty saving = new SimpleBooleanProperty();
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();
    private final OpenDictionary dictionary;
    private List<TableEntry> atSource = List.of();

    NewTablesViewModel(Workspace workspace, Item item) {
        this.workspace = workspace;
        dictionary = item.dictionary();
        List<String> all = publications();
        publication = new SimpleStringProperty(item.publication().isEmpty() ? all.getFirst() : item.publication());
        publication.subscribe((_, _) -> offer());
        list();
    }

    List<String> publications() {
        return Stream.concat(definitions().publications().stream().map(Publication::name), Stream.of(""))
                .toList();
    }

    /** What adding the ticked tables sets off. */
    String consequence() {
        return publication.get().isEmpty()
                ? text("newTables.listedOnly")
                : Publishing.consequence(definitions(), publication.get());
    }

    void add() {
        List<TableEntry> chosen = offers.ticked().stream().map(Offer::table).toList();
        saving.set(true);
        new Publishing(workspace, dictionary, publication.get()).add(chosen, () -> workspace.select(null), failure -> {
            saving.set(false);
            problem.set(Advice.of(failure));
        });
    }

    private void list() {
        listing.set(true);
        problem.set(null);
        Background.run(
                () -> dictionary.engine().source().tables(),
                tables -> {
                    listing.set(false);
                    atSource = tables;
                    offer();
                },
                failure -> {
                    listing.set(false);
                    problem.set(Advice.of(failure, Action.of("action.tryAgain", this::list)));
                });
    }

    private void offer() {
        Set<String> has = definitions().publishedIn(publication.get());
        if (publication.get().isEmpty()) {
            definitions().tables().forEach(table -> has.add(table.name()));
        }
        offers.load(atSource.stream()
                .filter(table -> !has.contains(table.name()))
                .map(table -> new Offer(table, new SimpleBooleanProperty()))
                .toList());
    }

    private Definitions definitions() {
        return dictionary.definitions().get();
    }
}
