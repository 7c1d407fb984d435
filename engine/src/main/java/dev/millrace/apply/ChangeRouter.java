package dev.millrace.apply;

import dev.millrace.apply.mapping.RowMapping;
import dev.millrace.apply.table.LoadedKeys;
import dev.millrace.apply.table.SchemaDifference;
import dev.millrace.apply.table.SyncEvent;
import dev.millrace.apply.table.SyncPhase;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableRoutes;
import dev.millrace.apply.table.TableSyncState;
import dev.millrace.apply.table.TargetSchemas;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Message;
import dev.millrace.change.Problem;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides what one queued change means for the target, by its articles and its table's phase. */
public final class ChangeRouter {
    private final TargetConnection connection;
    private final TableRoutes routes;
    private final TargetSchemas targetSchemas;
    private final ApplyProgress progress;
    private final IncompleteRows incompleteRows;
    private final IdentityHashMap<TableRoute, long[]> routed = new IdentityHashMap<>();

    public ChangeRouter(
            TargetConnection connection,
            TableRoutes routes,
            TargetSchemas targetSchemas,
            ApplyProgress progress,
            IncompleteRows incompleteRows) {
        this.connection = connection;
        this.routes = routes;
        this.targetSchemas = targetSchemas;
        this.progress = progress;
        this.incompleteRows = incompleteRows;
    }

    void beginBatch() {
        routed.clear();
    }

    void batchCommitted() {
        routed.forEach((route, count) -> progress.applied(route.article().nameInTarget(), count[0]));
        targetSchemas.save();
        connection.interceptor().batchCommitted();
    }

    /** Whether a foreign key of the target leads to or from a table that has been written. */
    boolean reachesLinkedTables() {
        return connection.isReadable()
                && routes.all().stream()
                        .flatMap(route -> route.knownSchema().stream())
                        .anyMatch(connection.readable()::isLinked);
    }

    void route(QueuedChange fromQueue, ChangeSink sink, TargetConnection.Transaction transaction) {
        ChangeInterceptor interceptor = connection.interceptor();
        sink.setLsn(fromQueue.lsn());
        QueuedChange queued = interceptor.intercept(fromQueue);
        if (queued == null) {
            return;
        }
        Change change = queued.change();
        Message message = Message.in(change);
        if (message != null) {
            interceptor.beforeChange(queued.lsn(), sink);
            if (interceptor.allowsMessage(message) && Message.isForTargets(change)) {
                sink.send();
                connection.target().emit(message);
            }
            return;
        }
        for (TableRoute route : routes.of(change.table())) {
            TableSyncState state = transaction.stateOf(route.name());
            if (state == null) {
                continue;
            }
            if (state.phase().needsPass() && predatesArticle(route, change)) {
                // The pass that the edit of the article called for makes up for it.
                transaction.setState(route.name(), state.after(SyncEvent.CHANGES_MISSED));
                route.setLoadedKeys(null);
            } else if (change instanceof Change.Alter alter) {
                interceptor.beforeChange(queued.lsn(), sink);
                alter(route, alter, queued);
                transaction.setState(route.name(), state.after(SyncEvent.REDEFINED));
            } else if (route.isKeyless() && needsMerging(queued, state)) {
                // Only a pass over the whole table can tell how many copies of a row there should be.
                if (!state.mergesChanges()) {
                    transaction.setState(route.name(), state.after(SyncEvent.SOURCE_REVISED));
                }
            } else if (!state.phase().skipsChanges()) {
                interceptor.beforeChange(queued.lsn(), sink);
                MergePolicy policy = route.isKeyless()
                        ? MergePolicy.NONE
                        : queued.forced() || state.mergesChanges()
                                ? MergePolicy.ALL
                                : MergePolicy.of(route.article().merging());
                Change sent = send(route, queued, policy, sink);
                boolean lacksCells = (sent != null && incompleteRows.mayResultFrom(sent, queued.forced(), state))
                        || route.mapping(change.table()).needsWholeRow(change);
                if (lacksCells && !interceptor.leftOutLast()) {
                    incompleteRows.add(route, change, state, transaction);
                }
            }
        }
    }

    private static boolean needsMerging(QueuedChange queued, TableSyncState state) {
        return state.mergesChanges() || (queued.forced() && state.phase() != SyncPhase.CHANGES_ONLY);
    }

