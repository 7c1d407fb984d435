package dev.millrace.sync;

import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.table.SchemaDifference;
import dev.millrace.apply.table.SourceSchemas;
import dev.millrace.apply.table.SyncEvent;
import dev.millrace.apply.table.SyncPhase;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableRoutes;
import dev.millrace.apply.table.TableSyncState;
import dev.millrace.apply.table.TargetSchemas;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.queue.QueueCursor;
import dev.millrace.queue.QueueEntry;
import dev.millrace.spi.Source;
import dev.millrace.spi.Target;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Keeps the checkpoint's states in line with the articles: which tables to create, load, refresh or verify. */
public final class SyncPlanner {
    private final Source source;
    private final ChangeQueue queue;
    private final TargetConnection connection;
    private final TableRoutes routes;
    private final TargetSchemas targetSchemas;
    private final RepairWriter repairs;

    public SyncPlanner(
            Source source,
            ChangeQueue queue,
            TargetConnection connection,
            TableRoutes routes,
            TargetSchemas targetSchemas,
            RepairWriter repairs) {
        this.repairs = repairs;
        this.queue = queue;
        this.source = source;
        this.connection = connection;
        this.routes = routes;
        this.targetSchemas = targetSchemas;
    }

    /** Marks the tables whose article was edited, or that missed changes. It must come before any change is applied. */
    public void review() {
        Map<String, TableSyncState> changed = new HashMap<>();
        Map<TableRoute, TableSchema> redefined = new LinkedHashMap<>();
        Set<String> served = new HashSet<>();
        for (TableRoute route : routes.all()) {
            served.add(route.name());
            TableSyncState state = connection.states().get(route.name());
            TableSchema schema = source.schema(route.article().table()).orElse(null);
            if (state == null || schema == null) {
                continue;
            }
            boolean missed = !state.epoch().equals(route.epoch(schema));
            if (missed && state.phase() == SyncPhase.CHANGES_ONLY) {
                throw Code.CHECKPOINT_MISMATCH.exception(
                        "Table %s was not followed for a while, so the target may lack some changes."
                                .formatted(schema.name()),
                        "Repair the subscription, or choose again to follow changes only.");
            }
            if (missed || !state.definition().equals(route.definition(schema))) {
                // Where the target has rows of its own, one that the source lacks may be the only copy.
                SyncEvent event = !missed
                        ? SyncEvent.REDEFINED
                        : state.isRevisedBy(route.epoch(schema)) && repairs.ownsRows()
                                ? SyncEvent.SOURCE_REVISED
                                : SyncEvent.CHANGES_MISSED;
                changed.put(route.name(), state.after(event).under(route.definition(schema), route.epoch(schema)));
                redefined.put(route, schema);
            }
        }
        connection.states().forEach((table, state) -> {
            // Its changes pass it by from now on, which must show if its article comes back.
            if (!served.contains(table) && !state.epoch().isEmpty()) {
                changed.put(table, state.under(state.definition(), ""));
            }
        });
        commit(changed, redefined, true);
    }

    /** The routes that have no state yet, with the schemas that the source has for them. */
    public Map<TableRoute, TableSchema> newcomers() {
        Map<TableRoute, TableSchema> found = new LinkedHashMap<>();
        for (TableRoute route : routes.all()) {
            source.schema(route.article().table())
                    .filter(schema -> !connection.states().containsKey(route.name()))
                    .ifPresent(schema -> found.put(route, schema));
        }
        return found;
    }

    /** Creates what is absent, and marks each table to be loaded or, if it holds rows, verified. */
    public void adopt(Map<TableRoute, TableSchema> newcomers) {
        if (newcomers.isEmpty()) {
            return;
        }
        Map<String, TableSyncState> states = new HashMap<>();
        List<TableSchema> absent = new ArrayList<>();
        newcomers.forEach((route, schema) -> {
            route.forgetFit();
            Target.Presence presence = route.fit(schema).presence();
            TableSchema table = route.mapping(schema).target();
            if (presence == Target.Presence.ABSENT) {
                absent.add(table);
            }
            targetSchemas.note(route.name(), table);
            states.put(route.name(), TableSyncState.first(presence, route.definition(schema), route.epoch(schema)));
        });
        // Some targets cannot undo a create, so the states go first: after a crash we must know which tables are ours.
        targetSchemas.save();
        connection.write(transaction -> states.forEach(transaction::setState));
        if (!absent.isEmpty()) {
            connection.interceptor().beforeCreate(absent);
            connection.write(_ -> absent.forEach(connection.target()::create));
        }
        newcomers.forEach((route, schema) -> {
            if (route.fit(schema).presence() == Target.Presence.ABSENT) {
                route.forgetFit();
            }
        });
        connection.interceptor().afterCreate(absent);
    }

