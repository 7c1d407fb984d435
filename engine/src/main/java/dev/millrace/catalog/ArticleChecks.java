package dev.millrace.catalog;

import dev.millrace.api.Article;
import dev.millrace.api.ConflictRule;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.types.PostgresTypes;
import dev.millrace.xbase.expression.RowFilter;
import dev.millrace.xbase.expression.RuledColumns;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What an article must satisfy to be saved. */
final class ArticleChecks {
    private ArticleChecks() {}

    static Problem noIdentity(Article article) {
        return Code.NO_IDENTITY.problem(
                "Article %s has no key columns.".formatted(article.name()),
                "Choose the columns that tell its rows apart, or _recno to use the record number.");
    }

    static void checkName(Article article) {
        DictionaryNames.check("article", article.name());
        DictionaryNames.checkLength(
                "The name of the article together with its publication's",
                new DefinitionCodec.OfArticle().nameOf(article));
    }

    /** The table with the record number as a column, if the article goes by it. */
    static TableSchema captured(Article article, TableSchema table) {
        return goesByRecordNumber(article)
                ? new TableSchema(
                        table.name(),
                        Stream.concat(table.columns().stream(), Stream.of(Column.RECORD_NUMBER))
                                .toList(),
                        List.of(),
                        table.charset(),
                        table.traits())
                : table;
    }

    private static boolean goesByRecordNumber(Article article) {
        return article.identity().stream().anyMatch(Column.RECORD_NUMBER.name()::equalsIgnoreCase);
    }

    /** Checks all that an article says about the columns of its table. */
    static void checkColumns(Article article, TableSchema table) {
        TableSchema captured = captured(article, table);
        if (goesByRecordNumber(article) && article.identity().size() > 1) {
            throw Code.INVALID_ARGUMENT.exception(
                    "Article %s mixes _recno with other key columns.".formatted(article.name()),
                    "Use either _recno alone or columns of the table.");
        }
        boolean keyless = PostgresTypes.isWholeRow(article.identity());
        if (keyless) {
            checkKeyless(article, captured);
        } else {
            checkIdentity(article, captured);
        }
        checkConflictRule(article, captured);
        article.columns().included().forEach(captured::require);
        article.columns().excluded().forEach(captured::require);
        checkRenames(
                article,
                new RuledColumns(captured, article.identity(), article.columns().rules(), Set.of()).schema());
        List<Integer> judged = Stream.concat(
                        (keyless ? captured.columnNames() : article.identity())
                                .stream().map(captured::require),
                        RowFilter.columnsOf(article.filter(), captured).stream())
                .toList();
        PostgresTypes.lacksOldValues(captured, judged).ifPresent(problem -> {
            throw new ProblemException(problem);
        });
    }

    private static void checkKeyless(Article article, TableSchema table) {
        if (!PostgresTypes.describes(table)) {
            throw Code.NO_IDENTITY.exception(
                    "Table %s needs a key: only a PostgreSQL table can be identified by all its columns."
                            .formatted(table.name()),
                    "Choose the columns that tell its rows apart, or _recno to use the record number.");
        }
        if (article.conflicts().compares() || !article.merging().equals(Article.Merging.NONE)) {
            throw Code.NO_IDENTITY.exception(
                    "Article %s has no key by which to merge rows or find their conflicts.".formatted(article.name()),
                    "Give table %s a primary key, or take out the rule.".formatted(table.name()));
        }
    }

    private static void checkConflictRule(Article article, TableSchema table) {
        ConflictRule rule = article.conflicts();
        if (rule.kind() == ConflictRule.Kind.NEWEST) {
            Column column = table.column(table.require(rule.column()));
            boolean ordered = !Set.of(
                                    ColumnType.MEMO,
                                    ColumnType.BLOB,
                                    ColumnType.BINARY,
                                    ColumnType.BOOLEAN,
                                    ColumnType.UUID,
                                    ColumnType.TIME)
                            .contains(column.type())
                    || PostgresTypes.declared(column).startsWith("timestamp");
            if (!ordered || !isSent(article, column.name())) {
                throw Code.INVALID_ARGUMENT.exception(
                        "Column %s of table %s cannot tell which row is newer.".formatted(column.name(), table.name()),
                        "Name a timestamp, date, number or short text that the article sends, and that programs set at every edit.");
            }
        }
        if (rule.compares()) {
            PostgresTypes.lacksOldRows(table, "source").ifPresent(problem -> {
                throw new ProblemException(problem);
            });
        }
    }