    private static boolean predatesArticle(TableRoute route, Change change) {
        return route.hasOutgrown(change.table())
                || (change instanceof Change.Alter alter && route.hasOutgrown(alter.before()));
    }

    /** Returns the last change that the target gets for it. */
    private @Nullable Change send(TableRoute route, QueuedChange queued, MergePolicy policy, ChangeSink sink) {
        Change change = queued.change();
        RowMapping mapping = route.mapping(change.table());
        Change mapped = mapping.map(change);
        if (mapped == null && change instanceof Change.Update update) {
            mapped = connection.interceptor().inPlaceOfEmptyUpdate(route, update);
        }
        if (mapped == null && policy.all()) {
            mapped = regardlessOfBeforeImage(mapping, change);
        }
        if (mapped == null) {
            return null;
        }
        if (policy.all() && change instanceof Change.Update update && mapped instanceof Change.Insert(Row after)) {
            // The row may be there under its former key, from before the filter was narrowed.
            Row formerKey = mapping.key(update.before());
            if (connection.isReadable() && !RowKey.of(formerKey).equals(RowKey.of(after))) {
                send(route, queued, new Change.Delete(formerKey), policy, sink);
            }
        }
        return send(route, queued, mapped, policy, sink);
    }

    private @Nullable Change send(
            TableRoute route, QueuedChange queued, Change mapped, MergePolicy policy, ChangeSink sink) {
        List<Change> changes =
                isComplete(mapped) ? connection.interceptor().rewrite(route, queued.change(), mapped) : List.of(mapped);
        for (Change each : changes) {
            LoadedKeys loading = route.loadedKeys();
            if (loading != null) {
                loading.touch(each);
            }
            if (isComplete(each)) {
                sink.add(each, policy, queued.size());
            }
            route.setWritten(true);
            routed.computeIfAbsent(route, _ -> new long[1])[0]++;
        }
        return changes.isEmpty() ? null : changes.getLast();
    }

    /** The mapping trusts the target to match the before image, which a table that is not yet in step need not. */
    private @Nullable Change regardlessOfBeforeImage(RowMapping mapping, Change change) {
        Row after = change instanceof Change.Update update ? mapping.map(update.after()) : null;
        Row before = switch (change) {
            case Change.Update update -> update.before();
            case Change.Delete delete -> delete.before();
            case Change.Insert _, Change.Truncate _, Change.Alter _ -> null;
        };
        if (before == null) {
            return null;
        }
        if (after != null) {
            return new Change.Update(mapping.key(before), after);
        }
        // Where no row can be looked up, a delete made to be safe would publish one that the filter keeps back.
        return connection.isReadable() ? new Change.Delete(mapping.key(before)) : null;
    }

    /** An insert that lacks a cell is left to {@link IncompleteRows}. */
    private static boolean isComplete(Change mapped) {
        return !(mapped instanceof Change.Insert(Row after)) || after.isWhole();
    }

    private void alter(TableRoute route, Change.Alter alter, QueuedChange queued) {
        route.forgetFit();
        boolean allowed = connection
                .interceptor()
                .allowsAlter(route, route.mapping(alter.before()).target(), route.wanted(alter.table()));
        route.forgetFit();
        if (allowed) {
            connection.interceptor().whenTransactionIsKept(() -> alterTarget(route, alter, queued));
        }
    }

    private void alterTarget(TableRoute route, Change.Alter alter, QueuedChange queued) {
        TableSchema before = route.mapping(alter.before()).target();
        TableSchema after = route.mapping(alter.table()).target();
        List<String> losses = SchemaDifference.losses(before, after);
        if (!losses.isEmpty() && !queued.forced()) {
            Problem question = Code.SCHEMA_CHANGED.problem(
                    "Table %s was restructured: %s.".formatted(alter.table().name(), String.join("; ", losses)),
                    SchemaDifference.REMEDY);
            throw new ClashException(
                    question, queued.lsn(), connection.position().lsn());
        }
        if (!SchemaDifference.sameColumns(before, after)) {
            connection.target().apply(List.of(new Change.Alter(before, after)));
        }
        targetSchemas.note(route.name(), after);
        route.forgetFit();
        route.setLoadedKeys(null);
    }
}
