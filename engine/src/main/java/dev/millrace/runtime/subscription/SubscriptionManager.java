package dev.millrace.runtime.subscription;

import dev.millrace.api.Definitions;
import dev.millrace.api.Subscription;
import dev.millrace.catalog.Catalog;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.disk.HostName;
import dev.millrace.ring.RingGuard;
import dev.millrace.runtime.registry.SourceSites;
import dev.millrace.runtime.registry.TwoWaySites;
import dev.millrace.runtime.thread.Scheduler;
import dev.millrace.spi.Source;
import dev.millrace.spi.SourceContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps one runner for each subscription, and the source's tables, in line with the definitions. */
public final class SubscriptionManager implements AutoCloseable {
    private final SourceContext sourceContext;
    private final Scheduler scheduler;
    private final TargetConnectors connectors;
    private final Catalog catalog;
    private final Path dictionary;
    private final Path base;
    private final Path state;
    private final SourceSites sourceSite;
    private volatile List<SubscriptionRunner> runners = List.of();
    private @Nullable List<Source.Published> published;
    private Runnable listener = () -> {};

    public SubscriptionManager(
            SourceContext sourceContext,
            Scheduler scheduler,
            TargetConnectors connectors,
            Catalog catalog,
            Path dictionary,
            Path state) {
        this.scheduler = scheduler;
        this.connectors = connectors;
        this.sourceContext = sourceContext;
        this.catalog = catalog;
        this.base = Objects.requireNonNull(dictionary.getParent());
        this.dictionary = dictionary;
        this.state = state;
        sourceSite = SourceSites.ofDictionary(
                sourceContext.disk(), state, () -> catalog.definitions().tables());
    }

    public synchronized void onChange(Runnable next) {
        listener = next;
    }

    /** Waits for the batch under way of any subscription that was dropped, while other edits go ahead. */
    public void update() {
        Collection<SubscriptionRunner> dropped = reconfigure();
        // Definitions that another program has dropped may yet be restored.
        boolean forGood = catalog.definitions().problems().stream()
                .noneMatch(problem -> problem.code() == Code.DEFINITIONS_VANISHED);
        dropped.forEach(forGood ? SubscriptionRunner::drop : SubscriptionRunner::close);
        if (runners.isEmpty()) {
            sourceSite.close();
        }
    }

    /** Returns the runners that are no longer wanted. */
    private synchronized Collection<SubscriptionRunner> reconfigure() {
        Definitions definitions = catalog.definitions();
        Map<String, Source.Published> tables = SubscriptionConfig.published(definitions);
        boolean unwanted = definitions.subscriptions().isEmpty()
                && !definitions.recordsHistory()
                && sourceContext.source().burdensItsServer();
        List<Source.Published> wanted = unwanted ? List.of() : List.copyOf(tables.values());
        if (!wanted.equals(published)) {
            sourceContext.source().publish(wanted);
            published = wanted;
        }
        Map<String, SubscriptionRunner> old = new HashMap<>();
        runners.forEach(runner -> old.put(runner.config().target().subscriptionId(), runner));
        List<SubscriptionRunner> next = new ArrayList<>();
        for (Subscription subscription : definitions.subscriptions()) {
            SubscriptionConfig config = SubscriptionConfig.of(catalog, definitions, subscription, base, tables);
            String id = config.target().subscriptionId();
            SubscriptionRunner runner = old.remove(id);
            if (runner == null) {
                runner = newRunner(id, config);
            }
            runner.reconfigure(config);
            next.add(runner);
        }
        runners = List.copyOf(next);
        listener.run();
        return old.values();
    }

    private SubscriptionRunner newRunner(String id, SubscriptionConfig config) {
        Path folder = state.resolve("subscriptions").resolve(id);
        TargetBinding binding = new TargetBinding(
                sourceContext,
                connectors,
                folder,
                config,
                new RingGuard(sourceContext, sourceSite, HostName.get(), dictionary, id),
                spec -> new TwoWaySites(
                        sourceContext.disk(), sourceContext.clock(), state, spec, catalog::definitions, this::moved));
        return new SubscriptionRunner(sourceContext, dictionary, folder, binding, scheduler.newLock());
    }

    /** Why this may be a copy of a dictionary, until someone resumes one of its subscriptions. */
    public Optional<Problem> moved() {
        List<SubscriptionRunner> known = runners;
        List<Problem> reasons = known.stream()
                .flatMap(runner -> Stream.ofNullable(runner.task().state().pausedBy()))
                .filter(reason -> reason.code() == Code.STATE_MOVED)
                .toList();
        return reasons.size() == known.size() ? reasons.stream().findFirst() : Optional.empty();
    }

    public List<SubscriptionRunner> all() {
        return runners;
    }

    public SubscriptionRunner named(String subscription) {
        String name = catalog.definitions()
                .subscription(subscription)
                .map(Subscription::name)
                .orElse(subscription);
        List<SubscriptionRunner> known = runners;
        return known.stream()
                .filter(runner -> runner.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Code.NOT_FOUND.exception(
                        "There is no subscription %s.".formatted(subscription),
                        known.isEmpty()
                                ? "Create one first."
                                : "Use one of: %s."
                                        .formatted(known.stream()
                                                .map(SubscriptionRunner::name)
                                                .collect(Collectors.joining(", ")))));
    }

    @Override
    public void close() {
        try (sourceSite) {
            scheduler.inParallel(runners, SubscriptionRunner::close);
        }
    }
}
