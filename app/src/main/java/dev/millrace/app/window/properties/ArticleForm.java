package dev.millrace.app.window.properties;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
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
import java.util.function.Consumer;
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
    final ColumnChoices choices = new ColumnChoices();
    final Latest looks = Latest.answerOnly();
    private final StringProperty table = new SimpleStringProperty("");

    final RuleChoice conflicts = RuleChoice.forArticle();

    ArticleForm(Workspace workspace, Item item) {
        super(workspace, item);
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
                .orElseGet(() -> Article.of(
                        item.publication(),
                        tables().stream()
                                .filter(each ->
                                        all.article(item.publication(), each).isEmpty())
                                .findFirst()
                                .orElse(""),
                        List.of()));
    }

    @Override
    void load(Article article) {
        name.set(article.name());
        table.set(article.table());
        pickedTable.set(article.table());
        targetTable.set(article.targetTable());
        filter.set(article.filter());
        enabled.set(article.enabled());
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
                stored(dictionary.definitions().get()).direction(),
                Map.of());
    }

    @Override
    Edit edit(Article article) {
        return item.isNew() ? new Edit.CreateArticle(article) : new Edit.AlterArticle(item.name(), article);
    }

    @Override
    Item itemOf(Article article) {
        return Item.of(dictionary, article);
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
            looks.run(() -> tables.survey(which), this::propose, failed);
        } else {
            looks.run(() -> tables.reader(which).schema().columnNames(), this::offer, failed);
        }
    }

    private void offer(List<String> columns) {
        choices.offer(columns);
        conflicts.columns.setAll(columns);
    }

    private void propose(TableSurvey survey) {
        choices.identity.set(survey.key());
        offer(survey.schema() == null ? List.of() : survey.schema().columnNames());
        keyNote.set(
                survey.problem() != null ? survey.problem().toString() : text("article.proposed", survey.keyReason()));
    }
}
