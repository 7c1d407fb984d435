package dev.millrace.runtime;

import dev.millrace.api.Definitions;
import dev.millrace.api.Status;
import dev.millrace.api.TableStatus;
import dev.millrace.catalog.Catalog;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.runtime.monitor.StatusCollector;
import dev.millrace.runtime.monitor.StatusFile;
import dev.millrace.runtime.monitor.TableStatusFile;
import dev.millrace.runtime.subscription.SubscriptionConfig;
import dev.millrace.runtime.subscription.SubscriptionManager;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import dev.millrace.spi.SourceContext;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Brings what is stored about replication up to date: positions in the dictionary, the status file, the queue's tail. */
final class StatusPublisher {
    private static final Duration TABLES_INTERVAL = Duration.ofSeconds(30);

    private final SourceContext sourceContext;
    private final Catalog catalog;
    private final SubscriptionManager subscriptions;
    private final StatusCollector collector;
    private final StatusFile statusFile;
    private final TableStatusFile tableFile;

    private final Map<Long, Long> backlogs = new HashMap<>();
    private List<List<Object>> tablesStoredFor = List.of();
    private Instant tablesStoredAt = Instant.MIN;

    StatusPublisher(
            SourceContext sourceContext,
            Catalog catalog,
            SubscriptionManager subscriptions,
            StatusCollector collector,
            StatusFile statusFile,
            TableStatusFile tableFile) {
        this.tableFile = tableFile;
        this.sourceContext = sourceContext;
        this.catalog = catalog;
        this.subscriptions = subscriptions;
        this.collector = collector;
        this.statusFile = statusFile;
    }

    /** Returns the status that it stored. */
    synchronized Status update() {
        collector.measure();
        Status status = store();
        long needed = sourceContext.queue().head().lsn();
        for (SubscriptionRunner runner : subscriptions.all()) {
            moveReplqLsn(runner);
            needed = Math.min(needed, runner.task().host().releasable());
            needed = Math.min(
                    needed,
                    collector
                            .positionOf(runner)
                            .map(Commit::lsn)
                            // After a crash, only the target may know how far it has come.
                            .or(() -> runner.task().state().hasConnected() ? Optional.of(0L) : backlogOf(runner))
                            .orElse(needed));
        }
        sourceContext.queue().release(needed);
        return status;
    }

    synchronized void writeLast() {
        tablesStoredAt = Instant.MIN;
        Status last = update();
        statusFile.write(
                new Status(
                        last.time(),
                        false,
                        null,
                        last.lsn(),
                        last.queueBytes(),
                        last.source(),
                        last.subscriptions(),
                        last.historyFrom(),
                        last.recordsHistory()),
                catalog.definitions(),
                idsOf(subscriptions),
                true);
    }

    /** Each subscription's id, by name. */
    static Map<String, String> idsOf(SubscriptionManager subscriptions) {
        Map<String, String> ids = new HashMap<>();
        subscriptions
                .all()
                .forEach(runner ->
                        ids.put(runner.name(), runner.config().target().subscriptionId()));
        return ids;
    }

    private Status store() {
        collector.noteState(statusFile.diskFull().orElse(null));
        try {
            // These come first, so that an edit meanwhile disowns the figures rather than inherits them.
            Definitions definitions = catalog.definitions();
            Map<String, String> ids = idsOf(subscriptions);
            Status status = collector.status();
            statusFile.write(status, definitions, ids, false);
            storeTables(status);
            return status;
        } catch (ProblemException failure) {
            collector.noteState(statusFile
                    .diskFull()
                    .orElse(Code.STATE_UNWRITABLE.problem(
                            failure.problem().message(), failure.problem().remedy())));
            return collector.status();
        }
    }

    /** At once when the verdict on some table may have changed, and otherwise now and then. */
    private void storeTables(Status status) {
        List<List<Object>> verdicts = status.subscriptions().stream()
                .map(one -> List.<Object>of(
                        one.name(),
                        one.skipped(),
                        one.differences(),
                        one.holds().size(),
                        Optional.ofNullable(one.verifiedAt())))
                .toList();
        if (!verdicts.equals(tablesStoredFor)
                || status.time().minus(TABLES_INTERVAL).isAfter(tablesStoredAt)) {
            Map<String, List<TableStatus>> tables = new HashMap<>();
            subscriptions.all().forEach(runner -> tables.put(runner.name(), collector.tables(runner)));
            tableFile.write(tables);
            tablesStoredFor = verdicts;
            tablesStoredAt = status.time();
        }
    }

    /** Where a subscription that has never run would start. Finding it takes a scan, so it is kept. */
    private Optional<Long> backlogOf(SubscriptionRunner runner) {
        return Optional.ofNullable(
                backlogs.computeIfAbsent(runner.config().subscription().replqLsn(), lsn -> {
                    OptionalLong start = sourceContext.source().backlogAfter(lsn);
                    return start.isPresent() ? start.getAsLong() : null;
                }));
    }

    private void moveReplqLsn(SubscriptionRunner runner) {
        Commit position = runner.task().view().position();
        SubscriptionConfig config = runner.config();
        if (position == null || config.blocker() != null) {
            return;
        }
        long reached = sourceContext.source().replqLsn(position);
        long stored = config.subscription().replqLsn();
        // It goes back only at the head, when OpenADS's queue has started again.
        if (reached > stored
                || (reached > 0
                        && reached < stored
                        && position.equals(sourceContext.queue().head()))) {
            try {
                catalog.moveReplqLsn(runner.name(), reached);
            } catch (ProblemException e) {
                // It was dropped or renamed meanwhile, and the next round knows.
                if (e.code() != Code.NOT_FOUND) {
                    throw e;
                }
            }
        }
    }
}
