package dev.millrace.app.window.properties;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.Direction;
import dev.millrace.api.Edit;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.api.TableSurvey;
import dev.millrace.api.Tables;
import dev.millrace.app.window.conflicts.RuleChoice;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Problem;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import org.jspecify.annotations.Nullable;

final class ArticleForm extends Form<Article> {
    final ObjectProperty<@Nullable String> pickedTable = new SimpleObjectProperty<>();
    final StringProperty targetTable = new SimpleStringProperty("");
    final StringProperty filter = new SimpleStringProperty("");
    final StringProperty keyNote = new SimpleStringProperty("");
    final BooleanProperty enabled = new SimpleBooleanProperty();
    final BooleanProperty insertMerge = new SimpleBooleanProperty();
    final BooleanProperty updateMerge = new SimpleBooleanProperty();
    final ObjectProperty<Direction> direction = new SimpleObjectProperty<>(Direction.BOTH);
    final ValueFields values = new ValueFields(this::changed);
    final ColumnChoices choices = new ColumnChoices();
    final Latest looks = Latest.answerOnly();
    private final StringProperty table = new SimpleStringProperty("");

    final RuleChoice conflicts = RuleChoice.forArticle();

    ArticleForm(Workspace workspace, Item item) {
        super(workspace, item);
        filter.subscribe((_, _) -> askForValues());
        track(direction);
        track(name, table, targetTable, filter, enabled, insertMerge, updateMerge, choices.identity, choices.columns);
        conflicts.onChange(this::changed);
        // A searchable box passes through null while one types in it.
        pickedTable.subscribe((_, picked) -> {
            if (picked != null && !picked.equals(table.get())) {
                switchTo(picked);
            }
        });
    }

    List<String> tables() {
        return dictionary.definitions().get().tables().stream()
                .map(TableEntry::name)
                .toList();
    }

    @Override
    Article stored(Definitions all) {
        return all.article(item.publication(), item.name())
                .orElseGet(() -> Article.of(item.publication(), firstUnpublished(all), List.of()));
    }

    @Override
    void load(Article article) {
        name.set(article.name());
        table.set(article.table());
        pickedTable.set(article.table());
        targetTable.set(article.targetTable());
        filter.set(article.filter());
        enabled.set(article.enabled());
        direction.set(article.direction());
        askForValues();
        insertMerge.set(article.merging().insert());
        updateMerge.set(article.merging().update());
        conflicts.load(article.conflicts());
        choices.identity.set(article.identity());
        choices.columns.set(article.columns());
        lookAtTable(item.isNew());
    }

    @Override
    Article value() {
        return new Article(
                item.publication(),
                name.get().strip(),
                table.get(),
                targetTable.get().strip(),
                choices.identity.get(),
                filter.get().strip(),
                enabled.get(),
                choices.columns.get(),
                new Article.Merging(insertMerge.get(), updateMerge.get()),
                conflicts.value(),
                direction.get(),
                Map.of(),
                false);
    }

    @Override
    List<Edit> edits(Article article) {
        return Stream.concat(
                        valueEdits(),
                        Stream.of(
                                item.isNew()
                                        ? new Edit.CreateArticle(article)
                                        : new Edit.AlterArticle(item.name(), article)))
                .toList();
    }

    @Override
    boolean hasExtras() {
        return valueEdits().findAny().isPresent();
    }

    @Override
    Item itemOf(Article article) {
        return Item.of(dictionary, article);
    }

    private String firstUnpublished(Definitions all) {
        Set<String> published = all.publishedIn(item.publication());
        return tables().stream()
                .filter(each -> !published.contains(each))
                .findFirst()
                .orElse("");
    }

    /** A filter and the values that it needs are saved together, so no subscription stops in between. */
    private void askForValues() {
        Article typed = Article.of("", "", List.of()).withFilter(filter.get());
        values.ask(subscriptions()
                .flatMap(subscription -> typed.valuesLackedBy(subscription).stream()
                        .map(lacked -> new ValueFields.Slot(subscription.name(), lacked)))
                .toList());
    }

    private Stream<Edit> valueEdits() {
        return subscriptions().flatMap(old -> {
            Subscription supplied = old.withFilterValues(values.over(old.name(), old.filterValues()));
            return supplied.equals(old) ? Stream.empty() : Stream.of(new Edit.AlterSubscription(old.name(), supplied));
        });
    }

    private Stream<Subscription> subscriptions() {
        return dictionary.definitions().get().subscriptionsOf(item.publication()).stream();
    }

    private void switchTo(String other) {
        if (item.isNew() && name.get().equals(table.get())) {
            name.set(other);
        }
        choices.identity.set(List.of());
        choices.columns.set(Article.Columns.ALL);
        table.set(other);
        lookAtTable(true);
    }

    private void lookAtTable(boolean proposeKey) {
        String which = table.get();
        Tables tables = dictionary.engine().tables();
        Consumer<Problem> failed = failure -> keyNote.set(failure.toString());
        choices.lines.clear();
        keyNote.set("");
        if (which.isEmpty()) {
            keyNote.set(text("article.chooseTable"));
        } else if (proposeKey) {
            looks.run(
                    () -> Map.entry(tables.survey(which), holdsFiles()),
                    found -> propose(found.getKey(), found.getValue()),
                    failed);
        } else {
            looks.run(
                    () -> Map.entry(tables.reader(which).schema().columnNames(), holdsFiles()),
                    found -> offer(found.getKey(), found.getValue()),
                    failed);
        }
    }

    /** For work in the background only. */
    private boolean holdsFiles() {
        return workspace
                .millrace()
                .sourceKindOf(dictionary.engine().source().address())
                .holdsFiles();
    }

    private void offer(List<String> columns, boolean hasRecordNumbers) {
        choices.offer(columns, hasRecordNumbers);
        conflicts.columns.setAll(columns);
    }

    private void propose(TableSurvey survey, boolean hasRecordNumbers) {
        choices.identity.set(survey.key());
        offer(survey.schema() == null ? List.of() : survey.schema().columnNames(), hasRecordNumbers);
        keyNote.set(
                survey.problem() != null ? survey.problem().toString() : text("article.proposed", survey.keyReason()));
    }
}
