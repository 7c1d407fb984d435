package dev.millrace.sync;

import dev.millrace.apply.table.TableRoute;
import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.spi.Source;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Passes everything to another writer, so that a feature overrides only what it changes. */
public abstract class ForwardingRepairWriter implements RepairWriter {
    private final RepairWriter inner;

    protected ForwardingRepairWriter(RepairWriter inner) {
        this.inner = inner;
    }

    @Override
    public void load(TableRoute route, Source.Chunk chunk, List<Row> rows) {
        inner.load(route, chunk, rows);
    }

    @Override
    public void repair(TableRoute route, Source.@Nullable Chunk chunk, List<RowDifference> differences) {
        inner.repair(route, chunk, differences);
    }

    @Override
    public void merge(TableRoute route, Source.Chunk chunk, Collection<Change> changes) {
        inner.merge(route, chunk, changes);
    }

    @Override
    public void announce(TableRoute route, Source.@Nullable Chunk chunk, List<RowDifference> differences) {
        inner.announce(route, chunk, differences);
    }

    @Override
    public List<RowDifference> lasting(List<RowDifference> differences) {
        return inner.lasting(differences);
    }

    @Override
    public List<RowDifference> faults(TableRoute route, List<RowDifference> differences) {
        return inner.faults(route, differences);
    }

    @Override
    public String unjudged(TableRoute route) {
        return inner.unjudged(route);
    }

    @Override
    public ExtraRowCheck extraRowCheck(TableRoute route) {
        return inner.extraRowCheck(route);
    }

    @Override
    public boolean sharesCommits() {
        return inner.sharesCommits();
    }

    @Override
    public boolean ownsRows() {
        return inner.ownsRows();
    }

    @Override
    public boolean reloadsByEmptying() {
        return ownsRows() && inner.reloadsByEmptying();
    }
}
