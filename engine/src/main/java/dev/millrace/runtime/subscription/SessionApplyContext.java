package dev.millrace.runtime.subscription;

import dev.millrace.apply.BatchApplier;
import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.table.SyncEvent;
import dev.millrace.apply.table.SyncPhase;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableRoutes;
import dev.millrace.apply.table.TableSyncState;
import dev.millrace.conflict.ApplyContext;
import dev.millrace.spi.Checkpoint;
import dev.millrace.spi.ReadableTarget;
import dev.millrace.spi.Source;
import java.util.List;
import java.util.Optional;

/** The parts of a {@link SubscriptionSession} that its conflict handler uses. */
record SessionApplyContext(Source source, TargetConnection connection, TableRoutes routes, BatchApplier batches)
        implements ApplyContext {
    @Override
    public boolean isReadable() {
        return connection.isReadable();
    }

    @Override
    public ReadableTarget target() {
        return connection.readable();
    }

    @Override
    public Optional<Checkpoint> checkpoint() {
        return connection.target().checkpoint();
    }

    @Override
    public List<ApplyContext.Table> tables() {
        return routes.all().stream().flatMap(route -> tableOf(route).stream()).toList();
    }

    @Override
    public Optional<ApplyContext.Table> table(String name) {
        return routes.all().stream()
                .filter(route -> route.name().equals(name))
                .findFirst()
                .flatMap(this::tableOf);
    }

    @Override
    public long position() {
        return connection.position().lsn();
    }

    @Override
    public long serial() {
        return connection.serial();
    }

    @Override
    public void write(Runnable work) {
        connection.write(_ -> work.run());
    }

    @Override
    public void drainTo(long lsn) {
        batches.drainTo(lsn);
    }

    @Override
    public void verify(String table) {
        connection.signal(table, SyncEvent.DIFFERENCE_SUSPECTED);
    }

    @Override
    public boolean isRefreshing(String table) {
        TableSyncState state = connection.states().get(table);
        return state != null
                && state.phase() == SyncPhase.REFRESH
                && table(table).isPresent();
    }

    @Override
    public boolean isRepairing(String table) {
        TableSyncState state = connection.states().get(table);
        return state != null && state.phase().extraRows() == SyncPhase.ExtraRows.DELETE;
    }

    @Override
    public void refresh(String table) {
        connection.signal(table, SyncEvent.REDEFINED);
    }

    private Optional<ApplyContext.Table> tableOf(TableRoute route) {
        TableSyncState state = connection.states().get(route.name());
        return state == null
                ? Optional.empty()
                : source.schema(route.article().table())
                        .map(schema -> new ApplyContext.Table(
                                route.name(),
                                route.article(),
                                schema,
                                () -> route.mapping(schema),
                                state.phase().isLoad()));
    }
}
