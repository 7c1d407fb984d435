package dev.millrace.twoway;

import dev.millrace.api.Article;
import dev.millrace.api.Direction;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.types.PostgresTypes;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Which way each table of a two-way subscription travels. Tables go by their names at the branch, in lower case. */
public final class Directions {
    private final Map<String, Article> articles = new HashMap<>();

    Directions(List<Article> served) {
        served.forEach(article -> articles.put(article.nameInTarget().toLowerCase(Locale.ROOT), article));
    }

    /** Why a one-way subscription cannot follow these articles: it would write over the only copy of a branch's rows. */
    public static Optional<Problem> unfitForOneWay(List<Article> articles) {
        return articles.stream()
                .filter(article -> !article.direction().goesOut())
                .findFirst()
                .map(article -> Code.NOT_SUPPORTED.problem(
                        "Article %s goes inward only, which needs a two-way subscription.".formatted(article.name()),
                        "Make the subscription two-way, or give it a publication without inward articles."));
    }

    boolean isServed(String table) {
        return articles.containsKey(table);
    }

    boolean isInward(String table) {
        return goes(table, Direction.INWARD);
    }

    boolean isOutward(String table) {
        return goes(table, Direction.OUTWARD);
    }

    /** Whether its rows have no key, as only an outward table's may. */
    boolean isKeyless(String table) {
        Article article = articles.get(table);
        return article != null && PostgresTypes.isWholeRow(article.identity());
    }

    private boolean goes(String table, Direction direction) {
        Article article = articles.get(table);
        return article != null && article.direction() == direction;
    }
}
