package dev.millrace.hold;

import com.carrotsearch.hppc.LongHashSet;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.queue.QueueCursor;
import dev.millrace.queue.QueueEntry;
import dev.millrace.sync.ForwardingRepairWriter;
import dev.millrace.sync.RepairWriter;
import dev.millrace.sync.RowDifference;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Tells the pass that follows a release which of the target's extra rows the source is known to have removed during the
 * hold. The pass deletes those, and stops at any other, which may be someone's only copy.
 */
final class RemovedRows extends ForwardingRepairWriter {
    private static final class Keys {
        final LongHashSet removed = new LongHashSet();
        boolean all;
    }

    private final ChangeQueue queue;
    private final TableHolds holds;
    private final TargetTables target;
    private final Map<String, Keys> byTable = new HashMap<>();

    RemovedRows(RepairWriter inner, ChangeQueue queue, TableHolds holds, TargetTables target) {
        super(inner);
        this.queue = queue;
        this.holds = holds;
        this.target = target;
    }

    @Override
    public List<RowDifference> lasting(List<RowDifference> differences) {
        List<RowDifference> lasting = super.lasting(differences);
        return holds.all().isEmpty()
                ? lasting
                : lasting.stream()
                        .map(each -> each instanceof RowDifference.Extra(Row row, boolean _) && wasRemoved(row)
                                ? new RowDifference.Extra(row, true)
                                : each)
                        .toList();
    }

    private boolean wasRemoved(Row row) {
        HeldTable table = holds.get(row.schema().name().toLowerCase(Locale.ROOT));
        if (table == null || table.waits()) {
            return false;
        }
        Keys keys = byTable.computeIfAbsent(table.name(), _ -> read(table));
        return keys.all || keys.removed.contains(RowKey.of(row).hash64());
    }

    private Keys read(HeldTable table) {
        TableRoute route = target.route(table.name());
        Keys keys = new Keys();
        QueueCursor cursor =
                queue.cursorAfter(Math.max(table.afterLsn(), queue.oldest().lsn()));
        for (QueueEntry entry = cursor.next(); entry != null && !keys.all; entry = cursor.next()) {
            if (entry instanceof QueueEntry.Changed(long _, Change change, int _)
                    && change.table().name().equalsIgnoreCase(route.article().table())) {
                switch (change) {
                    case Change.Insert _ -> {}
                    case Change.Update(Row before, Row _) -> note(keys, route, before);
                    case Change.Delete(Row before) -> note(keys, route, before);
                    case Change.Truncate _ -> keys.all = true;
                    // Under another key, no row of the target can be matched with a change.
                    case Change.Alter(TableSchema before, TableSchema after) ->
                        keys.all = !before.keyNames().equals(after.keyNames());
                }
            }
        }
        return keys;
    }

    private static void note(Keys keys, TableRoute route, Row row) {
        keys.removed.add(RowKey.of(route.hasOutgrown(row.schema()) ? row : route.unnarrowed(row))
                .hash64());
    }
}
