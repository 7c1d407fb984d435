package dev.millrace.sync;

import dev.millrace.api.CellView;
import dev.millrace.api.CompareReport;
import dev.millrace.change.Row;
import dev.millrace.change.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Counts what a compare or a repair finds, and keeps the first differences to show. */
public final class DifferenceCounts {
    private static final long MAX_CHARACTERS = 8L << 20;

    private final Map<String, CompareReport.TableCounts> tables = new LinkedHashMap<>();
    private final List<CompareReport.Difference> listed = new ArrayList<>();
    private final Map<String, String> unjudged = new TreeMap<>();
    private int maxListed = CompareReport.MAX_LISTED;
    private long characters;
    private boolean resent;

    public DifferenceCounts() {}

    /** Counts that list nothing, for passes whose differences nobody asked to see. */
    public static DifferenceCounts counting() {
        DifferenceCounts differenceCounts = new DifferenceCounts();
        differenceCounts.maxListed = 0;
        return differenceCounts;
    }

    /** Goes on from what an interrupted compare had found. */
    DifferenceCounts(CompareReport soFar) {
        soFar.tables().forEach(counts -> tables.put(counts.table(), counts));
        soFar.differences().forEach(this::list);
        unjudged.putAll(soFar.unjudged());
    }

    void add(String table, long rows, List<RowDifference> differences) {
        CompareReport.TableCounts old = of(table);
        long missing = old.missing();
        long extra = old.extra();
        long different = old.different();
        for (RowDifference difference : differences) {
            switch (difference) {
                case RowDifference.Missing(Row row) -> {
                    missing++;
                    list(CompareReport.Kind.MISSING, table, row, null, row);
                }
                case RowDifference.Different(Row row, Row copy) -> {
                    different++;
                    list(CompareReport.Kind.DIFFERENT, table, row, copy, row);
                }
                case RowDifference.Doubled(Row row, List<Row> copies) -> {
                    extra += copies.size() - 1;
                    copies.stream().skip(1).forEach(copy -> list(CompareReport.Kind.EXTRA, table, row, copy, row));
                }
                case RowDifference.Extra(Row copy, boolean _) -> {
                    extra++;
                    list(CompareReport.Kind.EXTRA, table, copy, copy, null);
                }
            }
        }
        tables.put(table, new CompareReport.TableCounts(table, old.rows() + rows, missing, extra, different));
    }

    /** Notes what is not judged of a table, unless that is nothing. */
    void noteUnjudged(String table, String what) {
        if (!what.isEmpty()) {
            unjudged.put(table, what);
        }
    }

    /** Counts rows that were sent again without a look at the target. */
    void addResent(String table, long rows) {
        resent = true;
        add(table, rows, List.of());
    }

    CompareReport.TableCounts of(String table) {
        return tables.getOrDefault(table, new CompareReport.TableCounts(table, 0, 0, 0, 0));
    }

    public boolean hasDifferences() {
        return !listed.isEmpty();
    }

    /** Forgets what the passes of other tables found meanwhile. */
    public void retain(TableChoice chosen) {
        tables.keySet().removeIf(table -> !chosen.includes(table.toLowerCase(Locale.ROOT)));
        listed.removeIf(difference -> !tables.containsKey(difference.table()));
    }

    /** Counts a table that no pass has counted, as one that was loaded and had nothing to repair. */
    public void cover(String table, long rows) {
        tables.putIfAbsent(table, new CompareReport.TableCounts(table, rows, 0, 0, 0));
    }

    /** Forgets a table whose pass starts over. */
    void forget(String table) {
        tables.remove(table);
        listed.removeIf(difference -> difference.table().equals(table));
    }

    public CompareReport report(String subscription, Instant time, boolean repaired, boolean drained) {
        return new CompareReport(
                subscription,
                time,
                repaired,
                resent,
                drained,
                List.copyOf(tables.values()),
                List.copyOf(listed),
                new TreeMap<>(unjudged),
                List.of(),
                List.of());
    }

    private void list(CompareReport.Kind kind, String table, Row key, @Nullable Row inTarget, @Nullable Row inSource) {
        if (listed.size() < maxListed) {
            // Past the budget, rows are listed by key alone, so that large memos cannot fill the heap.
            List<CellView> cells = characters < MAX_CHARACTERS ? CellView.of(inTarget, inSource) : List.of();
            list(new CompareReport.Difference(kind, table, Values.displayKey(key), cells));
        }
    }

    private void list(CompareReport.Difference difference) {
        listed.add(difference);
        for (CellView cell : difference.cells()) {
            characters += 32L
                    + String.valueOf(cell.before()).length()
                    + String.valueOf(cell.after()).length();
        }
    }
}
