package dev.millrace.replicate;

import dev.millrace.api.EventTarget;
import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.Values;
import dev.millrace.replicate.extension.Footprint;
import dev.millrace.replicate.extension.Footprint.Trace;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What load, compare and repair come to where there are extensions. No row is written around them: each one that
 * differs from the source's is offered to them again. And a difference that they are known to have made is no fault.
 */
final class Resender {
    private final Link link;
    private final Extensions extensions;
    private final Outlet outlet;

    Resender(Link link, Extensions extensions) {
        this.link = link;
        this.extensions = extensions;
        outlet = extensions.outlet();
    }

    boolean isNeeded() {
        return extensions.areActive();
    }

    Footprint footprint(Route route) {
        return extensions.footprint(route.article().nameInTarget());
    }

    /** The differences that extensions did not make. */
    List<RowDifference> unexplained(Route route, List<RowDifference> differences) {
        Footprint footprint = footprint(route);
        return footprint.equals(Footprint.NONE)
                ? differences
                : differences.stream()
                        .filter(difference -> !explains(footprint, difference))
                        .toList();
    }

    /** Sends the rows of a first load, or a snapshot's. */
    void load(Route route, Source.Chunk chunk, List<Row> rows) {
        Function<Row, Row> whole = wholeRows(route, chunk);
        for (Row row : rows) {
            for (Change change : offered(route, new Change.Insert(row), chunk.lsn(), whole)) {
                Row now = Changes.rowsOf(change).getLast();
                if (link.target() instanceof EventTarget
                        || (isIn(route, now) && !footprint(route).has(Trace.ADDED))) {
                    outlet.load(now);
                } else {
                    outlet.add(change, Leniency.ALL);
                }
            }
        }
        outlet.flush();
    }

    /** Sends changes that stand for the source's rows as they are in a chunk, whatever the target has. */
    void merge(Route route, Source.Chunk chunk, Collection<Change> changes) {
        Function<Row, Row> whole = wholeRows(route, chunk);
        changes.forEach(
                change -> offered(route, change, chunk.lsn(), whole).forEach(each -> outlet.add(each, Leniency.ALL)));
        outlet.flush();
    }

    /** Lets the extensions see rows that are about to be written as they are. */
    void show(Route route, Source.@Nullable Chunk chunk, List<RowDifference> differences) {
        Function<Row, Row> whole = wholeRows(route, chunk);
        differences.forEach(difference ->
                offered(route, changeFor(difference), link.position().lsn(), whole));
        outlet.flush();
    }

    void mend(Route route, Source.@Nullable Chunk chunk, List<RowDifference> differences) {
        Function<Row, Row> whole = wholeRows(route, chunk);
        long lsn = link.position().lsn();
        for (RowDifference difference : differences) {
            switch (difference) {
                case RowDifference.Missing(Row row) ->
                    offered(route, new Change.Insert(row), lsn, whole)
                            .forEach(change -> outlet.add(change, Leniency.ALL));
                case RowDifference.Different(Row row, Row _) -> rewrite(route, row, lsn, whole);
                case RowDifference.Doubled(Row row, List<Row> _) -> rewrite(route, row, lsn, whole);
                case RowDifference.Extra(Row row, boolean _) -> remove(route, row);
            }
        }
        outlet.flush();
    }

    /** Offers the deletion of a row that the source lacks. Among rows of an extension's own, ours cannot be told. */
    private void remove(Route route, Row row) {
        if (!footprint(route).has(Trace.ADDED)
                && extensions.offer(
                                route, new Change.Delete(row), link.position().lsn(), true, _ -> row)
                        != null) {
            outlet.purge(row);
        }
    }

    private void rewrite(Route route, Row row, long lsn, Function<Row, Row> whole) {
        List<Change> outcome = extensions.offer(route, new Change.Update(row, row), lsn, true, _ -> whole.apply(row));
        if (outcome == null) {
            return;
        }
        if (!footprint(route).has(Trace.ADDED)
                && outcome.stream()
                        .noneMatch(change -> isIn(route, Changes.rowsOf(change).getLast()))) {
            // The row belongs elsewhere by now, or nowhere.
            outlet.purge(row);
        }
        outcome.forEach(change -> outlet.add(change, Leniency.ALL));
    }

    private List<Change> offered(Route route, Change change, long lsn, Function<Row, Row> whole) {
        return Objects.requireNonNullElse(
                extensions.offer(
                        route,
                        change,
                        lsn,
                        true,
                        _ -> whole.apply(Changes.rowsOf(change).getLast())),
                List.of());
    }

    /** Finds, for a mapped row, the one with the columns that the target lacks. Few extensions ever ask. */
    private static Function<Row, Row> wholeRows(Route route, Source.@Nullable Chunk chunk) {
        Map<RowKey, Row> byKey = new HashMap<>();
        return mapped -> {
            if (chunk != null && byKey.isEmpty()) {
                chunk.rows()
                        .forEach(row -> byKey.put(
                                RowKey.of(route.mapping(chunk.schema()).key(row)), row));
            }
            Row found = byKey.get(RowKey.of(mapped));
            return found == null ? mapped : route.unnarrowed(found);
        };
    }

    private static Change changeFor(RowDifference difference) {
        return switch (difference) {
            case RowDifference.Missing(Row row) -> new Change.Insert(row);
            case RowDifference.Different(Row row, Row _) -> new Change.Update(row, row);
            case RowDifference.Doubled(Row row, List<Row> _) -> new Change.Update(row, row);
            case RowDifference.Extra(Row row, boolean _) -> new Change.Delete(row);
        };
    }

    private static boolean isIn(Route route, Row row) {
        return row.schema().name().equalsIgnoreCase(route.name());
    }

    private static boolean explains(Footprint footprint, RowDifference difference) {
        return switch (difference) {
            case RowDifference.Missing _ -> footprint.has(Trace.OMITTED);
            case RowDifference.Extra _ -> footprint.has(Trace.KEPT) || footprint.has(Trace.ADDED);
            case RowDifference.Doubled _ -> footprint.has(Trace.ADDED);
            case RowDifference.Different(Row row, Row copy) ->
                footprint.has(Trace.ALTERED)
                        || IntStream.range(0, row.schema().columns().size())
                                .allMatch(i ->
                                        footprint.rewrote(row.schema().column(i).name())
                                                || Values.same(row, i, copy, i));
        };
    }
}