    /** Loads again the tables that were dropped behind our back. */
    public void recreateVanished() {
        connection.interceptor().beforeCreate(List.of());
        Map<TableRoute, TableSchema> vanished = new LinkedHashMap<>();
        for (TableRoute route : routes.all()) {
            TableSyncState state = connection.states().get(route.name());
            TableSchema schema = source.schema(route.article().table()).orElse(null);
            if (state != null && schema != null && isAbsent(route, schema)) {
                vanished.put(route, schema);
            }
        }
        adopt(vanished);
    }

    private boolean isAbsent(TableRoute route, TableSchema schema) {
        try {
            return route.inspect(schema).presence() == Target.Presence.ABSENT;
        } catch (ProblemException e) {
            if (e.code() != Code.TARGET_UNFIT) {
                throw e;
            }
            // A restructure that is still in the queue may be about to make it fit.
            return false;
        }
    }

    /** Marks the tables that the target says were restored or replaced. */
    public void verifyDisturbed() {
        Map<String, TableSyncState> changed = new HashMap<>();
        for (String table : connection.target().disturbedTables()) {
            String name = table.toLowerCase(Locale.ROOT);
            TableSyncState state = connection.states().get(name);
            if (state != null && state.phase() != SyncPhase.CHANGES_ONLY) {
                changed.put(name, state.after(SyncEvent.TARGET_REPLACED));
            }
        }
        commit(changed, Map.of(), true);
    }

    /**
     * Starts tables afresh, as the DBA chose.
     *
     * @param choice {@link SyncEvent#EMPTIED} for a reload
     * @param jumped whether the connection has passed over changes, among which there may be restructures
     */
    public void restart(SyncEvent choice, boolean jumped, List<TableRoute> chosen) {
        boolean reloads = choice == SyncEvent.EMPTIED;
        SyncEvent event = reloads ? SyncEvent.RESCUE_CHOSEN : choice;
        Map<TableRoute, TableSchema> all = new LinkedHashMap<>();
        chosen.forEach(route -> all.put(route, SourceSchemas.require(source, route)));
        if (jumped && !(reloads && repairs.reloadsByEmptying())) {
            refuseLosses(all);
        }
        // The states go first, so that a crash cannot leave a jump with tables that claim to be in step.
        Map<String, TableSyncState> states = new HashMap<>();
        all.forEach((route, schema) -> {
            TableSyncState state = connection.states().get(route.name());
            if (state != null) {
                states.put(route.name(), state.after(event).under(route.definition(schema), route.epoch(schema)));
            }
        });
        commit(states, jumped ? all : Map.of(), false);
        recreateVanished();
        adopt(newcomers());
        Map<TableRoute, TableSchema> emptied = new LinkedHashMap<>(all);
        emptied.keySet().retainAll(reloads ? emptiedByReload(chosen) : Set.of());
        connection.write(transaction -> {
            Set<TableRoute> spared = empty(emptied);
            for (TableRoute route : chosen) {
                TableSyncState state = connection.stateOf(route);
                TableSyncState next = state.after(
                        spared.contains(route) ? SyncEvent.PASS_ENDED : emptied.containsKey(route) ? choice : event);
                // A table that was just made is loaded, which is quicker than repairing it.
                boolean loads = state.phase().isLoad() && next.phase().extraRows() == SyncPhase.ExtraRows.DELETE;
                transaction.setState(route.name(), loads ? state : next);
            }
        });
    }

