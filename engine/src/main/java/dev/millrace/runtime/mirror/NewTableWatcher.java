package dev.millrace.runtime.mirror;

import dev.millrace.api.Definitions;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.Publication;
import dev.millrace.api.Subscription;
import dev.millrace.catalog.Catalog;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.ProblemException;
import dev.millrace.connector.SourceSurvey;
import dev.millrace.runtime.registry.SourceEndpoint;
import dev.millrace.spi.SourceContext;
import dev.millrace.spi.TableSelection;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes each table that appears at the source and matches a pattern of its mirror. One thread calls it. */
public final class NewTableWatcher {
    private static final Duration INTERVAL = Duration.ofSeconds(20);
    private static final Logger LOG = LoggerFactory.getLogger(NewTableWatcher.class);

    private final SourceContext context;
    private final Catalog catalog;
    private final Path dictionary;
    // By publication, the tables that no pattern asks for. They are not worth a survey.
    private final Map<String, Unwanted> unwanted = new HashMap<>();

    private final Set<String> failing = new HashSet<>();

    private record Unwanted(TableSelection under, Set<String> tables) {}

    public NewTableWatcher(SourceContext context, Catalog catalog, Path dictionary) {
        this.context = context;
        this.catalog = catalog;
        this.dictionary = dictionary;
    }

    /** Returns how long to rest. A table that cannot be published yet is tried again, and counts as not copied meanwhile. */
    public Duration look() {
        for (Publication publication : catalog.definitions().publications()) {
            try {
                catalog.definitions().subscriptionsOf(publication.name()).stream()
                        .filter(Subscription::enabled)
                        .findFirst()
                        .or(() -> Optional.of(PlannedSubscription.forHistory(publication.name())
                                        .base())
                                .filter(_ -> publication.keepsHistory()))
                        .filter(_ -> publication.enabled())
                        .ifPresent(this::look);
                failing.remove(publication.name());
            } catch (ProblemException failure) {
                if (failing.add(publication.name())) {
                    LOG.warn("New tables of {} could not be taken in. {}", publication.name(), failure.problem());
                }
            }
        }
        return INTERVAL;
    }

    private void look(Subscription subscription) {
        String publication = subscription.publication();
        Path state = catalog.stateFolder();
        TableSelection selection = TableSelection.read(context.disk(), state, publication);
        if (!selection.hasWildcards()) {
            return;
        }
        MirrorSettings settings =
                MirrorSettings.read(context.disk(), state, publication).orElse(null);
        if (settings == null) {
            return;
        }
        Set<String> fresh = new HashSet<>(context.source().tableNames());
        fresh.removeAll(settings.published());
        Unwanted known = unwanted.get(publication);
        if (known != null && known.under().equals(selection)) {
            fresh.removeAll(known.tables());
        }
        if (!fresh.isEmpty()) {
            SetUpLock.tryTake(context.disk(), state).ifPresent(lock -> {
                try (lock) {
                    takeIn(subscription, settings);
                }
            });
        }
    }

    private void takeIn(Subscription subscription, MirrorSettings settings) {
        Definitions existing = catalog.definitions();
        SourceEndpoint stored = SourceEndpoint.stored(context.disk(), catalog.stateFolder());
        boolean historyOnly = subscription.name().isEmpty();
        MirrorRequest request = new MirrorRequest(
                context.disk(),
                context.clock(),
                MirrorPlan.builder(settings.source(), subscription.target())
                        .encoding(settings.encoding())
                        .historyOnly(historyOnly)
                        .build(),
                stored.address().address().isEmpty() ? SourceEndpoint.typed(context.disk(), settings.source()) : stored,
                new TargetAddress(subscription.target(), historyOnly ? "" : catalog.password(subscription.name())),
                dictionary);
        try (SourceSurvey source = request.survey(existing)) {
            MirrorDraft draft = MirrorDraft.of(
                    request,
                    source,
                    existing,
                    new PlannedSubscription(subscription, false, subscription.target(), subscription.publication()));
            TableSelection selection = draft.chooser().selection();
            Set<String> published = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
            published.addAll(draft.settings().published());
            existing.articlesOf(subscription.publication()).forEach(article -> published.add(article.table()));
            List<SourceSurvey.Listed> wanted = draft.chooser().chosen().stream()
                    .filter(table -> !published.contains(table.name()) && selection.takesIn(table.names()))
                    .toList();
            new MirrorDefinitions(draft)
                    .takeIn(catalog, wanted)
                    .forEach(table -> LOG.info("The new table {} joins {}.", table, subscription.publication()));
            Set<String> others = source.tables().stream()
                    .map(SourceSurvey.Listed::name)
                    .collect(Collectors.toCollection(HashSet::new));
            wanted.forEach(table -> others.remove(table.name()));
            unwanted.put(subscription.publication(), new Unwanted(selection, others));
        }
    }
}
