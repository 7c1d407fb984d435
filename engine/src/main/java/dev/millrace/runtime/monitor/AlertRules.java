package dev.millrace.runtime.monitor;

import dev.millrace.api.Flashback;
import dev.millrace.api.Health;
import dev.millrace.api.LoggedEvent;
import dev.millrace.api.Monitor.Alert;
import dev.millrace.api.Monitor.AlertSettings;
import dev.millrace.api.Monitor.Kind;
import dev.millrace.api.SourceHealth;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.HostName;
import dev.millrace.state.Actor;
import dev.millrace.state.EventLog;
import dev.millrace.state.StateFile;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Raises one alert when a condition begins and one all-clear when it is seen to have ended, also across restarts. */
final class AlertRules implements AutoCloseable {
    private static final int MAX_KEPT = 200;

    /** @param massChanges those that have had their alert */
    private record Stored(
            AlertSettings settings,
            List<Alert> raised,
            long lastId,
            @Nullable List<String> massChanges) {}

    private record Cause(String table, Code code) {}

    private record Topic(Kind kind, String subscription) {}

    private final String host = HostName.get();
    private final String dictionary;
    private final EventLog events;
    private final StateFile<Stored> file;
    private final AlertNotifier notifier;
    private final Map<Topic, Alert> raised = new LinkedHashMap<>();
    // How much each subscription had written when it was last seen stopped.
    private final Map<String, Long> appliedAtStop = new HashMap<>();
    // The subscriptions whose alert about a compare ends when their differences do.
    private final Set<String> differing = new HashSet<>();
    // What held each subscription up when it was last seen stopped.
    private final Map<String, Set<Cause>> causes = new HashMap<>();
    private volatile AlertSettings settings;
    private volatile List<Alert> recent;
    private List<String> massChanges;
    private long lastId;
    private boolean unsaved;
    private @Nullable Instant openedAt;
    private @Nullable Instant timedSince;

    AlertRules(Disk disk, Path dictionary, Path state, EventLog events) {
        this.dictionary = dictionary.toString();
        this.events = events;
        file = new StateFile<>(disk, state.resolve("alerts.json"), Stored.class);
        Stored stored = file.read().orElse(new Stored(AlertSettings.DEFAULT, List.of(), 0, null));
        massChanges = Objects.requireNonNullElse(stored.massChanges(), List.of());
        settings = stored.settings();
        lastId = stored.lastId();
        recent = stored.raised();
        recent.forEach(alert -> raised.put(new Topic(alert.kind(), alert.subscription()), alert));
        notifier = new AlertNotifier(disk, state, settings);
    }

    List<Alert> after(long id) {
        return recent.stream().filter(alert -> alert.id() > id).toList();
    }

    AlertSettings settings() {
        return settings;
    }

    synchronized void setSettings(AlertSettings next) {
        AlertNotifier.check(next);
        settings = next;
        notifier.configure(next);
        save();
        events.byUser(
                LoggedEvent.Kind.SETTINGS,
                "",
                "",
                next.enabled() ? "Changed the alert settings." : "Switched alerts off.");
    }

    synchronized void setMailPassword(String password) {
        notifier.setPassword(password);
        notifier.configure(settings);
        events.byUser(LoggedEvent.Kind.SETTINGS, "", "", "Changed the mail server's password.");
    }

    AlertNotifier notifier() {
        return notifier;
    }

    /** A test has no id, and is no condition that could stand or clear. */
    Alert testAlert(Instant now) {
        String message = "This is a test by %s. Nothing is wrong.".formatted(Actor.current());
        return new Alert(0, now, Kind.TEST, "", message, false, host, dictionary);
    }

