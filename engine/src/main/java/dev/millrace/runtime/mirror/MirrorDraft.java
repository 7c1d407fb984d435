package dev.millrace.runtime.mirror;

import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.Subscription;
import dev.millrace.change.Code;
import dev.millrace.connector.SourceSurvey;
import dev.millrace.spi.TableSelection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** A plan laid over what earlier runs have defined. Both {@code mirror} and {@code check} start from it, so they agree. */
record MirrorDraft(
        MirrorRequest request,
        SourceSurvey source,
        Definitions existing,
        PlannedSubscription subscription,
        MirrorSettings settings,
        TableChooser chooser) {
    static MirrorDraft of(MirrorRequest request, SourceSurvey source, Definitions existing) {
        return of(request, source, existing, PlannedSubscription.of(request, source, existing));
    }

    static MirrorDraft of(
            MirrorRequest request, SourceSurvey source, Definitions existing, PlannedSubscription subscription) {
        String earlier = subscription.earlierPublication();
        // What is stored for a publication that was dropped must not bind a new one of its name.
        boolean goesOn = existing.publication(earlier).isPresent();
        MirrorSettings settings = MirrorSettings.read(request.disk(), request.stateFolder(), earlier)
                .filter(_ -> goesOn)
                .orElseGet(() -> MirrorSettings.of(request.source().place(), request.hasCurrentDefaults(existing)))
                .with(request.plan());
        TableSelection selection =
                goesOn ? TableSelection.read(request.disk(), request.stateFolder(), earlier) : TableSelection.NONE;
        return new MirrorDraft(
                request,
                source,
                existing,
                subscription,
                settings,
                new TableChooser(
                        request.plan(),
                        source,
                        selection,
                        existing.articlesOf(earlier).stream()
                                .map(Article::table)
                                .collect(Collectors.toSet())));
    }

    /** An article as this subscription will get it. */
    Article bound(Article article) {
        return existing.boundTo(subscription.with(plan()), article);
    }

    /** Refuses directions that nothing would obey, and filters and values that do not go together. */
    void requireBranchSettings() {
        MirrorPlan plan = plan();
        if (!plan.directions().isEmpty() && !subscription.isTwoWay(plan)) {
            throw Code.INVALID_ARGUMENT.exception(
                    "A direction needs a two-way mirror, since a one-way mirror sends everything outward.",
                    "Add --two-way.");
        }
        Map<String, String> filters = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        existing.articlesOf(subscription.earlierPublication())
                .forEach(article -> filters.put(article.table(), article.filter()));
        filters.putAll(plan.filters());
        Subscription wanted = subscription.with(plan);
        Set<String> named = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        filters.forEach((table, filter) -> {
            Article article = Article.of("", table, List.of()).withFilter(filter);
            named.addAll(article.valueNames());
            article.valuesLackedBy(wanted).stream().findFirst().ifPresent(name -> {
                throw Code.INVALID_ARGUMENT.exception(
                        "The filter on %s names :%s, and this target has no value for it.".formatted(table, name),
                        "Give one with --value %s=VALUE.".formatted(name));
            });
        });
        // A value that no filter uses would let a branch have every row.
        plan.filterValues().keySet().stream()
                .filter(name -> !named.contains(name))
                .findFirst()
                .ifPresent(name -> {
                    throw Code.INVALID_ARGUMENT.exception(
                            "No filter of this target names :%s.".formatted(name),
                            "Give the filter too, as in --filter \"SALES=STORE = :%s\".".formatted(name));
                });
    }

    MirrorPlan plan() {
        return request.plan();
    }
}
