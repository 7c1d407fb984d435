package dev.millrace.runtime;

import dev.millrace.api.ConflictRecord;
import dev.millrace.api.Conflicts;
import dev.millrace.api.LoggedEvent;
import dev.millrace.api.extension.Side;
import dev.millrace.conflict.ConflictLog;
import dev.millrace.runtime.subscription.SubscriptionManager;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import dev.millrace.state.Actor;
import java.util.List;

/** Lists, decides and overturns conflicts in this process, taking turns with the timer. */
final class LocalConflicts implements Conflicts {
    private final SubscriptionManager subscriptions;
    private final LocalReplication replication;
    private final LocalRepairs repairs;

    LocalConflicts(SubscriptionManager subscriptions, LocalReplication replication, LocalRepairs repairs) {
        this.subscriptions = subscriptions;
        this.replication = replication;
        this.repairs = repairs;
    }

    @Override
    public List<ConflictRecord> list(String subscription, int limit) {
        return logOf(subscriptions.named(subscription)).list(limit);
    }

    @Override
    public ConflictRecord get(String subscription, long id) {
        return logOf(subscriptions.named(subscription)).get(id);
    }

    @Override
    public ConflictRecord keep(String subscription, long id, Side side, boolean evenIfChanged) {
        return repairs.request(subscription, runner -> {
            runner.requireRunnable();
            replication.capture();
            ConflictLog log = logOf(runner);
            ConflictRecord decided = runner.locked(() ->
                    log.choose(id, side).orElseGet(() -> log.get(runner.task().overturn(id, side, evenIfChanged))));
            runner.task()
                    .events()
                    .record(
                            LoggedEvent.Kind.DECISION,
                            Actor.current(),
                            runner.name(),
                            decided.table(),
                            decided.key(),
                            "Kept the %s's row in conflict %d."
                                    .formatted(side == Side.SOURCE ? "source" : "target", id));
            replication.capture();
            replication.drain(List.of(runner));
            return decided;
        });
    }

    private static ConflictLog logOf(SubscriptionRunner runner) {
        return runner.task().features().conflicts();
    }
}
