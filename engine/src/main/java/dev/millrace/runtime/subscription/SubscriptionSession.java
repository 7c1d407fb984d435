package dev.millrace.runtime.subscription;

import dev.millrace.api.Conflicts;
import dev.millrace.api.ReloadPreview;
import dev.millrace.apply.ApplyProgress;
import dev.millrace.apply.BatchApplier;
import dev.millrace.apply.ChangeRouter;
import dev.millrace.apply.IncompleteRows;
import dev.millrace.apply.RetryTransaction;
import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.table.SubscribedArticles;
import dev.millrace.apply.table.SyncEvent;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableRoutes;
import dev.millrace.apply.table.TargetForeignKeys;
import dev.millrace.apply.table.TargetSchemas;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.conflict.ApplyContext;
import dev.millrace.conflict.ConflictHandler;
import dev.millrace.hold.HoldManager;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.schema.SchemaSync;
import dev.millrace.spi.Source;
import dev.millrace.spi.SourceContext;
import dev.millrace.spi.Target;
import dev.millrace.sync.Comparison;
import dev.millrace.sync.DifferenceCounts;
import dev.millrace.sync.RowReconciler;
import dev.millrace.sync.SentinelKeys;
import dev.millrace.sync.SyncPlanner;
import dev.millrace.sync.TableChoice;
import dev.millrace.sync.TableDiffer;
import dev.millrace.sync.TableSync;
import dev.millrace.sync.TruncationProbe;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One connection's work for one subscription as it is defined. It holds nothing that must outlive a failure. A session only reads: all
 * that writes is in its {@link Writer}, which cannot be had without taking up the target's position.
 */
public final class SubscriptionSession implements AutoCloseable {
    private final Source source;
    private final ChangeQueue queue;
    private final SubscribedArticles subscribed;
    private final SubscriptionFeatures features;
    private final ApplyProgress progress;
    private final TargetConnection connection;
    private final HoldManager held;
    private final TableRoutes routes;
    private final IncompleteRows incompleteRows;
    private final BatchApplier batches;
    private final ApplyContext context;
    private final ConflictHandler handler;
    private final SchemaSync schema;
    private final Runnable featureReview;
    private final SyncPlanner planner;
    private final TableDiffer differ;
    private final TableDiffer stillDiffer;
    private final TableSync tableSync;
    private final RowReconciler reconciler;
    private final TruncationProbe probe;
    private @Nullable Writer writer;
    private boolean changesWaited;
    private boolean outdated;

    SubscriptionSession(
            SourceContext sourceContext,
            SubscribedArticles subscribed,
            Target target,
            SubscriptionFeatures features,
            TargetSchemas targetSchemas,
            SentinelKeys sentinels,
            ApplyProgress progress) {
        source = sourceContext.source();
        queue = sourceContext.queue();
        this.subscribed = subscribed;
        this.features = features;
        this.progress = progress;
        connection = TargetConnection.open(target, queue);
        held = new HoldManager(sourceContext, subscribed, connection, targetSchemas, features.holds());
        SubscribedArticles flowing = held.flowing();
        routes = new TableRoutes(flowing, target);
        incompleteRows = new IncompleteRows(connection, routes);
        batches = new BatchApplier(
                queue, connection, new ChangeRouter(connection, routes, targetSchemas, progress, incompleteRows));
        context = new SessionApplyContext(source, connection, routes, batches);
        SubscriptionFeatures.Plugged plugged = features.plugInto(connection, flowing, routes, context, held);
        handler = plugged.conflicts();
        schema = plugged.schema();
        featureReview = plugged.review();
        planner = new SyncPlanner(source, queue, connection, routes, targetSchemas, plugged.repairs());
        differ = new TableDiffer(source, connection, plugged.repairs(), batches::drainTo);
        stillDiffer = new TableDiffer(
                source,
                connection,
                plugged.repairs(),
                lsn -> changesWaited |= lsn > connection.position().lsn());
        tableSync = new TableSync(source, connection, routes, differ, progress);
        reconciler = new RowReconciler(connection, routes, differ);
        probe = new TruncationProbe(sourceContext, connection, routes, differ, sentinels);
    }

    /** Does work, and again for as long as an interceptor has its transaction undone. */
    <T> T retrying(Function<SubscriptionSession, T> work) {
        while (true) {
            try {
                return work.apply(this);
            } catch (RetryTransaction retry) {
                batches.rewind();
                retry.prepare();
            }
        }
    }

