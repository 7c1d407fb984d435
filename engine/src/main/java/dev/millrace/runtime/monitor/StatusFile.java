package dev.millrace.runtime.monitor;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.Publication;
import dev.millrace.api.SourceHealth;
import dev.millrace.api.Status;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.json.Json;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.state.DictionaryLock;
import dev.millrace.state.StateFile;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The status as the owning engine last wrote it, which is how other processes see it. */
public final class StatusFile {
    static final Duration HEARTBEAT = Duration.ofSeconds(5);

    private static final long MIN_FREE_BYTES = 1 << 20;

    private static final String IDENTITIES = "identities";

    /**
     * What a subscription was when its status was stored. A name alone may have passed to another since.
     *
     * @param target with {@code tables}, a digest
     */
    private record Identity(String id, String target, String tables) {
        static Identity of(String id, Subscription subscription, Definitions definitions) {
            List<String> tables = definitions.articlesOf(subscription.publication()).stream()
                    .filter(Article::enabled)
                    .map(Article::table)
                    .toList();
            return new Identity(id, Connectors.digest(subscription.target()), Connectors.digest(tables.toString()));
        }
    }

    /** {@code identities} is by name, and empty in a file of release 0.1.0. */
    private record Stored(Status status, Map<String, Identity> identities) {}

    private final Disk disk;
    private final Path dictionary;
    private final Path state;
    private final StateFile<ObjectNode> file;
    private @Nullable Status written;

    public StatusFile(Disk disk, Path dictionary, Path state) {
        this.disk = disk;
        this.dictionary = dictionary;
        this.state = state;
        file = new StateFile<>(disk, state.resolve("status.json"), ObjectNode.class);
    }

    /** Writes it if more than the clock has moved, or else now and then to show that the owner lives. */
    public synchronized void write(Status status, Definitions definitions, Map<String, String> ids, boolean always) {
        if (always
                || written == null
                || !essentials(status).equals(essentials(written))
                || status.time().isAfter(written.time().plus(HEARTBEAT))) {
            Map<String, Identity> identities = new HashMap<>();
            definitions
                    .subscriptions()
                    .forEach(each -> identities.put(
                            each.name(), Identity.of(ids.getOrDefault(each.name(), ""), each, definitions)));
            ObjectNode content = Json.MAPPER.valueToTree(status);
            file.write(content.putPOJO(IDENTITIES, identities));
            written = status;
        }
    }

    /** A full disk is seen from outside, since an engine cannot write that it is full. */
    public Optional<Problem> diskFull() {
        File folder = state.toFile();
        // A file system that gives no size gives no free space either.
        return folder.getTotalSpace() > 0 && folder.getUsableSpace() < MIN_FREE_BYTES
                ? Optional.of(Code.DISK_FULL.problem(
                        "The disk of %s is full, so no change can be queued.".formatted(state),
                        "Free some space. Nothing is lost, and replication then goes on by itself."))
                : Optional.empty();
    }

    /** Whether an engine has the dictionary open, and has missed its turn to write the file. */
    public boolean isOverdue(Instant now) {
        return isOwned()
                && lastWritten()
                        .map(Stored::status)
                        .filter(status ->
                                now.isBefore(status.time().plus(HEARTBEAT).plusSeconds(2)))
                        .isEmpty();
    }

    /** Nothing is shown as running unless a live engine has said so lately. */
    public Status read(Definitions definitions, Instant now, boolean owned) {
        return read(definitions, Map.of(), now, owned);
    }

