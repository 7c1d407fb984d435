package dev.millrace.replicate;

import dev.millrace.api.EventTarget;
import dev.millrace.api.Progress;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.replicate.TableMark.Phase;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs the passes that the checkpoint's marks call for, a stretch at a time, each committed with its cursor. */
final class Passes {
    private static final long LOAD_BYTES_PER_COMMIT = 256L << 20;

    // Each commit stores the marks of all tables, so a commit for each of thousands would take quadratic time.
    private static final int MOST_TABLES_PER_COMMIT = 100;
    private static final long SMALL_LOAD_BYTES = 8L << 20;

    private final Source source;
    private final Link link;
    private final Routes routes;
    private final Differ differ;
    private final Extensions extensions;
    private final Activity activity;
    // A table that a foreign key holds back may go in once the others have.
    private final Map<String, ProblemException> refused = new LinkedHashMap<>();
    private long rowsBackward;
    private boolean loadsSingly;

    /** A table whose only chunk the target holds already. */
    private record Equal(Route route, Source.Chunk chunk, int rows) {}

    /** What one transaction of a load has taken so far. */
    private static final class Batch {
        final List<Route> routes = new ArrayList<>();
        long rows;
        long bytes;
    }

    Passes(Source source, Link link, Routes routes, Differ differ, Extensions extensions, Activity activity) {
        this.extensions = extensions;
        this.source = source;
        this.link = link;
        this.routes = routes;
        this.differ = differ;
        this.activity = activity;
    }

    boolean pending() {
        return routes.all().stream().anyMatch(this::needsPass);
    }

    /** Whether every table has been met and follows the queue. A pass may be due, and yet be waiting for the source. */
    boolean allFollow() {
        return routes.all().stream()
                .map(route -> link.marks().get(route.name()))
                .allMatch(mark -> mark != null && !mark.needsPass() && !mark.patchy());
    }

    /** Takes the next pass one commit further, and adds what it mended to the tally. */
    void step(Tally tally) {
        Route route = routes.all().stream()
                .filter(each -> needsPass(each) && !refused.containsKey(each.name()))
                .findFirst()
                .orElseThrow(() -> refused.values().iterator().next());
        TableMark mark = markOf(route);
        if (mark.phase() != Phase.VERIFY && extensions.mustAskToResync(route)) {
            TableSchema table = route.mapping(Schemas.require(source, route)).target();
            link.write(transaction -> {
                if (!extensions.allowsResync(route, table)) {
                    transaction.mark(route.name(), mark.starting(Phase.FOLLOW));
                }
            });
            return;
        }
        try {
            if (mark.backward()) {
                backward(route, mark, tally);
            } else {
                forward(route, mark, tally);
            }
        } catch (ProblemException failure) {
            if (failure instanceof ClashException || !Changes.isBlamedFor(failure.problem())) {
                throw failure;
            }
            refused.put(route.name(), failure);
            return;
        }
        if (markOf(route).backward() != mark.backward() || !needsPass(route)) {
            refused.clear();
            rowsBackward = 0;
        }
        if (!needsPass(route)) {
            extensions.resynced(route);
        }
    }

    private void forward(Route route, TableMark mark, Tally tally) {
        Source.Chunk chunk = differ.read(route, mark.cursor());
        if (!markOf(route).equals(mark)) {
            return;
        }
        if (link.target() instanceof EventTarget) {
            show(route, mark, chunk.done(), chunk.estimate());
            int sent = Snapshots.send(link, differ, route, mark, chunk);
            tally.addResent(route.article().nameInTarget(), sent);
            activity.wrote(sent);
            return;
        }
        if (isFreshLoad(mark)) {
            route.setLoadedKeys(new LoadedKeys());
        } else if (source.repeats(route.article().table(), mark.cursor())) {
            route.setLoadedKeys(null);
        }
        if (mark.phase() == Phase.LOAD && route.loadedKeys() != null) {
            load(route, chunk);
            return;
        }
        show(route, mark, chunk.done(), chunk.estimate());
        List<Row> rows = Differ.mapped(route, chunk);
        List<RowDifference> differences = differ.differences(rows);
        List<RowDifference> faults = differ.resender().unexplained(route, differences);
        if (mark.phase() == Phase.VERIFY && !faults.isEmpty()) {
            throw differs(route);
        }
        List<Equal> others = differences.isEmpty() && mark.cursor().isEmpty() && chunk.next() == null
                ? equalOthers(route, mark.phase())
                : List.of();
        link.write(transaction -> {
            differ.mend(route, chunk, mark.phase() == Phase.VERIFY ? faults : differences);
            transaction.mark(route.name(), after(route, mark, chunk));
            others.forEach(other ->
                    transaction.mark(other.route().name(), after(other.route(), markOf(other.route()), other.chunk())));
        });
        tally.add(route.article().nameInTarget(), rows.size(), faults);
        others.forEach(other -> tally.add(other.route().article().nameInTarget(), other.rows(), List.of()));
        activity.wrote(faults.size());
    }