    /** Takes up the target's position, and checks its tables against the articles, once for each connection. */
    Writer writer() {
        features.guard(subscribed, connection.target());
        if (connection.isNew()) {
            begin(queue.head());
        } else if (writer == null) {
            if (!connection.isPlaced()) {
                connection.resume();
            }
            planner.review();
            planner.recreateVanished();
            planner.verifyDisturbed();
        }
        if (writer == null) {
            writer = new Writer();
        }
        return writer;
    }

    TargetConnection connection() {
        return connection;
    }

    /** Where the target's checkpoint stands, if that is a commit of this queue. */
    @Nullable
    Commit storedPosition() {
        return isResumable() ? connection.position() : null;
    }

    public TableRoutes routes() {
        return routes;
    }

    HoldManager held() {
        return held;
    }

    /** Whether it has released tables, which only a new session serves. */
    boolean isOutdated() {
        return outdated;
    }

    /** Takes up the target's position, if it has one, without a look at its tables. */
    void place() {
        if (!connection.isNew() && !connection.isPlaced()) {
            connection.resume();
        }
    }

    boolean isInStep() {
        return writer != null && tableSync.allFollow() && !writer.featureIsBusy && !outdated;
    }

    /** Whether the target still answers with our checkpoint. If so, it is also asked about its tables. */
    boolean ping() {
        if (!connection.isCurrent()) {
            return false;
        }
        if (writer != null && !connection.isNew()) {
            planner.verifyDisturbed();
            writer.reviewedLsn = -1;
        }
        return true;
    }

    /** One stretch of a compare, which applies changes on its way only if it may. Returns false at the end. */
    boolean compare(Comparison comparison, TableChoice tables, boolean mayApply) {
        if (mayApply) {
            writer();
        } else {
            isResumable();
        }
        return comparison.step(source, routesOf(tables), mayApply ? differ : stillDiffer, progress);
    }

    /** Whether a compare found changes in the queue that it could not apply. It forgets once asked. */
    boolean takeChangesWaited() {
        boolean waited = changesWaited;
        changesWaited = false;
        return waited;
    }

    /**
     * Starts tables afresh. If that is all of them, it passes over the queue's backlog when told to, or when the target
     * cannot go on from it.
     */
    void restart(SyncEvent choice, boolean jump, TableChoice tables) {
        if (!tables.isAll() && !connection.isNew()) {
            place();
            planner.restart(choice, false, tables.among(routes.all()));
            return;
        }
        boolean jumped = jump || connection.isNew() || !isResumable();
        if (jumped) {
            batches.rewind();
            connection.startAt(queue.head());
        }
        writer = new Writer();
        planner.restart(choice, jumped, tables.among(routes.all()));
        handler.restarted(choice == SyncEvent.EMPTIED);
    }

    /** What a reload of these tables would remove from the target. */
    List<ReloadPreview.Table> previewReload(TableChoice tables) {
        Stream<TableRoute> restructured = held.waiting().stream()
                .filter(route -> tables.isAll()
                        && features.holds()
                                .awaitedBy(route.name())
                                .filter(hold -> hold.question().code() == Code.TABLE_SET_ASIDE)
                                .isEmpty());
        List<TableRoute> chosen = Stream.concat(routesOf(tables).stream(), restructured)
                .distinct()
                .toList();
        Set<TableRoute> emptied = planner.emptiedByReload(chosen);
        return chosen.stream()
                .map(route -> new ReloadPreview.Table(
                        route.article().nameInTarget(), countRows(route), emptied.contains(route), null))
                .toList();
    }

    /** A held table is among them if it is named, or if it waits because its rows differ. */
    private List<TableRoute> routesOf(TableChoice tables) {
        Stream<TableRoute> waiting = held.waiting().stream()
                .filter(route -> !tables.isAll()
                        || features.holds()
                                .awaitedBy(route.name())
                                .filter(hold -> hold.question().code() == Code.TARGET_DIFFERS)
                                .isPresent());
        return tables.among(Stream.concat(routes.all().stream(), waiting).toList());
    }

    private long countRows(TableRoute route) {
        TableSchema schema = source.schema(route.article().table()).orElse(null);
        if (schema == null || !connection.isReadable()) {
            return -1;
        }
        try {
            return route.fit(schema).presence() == Target.Presence.ABSENT
                    ? 0
                    : connection.readable().count(route.mapping(schema).target());
        } catch (ProblemException failure) {
            if (failure.code().effect() == Code.Effect.PASSES) {
                throw failure;
            }
            return -1;
        }
    }

