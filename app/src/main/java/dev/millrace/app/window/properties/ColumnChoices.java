package dev.millrace.app.window.properties;

import dev.millrace.api.Article;
import dev.millrace.change.Column;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;

/** An article's identity and column list, as a line for each of the table's columns. */
final class ColumnChoices {
    /** One line. */
    record Choice(String column, BooleanProperty key, BooleanProperty sent, StringProperty renamed) {}

    final ObjectProperty<List<String>> identity = new SimpleObjectProperty<>(List.of());
    final ObjectProperty<Article.Columns> columns = new SimpleObjectProperty<>(Article.Columns.ALL);
    final ObservableList<Choice> lines = FXCollections.observableArrayList();

    /** A column that the article names and the table has lost gets a line too, so that it can be taken out. */
    void offer(List<String> tableColumns, boolean hasRecordNumbers) {
        Article.Columns now = columns.get();
        List<String> names = new ArrayList<>();
        Stream.of(
                        tableColumns,
                        hasRecordNumbers ? List.of(Column.RECORD_NUMBER.name()) : List.<String>of(),
                        identity.get(),
                        now.included(),
                        now.excluded(),
                        now.renamed().keySet())
                .flatMap(Collection::stream)
                .filter(name -> !has(names, name))
                .forEachOrdered(names::add);
        lines.setAll(names.stream().map(this::line).toList());
    }

    /** The columns that can have a rule. */
    List<String> ruleColumns() {
        return named(line -> !line.key().get());
    }

    private Choice line(String name) {
        Article.Columns now = columns.get();
        Choice line = new Choice(
                name,
                new SimpleBooleanProperty(has(identity.get(), name)),
                new SimpleBooleanProperty(
                        !has(now.excluded(), name) && (now.included().isEmpty() || has(now.included(), name))),
                new SimpleStringProperty(now.renamed().entrySet().stream()
                        .filter(entry -> entry.getKey().equalsIgnoreCase(name))
                        .map(Map.Entry::getValue)
                        .findFirst()
                        .orElse("")));
        line.key()
                .subscribe((_, key) -> identity.set(Stream.concat(
                                identity.get().stream().filter(other -> !other.equalsIgnoreCase(name)),
                                key ? Stream.of(name) : Stream.empty())
                        .toList()));
        line.sent().subscribe((_, _) -> collect());
        line.renamed().subscribe((_, _) -> collect());
        return line;
    }

    // The list keeps its form, since "only these" and "all but these" differ once a column is added to the table.
    private void collect() {
        List<String> sent = named(line -> line.sent().get());
        boolean onlyThese = !columns.get().included().isEmpty() && !sent.isEmpty();
        columns.set(new Article.Columns(
                onlyThese ? sent : List.of(),
                onlyThese ? List.of() : named(line -> !line.sent().get()),
                lines.stream()
                        .filter(line -> !line.renamed().get().isBlank())
                        .collect(Collectors.toMap(
                                Choice::column, line -> line.renamed().get().strip())),
                columns.get().rules()));
    }

    private List<String> named(Predicate<Choice> which) {
        return lines.stream()
                .filter(which)
                .map(Choice::column)
                .filter(name -> !name.equals(Column.RECORD_NUMBER.name()))
                .toList();
    }

    private static boolean has(List<String> names, String name) {
        return names.stream().anyMatch(name::equalsIgnoreCase);
    }
}
