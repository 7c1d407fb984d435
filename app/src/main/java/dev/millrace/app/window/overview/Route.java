package dev.millrace.app.window.overview;

import dev.millrace.api.Definitions;
import dev.millrace.api.Publication;
import dev.millrace.api.Subscription;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of the topology: the way from the source, through a publication, to one subscription.
 *
 * @param subscription null on the one line of a publication that has none
 */
record Route(
        Publication publication,
        int articles,
        @Nullable Subscription subscription,
        boolean firstPublication,
        boolean lastPublication,
        boolean firstSubscription,
        boolean lastSubscription) {
    static List<Route> of(Definitions all) {
        List<Route> routes = new ArrayList<>();
        List<Publication> publications = all.publications();
        for (int p = 0; p < publications.size(); p++) {
            Publication publication = publications.get(p);
            List<Subscription> subscriptions = all.subscriptionsOf(publication.name());
            int articles = all.articlesOf(publication.name()).size();
            int lines = Math.max(1, subscriptions.size());
            for (int s = 0; s < lines; s++) {
                routes.add(new Route(
                        publication,
                        articles,
                        subscriptions.isEmpty() ? null : subscriptions.get(s),
                        p == 0,
                        p == publications.size() - 1,
                        s == 0,
                        s == lines - 1));
            }
        }
        return routes;
    }
}
