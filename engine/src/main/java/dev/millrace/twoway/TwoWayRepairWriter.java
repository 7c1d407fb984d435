package dev.millrace.twoway;

import dev.millrace.apply.row.RowId;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.change.Row;
import dev.millrace.spi.Source;
import dev.millrace.sync.ForwardingRepairWriter;
import dev.millrace.sync.RepairWriter;
import dev.millrace.sync.RowDifference;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Repairs a branch, whose rows may rightly differ for a while, and whose every write must be known for an echo. */
final class TwoWayRepairWriter extends ForwardingRepairWriter {
    private final TwoWaySession session;

    TwoWayRepairWriter(RepairWriter writer, TwoWaySession session) {
        super(writer);
        this.session = session;
    }

    @Override
    public void load(TableRoute route, Source.Chunk chunk, List<Row> rows) {
        if (!session.isInward(route.name())) {
            super.load(route, chunk, rows);
        }
    }

    @Override
    public void repair(TableRoute route, Source.@Nullable Chunk chunk, List<RowDifference> differences) {
        if (session.claimsRowsOf(differences) && !session.refreshesCopy(route.name())) {
            if (!session.isInward(route.name())) {
                announce(route, chunk, differences);
            }
            session.repair(differences);
        } else {
            super.repair(route, chunk, differences);
        }
    }

    @Override
    public List<RowDifference> lasting(List<RowDifference> differences) {
        if (!session.claimsRowsOf(differences)) {
            return differences;
        }
        List<RowDifference> faults = session.faults(differences);
        Set<RowId> underWay = faults.isEmpty() ? Set.of() : session.underWay(RowDifference.editsOf(faults));
        return faults.stream()
                .filter(each -> !underWay.contains(each.edits().getFirst().rowId()))
                .toList();
    }

    @Override
    public ExtraRowCheck extraRowCheck(TableRoute route) {
        return ExtraRowCheck.SCAN;
    }

    @Override
    public boolean ownsRows() {
        return false;
    }
}