    @Override
    public void close() {
        try (connection) {
            handler.close();
        }
    }

    /** A target with no checkpoint starts at the head, unless it has still to get a backlog from OpenADS's queue. */
    private void begin(Commit head) {
        connection.startAt(head);
        Map<TableRoute, TableSchema> newcomers = planner.newcomers();
        OptionalLong backlog = newcomers.isEmpty()
                ? OptionalLong.empty()
                : source.backlogAfter(subscribed.subscription().replqLsn());
        if (backlog.isPresent() && backlog.getAsLong() >= queue.oldest().lsn() && needsBacklog(newcomers)) {
            connection.startAt(queue.commitAt(backlog.getAsLong()).orElseThrow());
        }
        planner.adopt(newcomers);
    }

    /** A target that was copied from the source since then has the backlog already, and would clash with it. */
    private boolean needsBacklog(Map<TableRoute, TableSchema> tables) {
        List<TableRoute> populated = tables.keySet().stream()
                .filter(route ->
                        route.fit(Objects.requireNonNull(tables.get(route))).presence() == Target.Presence.POPULATED)
                .toList();
        if (!source.health().troubles().isEmpty()) {
            return !populated.isEmpty();
        }
        Comparison comparison = new Comparison();
        while (comparison.step(source, populated, stillDiffer, progress)) {
            if (comparison.counts().hasDifferences()) {
                return true;
            }
        }
        return false;
    }

    private boolean isResumable() {
        try {
            if (!connection.isPlaced() && !connection.isNew()) {
                connection.resume();
            }
            return connection.isPlaced();
        } catch (ProblemException unfit) {
            return false;
        }
    }

    /** The work that commits, from a position that is the target's own. */
    final class Writer {
        private long reviewedLsn = -1;
        private boolean allAdopted;
        private boolean featureIsBusy;

        private Writer() {}

        /** Applies a batch or, if that reaches the head, a stretch of a pass. Returns whether either is unfinished. */
        boolean step(DifferenceCounts counts) {
            // The head is read first, so that the review sees any gap in the changes up to it.
            Commit head = queue.head();
            if (reviewedLsn != head.lsn() || !allAdopted) {
                planner.review();
                reviewedLsn = head.lsn();
            }
            Map<TableRoute, TableSchema> newcomers = allAdopted ? Map.of() : planner.newcomers();
            featureReview.run();
            boolean more = handler.beforeBatch();
            if (connection.position().lsn() < head.lsn()) {
                batches.advance(head.lsn());
                if (connection.position().lsn() < head.lsn()) {
                    return true;
                }
            }
            List<TableRoute> released = held.step();
            if (!released.isEmpty()) {
                released.forEach(schema::reopen);
                outdated = true;
                return true;
            }
            if (!allAdopted) {
                planner.adopt(newcomers);
                allAdopted = routes.all().stream()
                        .allMatch(route -> connection.states().containsKey(route.name()));
                if (connection.isReadable()) {
                    source.noteTargetRelations(
                            subscribed.subscription().name(),
                            TargetForeignKeys.of(source, connection.readable(), routes));
                }
            }
            featureReview.run();
            incompleteRows.apply(reconciler::reconcile);
            if (tableSync.pending()) {
                tableSync.step(counts);
            }
            probe.step();
            boolean building = schema.step(tableSync.allFollow());
            featureIsBusy = handler.atHead() || building;
            return featureIsBusy || more || tableSync.pending() || incompleteRows.pending();
        }

        /** Writes one side's row in place of what was decided about a conflict, and returns the id of the new record. */
        long overturn(long conflict, Conflicts.Side side, boolean evenIfChanged) {
            return handler.overturn(conflict, side, evenIfChanged);
        }

        SchemaSync schema() {
            return schema;
        }

        void bringForward(Conflicts.Side side, String table) {
            handler.bringForward(side, table);
        }

        /** Moves the counters of every table past its data, and says what it moved. */
        List<String> advanceCounters() {
            return context.tables().stream()
                    .flatMap(table -> handler.advanceCounters(table).stream())
                    .toList();
        }

        /** Makes the rows that these changes name what they now are in the source. */
        void reconcile(List<Change> changes) {
            reconciler.reconcile(changes);
        }
    }
}