    /**
     * Those of the chosen tables that a reload empties. The rest are repaired in place, since emptying them would take
     * other rows along: the target's own, or those of a table that refers to them and is not emptied.
     */
    public Set<TableRoute> emptiedByReload(List<TableRoute> chosen) {
        Set<TableRoute> emptied = new HashSet<>(repairs.reloadsByEmptying() ? chosen : List.of());
        boolean shrunk = connection.isReadable() && !emptied.containsAll(routes.all());
        while (shrunk) {
            Set<String> names = emptied.stream().map(TableRoute::name).collect(Collectors.toSet());
            shrunk = emptied.removeIf(route ->
                    connection.readable().relations(route.wanted(SourceSchemas.require(source, route))).stream()
                            .anyMatch(relation -> relation.parent().equalsIgnoreCase(route.name())
                                    && !names.contains(relation.child().toLowerCase(Locale.ROOT))));
        }
        return emptied;
    }

    /** Truncates tables in the open transaction, and returns those that an interceptor spares. */
    private Set<TableRoute> empty(Map<TableRoute, TableSchema> tables) {
        List<Change> truncates = new ArrayList<>();
        Set<TableRoute> spared = new HashSet<>();
        tables.forEach((route, schema) -> {
            TableSchema table = route.mapping(schema).target();
            if (connection.interceptor().allowsSync(route, table)) {
                connection.interceptor().beforeEmptying(table);
                truncates.add(new Change.Truncate(table));
            } else {
                spared.add(route);
            }
        });
        if (!truncates.isEmpty()) {
            connection.target().apply(truncates);
        }
        return spared;
    }

    private void refuseLosses(Map<TableRoute, TableSchema> all) {
        Map<String, TableSchema> known = targetSchemas.read();
        all.forEach((route, schema) -> {
            TableSchema before = known.get(route.name());
            List<String> losses = before == null ? List.of() : SchemaDifference.losses(before, route.wanted(schema));
            if (!losses.isEmpty()) {
                throw Code.SCHEMA_CHANGED.exception(
                        "Table %s was restructured: %s.".formatted(schema.name(), String.join("; ", losses)),
                        "Approve the change, or reload the subscription.");
            }
        });
    }

    /** The table's schema before a restructure that is still queued, which an edit must not carry out unapproved. */
    private Optional<TableSchema> aheadOfRestructure(TableRoute route) {
        QueueCursor cursor = queue.cursorAfter(connection.position().lsn());
        for (QueueEntry entry = cursor.next(); entry != null; entry = cursor.next()) {
            if (entry instanceof QueueEntry.Changed(long _, Change.Alter(TableSchema before, TableSchema after), int _)
                    && routes.of(after).contains(route)
                    && !route.hasOutgrown(before)
                    && !route.hasOutgrown(after)) {
                return Optional.of(before);
            }
        }
        return Optional.empty();
    }

    private void commit(
            Map<String, TableSyncState> states, Map<TableRoute, TableSchema> redefined, boolean sparingEdits) {
        Map<String, TableSchema> known = redefined.isEmpty() ? Map.of() : targetSchemas.read();
        Map<TableRoute, Change.Alter> alters = new LinkedHashMap<>();
        redefined.forEach((route, schema) -> {
            TableSchema before = known.get(route.name());
            TableSchema after = route.wanted(schema);
            if (before != null && !SchemaDifference.losses(before, after).isEmpty()) {
                after = route.wanted(aheadOfRestructure(route).orElse(schema));
            }
            TableSyncState state = connection.states().get(route.name());
            if (state != null && state.ours() && before != null && !SchemaDifference.sameColumns(before, after)) {
                alters.put(route, new Change.Alter(before, after));
            }
        });
        if (sparingEdits) {
            alters.values().forEach(alter -> connection.interceptor().checkAlter(alter.before(), alter.table()));
        }
        if (!states.isEmpty() || !alters.isEmpty()) {
            connection.write(transaction -> {
                alters.forEach((route, alter) -> {
                    if (connection.interceptor().allowsAlter(route, alter.before(), alter.table())) {
                        connection.target().apply(List.of(alter));
                        targetSchemas.note(route.name(), alter.table());
                    }
                });
                states.forEach(transaction::setState);
            });
            targetSchemas.save();
        }
        for (TableRoute route : routes.all()) {
            if (redefined.containsKey(route) || states.containsKey(route.name())) {
                route.forgetFit();
                route.setLoadedKeys(null);
            }
        }
    }
}
