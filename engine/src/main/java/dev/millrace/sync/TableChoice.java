package dev.millrace.sync;

import dev.millrace.api.Article;
import dev.millrace.apply.table.SubscribedArticles;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The tables that a compare, repair or reload is for.
 *
 * @param names as {@link TableRoute#name}; none means all
 */
public record TableChoice(Set<String> names) {
    public static final TableChoice ALL = new TableChoice(Set.of());

    /** Finds each table by its name in the target or else in the source, in any letter case. */
    public static TableChoice of(SubscribedArticles subscribed, List<String> typed) {
        Set<String> names = new LinkedHashSet<>();
        for (String table : typed) {
            String wanted = table.strip();
            String stem = wanted.replaceFirst("(?i)\\.(dbf|adt)$", "");
            Stream.<Predicate<Article>>of(
                            article -> article.nameInTarget().equalsIgnoreCase(wanted),
                            article -> article.table().equalsIgnoreCase(wanted),
                            article -> article.table().equalsIgnoreCase(stem))
                    .map(test -> subscribed.articles().stream().filter(test).toList())
                    .filter(found -> !found.isEmpty())
                    .findFirst()
                    .orElseThrow(() -> notFound(subscribed, wanted))
                    .forEach(article -> names.add(TableRoute.nameOf(article)));
        }
        return new TableChoice(names);
    }

    public boolean isAll() {
        return names.isEmpty();
    }

    public boolean includes(String name) {
        return isAll() || names.contains(name);
    }

    public List<TableRoute> among(List<TableRoute> routes) {
        return routes.stream().filter(route -> includes(route.name())).toList();
    }

    private static ProblemException notFound(SubscribedArticles subscribed, String table) {
        List<String> some = subscribed.articles().stream()
                .limit(20)
                .map(Article::nameInTarget)
                .toList();
        return Code.NOT_FOUND.exception(
                "Subscription %s has no table %s."
                        .formatted(subscribed.subscription().name(), table),
                "Use one of: %s%s."
                        .formatted(
                                String.join(", ", some),
                                some.size() < subscribed.articles().size() ? ", and others" : ""));
    }
}
