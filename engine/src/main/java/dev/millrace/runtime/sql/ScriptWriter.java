package dev.millrace.runtime.sql;

import dev.millrace.api.Article;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Definitions;
import dev.millrace.api.Direction;
import dev.millrace.api.Edit;
import dev.millrace.api.HistoryLimit;
import dev.millrace.api.Publication;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.catalog.TargetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Writes edits as the statements that would make them. No password is ever among them. */
final class ScriptWriter {
    private final Definitions present;
    private final UnaryOperator<String> creating;
    private final Map<String, DefinitionProperties> shown = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final StringBuilder script = new StringBuilder();

    /** {@code creating} gives its final form to each call that creates something. */
    private ScriptWriter(Definitions present, UnaryOperator<String> creating) {
        this.creating = creating;
        this.present = present;
    }

    static String show(Definitions present, List<Edit> edits) {
        return new ScriptWriter(present, UnaryOperator.identity()).write(edits);
    }

    static String showLogin(String present, String address, boolean newPassword) {
        String shown = TargetAddress.parse(address).address();
        return (shown.equals(present) ? "" : Procedure.MODIFY_DATABASE.call("SOURCE_ADDRESS", shown) + "\n")
                + (newPassword
                        ? "-- With the password in place of the dots:\n-- %s\n"
                                .formatted(Procedure.MODIFY_DATABASE.call("SOURCE_PASSWORD", "..."))
                        : "");
    }

    /** A script that may run any number of times. {@code server} is the address of a source that is one. */
    static String export(Definitions all, Optional<String> server) {
        List<Edit> edits = new ArrayList<>();
        if (!all.readableFields()) {
            edits.add(new Edit.UseReadableFields(false));
        }
        all.tables().forEach(table -> edits.add(new Edit.AddTable(table)));
        all.publications().forEach(publication -> edits.add(new Edit.CreatePublication(publication)));
        all.articles().forEach(article -> edits.add(new Edit.CreateArticle(article)));
        all.subscriptions().forEach(subscription -> edits.add(new Edit.CreateSubscription(subscription)));
        if (!all.history().equals(HistoryLimit.DEFAULT)) {
            edits.add(new Edit.LimitHistory(all.history()));
        }
        String source = server.map(ScriptWriter::shellWord).orElse("FOLDER");
        return "-- Run this on a dictionary from: millrace create DICTIONARY %s\n".formatted(source)
                + "-- Paths start at the dictionary's folder. Passwords are left out: set each subscription's PASSWORD.\n"
                + new ScriptWriter(all, Procedure::repeatable).write(edits);
    }

    /** Quotes a word of a command that stands in a comment, which no line end may leave. */
    static String shellWord(String word) {
        return "'" + word.replaceAll("\\p{Cntrl}", " ").replace("'", "'\\''") + "'";
    }

    private String write(List<Edit> edits) {
        edits.forEach(this::add);
        return script.toString();
    }

    private void add(Edit edit) {
        switch (edit) {
            case Edit.AddTable(TableEntry table) -> {
                call(Procedure.ADD_TABLE, 2, table.name(), table.path(), table.encoding());
                modify(
                        Procedure.MODIFY_TABLE,
                        Optional.of(DefinitionProperties.of(table)),
                        DefinitionProperties.of(table),
                        table.name());
            }
            case Edit.AlterTable(String name, TableEntry table) ->
                alter(
                        Procedure.MODIFY_TABLE,
                        present.table(name).map(DefinitionProperties::of),
                        DefinitionProperties.of(table),
                        name);
            case Edit.CreatePublication(Publication publication) -> {
                call(Procedure.CREATE_PUBLICATION, 1, publication.name(), publication.comment());
                DefinitionProperties created =
                        DefinitionProperties.of(new Publication(publication.name(), publication.comment(), true));
                modify(
                        Procedure.MODIFY_PUBLICATION,
                        Optional.of(created),
                        DefinitionProperties.of(publication),
                        publication.name());
            }
            case Edit.AlterPublication(String name, Publication publication) ->
                alter(
                        Procedure.MODIFY_PUBLICATION,
                        present.publication(name).map(DefinitionProperties::of),
                        DefinitionProperties.of(publication),
                        name);
            case Edit.DropPublication(String name) -> call(Procedure.DROP_PUBLICATION, 1, name);
            case Edit.CreateArticle(Article article) -> create(article);
            case Edit.AlterArticle(String name, Article article) -> alter(name, article);
            case Edit.DropArticle(String publication, String name) ->
                call(Procedure.DROP_ARTICLE, 2, publication, name);
            case Edit.CreateSubscription(Subscription subscription) -> create(subscription);
            case Edit.AlterSubscription(String name, Subscription subscription) ->
                alter(
                        Procedure.MODIFY_SUBSCRIPTION,
                        present.subscription(name).map(DefinitionProperties::of),
                        DefinitionProperties.of(subscription),
                        name);
            case Edit.DuplicateSubscription(String original, String name, String target, Map<String, String> values) ->
                call(
                        Procedure.DUPLICATE_SUBSCRIPTION,
                        3,
                        original,
                        name,
                        TargetAddress.parse(target).address(),
                        FilterValueList.format(values));
            case Edit.DropSubscription(String name) -> call(Procedure.DROP_SUBSCRIPTION, 1, name);
            case Edit.UseReadableFields(boolean readable) ->
                call(Procedure.MODIFY_DATABASE, 2, "READABLE_FIELDS", Boolean.toString(readable));
            case Edit.LimitHistory(HistoryLimit limit) ->
                DefinitionProperties.of(limit)
                        .all()
                        .forEach((property, value) -> call(Procedure.MODIFY_DATABASE, 2, property, value));
        }
    }

