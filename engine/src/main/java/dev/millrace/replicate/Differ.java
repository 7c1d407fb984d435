package dev.millrace.replicate;

import dev.millrace.api.Target;
import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.change.Values;
import dev.millrace.replicate.conflict.RowEdit;
import dev.millrace.replicate.conflict.Spot;
import dev.millrace.replicate.extension.Footprint;
import dev.millrace.replicate.mapping.Mapping;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one mechanism behind load, compare and repair: it takes a stretch of one side, brings the target to the LSN at
 * which the source's rows are exact, and looks the same keys up on the other side. So rows in flight raise no alarm,
 * and the two sides need not sort alike.
 */
final class Differ {
    /** The differences in a stretch of the target, and the cursor after it, which is null at the end. */
    record Stretch(
            List<RowDifference> differences,
            int rows,
            @Nullable String next) {}

    private final Source source;
    private final Link link;
    private final Resender resender;
    private final LongConsumer drainTo;

    Differ(Source source, Link link, Resender resender, LongConsumer drainTo) {
        this.resender = resender;
        this.source = source;
        this.link = link;
        this.drainTo = drainTo;
    }

    Resender resender() {
        return resender;
    }

    /** A chunk of the source, with the target brought up to it. */
    Source.Chunk read(Route route, String cursor) {
        Source.Chunk chunk = source.read(route.article().table(), cursor);
        drainTo.accept(chunk.lsn());
        return chunk;
    }

    /** The source's rows for some keys, with the target brought up to them. */
    Source.Chunk find(Route route, List<Row> keys) {
        Source.Chunk chunk = source.find(route.article().table(), keys);
        drainTo.accept(chunk.lsn());
        return chunk;
    }

    /** A chunk's rows as the target should have them. */
    static List<Row> mapped(Route route, Source.Chunk chunk) {
        Mapping mapping = route.mapping(chunk.schema());
        List<Row> rows = new ArrayList<>(chunk.rows().size());
        for (Row row : chunk.rows()) {
            Row mapped = mapping.map(row);
            if (mapped != null) {
                rows.add(mapped);
            }
        }
        return rows;
    }

    /** How the target differs from these mapped rows. */
    List<RowDifference> differences(List<Row> rows) {
        if (rows.isEmpty()) {
            return List.of();
        }
        Map<RowKey, List<Row>> found = HashMap.newHashMap(rows.size());
        for (Row row : link.target().find(rows.getFirst().schema(), rows)) {
            found.merge(
                    RowKey.of(row),
                    List.of(row),
                    (some, more) -> Stream.concat(some.stream(), more.stream()).toList());
        }
        List<RowDifference> differences = new ArrayList<>();
        for (Row row : rows) {
            List<Row> copies = found.get(RowKey.of(row));
            if (copies == null) {
                differences.add(new RowDifference.Missing(row));
            } else if (copies.size() > 1) {
                differences.add(new RowDifference.Doubled(row, copies));
            } else if (!same(row, copies.getFirst())) {
                differences.add(new RowDifference.Different(row, copies.getFirst()));
            }
        }
        return lasting(differences);
    }

    /** The rows in the next stretch of the target that should not be there. */
    Stretch extras(Route route, TableSchema schema, String cursor) {
        TableSchema shape = route.mapping(schema).target();
        long scannedAt = link.position().lsn();
        Target.Page page = link.target().scan(shape, cursor);
        Source.Chunk chunk = find(route, page.rows());
        Mapping mapping = route.mapping(chunk.schema());
        Map<RowKey, Boolean> passesFilter = HashMap.newHashMap(chunk.rows().size());
        chunk.rows().forEach(row -> passesFilter.put(RowKey.of(mapping.key(row)), mapping.map(row) != null));
        List<Row> suspects = page.rows().stream()
                .filter(row -> !passesFilter.getOrDefault(RowKey.of(row), false))
                .toList();
        if (link.position().lsn() != scannedAt && !suspects.isEmpty()) {
            // Some were deleted by the changes just applied. No change has a blank key, and no look-up finds one.
            List<Row> keyed =
                    suspects.stream().filter(row -> !RowKey.isBlank(row)).toList();
            suspects = Stream.concat(
                            link.target().find(mapping.target(), keyed).stream(),
                            suspects.stream().filter(RowKey::isBlank))
                    .toList();
        }
        List<RowDifference> extras = suspects.stream()
                .<RowDifference>map(row -> new RowDifference.Extra(row, passesFilter.containsKey(RowKey.of(row))))
                .toList();
        return new Stretch(lasting(extras), page.rows().size(), page.next());
    }

