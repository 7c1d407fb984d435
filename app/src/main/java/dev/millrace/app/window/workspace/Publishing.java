package dev.millrace.app.window.workspace;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.api.TableSurvey;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Tone;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives tables an article each, with the key that the source proposes. An empty publication only lists them. */
public record Publishing(Workspace workspace, OpenDictionary dictionary, String publication) {
    private static final int MAX_NAMED = 8;

    /** Who gets a publication's new tables. */
    public static String consequence(Definitions all, String publication) {
        List<String> followers = all.subscriptionsOf(publication).stream()
                .map(Subscription::name)
                .toList();
        return text("publish.consequence", followers.size(), named(followers));
    }

    /** Publishes the wanted ones of the dictionary's tables, and asks first if a subscription would get them. */
    public void confirmAndAdd(Predicate<TableEntry> wanted) {
        Definitions all = dictionary.definitions().get();
        Set<String> published = all.publishedIn(publication);
        List<TableEntry> tables = all.tables().stream()
                .filter(wanted)
                .filter(table -> !published.contains(table.name()))
                .toList();
        Runnable add = () -> add(tables, () -> {}, workspace.feedback()::fail);
        if (tables.isEmpty()) {
            workspace
                    .feedback()
                    .tell(
                            Tone.PLAIN,
                            text(
                                    all.tables().stream().allMatch(wanted) ? "notice.published" : "publish.nothing",
                                    publication));
        } else if (all.subscriptionsOf(publication).isEmpty()) {
            add.run();
        } else {
            workspace
                    .feedback()
                    .confirm(
                            text("publish.title", tables.size(), publication),
                            named(tables.stream().map(TableEntry::name).toList()) + ".\n"
                                    + consequence(all, publication),
                            new Action(text("publish.confirm", tables.size()), Tone.ACCENT, add));
        }
    }

    public void add(List<TableEntry> tables, Runnable done, Consumer<Problem> failed) {
        dictionary.ask(
                text("job.findingKeys"),
                engine -> publish(engine, tables),
                leftOut -> {
                    done.run();
                    report(tables.size(), leftOut);
                },
                failed);
    }

    /** Returns those that were left out. */
    private List<TableSurvey> publish(Engine engine, List<TableEntry> tables) {
        Definitions all = engine.setup().definitions();
        Set<String> listed = all.tables().stream().map(TableEntry::name).collect(Collectors.toSet());
        List<Edit> edits = new ArrayList<>();
        tables.stream()
                .filter(table -> !listed.contains(table.name()))
                .forEach(table -> edits.add(new Edit.AddTable(table)));
        List<TableSurvey> leftOut = new ArrayList<>();
        if (!publication.isEmpty()) {
            // A table is captured once, so it keeps the key that it has in another publication.
            Map<String, List<String>> captured = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            all.articles().stream()
                    .filter(Article::enabled)
                    .forEach(article -> captured.putIfAbsent(article.table(), article.identity()));
            for (TableSurvey survey :
                    engine.source().survey(tables.stream().map(TableEntry::name).toList())) {
                List<String> key =
                        captured.getOrDefault(survey.name(), survey.problem() == null ? survey.key() : List.of());
                if (key.isEmpty()) {
                    leftOut.add(survey);
                } else {
                    edits.add(new Edit.CreateArticle(Article.of(publication, survey.name(), key)));
                }
            }
        }
        dictionary.apply(edits);
        return leftOut;
    }

    private void report(int asked, List<TableSurvey> leftOut) {
        if (leftOut.isEmpty()) {
            workspace.feedback().tell(Tone.SUCCESS, text("publish.done", asked));
            return;
        }
        Problem why = leftOut.stream()
                .flatMap(survey -> Stream.ofNullable(survey.problem()))
                .findFirst()
                .orElse(Code.NO_IDENTITY.problem(text("publish.keyless"), text("publish.keyless.remedy")));
        workspace
                .feedback()
                .fail(Advice.of(
                        why.code()
                                .problem(
                                        text(
                                                "publish.leftOut",
                                                leftOut.size(),
                                                asked,
                                                named(leftOut.stream()
                                                        .map(TableSurvey::name)
                                                        .toList())),
                                        why.message() + " " + why.remedy()),
                        Action.preferred(
                                "action.newArticle",
                                () -> workspace.select(new Item(dictionary, Item.Kind.ARTICLE, publication, "")))));
    }

    public static String named(List<String> names) {
        String first = names.stream().limit(MAX_NAMED).collect(Collectors.joining(", "));
        return names.size() > MAX_NAMED ? text("publish.more", first, names.size() - MAX_NAMED) : first;
    }
}
