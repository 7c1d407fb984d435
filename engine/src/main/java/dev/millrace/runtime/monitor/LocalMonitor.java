package dev.millrace.runtime.monitor;

import dev.millrace.api.ExtensionCounts;
import dev.millrace.api.Flashback;
import dev.millrace.api.LoggedEvent;
import dev.millrace.api.Monitor;
import dev.millrace.api.Status;
import dev.millrace.catalog.StateFolder;
import dev.millrace.change.Problem;
import dev.millrace.runtime.subscription.SubscriptionManager;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import dev.millrace.spi.SourceContext;
import dev.millrace.state.EventFiles;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Watches replication in this process. */
public final class LocalMonitor implements Monitor, AutoCloseable {
    private final SourceContext context;
    private final Path state;
    private final EventFiles events;
    private final HoldEvents holds;
    private final TargetRestores restores;
    private final Flashback flashback;
    private final SubscriptionManager subscriptions;
    private final LatencyTracer tracer;
    private final LagHistory history;
    private final AlertRules alerts;

    public LocalMonitor(
            SourceContext context,
            Path dictionary,
            EventFiles events,
            SubscriptionManager subscriptions,
            LatencyTracer tracer,
            Flashback flashback,
            Status atOpen) {
        this.flashback = flashback;
        this.context = context;
        this.events = events;
        this.subscriptions = subscriptions;
        this.tracer = tracer;
        state = StateFolder.of(dictionary);
        history = new LagHistory(context.disk(), state);
        alerts = new AlertRules(context.disk(), dictionary, state, events);
        holds = new HoldEvents(events, atOpen);
        restores = new TargetRestores(events, atOpen, subscriptions.all());
    }

    @Override
    public List<Sample> history(String subscription) {
        return history.of(subscription);
    }

    @Override
    public List<Alert> alertsAfter(long id) {
        return alerts.after(id);
    }

    @Override
    public List<ExtensionCounts> extensions(String subscription) {
        SubscriptionRunner runner = subscriptions.named(subscription);
        return runner.config().subscription().extensions().stream()
                .map(extension -> runner.task().host().countsOf(extension.name()))
                .toList();
    }

    @Override
    public AlertSettings alertSettings() {
        return alerts.settings();
    }

    @Override
    public void setAlertSettings(AlertSettings settings) {
        alerts.setSettings(settings);
    }

    @Override
    public void setMailPassword(String password) {
        alerts.setMailPassword(password);
    }

    @Override
    public boolean hasMailPassword() {
        return alerts.notifier().hasPassword();
    }

    @Override
    public List<Delivery> sendTestAlert(AlertSettings settings, @Nullable String mailPassword) {
        return alerts.notifier().test(alerts.testAlert(context.clock().instant()), settings, mailPassword);
    }

    @Override
    public List<Delivery> failedDeliveries() {
        return alerts.notifier().failures();
    }

    @Override
    public List<LoggedEvent> eventsAfter(long id, int limit) {
        return events.after(id, limit);
    }

    @Override
    public List<Hop> trace() {
        return tracer.trace();
    }

    public void sample(Status status) {
        history.record(status);
    }

    /** Raises the alerts and records the events that a status calls for. */
    public void review(Status status) {
        events.flush();
        holds.review(status);
        restores.review(status, subscriptions.all());
        alerts.watchMassChanges(status.time(), flashback.massChanges());
        Map<String, Problem> failures = new HashMap<>();
        subscriptions
                .all()
                .forEach(runner -> Optional.ofNullable(runner.compareFailure())
                        .ifPresent(problem -> failures.put(runner.name(), problem)));
        alerts.review(
                status,
                context.source().activeAt().orElse(null),
                state.toFile().getUsableSpace(),
                name -> Optional.ofNullable(failures.get(name)));
    }

    @Override
    public void close() {
        alerts.close();
        history.save();
    }
}
