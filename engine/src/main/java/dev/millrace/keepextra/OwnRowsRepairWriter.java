package dev.millrace.keepextra;

import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.row.Changes;
import dev.millrace.apply.table.SyncPhase;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Row;
import dev.millrace.spi.Source;
import dev.millrace.sync.ForwardingRepairWriter;
import dev.millrace.sync.RepairWriter;
import dev.millrace.sync.RowDifference;
import dev.millrace.sync.TableDiffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Loads, compares and repairs around the target's own rows, and notes the keys of those that are the source's. */
final class OwnRowsRepairWriter extends ForwardingRepairWriter {
    private final TargetConnection connection;
    private final OwnRows ownRows;

    OwnRowsRepairWriter(RepairWriter inner, TargetConnection connection, OwnRows ownRows) {
        super(inner);
        this.connection = connection;
        this.ownRows = ownRows;
    }

    @Override
    public void load(TableRoute route, Source.Chunk chunk, List<Row> rows) {
        rows.forEach(ownRows::noteCopied);
        super.load(route, chunk, rows);
    }

    @Override
    public void repair(TableRoute route, Source.@Nullable Chunk chunk, List<RowDifference> differences) {
        boolean asked = connection.stateOf(route).phase().extraRows() == SyncPhase.ExtraRows.DELETE;
        for (RowDifference difference : faults(route, differences)) {
            switch (difference) {
                case RowDifference.Missing _ -> {}
                case RowDifference.Extra(Row row, boolean _) -> ownRows.noteGone(row);
                case RowDifference.Doubled(Row row, List<Row> _) -> throw OwnRows.doubled(row.schema());
                case RowDifference.Different(Row row, Row _) -> {
                    if (!asked && !ownRows.mayBeCopied(row)) {
                        throw Code.TARGET_DIFFERS
                                .exception(
                                        "The target's table %s has rows of its own under keys that the source uses too."
                                                .formatted(row.schema().name()),
                                        "Compare to see them, and how many. Give them other keys, or repair, which overwrites them with the source's.")
                                .inTable(route.name());
                    }
                }
            }
        }
        if (chunk != null) {
            // A row that was there already, and equal, is the source's from now on.
            TableDiffer.mapped(route, chunk).forEach(ownRows::noteCopied);
        }
        super.repair(route, chunk, differences);
    }

    @Override
    public void merge(TableRoute route, Source.Chunk chunk, Collection<Change> changes) {
        List<Change> allowed = new ArrayList<>();
        for (Change change : changes) {
            if (!(change instanceof Change.Delete(Row row))) {
                ownRows.noteCopied(Changes.rowsOf(change).getLast());
                allowed.add(change);
            } else if (ownRows.mayBeCopied(row)) {
                ownRows.noteGone(row);
                allowed.add(change);
            }
        }
        super.merge(route, chunk, allowed);
    }

    @Override
    public List<RowDifference> lasting(List<RowDifference> differences) {
        return super.lasting(differences).stream()
                .filter(each -> !(each instanceof RowDifference.Extra(Row row, boolean _)) || ownRows.mayBeCopied(row))
                .toList();
    }

    /** A table that shared another's commit would get no call of {@link #repair}. */
    @Override
    public boolean sharesCommits() {
        return false;
    }

    @Override
    public boolean reloadsByEmptying() {
        return false;
    }
}
