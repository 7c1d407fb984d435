package dev.millrace.api;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a compare or a repair found. The counts are exact, while the list of differences ends at {@link #MAX_LISTED}.
 *
 * @param resent whether the target cannot be read, so that a repair sent every row again and compared none
 * @param drained false if changes were waiting that could not be applied, which then show as differences
 * @param unjudged by table, what extensions have changed and a compare therefore passes over, such as "extra rows"
 * @param leftOut the subscription's tables that it did not cover, since others were chosen or they are held
 * @param inward the tables that only flow from a branch, whose repair writes at the source and deletes nothing
 */
public record CompareReport(
        String subscription,
        Instant time,
        boolean repaired,
        boolean resent,
        boolean drained,
        List<TableCounts> tables,
        List<Difference> differences,
        Map<String, String> unjudged,
        List<String> leftOut,
        List<String> inward) {
    public static final int MAX_LISTED = 10_000;

    public CompareReport(
            String subscription,
            Instant time,
            boolean repaired,
            boolean resent,
            boolean drained,
            List<TableCounts> tables,
            List<Difference> differences,
            Map<String, String> unjudged,
            @Nullable List<String> leftOut,
            @Nullable List<String> inward) {
        this.inward = inward == null ? List.of() : List.copyOf(inward);
        this.subscription = subscription;
        this.time = time;
        this.repaired = repaired;
        this.resent = resent;
        this.drained = drained;
        this.tables = tables;
        this.differences = differences;
        this.unjudged = unjudged;
        this.leftOut = leftOut == null ? List.of() : List.copyOf(leftOut);
    }

    public record TableCounts(String table, long rows, long missing, long extra, long different) {
        public long differenceCount() {
            return missing + extra + different;
        }
    }

    /** One row that is not as it should be. In each cell, before is the target's value and after is the source's. */
    public record Difference(Kind kind, String table, String key, List<CellView> cells) {}

    public enum Kind {
        MISSING,
        EXTRA,
        DIFFERENT
    }

    public long differenceCount() {
        return sum(TableCounts::differenceCount);
    }

    /** The counts of all its tables together, under an empty name. */
    public TableCounts total() {
        return new TableCounts(
                "",
                sum(TableCounts::rows),
                sum(TableCounts::missing),
                sum(TableCounts::extra),
                sum(TableCounts::different));
    }

    /** A sentence that says what a repair would write or, in a repair's own report, what it wrote. */
    public String repairSummary() {
        Set<String> flowingIn = Set.copyOf(inward);
        ToLongFunction<ToLongFunction<TableCounts>> outward =
                count -> sum(table -> flowingIn.contains(table.table()) ? 0 : count.applyAsLong(table));
        long sentIn = differenceCount() - outward.applyAsLong(TableCounts::differenceCount);
        return (repaired
                                ? "The repair added %,d, changed %,d and deleted %,d rows in the target."
                                : "A repair would add %,d, change %,d and delete %,d rows in the target.")
                        .formatted(
                                outward.applyAsLong(TableCounts::missing),
                                outward.applyAsLong(TableCounts::different),
                                outward.applyAsLong(TableCounts::extra))
                + (sentIn == 0
                        ? ""
                        : " Rows of the branch that %s to the source: %,d."
                                .formatted(repaired ? "it sent" : "it would send", sentIn));
    }

    public CompareReport inScope(List<String> others, List<String> flowingIn) {
        return new CompareReport(
                subscription, time, repaired, resent, drained, tables, differences, unjudged, others, flowingIn);
    }

    private long sum(ToLongFunction<TableCounts> count) {
        return tables.stream().mapToLong(count).sum();
    }
}