    /** {@code ids} has the subscriptions' ids by name, where they are known. */
    public Status read(Definitions definitions, Map<String, String> ids, Instant now, boolean owned) {
        Optional<Stored> stored = lastWritten();
        Optional<Status> last = stored.map(Stored::status);
        boolean live = owned
                && last.filter(status ->
                                status.owned() && now.isBefore(status.time().plus(HEARTBEAT.multipliedBy(4))))
                        .isPresent();
        Duration since = last.map(status -> Duration.between(status.time(), now))
                .filter(Duration::isPositive)
                .orElse(Duration.ZERO);
        Optional<Problem> full = diskFull();
        SourceHealth source = last.map(Status::source).orElse(new SourceHealth(null, 0, List.of()));
        List<SubscriptionStatus> subscriptions = definitions.subscriptions().stream()
                .map(subscription -> {
                    boolean enabled = subscription.enabled()
                            && definitions
                                    .publication(subscription.publication())
                                    .map(Publication::enabled)
                                    .orElse(true);
                    SubscriptionStatus known = stored.flatMap(found -> statusOf(found, subscription, definitions, ids))
                            .orElseGet(() -> neverRun(subscription));
                    return aged(known, enabled, live, since, full);
                })
                .toList();
        return new Status(
                now,
                owned,
                live ? last.map(Status::interval).orElse(null) : null,
                last.map(Status::lsn).orElse(0L),
                last.map(Status::queueBytes).orElse(0L),
                full.map(source::troubledBy).orElse(source),
                subscriptions,
                last.map(Status::historyFrom).orElse(null),
                definitions.recordsHistory());
    }

    public boolean isOwned() {
        return DictionaryLock.isTaken(disk, state);
    }

    /** It holds nothing that cannot be found again, so a damaged one is as good as none. */
    private Optional<Stored> lastWritten() {
        try {
            return file.read().map(StatusFile::parse);
        } catch (ProblemException e) {
            if (e.code() != Code.STATE_DAMAGED) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** What an earlier release did not store counts as not known. */
    private static Stored parse(ObjectNode content) {
        JsonNode identities = Objects.requireNonNullElse(content.remove(IDENTITIES), content.objectNode());
        content.putIfAbsent("recordsHistory", content.booleanNode(false));
        ObjectNode unknown =
                Json.MAPPER.valueToTree(SubscriptionStatus.builder("").build());
        for (JsonNode each : content.path("subscriptions")) {
            if (each instanceof ObjectNode subscription) {
                unknown.properties().forEach(part -> subscription.putIfAbsent(part.getKey(), part.getValue()));
            }
        }
        return Json.read(Json.write(Map.of("status", content, IDENTITIES, identities)), Stored.class, "The status");
    }

    private static Optional<SubscriptionStatus> statusOf(
            Stored stored, Subscription subscription, Definitions definitions, Map<String, String> ids) {
        Optional<SubscriptionStatus> last = stored.status().subscription(subscription.name());
        Identity then =
                last.map(status -> stored.identities().get(status.name())).orElse(null);
        if (then == null) {
            return last;
        }
        Identity now = Identity.of(ids.getOrDefault(subscription.name(), then.id()), subscription, definitions);
        return last.filter(_ -> now.id().equals(then.id()) && now.target().equals(then.target()))
                .map(status -> now.equals(then)
                        ? status
                        : status.toBuilder().verifiedAt(null).build());
    }

    private SubscriptionStatus neverRun(Subscription subscription) {
        long backlog = Connectors.backlog(disk, dictionary, subscription);
        return SubscriptionStatus.builder(subscription.name()).behind(backlog).build();
    }

    private static SubscriptionStatus aged(
            SubscriptionStatus last, boolean enabled, boolean live, Duration since, Optional<Problem> diskFull) {
        boolean lasts = last.state() == State.STOPPED || last.state() == State.PAUSED;
        boolean waits = enabled && !lasts && diskFull.isPresent();
        SubscriptionStatus known = live ? last : last.unheard();
        State state = !enabled ? State.PAUSED : waits ? State.WAITING : known.state();
        Duration lag = last.lag().isZero() ? Duration.ZERO : last.lag().plus(since);
        return known.toBuilder()
                .state(state)
                .lag(lag)
                .problem(waits ? diskFull.orElseThrow() : last.problem())
                .build();
    }

    private static List<Object> essentials(Status status) {
        List<Object> essentials =
                new ArrayList<>(List.of(status.lsn(), status.source().troubles(), String.valueOf(status.interval())));
        status.subscriptions()
                .forEach(each -> essentials.add(Arrays.asList(
                        each.name(),
                        each.state(),
                        each.lsn(),
                        each.problem(),
                        each.progress(),
                        each.verifiedAt(),
                        each.holds(),
                        each.notCopied(),
                        each.skipped(),
                        each.differences(),
                        each.conflicts(),
                        each.measured(),
                        each.keepingUp())));
        return essentials;
    }
}
