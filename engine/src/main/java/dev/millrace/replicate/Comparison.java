package dev.millrace.replicate;

import dev.millrace.api.CompareReport;
import dev.millrace.api.Progress;
import dev.millrace.api.Target;
import dev.millrace.change.Row;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A compare under way. It writes nothing, and its {@link Bookmark} lets a later run take it up. */
final class Comparison {
    /** The tables that are done, where the next one stands, and all that was found so far. */
    record Bookmark(Set<String> finished, String table, boolean backward, String cursor, CompareReport soFar) {}

    private final Tally tally;
    private final Set<String> finished;
    private String table = "";
    private boolean backward;
    private String cursor = "";
    private long rowsBackward;

    Comparison() {
        tally = new Tally();
        finished = new HashSet<>();
    }

    Comparison(Bookmark bookmark) {
        tally = new Tally(bookmark.soFar());
        finished = new HashSet<>(bookmark.finished());
        table = bookmark.table();
        backward = bookmark.backward();
        cursor = bookmark.cursor();
    }

    Tally tally() {
        return tally;
    }

    Bookmark bookmark(CompareReport soFar) {
        return new Bookmark(Set.copyOf(finished), table, backward, cursor, soFar);
    }

    /** Compares one more stretch. Returns false once every table is done. */
    boolean step(Source source, List<Route> routes, Differ differ, Activity activity) {
        Optional<Route> next = routes.stream()
                .filter(route -> !finished.contains(route.name()))
                .findFirst();
        if (next.isEmpty()) {
            return false;
        }
        Route route = next.get();
        String name = route.article().nameInTarget();
        if (!route.name().equals(table)) {
            table = route.name();
            backward = false;
            cursor = "";
            rowsBackward = 0;
            tally.forget(name);
        }
        if (backward) {
            Differ.Stretch stretch = differ.extras(route, Schemas.require(source, route), cursor);
            tally.add(name, 0, differ.resender().unexplained(route, stretch.differences()));
            rowsBackward += stretch.rows();
            activity.show(new Progress(
                    Progress.Work.COMPARE,
                    name,
                    rowsBackward,
                    Math.max(rowsBackward, tally.of(name).rows())));
            if ("".equals(stretch.next())) {
                // The target has lost its place, so the extra rows so far would be counted again.
                table = "";
            } else {
                moveOn(stretch.next());
            }
        } else {
            forward(source, route, differ, activity);
        }
        return true;
    }

    private void forward(Source source, Route route, Differ differ, Activity activity) {
        String name = route.article().nameInTarget();
        Schemas.require(source, route);
        Source.Chunk chunk = differ.read(route, cursor);
        if (!cursor.isEmpty() && source.repeats(route.article().table(), cursor)) {
            tally.forget(name);
        }
        activity.show(
                new Progress(Progress.Work.COMPARE, name, chunk.done(), Math.max(chunk.done(), chunk.estimate())));
        List<Row> rows = Differ.mapped(route, chunk);
        boolean absent = route.fit(chunk.schema()).presence() == Target.Presence.ABSENT;
        tally.add(
                name,
                rows.size(),
                absent
                        ? rows.stream()
                                .<RowDifference>map(RowDifference.Missing::new)
                                .toList()
                        : differ.resender().unexplained(route, differ.differences(rows)));
        tally.noteUnjudged(name, differ.resender().footprint(route).unjudged());
        // A missing row may since have left the source, so only a table with none missing is judged by its count.
        if (chunk.next() == null
                && !absent
                && !(tally.of(name).missing() == 0 && differ.countsRuleOutExtras(route, chunk))) {
            backward = true;
            cursor = "";
        } else {
            moveOn(chunk.next());
        }
    }

    private void moveOn(@Nullable String next) {
        if (next == null) {
            finished.add(table);
        } else {
            cursor = next;
        }
    }
}
