package dev.millrace.sync;

import dev.millrace.apply.ApplyProgress;
import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.table.SyncEvent;
import dev.millrace.apply.table.SyncPhase;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableSyncState;
import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.spi.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The pass for a table that has no key. A change to one of several equal rows cannot be merged into a partial copy, so
 * the table's changes are skipped until one commit has made all of it equal to a snapshot.
 */
record KeylessPass(TargetConnection connection, TableDiffer differ, ApplyProgress progress) implements SyncPass {
    /** Each delete may read the whole table, so more of them cost more than loading it again. */
    private static final int MAX_DELETES = 100;

    @Override
    public void step(TableRoute route, Stream<TableRoute> others, DifferenceCounts counts) {
        TableSyncState state = connection.stateOf(route);
        differ.readWhole(route, snapshot -> {
            if (connection.stateOf(route).equals(state)) {
                counts.forget(route.article().nameInTarget());
                Attempt attempt = new Attempt(route, state, snapshot, counts);
                connection.write(transaction -> {
                    attempt.run();
                    transaction.setState(route.name(), state.after(SyncEvent.PASS_ENDED));
                });

                progress.wrote(attempt.written);
            }
        });
    }

    private final class Attempt {
        private final TableRoute route;
        private final TableSyncState state;
        private final Source.Snapshot snapshot;
        private final TableSchema table;
        private final DifferenceCounts counts;
        private long written;

        Attempt(TableRoute route, TableSyncState state, Source.Snapshot snapshot, DifferenceCounts counts) {
            this.counts = counts;
            this.route = route;
            this.state = state;
            this.snapshot = snapshot;
            table = route.mapping(snapshot.schema()).target();
        }

        void run() {

            if (!connection.isReadable()) {
                rewrite(!state.phase().isLoad());
                counts.addResent(route.article().nameInTarget(), written);
                return;
            }
            if (state.phase().isLoad() && connection.readable().count(table) == 0) {
                rewrite(false);
            } else {
                repair();
            }
            if (state.ours()) {
                connection.target().finishLoad(table);
            }
        }

        private void repair() {
            List<Change> deletes = new ArrayList<>();
            KeylessDiffer sides = new KeylessDiffer(route, snapshot, connection.readable(), this::show);
            boolean differs = sides.findExtras(extras -> {
                SyncPhase.ExtraRows rule = state.phase().extraRows();
                boolean stops = rule == SyncPhase.ExtraRows.STOP || rule == SyncPhase.ExtraRows.DELETE_FILTERED_OR_STOP;
                note(KeylessDiffer.extra(extras), stops);
                extras.stream()
                        .limit(MAX_DELETES + 1L - deletes.size())
                        .forEach(row -> deletes.add(new Change.Delete(row)));
            });
            counts.add(route.article().nameInTarget(), sides.rows(), List.of());
            if (!differs) {
                return;
            }
            boolean fixes = state.phase().fixesDifferences();
            boolean singly = deletes.size() <= MAX_DELETES;
            if (fixes && singly && !deletes.isEmpty()) {
                connection.target().apply(deletes);
                written += deletes.size();
            }
            sides.findMissing((chunk, missing) -> {
                note(KeylessDiffer.missing(missing), !fixes);
                if (fixes && singly) {
                    load(chunk, missing);
                }
            });
            if (fixes && !singly) {
                rewrite(true);
            }
        }

        private void note(List<RowDifference> differences, boolean stops) {
            List<RowDifference> faults = differ.repairs().faults(route, differences);
            if (stops && !faults.isEmpty()) {
                throw DifferencePass.differs(route, connection, snapshot.schema());
            }
            counts.add(route.article().nameInTarget(), 0, faults);
        }

        private void rewrite(boolean emptyFirst) {
            if (emptyFirst) {
                connection.target().apply(List.of(new Change.Truncate(table)));
            }
            snapshot.scan(chunk -> {
                show(chunk);
                load(chunk, TableDiffer.mapped(route, chunk));
            });
        }

        private void load(Source.Chunk chunk, List<Row> rows) {
            if (!rows.isEmpty()) {
                differ.repairs().load(route, chunk, rows);
                written += rows.size();
            }
        }

        private void show(Source.Chunk chunk) {
            SyncPass.show(progress, route, state, chunk.done(), chunk.estimate());
        }
    }
}