    private void create(Article article) {
        call(
                Procedure.CREATE_ARTICLE,
                5,
                article.publication(),
                article.name(),
                article.table(),
                article.targetTable(),
                DefinitionProperties.joined(article.identity()),
                article.filter());
        Article created = article.toBuilder()
                .enabled(true)
                .columns(Article.Columns.ALL)
                .merging(Article.Merging.NONE)
                .conflicts(ConflictRule.DEFAULT)
                .direction(Direction.BOTH)
                .build();
        modify(
                Procedure.MODIFY_ARTICLE,
                Optional.of(DefinitionProperties.of(created)),
                DefinitionProperties.of(article),
                article.publication(),
                article.name());
    }

    private void alter(String name, Article article) {
        Optional<Article> old = present.article(article.publication(), name);
        if (old.isPresent() && !old.get().table().equalsIgnoreCase(article.table())) {
            // One property at a time, the old columns would be refused for the new table.
            add(new Edit.DropArticle(article.publication(), name));
            create(article);
        } else {
            alter(
                    Procedure.MODIFY_ARTICLE,
                    old.map(DefinitionProperties::of),
                    DefinitionProperties.of(article),
                    article.publication(),
                    name);
        }
    }

    private void create(Subscription subscription) {
        String target = TargetAddress.parse(subscription.target()).address();
        call(
                Procedure.CREATE_SUBSCRIPTION,
                3,
                subscription.name(),
                subscription.publication(),
                target,
                subscription.user());
        DefinitionProperties created = DefinitionProperties.of(
                        Subscription.of(subscription.name(), subscription.publication(), target))
                .set("USER", subscription.user());
        modify(
                Procedure.MODIFY_SUBSCRIPTION,
                Optional.of(created),
                DefinitionProperties.of(subscription),
                subscription.name());
    }

    private void alter(
            Procedure procedure, Optional<DefinitionProperties> stored, DefinitionProperties after, String... object) {
        modify(procedure, Optional.ofNullable(shown.get(procedure.call(object))).or(() -> stored), after, object);
    }

    private void modify(
            Procedure procedure, Optional<DefinitionProperties> before, DefinitionProperties after, String... object) {
        List<String> rules = new ArrayList<>(ColumnRuleEdits.calls(
                object[0],
                object[object.length - 1],
                before.map(DefinitionProperties::columnRules).orElse(List.of()),
                after.columnRules()));
        rules.addAll(ExtensionEdits.calls(
                object[0],
                before.map(DefinitionProperties::extensions).orElse(List.of()),
                after.extensions(),
                creating));
        if (!rules.isEmpty()) {
            // Off meanwhile: a script that ends at one of these statements must not publish what the rest would hide.
            before.ifPresent(properties -> properties.set("ENABLED", "false"));
            set(procedure, object, "ENABLED", "false");
            rules.forEach(rule -> script.append(rule).append('\n'));
        }
        setFilterValues(
                object[0], before.map(DefinitionProperties::filterValues).orElse(Map.of()), after.filterValues());
        before.map(after::changesFrom)
                .orElseGet(after::all)
                .forEach((property, value) -> set(procedure, object, property, value));
        shown.put(procedure.call(object), after);
    }

    private void setFilterValues(String subscription, Map<String, String> before, Map<String, String> after) {
        new TreeSet<>(before.keySet())
                .stream()
                        .filter(name -> !after.containsKey(name))
                        .forEach(name -> call(Procedure.SET_FILTER_VALUE, 2, subscription, name));
        new TreeMap<>(after).forEach((name, value) -> {
            if (!value.equals(before.get(name))) {
                call(Procedure.SET_FILTER_VALUE, 3, subscription, name, value);
            }
        });
    }

    private void set(Procedure procedure, String[] object, String property, String value) {
        String[] arguments =
                Stream.concat(Stream.of(object), Stream.of(property, value)).toArray(String[]::new);
        call(procedure, arguments.length, arguments);
    }

    private void call(Procedure procedure, int required, String... arguments) {
        String call = procedure.shortCall(required, arguments);
        script.append(procedure.creates() ? creating.apply(call) : call).append('\n');
    }
}
