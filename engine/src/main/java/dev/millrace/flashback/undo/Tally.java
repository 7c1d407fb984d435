package dev.millrace.flashback.undo;

import dev.millrace.api.ChangeView;
import dev.millrace.api.Flashback;
import dev.millrace.api.Undo;
import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.change.Values;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Counts what an undo does and leaves, and keeps the first of each to be shown. */
final class Tally {
    private static final int CHANGES_OF_A_TABLE = 20;
    private static final int MAX_CHANGES = 200;
    private static final int MAX_LEFT = 10_000;

    private static final class Counts {
        long inserts;
        long updates;
        long deletes;
        long left;
    }

    private final Map<String, Counts> tables = new LinkedHashMap<>();
    private final List<ChangeView> changes = new ArrayList<>();
    private final List<Undo.Left> left = new ArrayList<>();
    private long total;

    void did(Change change) {
        Counts counts = countsOf(change.table().name());
        if (changes.size() < MAX_CHANGES && counts.inserts + counts.updates + counts.deletes < CHANGES_OF_A_TABLE) {
            changes.add(ChangeView.of(0, change));
        }
        counts.inserts += change instanceof Change.Insert ? 1 : 0;
        counts.updates += change instanceof Change.Update ? 1 : 0;
        counts.deletes += change instanceof Change.Delete ? 1 : 0;
        total++;
    }

    /** {@code column} is empty for the whole row. */
    void left(Row row, String column, String reason) {
        countsOf(row.schema().name()).left++;
        if (left.size() < MAX_LEFT) {
            left.add(new Undo.Left(row.schema().name(), Values.displayKey(row), column, reason));
        }
    }

    boolean isEmpty() {
        return total == 0;
    }

    Undo.Report report(Flashback.Moment after, Flashback.Moment to, List<Flashback.Span> applied, List<String> notes) {
        List<Undo.TableCounts> counted = new ArrayList<>();
        tables.forEach((table, counts) ->
                counted.add(new Undo.TableCounts(table, counts.inserts, counts.updates, counts.deletes, counts.left)));
        return new Undo.Report(
                after, to, List.copyOf(counted), List.copyOf(changes), List.copyOf(left), applied, notes);
    }

    private Counts countsOf(String table) {
        return tables.computeIfAbsent(table, _ -> new Counts());
    }
}
