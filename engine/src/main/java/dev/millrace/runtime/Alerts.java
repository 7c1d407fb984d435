package dev.millrace.runtime;

import dev.millrace.api.Monitor.Alert;
import dev.millrace.api.Monitor.AlertSettings;
import dev.millrace.api.Monitor.Kind;
import dev.millrace.api.SourceHealth;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.change.Problem;
import dev.millrace.disk.Disk;
import dev.millrace.replicate.StateFile;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Raises one alert when a condition begins and one all-clear when it ends, also across restarts. */
final class Alerts {
    private static final int MOST_KEPT = 200;

    private record Stored(AlertSettings settings, List<Alert> raised, long lastId) {}

    private record Topic(Kind kind, String subscription) {}

    private final StateFile<Stored> file;
    private final Notifier notifier;
    private final Map<Topic, Alert> raised = new LinkedHashMap<>();
    private volatile AlertSettings settings;
    private volatile List<Alert> recent;
    private long lastId;
    private @Nullable Instant timedSince;

    Alerts(Disk disk, Path state, Notifier notifier) {
        this.notifier = notifier;
        file = new StateFile<>(disk, state.resolve("alerts.json"), Stored.class);
        Stored stored = file.read().orElse(new Stored(AlertSettings.DEFAULT, List.of(), 0));
        settings = stored.settings();
        lastId = stored.lastId();
        recent = stored.raised();
        recent.forEach(alert -> raised.put(new Topic(alert.kind(), alert.subscription()), alert));
    }

    List<Alert> after(long id) {
        return recent.stream().filter(alert -> alert.id() > id).toList();
    }

    AlertSettings settings() {
        return settings;
    }

    synchronized void setSettings(AlertSettings next) {
        Notifier.check(next);
        settings = next;
        save();
    }

    /** {@code compareFailure} says for a subscription why its last compare was not clean, if that is known. */
    synchronized void review(Status status, long freeBytes, Function<String, Optional<Problem>> compareFailure) {
        timedSince = status.interval() == null ? null : Objects.requireNonNullElse(timedSince, status.time());
        if (!settings.enabled()) {
            return;
        }
        long before = lastId;
        Instant now = status.time();
        set(
                now,
                new Topic(Kind.DISK_SPACE, ""),
                freeBytes < settings.freeDiskBytes(),
                () -> "The queue's disk has %,d MB free.".formatted(freeBytes >> 20));
        watchSilence(status, "", status.source().checkedAt());
        watchRetention(now, status.source().retention());
        for (SubscriptionStatus each : status.subscriptions()) {
            String name = each.name();
            // While a stopped subscription tries again, nothing is known either way.
            if (each.state() != State.UNKNOWN) {
                set(
                        now,
                        new Topic(Kind.STOPPED, name),
                        each.state() == State.STOPPED,
                        () -> "%s is stopped. %s".formatted(name, each.problem()));
            }
            boolean meantToRun = each.state() != State.PAUSED && each.state() != State.STOPPED;
            if (meantToRun && status.interval() != null) {
                Topic lag = new Topic(Kind.LAG, name);
                // It clears only well below the limit, so that a lag that hovers there gives one alert.
                Duration limit = raised.containsKey(lag) ? settings.lag().dividedBy(2) : settings.lag();
                set(
                        now,
                        lag,
                        each.lag().compareTo(limit) > 0,
                        () -> "%s is %,d s and %,d changes behind."
                                .formatted(name, each.lag().toSeconds(), each.behind()));
                watchSilence(status, name, each.progress() == null ? each.contactAt() : now);
            }
            watchCompare(now, each, compareFailure.apply(name));
        }
        raised.keySet()
                .removeIf(topic -> !topic.subscription().isEmpty()
                        && status.subscription(topic.subscription()).isEmpty());
        if (lastId != before) {
            save();
        }
    }

    private void watchSilence(Status status, String subscription, @Nullable Instant heardAt) {
        Duration interval = status.interval();
        if (timedSince == null || interval == null) {
            return;
        }
        Topic topic = new Topic(Kind.SILENCE, subscription);
        boolean heard = heardAt != null && heardAt.isAfter(timedSince);
        Duration silent = Duration.between(heardAt != null && heard ? heardAt : timedSince, status.time());
        if (heard || !raised.containsKey(topic)) {
            set(
                    status.time(),
                    topic,
                    silent.compareTo(settings.silence().plus(interval)) > 0,
                    () -> (subscription.isEmpty()
                                    ? "The source has not been read"
                                    : "The target of " + subscription + " has not answered")
                            + " for %,d s.".formatted(silent.toSeconds()));
        }
    }

    private void watchRetention(Instant now, SourceHealth.@Nullable Retention kept) {
        Topic topic = new Topic(Kind.RETAINED_WAL, "");
        if (kept == null) {
            set(now, topic, false, () -> "");
            return;
        }
        set(
                now,
                topic,
                kept.bytes() > kept.alertBytes() / (raised.containsKey(topic) ? 2 : 1),
                () -> "Slot %s makes the source keep %,d MB of WAL.".formatted(kept.slot(), kept.bytes() >> 20));
    }

    private void watchCompare(Instant now, SubscriptionStatus status, Optional<Problem> failure) {
        Topic topic = new Topic(Kind.COMPARE_FAILED, status.name());
        Alert alert = raised.get(topic);
        Instant verifiedAt = status.verifiedAt();
        if (failure.isPresent() || (alert != null && verifiedAt != null && verifiedAt.isAfter(alert.time()))) {
            set(now, topic, failure.isPresent(), () -> failure.orElseThrow().toString());
        }
    }

    private void set(Instant now, Topic topic, boolean holds, Supplier<String> message) {
        if (holds == raised.containsKey(topic)) {
            return;
        }
        Alert alert = new Alert(
                ++lastId, now, topic.kind(), topic.subscription(), holds ? message.get() : allClear(topic), !holds);
        if (holds) {
            raised.put(topic, alert);
        } else {
            raised.remove(topic);
        }
        recent = Stream.concat(recent.stream().skip(Math.max(0, recent.size() + 1 - MOST_KEPT)), Stream.of(alert))
                .toList();
        notifier.send(alert, settings);
    }

    private static String allClear(Topic topic) {
        String name = topic.subscription();
        return switch (topic.kind()) {
            case LAG -> name + " has caught up.";
            case SILENCE ->
                name.isEmpty() ? "The source is being read again." : "The target of %s answers again.".formatted(name);
            case STOPPED -> name + " is no longer stopped.";
            case RETAINED_WAL -> "The source keeps little WAL for us again.";
            case DISK_SPACE -> "The queue's disk has room again.";
            case COMPARE_FAILED -> name + " equals the source again.";
        };
    }

    private void save() {
        file.write(new Stored(settings, List.copyOf(raised.values()), lastId));
    }
}