    /** The next tables in this phase, for as long as they are small and equal. Their marks can share a commit. */
    private List<Equal> equalOthers(Route first, Phase phase) {
        List<Equal> equal = new ArrayList<>();
        long bytes = 0;
        for (Route route : routes.all()) {
            if (route == first || !needsPass(route) || refused.containsKey(route.name())) {
                continue;
            }
            TableMark mark = markOf(route);
            boolean joins =
                    mark.phase() == phase && mark.cursor().isEmpty() && !mark.backward() && !extensions.areActive();
            if (!joins || equal.size() >= MOST_TABLES_PER_COMMIT || bytes >= SMALL_LOAD_BYTES) {
                break;
            }
            Equal table = ifEqual(route);
            if (table == null) {
                break;
            }
            equal.add(table);
            bytes += bytesOf(table.chunk().rows());
        }
        return equal;
    }

    private @Nullable Equal ifEqual(Route route) {
        Source.Chunk chunk = firstChunkAtPosition(route);
        if (chunk == null || chunk.next() != null) {
            return null;
        }
        try {
            List<Row> rows = Differ.mapped(route, chunk);
            return differ.differences(rows).isEmpty() ? new Equal(route, chunk, rows.size()) : null;
        } catch (ProblemException failure) {
            if (!Changes.isBlamedFor(failure.problem())) {
                throw failure;
            }
            // It is met again in the table's own turn.
            return null;
        }
    }

    /** Takes a load one commit further. Where that ends it soon, further tables share the commit. */
    private void load(Route route, Source.Chunk first) {
        Batch batch = new Batch();
        try {
            link.write(transaction -> {
                if (stream(route, first, batch, transaction)) {
                    loadOthers(batch, transaction);
                }
            });
        } catch (ProblemException failure) {
            if (batch.routes.size() < 2 || failure.code().effect() == Code.Effect.PASSES) {
                throw failure;
            }
            // One at a time, the table at fault shows itself, and those ahead of it go in.
            loadsSingly = true;
            return;
        }
        activity.wrote(batch.rows);
        batch.routes.stream().filter(each -> !needsPass(each)).forEach(each -> each.setLoadedKeys(null));
    }

    private void loadOthers(Batch batch, Link.Transaction transaction) {
        for (Route route : routes.all()) {
            if (loadsSingly
                    || extensions.areActive()
                    || batch.routes.size() == MOST_TABLES_PER_COMMIT
                    || batch.bytes > SMALL_LOAD_BYTES
                    || link.isBehind()) {
                return;
            }
            if (needsPass(route)
                    && isFreshLoad(markOf(route))
                    && !batch.routes.contains(route)
                    && !refused.containsKey(route.name())) {
                Source.Chunk chunk = firstChunkAtPosition(route);
                if (chunk == null) {
                    // A source whose every read has an LSN of its own would be read twice for each table.
                    loadsSingly = batch.routes.size() == 1;
                    return;
                }
                route.setLoadedKeys(new LoadedKeys());
                if (!stream(route, chunk, batch, transaction)) {
                    return;
                }
            }
        }
    }

    private Source.@Nullable Chunk firstChunkAtPosition(Route route) {
        try {
            Source.Chunk chunk = source.read(route.article().table(), "");
            return chunk.lsn() == link.position().lsn() ? chunk : null;
        } catch (ProblemException toBeMetInItsOwnTurn) {
            return null;
        }
    }