    private static void checkIdentity(Article article, TableSchema table) {
        if (article.identity().isEmpty()) {
            throw new ProblemException(noIdentity(article));
        }
        Set<Integer> named = new HashSet<>();
        for (String name : article.identity()) {
            Column column = table.column(table.require(name));
            if (column.type() == ColumnType.MEMO || column.type() == ColumnType.BLOB) {
                throw Code.NO_IDENTITY.exception(
                        "Column %s of table %s is a memo, which cannot identify a row."
                                .formatted(column.name(), table.name()),
                        "Choose other columns, or _recno to use the record number.");
            }
            if (!named.add(table.require(name))) {
                throw Code.INVALID_ARGUMENT.exception(
                        "The key of article %s has column %s twice.".formatted(article.name(), column.name()),
                        "Name it once.");
            }
        }
    }

    private static void checkRenames(Article article, TableSchema table) {
        Map<Integer, String> renamed = new HashMap<>();
        article.columns().renamed().forEach((old, name) -> renamed.put(table.require(old), name.strip()));
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (int i = 0; i < table.columns().size(); i++) {
            String name = renamed.getOrDefault(i, table.column(i).name());
            // The signs are those that separate the renames in a statement.
            if (renamed.containsKey(i) && !name.matches("[^,;\\p{Cntrl}]+")) {
                throw Code.INVALID_ARGUMENT.exception(
                        "The new name of column %s is empty, or holds a comma, semicolon or control character."
                                .formatted(table.column(i).name()),
                        "Choose another name.");
            }
            if (isSent(article, table.column(i).name()) && !taken.add(name)) {
                throw Code.DUPLICATE_NAME.exception(
                        "Article %s would send two columns as %s.".formatted(article.name(), name),
                        "Give each a name of its own.");
            }
        }
    }

    private static boolean isSent(Article article, String column) {
        Predicate<List<String>> listedIn = names -> names.stream().anyMatch(column::equalsIgnoreCase);
        Article.Columns columns = article.columns();
        return listedIn.test(article.identity())
                || ((columns.included().isEmpty() || listedIn.test(columns.included()))
                        && !listedIn.test(columns.excluded()));
    }

    /** Two articles that wrote into one table would undo each other's loads and repairs. */
    static void checkTargetsDiffer(List<Article> articles, Set<String> changedNames) {
        DefinitionCodec.OfArticle form = new DefinitionCodec.OfArticle();
        Map<String, Article> byTarget = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (Article article : articles) {
            Article other = byTarget.put(
                    article.publication() + DefinitionCodec.OfArticle.SEPARATOR + article.nameInTarget(), article);
            if (other != null
                    && (changedNames.contains(form.nameOf(article)) || changedNames.contains(form.nameOf(other)))) {
                throw Code.DUPLICATE_NAME.exception(
                        "Articles %s and %s of publication %s would both write to the target table %s."
                                .formatted(other.name(), article.name(), article.publication(), article.nameInTarget()),
                        "Give one of them another target table.");
            }
        }
    }

    /** A table is captured once, by one identity, so a second one would stop the subscriptions of either article. */
    static void checkIdentitiesAgree(List<Article> articles, Set<String> changedNames) {
        DefinitionCodec.OfArticle form = new DefinitionCodec.OfArticle();
        Map<String, Article> byTable = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (Article article : articles) {
            Article other =
                    article.enabled() && !article.identity().isEmpty() ? byTable.put(article.table(), article) : null;
            if (other != null
                    && !other.hasIdentity(article.identity())
                    && (changedNames.contains(form.nameOf(article)) || changedNames.contains(form.nameOf(other)))) {
                throw Code.NO_IDENTITY.exception(
                        "Rows of %s would be identified by %s in article %s, and by %s in article %s."
                                .formatted(
                                        article.table(),
                                        other.identity(),
                                        form.nameOf(other),
                                        article.identity(),
                                        form.nameOf(article)),
                        "Give all articles of a table the same key columns. To change them, disable the other articles first.");
            }
        }
    }
}
