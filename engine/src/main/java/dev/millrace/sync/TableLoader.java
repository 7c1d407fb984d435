package dev.millrace.sync;

import dev.millrace.apply.ApplyProgress;
import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.table.LoadedKeys;
import dev.millrace.apply.table.SyncEvent;
import dev.millrace.apply.table.SyncPhase;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableSyncState;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.spi.Source;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Fills empty tables without looking their keys up, many chunks and many small tables to a commit. */
final class TableLoader {
    private static final long MAX_BYTES_PER_COMMIT = 256L << 20;

    private final Source source;
    private final TargetConnection connection;
    private final TableDiffer differ;
    private final ApplyProgress progress;
    private boolean loadsSingly;

    TableLoader(Source source, TargetConnection connection, TableDiffer differ, ApplyProgress progress) {
        this.source = source;
        this.connection = connection;
        this.differ = differ;
        this.progress = progress;
    }

    /** Takes a load one commit further. Where that ends it soon, other tables share the commit. */
    void load(TableRoute route, Source.Chunk first, Stream<TableRoute> others) {
        SharedCommit commit = new SharedCommit();
        try {
            connection.write(transaction -> {
                if (stream(route, first, commit, transaction)) {
                    loadOthers(
                            others.filter(other -> connection.stateOf(other).phase() == SyncPhase.EMPTY)
                                    .iterator(),
                            commit,
                            transaction);
                }
            });
        } catch (ProblemException failure) {
            if (commit.tables().size() < 2 || failure.code().effect() == Code.Effect.PASSES) {
                throw failure;
            }
            // One at a time, the table at fault shows itself, and those ahead of it go in.
            loadsSingly = true;
            return;
        }
        progress.wrote(commit.rows());
        for (TableRoute table : commit.tables()) {
            long rows = Objects.requireNonNull(table.loadedKeys()).count(commit.rows(table));
            if (!connection.stateOf(table).phase().needsPass()) {
                progress.loaded(table.article().nameInTarget(), rows);
                table.setLoadedKeys(null);
            }
        }
    }

    /** A table's state once a chunk of the source is in. The last chunk also gives a table of ours its key. */
    TableSyncState stateAfter(TableRoute route, Source.Chunk chunk) {
        TableSyncState state = connection.stateOf(route);
        String next = chunk.next();
        if (next != null) {
            return state.afterChunk(false, next);
        }
        if (state.ours()) {
            connection.target().finishLoad(route.mapping(chunk.schema()).target());
        }
        boolean done =
                state.phase().extraRows() == SyncPhase.ExtraRows.UNCHECKED || differ.countsRuleOutExtras(route, chunk);
        return done ? state.after(SyncEvent.PASS_ENDED) : state.afterChunk(true, "");
    }

    private void loadOthers(
            Iterator<TableRoute> others, SharedCommit commit, TargetConnection.Transaction transaction) {
        while (!loadsSingly
                && differ.repairs().sharesCommits()
                && commit.hasRoom()
                && !connection.isBehind()
                && others.hasNext()) {
            TableRoute route = others.next();
            Source.Chunk chunk = differ.firstChunkAtPosition(route);
            if (chunk == null) {
                // A source whose every read has an LSN of its own would be read twice for each table.
                loadsSingly = commit.tables().size() == 1;
                return;
            }
            route.setLoadedKeys(new LoadedKeys());
            if (!stream(route, chunk, commit, transaction)) {
                return;
            }
        }
    }

    /** Streams a table's chunks for as long as the source stands still. Returns whether it reached the end. */
    private boolean stream(
            TableRoute route, Source.Chunk first, SharedCommit commit, TargetConnection.Transaction transaction) {
        String table = route.article().table();
        TableSyncState state = connection.stateOf(route);
        // It has taken part even if its first rows cannot be mapped.
        commit.add(route, List.of());
        Source.Chunk chunk = first;
        while (true) {
            SyncPass.show(progress, route, state, chunk.done(), chunk.estimate());
            List<Row> rows = TableDiffer.mapped(route, chunk);
            write(route, chunk, rows, Objects.requireNonNull(route.loadedKeys()));
            commit.add(route, rows);
            if (commit.rows(route) == rows.size()) {
                route.setSample(TruncationProbe.spread(rows));
            }
            String cursor = chunk.next();
            if (cursor == null || commit.bytes() >= MAX_BYTES_PER_COMMIT || connection.isBehind()) {
                break;
            }
            Source.Chunk next = source.read(table, cursor);
            if (next.lsn() != chunk.lsn() || source.repeats(table, cursor)) {
                break;
            }
            chunk = next;
        }
        transaction.setState(route.name(), stateAfter(route, chunk));
        return chunk.next() == null;
    }

    private void write(TableRoute route, Source.Chunk chunk, List<Row> rows, LoadedKeys loaded) {
        List<Row> fresh = rows;
        if (!loaded.isEmpty()) {
            differ.repairs()
                    .repair(
                            route,
                            chunk,
                            differ.differences(
                                    rows.stream().filter(loaded::mayBeInTarget).toList()));
            fresh = rows.stream().filter(row -> !loaded.mayBeInTarget(row)).toList();
        }
        if (!fresh.isEmpty()) {
            differ.repairs().load(route, chunk, fresh);
        }
    }
}
