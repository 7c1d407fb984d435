package dev.millrace.sync;

import dev.millrace.apply.ApplyProgress;
import dev.millrace.apply.ChangeInterceptor;
import dev.millrace.apply.ClashException;
import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.row.Changes;
import dev.millrace.apply.table.SourceSchemas;
import dev.millrace.apply.table.SyncEvent;
import dev.millrace.apply.table.SyncPhase;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableRoutes;
import dev.millrace.apply.table.TableSyncState;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.spi.Source;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Runs the passes that the tables' states call for, a stretch at a time, each committed with its cursor. */
public final class TableSync {
    private final Source source;
    private final TargetConnection connection;
    private final TableRoutes routes;
    private final SyncPass pass;
    private final SyncPass keylessPass;
    // A table that a foreign key holds back may go in once the others have.
    private final Map<String, ProblemException> refused = new LinkedHashMap<>();

    public TableSync(
            Source source,
            TargetConnection connection,
            TableRoutes routes,
            TableDiffer differ,
            ApplyProgress progress) {
        this.source = source;
        this.connection = connection;
        this.routes = routes;
        keylessPass = new KeylessPass(connection, differ, progress);
        pass = connection.isReadable()
                ? new DifferencePass(source, connection, differ, progress)
                : new SnapshotPass(connection, differ, progress);
    }

    public boolean pending() {
        return routes.all().stream().anyMatch(this::isDue);
    }

    /** Whether every table has been met and follows the queue. A pass may be needed, and yet be waiting for the source. */
    public boolean allFollow() {
        return routes.all().stream()
                .map(route -> connection.states().get(route.name()))
                .allMatch(state -> state != null && !state.phase().needsPass() && !state.incompleteRows());
    }

    /** Takes the next pass one commit further, and adds what it repaired to the counts. */
    public void step(DifferenceCounts counts) {
        // A repair that the DBA asked for goes ahead of a pass that may stop the subscription.
        TableRoute route = due().filter(
                        each -> connection.stateOf(each).phase().extraRows() == SyncPhase.ExtraRows.DELETE)
                .findFirst()
                .or(() -> due().findFirst())
                .orElseThrow(() -> refused.values().iterator().next());
        TableSyncState state = connection.stateOf(route);
        ChangeInterceptor interceptor = connection.interceptor();
        if (state.phase().fixesDifferences() && interceptor.vetsSync(route)) {
            TableSchema table =
                    route.mapping(SourceSchemas.require(source, route)).target();
            connection.write(transaction -> {
                if (!interceptor.allowsSync(route, table)) {
                    transaction.setState(route.name(), state.after(SyncEvent.PASS_ENDED));
                }
            });
            return;
        }
        try {
            (route.isKeyless() ? keylessPass : pass)
                    .step(route, due().filter(other -> !other.equals(route) && !other.isKeyless()), counts);
        } catch (ProblemException failure) {
            if (failure instanceof ClashException || !Changes.isBlamedFor(failure.problem())) {
                throw failure;
            }
            refused.put(route.name(), failure);
            return;
        }
        if (connection.stateOf(route).scanningTarget() != state.scanningTarget() || !isDue(route)) {
            refused.clear();
        }
        if (!isDue(route)) {
            interceptor.afterSync(route);
        }
    }

    private Stream<TableRoute> due() {
        return routes.all().stream().filter(route -> isDue(route) && !refused.containsKey(route.name()));
    }

    private boolean isDue(TableRoute route) {
        TableSyncState state = connection.states().get(route.name());
        return state != null
                && state.phase().needsPass()
                && source.schema(route.article().table()).isPresent();
    }
}
