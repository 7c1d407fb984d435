package dev.millrace.replicate;

import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.replicate.TableMark.Phase;
import java.util.List;

/** What every pass comes to for an {@link EventTarget}: with nothing to compare against, it sends the whole table. */
final class Snapshots {
    private Snapshots() {}

    /** Commits one chunk with its cursor, and returns how many rows it sent. */
    static int send(Link link, Differ differ, Route route, TableMark mark, Source.Chunk chunk) {
        List<Row> rows = Differ.mapped(route, chunk);
        String next = chunk.next();
        link.write(transaction -> {
            if (mark.phase() != Phase.LOAD && mark.cursor().isEmpty()) {
                // Readers may hold rows that the source has lost or the filter now rejects, and we cannot name them.
                link.target()
                        .apply(List.of(new Change.Truncate(
                                route.mapping(chunk.schema()).target())));
            }
            differ.load(route, chunk, rows);
            transaction.mark(route.name(), next == null ? mark.starting(Phase.FOLLOW) : mark.at(false, next));
        });
        return rows.size();
    }
}