    /** Whether the target, known to hold all of the source's rows, has no room for others. */
    boolean countsRuleOutExtras(Route route, Source.Chunk last) {
        Footprint footprint = resender.footprint(route);
        if (footprint.has(Footprint.Trace.ADDED)) {
            // Among an extension's own rows, those that should not be there cannot be told.
            return true;
        }
        return route.article().filter().isBlank()
                && !footprint.has(Footprint.Trace.OMITTED)
                && !link.referee().isTwoWay()
                && last.lsn() == link.position().lsn()
                && link.target().count(route.mapping(last.schema()).target()) == last.total();
    }

    /** Writes the differences away, inside the caller's transaction. {@code chunk} has the source's rows among them. */
    void mend(Route route, Source.@Nullable Chunk chunk, List<RowDifference> differences) {
        if (!resender.isNeeded()) {
            write(differences);
        } else if (link.referee().isTwoWay()) {
            resender.show(route, chunk, differences);
            write(differences);
        } else {
            List<RowDifference> faults = resender.unexplained(route, differences);
            if (areOverseen(faults)) {
                link.referee().mend(editsOf(faults));
            }
            resender.mend(route, chunk, differences);
        }
    }

    /** Adds rows of a chunk whose keys the target is known to lack. */
    void load(Route route, Source.Chunk chunk, List<Row> rows) {
        if (resender.isNeeded()) {
            resender.load(route, chunk, rows);
        } else {
            link.target().load(rows);
        }
    }

    private void write(List<RowDifference> differences) {
        if (areOverseen(differences)) {
            link.referee().mend(editsOf(differences));
            if (link.referee().isTwoWay()) {
                return;
            }
        }
        List<Row> unwanted = new ArrayList<>();
        List<Change> changes = new ArrayList<>();
        for (RowDifference difference : differences) {
            switch (difference) {
                case RowDifference.Missing(Row row) -> changes.add(new Change.Insert(row));
                case RowDifference.Different(Row row, Row _) -> changes.add(new Change.Update(row, row));
                case RowDifference.Doubled(Row row, List<Row> _) -> {
                    unwanted.add(row);
                    changes.add(new Change.Insert(row));
                }
                case RowDifference.Extra(Row row, boolean _) -> unwanted.add(row);
            }
        }
        if (!unwanted.isEmpty()) {
            link.target().purge(unwanted);
        }
        if (!changes.isEmpty()) {
            link.target().apply(changes);
        }
    }

    /** Leaves out the rows that differ only because an edit is on its way back from the target. */
    private List<RowDifference> lasting(List<RowDifference> differences) {
        if (!link.referee().isTwoWay() || !areOverseen(differences)) {
            return differences;
        }
        Set<Spot> underWay = link.referee().underWay(editsOf(differences));
        return differences.stream()
                .filter(each -> !underWay.contains(each.edits().getFirst().spot()))
                .toList();
    }

    private boolean areOverseen(List<RowDifference> differences) {
        return !differences.isEmpty()
                && link.referee()
                        .oversees(
                                differences.getFirst().edits().getFirst().key().schema());
    }

    private static List<RowEdit> editsOf(List<RowDifference> differences) {
        return differences.stream().flatMap(each -> each.edits().stream()).toList();
    }

    private static boolean same(Row row, Row copy) {
        for (int i = 0; i < row.schema().columns().size(); i++) {
            if (!Values.same(row, i, copy, i)) {
                return false;
            }
        }
        return true;
    }
}
