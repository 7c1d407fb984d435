package dev.millrace.app.service;

import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Statuses in Prometheus's text form. Labels are names that the DBA chose, and never row values or addresses. */
final class Metrics {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    private Metrics() {}

    /** Each scrape has a registry of its own, so that a dropped subscription leaves no series behind. */
    static String of(Map<Path, Status> statuses) {
        Metrics metrics = new Metrics();
        try {
            new JvmMemoryMetrics().bindTo(metrics.registry);
            statuses.forEach((dictionary, status) -> metrics.add(Tags.of("dictionary", dictionary.toString()), status));
            return metrics.registry.scrape();
        } finally {
            Reference.reachabilityFence(statuses);
            metrics.registry.close();
        }
    }

    private void add(Tags dictionary, Status status) {
        gauge("queue.lsn", "The last commit in the queue", dictionary, status.lsn());
        gauge("queue.bytes", "The size of the queue", dictionary, status.queueBytes());
        gauge(
                "source.troubles",
                "Problems that hold up capture",
                dictionary,
                status.source().troubles().size());
        age(
                "source.checked",
                "Since the source was last checked",
                dictionary,
                status.source().checkedAt(),
                status.time());
        for (SubscriptionStatus one : status.subscriptions()) {
            Tags tags = dictionary.and("subscription", one.name());
            for (State state : State.values()) {
                gauge(
                        "subscription.state",
                        "1 for the state that it is in",
                        tags.and("state", state.name().toLowerCase(Locale.ROOT)),
                        one.state() == state ? 1 : 0);
            }
            gauge(
                    "subscription.not.copied",
                    "Tables and columns that the source has and the target does not get",
                    tags,
                    one.notCopied().size());
            gauge("subscription.behind", "Changes that the target lacks", tags, known(one, (double) one.behind()));
            gauge("subscription.skipped", "Changes that were skipped and not made up for", tags, one.skipped());
            gauge("subscription.differences", "Rows that are known to differ", tags, one.differences());
            gauge("subscription.conflicts", "Conflicts that have been recorded", tags, one.conflicts());
            gauge(
                    "subscription.lag.seconds",
                    "The age of the oldest of them",
                    tags,
                    known(one, one.lag().toMillis() / 1000.0));
            age("subscription.contact", "Since the target last answered", tags, one.contactAt(), status.time());
            age("subscription.verified", "Since the last clean compare", tags, one.verifiedAt(), status.time());
            FunctionCounter.builder("millrace.subscription.applied", one, SubscriptionStatus::applied)
                    .description("Changes and loaded rows written")
                    .tags(tags)
                    .register(registry);
        }
    }

    /** A figure that is not measured is still the least that it can be, but its zero would be a claim. */
    private static double known(SubscriptionStatus one, double figure) {
        return one.measured() || figure > 0 ? figure : Double.NaN;
    }

    private void age(String name, String help, Tags tags, @Nullable Instant time, Instant now) {
        gauge(
                name + ".age.seconds",
                help,
                tags,
                time == null
                        ? Double.POSITIVE_INFINITY
                        : Duration.between(time, now).toMillis() / 1000.0);
    }

    private void gauge(String name, String help, Tags tags, Number value) {
        Gauge.builder("millrace." + name, () -> value)
                .description(help)
                .tags(tags)
                .register(registry);
    }
}