    /**
     * @param sourceActiveAt when capture last got through a step
     * @param compareFailure says for a subscription why its last compare was not clean, if that is known
     */
    synchronized void review(
            Status status,
            @Nullable Instant sourceActiveAt,
            long freeBytes,
            Function<String, Optional<Problem>> compareFailure) {
        timedSince = status.interval() == null ? null : Objects.requireNonNullElse(timedSince, status.time());
        openedAt = Objects.requireNonNullElse(openedAt, status.time());
        if (!settings.enabled()) {
            return;
        }
        Instant now = status.time();
        set(
                now,
                new Topic(Kind.DISK_SPACE, ""),
                freeBytes < settings.freeDiskBytes(),
                () -> "The queue's disk has %,d MB free.".formatted(freeBytes >> 20));
        watchSilence(status, "", sourceActiveAt);
        watchRetention(now, status.source(), openedAt);
        for (SubscriptionStatus each : status.subscriptions()) {
            String name = each.name();
            watchStop(now, each);
            boolean meantToRun = each.health() != Health.PAUSED && each.health() != Health.STOPPED;
            if (meantToRun && status.interval() != null) {
                watchLag(now, each);
                watchSilence(status, name, each.progress() == null ? each.contactAt() : now);
            }
            watchCompare(now, each, compareFailure.apply(name));
            set(
                    now,
                    new Topic(Kind.SKIPPED, name),
                    each.skipped() > 0,
                    () -> "%s differs from the source, since %s skipped. Replay the decision, or repair the table."
                            .formatted(
                                    name,
                                    each.skipped() == 1
                                            ? "1 change was"
                                            : "%,d changes were".formatted(each.skipped())));
        }
        List.copyOf(raised.keySet()).stream()
                .filter(topic -> !topic.subscription().isEmpty()
                        && status.subscription(topic.subscription()).isEmpty())
                .forEach(topic -> announce(
                        now,
                        topic,
                        false,
                        "%s was dropped or renamed, which ends its alert.".formatted(topic.subscription())));
        causes.keySet().removeIf(name -> status.subscription(name).isEmpty());
        if (unsaved) {
            try {
                save();
            } catch (ProblemException toBeRetried) {
                // The caller's next steps may be what frees the disk.
            }
        }
    }

    /** Each gets an alert of its own, and the all-clear comes when none is left. The next review stores that. */
    synchronized void watchMassChanges(Instant now, List<Flashback.MassChange> changes) {
        if (!settings.enabled()) {
            return;
        }
        Topic topic = new Topic(Kind.MASS_CHANGE, "");
        List<String> keys = new ArrayList<>();
        for (Flashback.MassChange change : changes) {
            keys.add(change.table() + "@" + change.after().lsn());
            if (!massChanges.contains(keys.getLast())) {
                raised.remove(topic);
                set(
                        now,
                        topic,
                        true,
                        () ->
                                "%,d of the %,d rows of %s were updated or deleted at once, after LSN %d. If that was a mistake, it can be undone."
                                        .formatted(
                                                change.changedRows(),
                                                change.rows(),
                                                change.table(),
                                                change.after().lsn()));
            }
        }
        massChanges = keys;
        if (changes.isEmpty()) {
            set(now, topic, false, () -> "");
        }
    }

    @Override
    public void close() {
        notifier.close();
    }

    /**
     * A subscription that is paused, waits or tries again has not shown that the cause of its stop is gone. A further
     * cause gets an alert of its own, so that a table which waits for days hides nothing.
     */
    private void watchStop(Instant now, SubscriptionStatus status) {
        Topic topic = new Topic(Kind.STOPPED, status.name());
        Map<Cause, String> found = causesOf(status);
        if (found.isEmpty()) {
            if (isFlowing(status)) {
                causes.remove(status.name());
                set(now, topic, false, () -> "");
            }
            return;
        }
        appliedAtStop.put(status.name(), status.applied());
        Set<Cause> told = causes.computeIfAbsent(
                status.name(), _ -> new HashSet<>(raised.containsKey(topic) ? found.keySet() : Set.of()));
        List<Cause> news = found.keySet().stream().filter(told::add).toList();
        if (!news.isEmpty()) {
            raised.remove(topic);
            set(
                    now,
                    topic,
                    true,
                    () -> Objects.requireNonNull(found.get(news.getFirst()))
                            + (news.size() == 1 ? "" : " Further questions: %,d.".formatted(news.size() - 1)));
        }
    }

    /** Each with its alert's text. Whoever has set a table aside needs no alert about it. */
    private static Map<Cause, String> causesOf(SubscriptionStatus status) {
        Map<Cause, String> found = new LinkedHashMap<>();
        Problem problem = status.problem();
        if (status.state() == State.STOPPED
                && problem != null
                && status.holds().stream().noneMatch(hold -> hold.question().equals(problem))) {
            found.put(
                    new Cause("", problem.code()),
                    "%s is stopped. %s".formatted(status.name(), advice(status, problem)));
        }
        status.holds().stream()
                .filter(hold -> hold.question().code() != Code.TABLE_SET_ASIDE)
                .forEach(hold -> found.put(
                        new Cause(hold.table(), hold.question().code()),
                        "%s waits for an answer. %s".formatted(status.name(), advice(status, hold.question()))));
        return found;
    }

