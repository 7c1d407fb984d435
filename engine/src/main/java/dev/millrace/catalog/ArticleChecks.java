package dev.millrace.catalog;

import dev.millrace.api.Article;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** What an article must satisfy to be saved. */
final class ArticleChecks {
    private ArticleChecks() {}

    static Problem noIdentity(Article article) {
        return Code.NO_IDENTITY.problem(
                "Article %s has no identity columns.".formatted(article.name()),
                "Name the columns that tell its rows apart, or _recno to go by record number.");
    }

    static void checkName(Article article) {
        Names.check("article", article.name());
        Names.checkLength(
                "The name of the article together with its publication's",
                new RowForm.OfArticle().nameOf(article),
                DictionaryFormat.LONGEST_NAME,
                "Shorten one of them.");
    }

    static void checkIdentity(Article article) {
        if (article.identity().isEmpty()) {
            throw new ProblemException(noIdentity(article));
        }
    }

    /** Two articles that wrote into one table would undo each other's loads and repairs. */
    static void checkTargetsDiffer(List<Article> articles, Set<String> changedNames) {
        RowForm.OfArticle form = new RowForm.OfArticle();
        Map<String, Article> byTarget = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (Article article : articles) {
            Article other =
                    byTarget.put(article.publication() + RowForm.OfArticle.SEPARATOR + article.nameInTarget(), article);
            if (other != null
                    && (changedNames.contains(form.nameOf(article)) || changedNames.contains(form.nameOf(other)))) {
                throw Code.DUPLICATE_NAME.exception(
                        "Articles %s and %s of publication %s would both write to the target table %s."
                                .formatted(other.name(), article.name(), article.publication(), article.nameInTarget()),
                        "Give one of them another target table.");
            }
        }
    }
}
