package dev.millrace.runtime.monitor;

import dev.millrace.api.LoadProgress;
import dev.millrace.api.TableStatus;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Adds up the progress of the tables that one subscription has been loading or repairing since it was last in step. */
final class LoadTracker {
    private static final double NEARLY_DONE = 0.99;

    private final Set<String> involved = new HashSet<>();

    /** Null if no table is being written. One whose size is not known yet counts as an average one. */
    synchronized @Nullable LoadProgress of(List<TableStatus> all) {
        List<String> pending = all.stream()
                .filter(LoadTracker::isPending)
                .map(TableStatus::table)
                .toList();
        if (pending.isEmpty()) {
            involved.clear();
            return null;
        }
        involved.addAll(pending);
        List<TableStatus> tables =
                all.stream().filter(table -> involved.contains(table.table())).toList();
        double usual = tables.stream()
                .mapToLong(LoadTracker::size)
                .filter(size -> size > 0)
                .average()
                .orElse(1);
        double done = 0;
        double total = 0;
        for (TableStatus table : tables) {
            double size = size(table) > 0 || !isPending(table) ? Math.max(1, size(table)) : usual;
            total += size;
            done += isPending(table) ? Math.min((double) table.done(), size) : size;
        }
        return new LoadProgress(tables.size() - pending.size(), tables.size(), Math.min(NEARLY_DONE, done / total));
    }

    private static long size(TableStatus table) {
        Long rows = table.rows();
        return table.total() > 0 || rows == null ? table.total() : rows;
    }

    private static boolean isPending(TableStatus table) {
        return table.state() == TableStatus.State.LOADING || table.state() == TableStatus.State.REPAIRING;
    }
}
