package dev.millrace.api;

import dev.millrace.change.Code;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A dictionary's replication at one moment.
 *
 * @param owned whether an engine has the dictionary open; if none has, the figures are the last that one knew
 * @param interval the timer's period, or null while it is off
 * @param lsn the last commit in the queue
 * @param historyFrom the oldest moment to which a table can be rewound, or null if there is none
 * @param recordsHistory whether a publication has its changes recorded even while nothing subscribes to it
 */
public record Status(
        Instant time,
        boolean owned,
        @Nullable Duration interval,
        long lsn,
        long queueBytes,
        SourceHealth source,
        List<SubscriptionStatus> subscriptions,
        @Nullable Instant historyFrom,
        boolean recordsHistory) {

    /** With no history. */
    public Status(
            Instant time,
            boolean owned,
            @Nullable Duration interval,
            long lsn,
            long queueBytes,
            SourceHealth source,
            List<SubscriptionStatus> subscriptions) {
        this(time, owned, interval, lsn, queueBytes, source, subscriptions, null, false);
    }

    /** Whether a subscription, or the capture of a table, will not go on until someone acts. */
    public boolean needsAttention() {
        return subscriptions.stream().anyMatch(SubscriptionStatus::needsAttention)
                || source.troubles().stream()
                        .map(trouble -> trouble.problem().code())
                        .anyMatch(code -> code.effect() != Code.Effect.PASSES || code.needsAttention());
    }

    public Optional<SubscriptionStatus> subscription(String name) {
        return subscriptions.stream()
                .filter(status -> status.name().equalsIgnoreCase(name))
                .findFirst();
    }
}