    /** Whoever gets an alert may act on it unseen, so none advises a repair without saying what that costs. */
    private static String advice(SubscriptionStatus status, Problem problem) {
        String remedy = problem.remedy().toLowerCase(Locale.ROOT);
        boolean uncounted = (remedy.contains("repair") || remedy.contains("reload"))
                && !remedy.contains("compare")
                && (status.guarantee() == null || status.guarantee().isComparable());
        return problem
                + (uncounted
                        ? " A repair deletes the rows that only the target has: compare first, which counts them."
                        : "");
    }

    private void watchLag(Instant now, SubscriptionStatus status) {
        Topic topic = new Topic(Kind.LAG, status.name());
        // It clears only well below the limit, so that a lag that hovers there gives one alert.
        Duration limit = raised.containsKey(topic) ? settings.lag().dividedBy(2) : settings.lag();
        boolean lags = status.lag().compareTo(limit) > 0;
        // The lag of a target that has not been reached reads as zero.
        if (lags || isFlowing(status)) {
            set(
                    now,
                    topic,
                    lags,
                    () -> "%s is %,d s and %,d changes behind."
                            .formatted(status.name(), status.lag().toSeconds(), status.behind()));
        }
    }

    private boolean isFlowing(SubscriptionStatus status) {
        boolean partly = status.health() == Health.HELD;
        return status.state() == State.CAUGHT_UP
                || (partly && status.behind() == 0)
                || ((partly || status.state() == State.BEHIND)
                        && status.applied() > appliedAtStop.getOrDefault(status.name(), 0L));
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

    private void watchRetention(Instant now, SourceHealth source, Instant since) {
        Topic topic = new Topic(Kind.RETAINED_WAL, "");
        SourceHealth.Retention kept = source.retention();
        if (kept == null) {
            // A server that we have not reached tells of no slot either.
            Instant checkedAt = source.checkedAt();
            if (source.troubles().isEmpty() && checkedAt != null && checkedAt.isAfter(since)) {
                set(now, topic, false, () -> "");
            }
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
        if (status.differences() > 0) {
            differing.add(status.name());
            set(
                    now,
                    topic,
                    true,
                    () -> failure.map(Problem::toString)
                            .orElse("%s differs from the source. Rows that differ: %,d."
                                    .formatted(status.name(), status.differences())));
        } else if (failure.filter(problem -> problem.code() != Code.TARGET_DIFFERS)
                .isPresent()) {
            set(now, topic, true, () -> failure.orElseThrow().toString());
        } else if (status.load() == null
                && (differing.remove(status.name())
                        || (alert != null && verifiedAt != null && verifiedAt.isAfter(alert.time())))) {
            set(now, topic, false, () -> "");
        }
    }

    private void set(Instant now, Topic topic, boolean holds, Supplier<String> message) {
        if (holds != raised.containsKey(topic)) {
            announce(now, topic, holds, holds ? message.get() : allClear(topic));
        }
    }

    private void announce(Instant now, Topic topic, boolean holds, String message) {
        Alert alert = new Alert(++lastId, now, topic.kind(), topic.subscription(), message, !holds, host, dictionary);
        if (holds) {
            raised.put(topic, alert);
        } else {
            raised.remove(topic);
        }
        recent = Stream.concat(recent.stream().skip(Math.max(0, recent.size() + 1 - MAX_KEPT)), Stream.of(alert))
                .toList();
        unsaved = true;
        events.byEngine(
                holds ? LoggedEvent.Kind.ALERT : LoggedEvent.Kind.ALL_CLEAR, alert.subscription(), "", alert.message());
        notifier.send(alert);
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
            case COMPARE_FAILED -> "No row of %s is known to differ any more.".formatted(name);
            case SKIPPED -> "The changes that %s skipped have been made up for.".formatted(name);
            case MASS_CHANGE -> "The mass change has been undone, or is more than a day old.";
            case TEST -> throw new IllegalArgumentException("a test never stands");
        };
    }

    private void save() {
        file.write(new Stored(settings, List.copyOf(raised.values()), lastId, massChanges));
        unsaved = false;
    }
}
