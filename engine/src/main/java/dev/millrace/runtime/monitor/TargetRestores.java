package dev.millrace.runtime.monitor;

import dev.millrace.api.LoggedEvent.Kind;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.change.Commit;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import dev.millrace.state.EventLog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Records that a target's checkpoint has gone back, which a subscription makes up for without a word. */
final class TargetRestores {
    /** @param resumedAt what the latest connect had found by then */
    private record Seen(String address, long lsn, @Nullable Commit resumedAt) {}

    private final EventLog events;
    private Map<SubscriptionRunner, Seen> seen = new HashMap<>();

    TargetRestores(EventLog events, Status atOpen, List<SubscriptionRunner> runners) {
        this.events = events;
        review(atOpen, runners);
    }

    /** The status must be older than this call, so that its position is never one that a connect yet unseen led to. */
    @SuppressWarnings("ReferenceEquality") // Another connect may find the very position that the last one did.
    synchronized void review(Status status, List<SubscriptionRunner> runners) {
        Map<SubscriptionRunner, Seen> next = new HashMap<>();
        for (SubscriptionRunner runner : runners) {
            Commit resumed = runner.task().resumedAt();
            long lsn = status.subscription(runner.name())
                    .map(SubscriptionStatus::lsn)
                    .orElse(0L);
            Seen now = new Seen(runner.config().target().address(), lsn, resumed);
            Seen before = seen.getOrDefault(runner, now);
            boolean sameTarget = before.address().equals(now.address());
            if (sameTarget && resumed != null && resumed != before.resumedAt() && resumed.lsn() < before.lsn()) {
                events.byEngine(
                        Kind.RESTORE,
                        runner.name(),
                        "",
                        "The target has gone back from LSN %d to %d, as when it is restored from a backup."
                                .formatted(before.lsn(), resumed.lsn()));
            }
            next.put(runner, sameTarget ? now : new Seen(now.address(), 0, resumed));
        }
        seen = next;
    }
}
