package dev.millrace.sync;

import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.mapping.RowMapping;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.change.Values;
import dev.millrace.spi.ReadableTarget;
import dev.millrace.spi.Source;
import dev.millrace.spi.Target;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one mechanism behind load, compare and repair: it takes a stretch of one side, brings the target to the LSN at
 * which the source's rows are exact, and looks the same keys up on the other side. So rows in flight raise no alarm,
 * and the two sides need not sort alike.
 */
public final class TableDiffer {
    /** The differences in a stretch of the target, and the cursor after it, which is null at the end. */
    record Stretch(
            List<RowDifference> differences,
            int rows,
            @Nullable String next) {}

    private static final int MIN_ROWS_FOR_PROOF = 1000;
    private static final int ROWS_BY_VALUE = 50;

    private final Source source;
    private final TargetConnection connection;
    private final RepairWriter repairs;
    private final LongConsumer drainTo;

    /** {@code drainTo} brings the target up to an LSN. */
    public TableDiffer(Source source, TargetConnection connection, RepairWriter repairs, LongConsumer drainTo) {
        this.source = source;
        this.connection = connection;
        this.repairs = repairs;
        this.drainTo = drainTo;
    }

    RepairWriter repairs() {
        return repairs;
    }

    /** A chunk of the source, with the target brought up to it. */
    Source.Chunk read(TableRoute route, String cursor) {
        Source.Chunk chunk = source.read(route.article().table(), cursor);
        drainTo.accept(chunk.lsn());
        return chunk;
    }

    /** Runs work on a snapshot of a table that has no key, with the target brought up to it. */
    void readWhole(TableRoute route, Consumer<Source.Snapshot> work) {
        source.readWhole(route.article().table(), snapshot -> {
            drainTo.accept(snapshot.lsn());
            work.accept(snapshot);
        });
    }

    /** Counts how a table that has no key differs, without changing it. */
    void compareWhole(TableRoute route, DifferenceCounts counts, Consumer<Source.Chunk> progress) {
        String name = route.article().nameInTarget();
        readWhole(route, snapshot -> {
            Consumer<List<RowDifference>> note = differences -> counts.add(name, 0, repairs.faults(route, differences));
            if (route.fit(snapshot.schema()).presence() == Target.Presence.ABSENT) {
                counts.add(name, 0, List.of());
                snapshot.scan(chunk -> {
                    List<Row> rows = mapped(route, chunk);
                    counts.add(name, rows.size(), KeylessDiffer.missing(rows));
                });
                return;
            }
            KeylessDiffer sides = new KeylessDiffer(route, snapshot, connection.readable(), progress);
            if (sides.findExtras(rows -> note.accept(KeylessDiffer.extra(rows)))) {
                sides.findMissing((_, rows) -> note.accept(KeylessDiffer.missing(rows)));
            }
            counts.add(name, sides.rows(), List.of());
        });
    }

    /** The source's rows for some keys, with the target brought up to them. */
    public Source.Chunk find(TableRoute route, List<Row> keys) {
        Source.Chunk chunk = source.find(route.article().table(), keys);
        drainTo.accept(chunk.lsn());
        return chunk;
    }

    /** A table's first chunk if it is exact at the target's position, so that reading it applies nothing. */
    Source.@Nullable Chunk firstChunkAtPosition(TableRoute route) {
        try {
            Source.Chunk chunk = source.read(route.article().table(), "");
            return chunk.lsn() == connection.position().lsn() ? chunk : null;
        } catch (ProblemException toBeMetInItsOwnTurn) {
            return null;
        }
    }

    /** A chunk's rows as the target should have them. */
    public static List<Row> mapped(TableRoute route, Source.Chunk chunk) {
        RowMapping mapping = route.mapping(chunk.schema());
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
    List<RowDifference> differences(List<Row> all) {
        List<Row> rows = toCompareByValue(all);
        if (rows.isEmpty()) {
            return List.of();
        }
        Map<RowKey, List<Row>> found = HashMap.newHashMap(rows.size());
        for (Row row : connection.readable().find(rows.getFirst().schema(), rows)) {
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
        return repairs.lasting(differences);
    }

    /** A target's quick proof may share a fault with its load, so some rows are always compared by value. */
    private List<Row> toCompareByValue(List<Row> rows) {
        if (rows.size() < MIN_ROWS_FOR_PROOF) {
            return rows;
        }
        List<Row> unproven =
                connection.readable().unproven(rows.getFirst().schema(), rows.subList(ROWS_BY_VALUE, rows.size()));
        return Stream.concat(rows.stream().limit(ROWS_BY_VALUE), unproven.stream())
                .toList();
    }

    /** The rows in the next stretch of the target that should not be there. */
    Stretch extras(TableRoute route, TableSchema schema, String cursor) {
        TableSchema table = route.mapping(schema).target();
        long scannedAt = connection.position().lsn();
        ReadableTarget.Page page = connection.readable().scan(table, cursor);
        Source.Chunk chunk = find(route, page.rows());
        RowMapping mapping = route.mapping(chunk.schema());
        Map<RowKey, Boolean> passesFilter = HashMap.newHashMap(chunk.rows().size());
        chunk.rows().forEach(row -> passesFilter.put(RowKey.of(mapping.key(row)), mapping.map(row) != null));
        List<Row> suspects = page.rows().stream()
                .filter(row -> !passesFilter.getOrDefault(RowKey.of(row), false))
                .toList();
        if (connection.position().lsn() != scannedAt && !suspects.isEmpty()) {
            // Some were deleted by the changes just applied. No change has a blank key, and no look-up finds one.
            List<Row> keyed =
                    suspects.stream().filter(row -> !RowKey.isBlank(row)).toList();
            suspects = Stream.concat(
                            connection.readable().find(mapping.target(), keyed).stream(),
                            suspects.stream().filter(RowKey::isBlank))
                    .toList();
        }
        List<RowDifference> extras = suspects.stream()
                .<RowDifference>map(row -> new RowDifference.Extra(row, passesFilter.containsKey(RowKey.of(row))))
                .toList();
        return new Stretch(repairs.lasting(extras), page.rows().size(), page.next());
    }

    /** Whether the target, known to hold all of the source's rows, has no room for others. */
    boolean countsRuleOutExtras(TableRoute route, Source.Chunk last) {
        return switch (repairs.extraRowCheck(route)) {
            case NONE -> true;
            case SCAN -> false;
            case COUNT ->
                route.article().filter().isBlank()
                        && last.lsn() == connection.position().lsn()
                        && connection
                                        .readable()
                                        .count(route.mapping(last.schema()).target())
                                == last.total();
        };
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
