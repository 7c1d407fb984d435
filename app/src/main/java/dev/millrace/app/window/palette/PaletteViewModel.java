package dev.millrace.app.window.palette;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Definitions;
import dev.millrace.api.Subscription;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.ItemActions;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Page;
import dev.millrace.app.window.workspace.Workspace;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;

public final class PaletteViewModel {
    final StringProperty typed = new SimpleStringProperty("");
    final ObservableList<Command> matches = FXCollections.observableArrayList();
    private final List<Command> commands;
    private final Runnable dismiss;

    public PaletteViewModel(Workspace workspace, List<Command> menuCommands, Runnable dismiss) {
        this.dismiss = dismiss;
        commands = Stream.concat(
                        menuCommands.stream(),
                        workspace.dictionaries().stream().flatMap(open -> commandsOf(workspace, open)))
                .toList();
        typed.subscribe(this::filter);
    }

    void run(Command command) {
        dismiss.run();
        command.work().run();
    }

    private void filter(String query) {
        matches.setAll(commands.stream()
                .filter(command ->
                        Stream.of(query.split("\\s+", -1)).allMatch(word -> Formats.matches(command.label(), word)))
                .sorted(Comparator.comparing(
                        command -> !command.label().regionMatches(true, 0, query, 0, query.length())))
                .toList());
    }

    private static Stream<Command> commandsOf(Workspace workspace, OpenDictionary open) {
        Definitions all = open.definitions().get();
        Stream<Item> items = Stream.of(
                        Stream.of(Item.root(open)),
                        all.subscriptions().stream().map(each -> Item.of(open, each)),
                        all.tables().stream().map(each -> Item.of(open, each)),
                        all.publications().stream().map(each -> Item.of(open, each)),
                        all.articles().stream().map(each -> Item.of(open, each)))
                .flatMap(some -> some);
        Stream<Command> places = items.map(item ->
                new Command(item.name(), text("palette.in", text(item.kind()), open.name()), item.kind(), () -> {
                    if (item.kind() == Item.Kind.TABLE) {
                        new ItemActions(workspace, item).open();
                    } else {
                        workspace.select(item);
                    }
                }));
        Stream<Command> pages = all.subscriptions().stream()
                .map(Subscription::name)
                .flatMap(name -> Stream.<Page>of(
                        new Page.Compare(open, name),
                        new Page.Fix(open, name),
                        new Page.Conflicts(open, name),
                        new Page.Extensions(open, name)))
                .map(page -> new Command(page.title(), open.name(), null, () -> workspace.show(page)));
        return Stream.concat(places, pages);
    }
}