    /** Streams a table's chunks for as long as the source stands still. Returns whether it reached the end. */
    private boolean stream(Route route, Source.Chunk first, Batch batch, Link.Transaction transaction) {
        String table = route.article().table();
        TableMark mark = markOf(route);
        batch.routes.add(route);
        Source.Chunk chunk = first;
        while (true) {
            show(route, mark, chunk.done(), chunk.estimate());
            List<Row> rows = Differ.mapped(route, chunk);
            batch.rows += rows.size();
            batch.bytes += put(route, chunk, rows, Objects.requireNonNull(route.loadedKeys()));
            String cursor = chunk.next();
            if (cursor == null || batch.bytes >= LOAD_BYTES_PER_COMMIT || link.isBehind()) {
                break;
            }
            Source.Chunk next = source.read(table, cursor);
            if (next.lsn() != chunk.lsn() || source.repeats(table, cursor)) {
                break;
            }
            chunk = next;
        }
        transaction.mark(route.name(), after(route, mark, chunk));
        return chunk.next() == null;
    }

    private static boolean isFreshLoad(TableMark mark) {
        return mark.phase() == Phase.LOAD && mark.cursor().isEmpty();
    }

    private long put(Route route, Source.Chunk chunk, List<Row> rows, LoadedKeys loaded) {
        List<Row> fresh = rows;
        if (!loaded.isEmpty()) {
            differ.mend(
                    route,
                    chunk,
                    differ.differences(
                            rows.stream().filter(loaded::mayBeInTarget).toList()));
            fresh = rows.stream().filter(row -> !loaded.mayBeInTarget(row)).toList();
        }
        if (!fresh.isEmpty()) {
            differ.load(route, chunk, fresh);
        }
        return bytesOf(rows);
    }

    private static long bytesOf(List<Row> rows) {
        return rows.stream().mapToLong(row -> row.bytes().length).sum();
    }

    /** The mark once a chunk is in. */
    private TableMark after(Route route, TableMark mark, Source.Chunk chunk) {
        String next = chunk.next();
        if (next != null) {
            return mark.at(false, next);
        }
        if (mark.ours()) {
            link.target().finishLoad(route.mapping(chunk.schema()).target());
        }
        boolean done = mark.phase() == Phase.LOAD || differ.countsRuleOutExtras(route, chunk);
        return done ? mark.starting(Phase.FOLLOW) : mark.at(true, "");
    }

    private void backward(Route route, TableMark mark, Tally tally) {
        Optional<TableSchema> schema = source.schema(route.article().table());
        Differ.Stretch stretch = differ.extras(route, schema.orElseThrow(), mark.cursor());
        if (!markOf(route).equals(mark)) {
            return;
        }
        rowsBackward += stretch.rows();
        show(route, mark, rowsBackward, 0);
        List<RowDifference> unwanted = stretch.differences().stream()
                .filter(extra -> mark.phase() == Phase.REPAIR
                        || (mark.phase() != Phase.VERIFY
                                && extra instanceof RowDifference.Extra(Row _, boolean filteredOut)
                                && filteredOut))
                .toList();
        List<RowDifference> faults = differ.resender().unexplained(route, unwanted);
        if (faults.size()
                        < differ.resender()
                                .unexplained(route, stretch.differences())
                                .size()
                && mark.phase() != Phase.REFRESH) {
            throw differs(route);
        }
        String next = stretch.next();
        link.write(transaction -> {
            differ.mend(route, null, unwanted);
            transaction.mark(route.name(), next == null ? mark.starting(Phase.FOLLOW) : mark.at(true, next));
        });
        tally.add(route.article().nameInTarget(), 0, faults);
        activity.wrote(faults.size());
    }

    private void show(Route route, TableMark mark, long done, long total) {
        Progress.Work work = switch (mark.phase()) {
            case VERIFY -> Progress.Work.COMPARE;
            case REPAIR, RESCUE -> Progress.Work.REPAIR;
            case LOAD, REFRESH, CATCH_UP, FOLLOW, CHANGES_ONLY -> Progress.Work.LOAD;
        };
        activity.show(new Progress(work, route.article().nameInTarget(), done, Math.max(done, total)));
    }

    private boolean needsPass(Route route) {
        TableMark mark = link.marks().get(route.name());
        return mark != null
                && mark.needsPass()
                && source.schema(route.article().table()).isPresent();
    }

    private TableMark markOf(Route route) {
        return Objects.requireNonNull(link.marks().get(route.name()));
    }

    private static ProblemException differs(Route route) {
        return Code.TARGET_DIFFERS.exception(
                "The target's table %s holds rows that differ from the source's."
                        .formatted(route.article().nameInTarget()),
                "Compare to see them. Then repair, reload, or follow changes only.");
    }
}
