package dev.millrace.sync;

import dev.millrace.apply.ApplyProgress;
import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.row.Changes;
import dev.millrace.apply.table.LoadedKeys;
import dev.millrace.apply.table.SyncEvent;
import dev.millrace.apply.table.SyncPhase;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableSyncState;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.spi.Source;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The pass for a target that can be read back. It looks the source's rows up in the target and writes those that
 * differ, and then goes through the target's rows for those that should not be there.
 */
final class DifferencePass implements SyncPass {
    private final Source source;
    private final TargetConnection connection;
    private final TableDiffer differ;
    private final RepairWriter repairs;
    private final ApplyProgress progress;
    private final TableLoader loader;
    private long targetRowsScanned;

    /** A table whose only chunk the target holds already. */
    private record EqualTable(TableRoute route, Source.Chunk chunk, int rows) {}

    DifferencePass(Source source, TargetConnection connection, TableDiffer differ, ApplyProgress progress) {
        this.source = source;
        this.connection = connection;
        this.differ = differ;
        this.progress = progress;
        repairs = differ.repairs();
        loader = new TableLoader(source, connection, differ, progress);
    }

    @Override
    public void step(TableRoute route, Stream<TableRoute> others, DifferenceCounts counts) {
        TableSyncState state = connection.stateOf(route);
        if (state.scanningTarget()) {
            scanTarget(route, state, counts);
            return;
        }
        Source.Chunk chunk = differ.read(route, state.cursor());
        if (!connection.stateOf(route).equals(state)) {
            return;
        }
        if (state.phase() == SyncPhase.EMPTY) {
            route.setLoadedKeys(new LoadedKeys());
        } else if (source.repeats(route.article().table(), state.cursor())) {
            route.setLoadedKeys(null);
        }
        if (state.phase().isLoad() && route.loadedKeys() != null) {
            loader.load(route, chunk, others);
        } else {
            compareChunk(route, state, chunk, others, counts);
        }
    }

    private void compareChunk(
            TableRoute route,
            TableSyncState state,
            Source.Chunk chunk,
            Stream<TableRoute> others,
            DifferenceCounts counts) {
        SyncPass.show(progress, route, state, chunk.done(), chunk.estimate());
        List<Row> rows = TableDiffer.mapped(route, chunk);
        List<RowDifference> differences = differ.differences(rows);
        List<RowDifference> faults = repairs.faults(route, differences);
        boolean fixes = state.phase().fixesDifferences();
        if (!fixes && !faults.isEmpty()) {
            throw differs(route, connection, chunk.schema());
        }
        List<EqualTable> equal = differences.isEmpty() && state.cursor().isEmpty() && chunk.next() == null
                ? equalTables(others.iterator(), state.phase())
                : List.of();
        connection.write(transaction -> {
            repairs.repair(route, chunk, fixes ? differences : List.of());
            transaction.setState(route.name(), loader.stateAfter(route, chunk));
            equal.forEach(table ->
                    transaction.setState(table.route().name(), loader.stateAfter(table.route(), table.chunk())));
        });
        counts.add(route.article().nameInTarget(), rows.size(), faults);
        equal.forEach(table -> counts.add(table.route().article().nameInTarget(), table.rows(), List.of()));
        progress.wrote(faults.size());
    }

    /** The next tables in this phase, for as long as they are small and equal. */
    private List<EqualTable> equalTables(Iterator<TableRoute> others, SyncPhase phase) {
        List<EqualTable> equal = new ArrayList<>();
        SharedCommit commit = new SharedCommit();
        while (repairs.sharesCommits() && commit.hasRoom() && others.hasNext()) {
            TableRoute route = others.next();
            TableSyncState state = connection.stateOf(route);
            EqualTable table = state.phase() == phase && state.cursor().isEmpty() && !state.scanningTarget()
                    ? ifEqual(route)
                    : null;
            if (table == null) {
                break;
            }
            equal.add(table);
            commit.add(route, table.chunk().rows());
        }
        return equal;
    }

    private @Nullable EqualTable ifEqual(TableRoute route) {
        Source.Chunk chunk = differ.firstChunkAtPosition(route);
        if (chunk == null || chunk.next() != null) {
            return null;
        }
        try {
            List<Row> rows = TableDiffer.mapped(route, chunk);
            return differ.differences(rows).isEmpty() ? new EqualTable(route, chunk, rows.size()) : null;
        } catch (ProblemException failure) {
            if (!Changes.isBlamedFor(failure.problem())) {
                throw failure;
            }
            // It is met again in the table's own turn.
            return null;
        }
    }

    private void scanTarget(TableRoute route, TableSyncState state, DifferenceCounts counts) {
        TableSchema schema = source.schema(route.article().table()).orElseThrow();
        TableDiffer.Stretch stretch = differ.extras(route, schema, state.cursor());
        if (!connection.stateOf(route).equals(state)) {
            return;
        }
        targetRowsScanned = stretch.rows() + (state.cursor().isEmpty() ? 0 : targetRowsScanned);
        SyncPass.show(progress, route, state, targetRowsScanned, 0);
        SyncPhase.ExtraRows rule = state.phase().extraRows();
        List<RowDifference> unwanted = stretch.differences().stream()
                .filter(extra -> deletes(rule, extra))
                .toList();
        List<RowDifference> faults = repairs.faults(route, unwanted);
        if (rule != SyncPhase.ExtraRows.DELETE_FILTERED
                && faults.size() < repairs.faults(route, stretch.differences()).size()) {
            throw differs(route, connection, schema);
        }
        String next = stretch.next();
        connection.write(transaction -> {
            repairs.repair(route, null, unwanted);
            transaction.setState(
                    route.name(), next == null ? state.after(SyncEvent.PASS_ENDED) : state.afterChunk(true, next));
        });
        counts.add(route.article().nameInTarget(), 0, faults);
        progress.wrote(faults.size());
    }

    private static boolean deletes(SyncPhase.ExtraRows rule, RowDifference extra) {
        return switch (rule) {
            case DELETE -> true;
            case DELETE_FILTERED, DELETE_FILTERED_OR_STOP ->
                extra instanceof RowDifference.Extra(Row _, boolean disowned) && disowned;
            case STOP, UNCHECKED -> false;
        };
    }

    /** A pass stops at the first difference, so all that it can tell is how many rows are at stake. */
    static ProblemException differs(TableRoute route, TargetConnection connection, TableSchema schema) {
        long rows = connection.readable().count(route.mapping(schema).target());
        return Code.TARGET_DIFFERS
                .exception(
                        "The target's table %s holds rows that differ from the source's. Rows in it: %,d."
                                .formatted(route.article().nameInTarget(), rows),
                        "Compare first: that counts the rows which a repair or reload would delete. If another program wrote them,"
                                + " keep the target's own rows (mirror --keep-extra), or follow changes only.")
                .inTable(route.name());
    }
}
