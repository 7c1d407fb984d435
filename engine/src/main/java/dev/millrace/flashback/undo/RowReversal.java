package dev.millrace.flashback.undo;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.TableSchema;
import dev.millrace.change.Values;
import dev.millrace.types.PostgresTypes;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out, cell by cell, what one table's rows become. Their earlier images may have other columns than it has now. */
final class RowReversal {
    /** A cell that stays as it is. */
    record LeftCell(String column, String reason) {}

    /** A row with the cells that could be put back. */
    record Reverted(Row row, boolean differs, List<LeftCell> left) {}

    private final TableSchema table;
    // For each earlier schema, where it has each of today's columns, or -1.
    private final IdentityHashMap<TableSchema, int[]> places = new IdentityHashMap<>();

    RowReversal(TableSchema table) {
        this.table = table;
    }

    /** A row of today's schema with an image's key, or null if the table can no longer hold that. */
    @Nullable
    Row keyOf(Row image) {
        return reshaped(image, true);
    }

    /** An image in today's schema, with new columns empty. Null if a value no longer fits. */
    @Nullable
    Row whole(Row image) {
        return reshaped(image, false);
    }

    /** Whether a row still has all the values of an image. */
    boolean isAs(Row present, Row image) {
        int[] at = placesIn(image.schema());
        return IntStream.range(0, at.length)
                .allMatch(column -> at[column] < 0 || Values.same(present, column, image, at[column]));
    }

    /**
     * Puts back each cell that the span changed, and that is still as the span left it.
     *
     * @param fixed the reason for each of today's columns that must stay whatever it holds
     */
    Reverted revert(Row before, Row after, Row present, Map<Integer, String> fixed) {
        int[] inBefore = placesIn(before.schema());
        int[] inAfter = placesIn(after.schema());
        List<LeftCell> left = droppedAmong(before, after);
        BitSet back = new BitSet();
        for (int column = 0; column < inBefore.length; column++) {
            int was = inBefore[column];
            if (was < 0
                    || inAfter[column] < 0
                    || Values.same(before, was, after, inAfter[column])
                    || Values.same(before, was, present, column)) {
                continue;
            }
            String reason = Values.same(after, inAfter[column], present, column)
                    ? fixed.get(column)
                    : "It has been changed again since.";
            if (reason == null) {
                back.set(column);
            } else {
                left.add(new LeftCell(table.column(column).name(), reason));
            }
        }
        return withCells(present, before, back, left);
    }

    private Reverted withCells(Row present, Row before, BitSet back, List<LeftCell> left) {
        int[] inBefore = placesIn(before.schema());
        RowBuilder cells = new RowBuilder(table);
        for (int column = 0; column < inBefore.length; column++) {
            if (back.get(column) && !tryConvert(cells, before, inBefore[column])) {
                back.clear(column);
                left.add(new LeftCell(table.column(column).name(), "The former value no longer fits the column."));
            }
            if (!back.get(column)) {
                cells.copy(present, column);
            }
        }
        return new Reverted(cells.build(), !back.isEmpty(), left);
    }

    private List<LeftCell> droppedAmong(Row before, Row after) {
        List<LeftCell> left = new ArrayList<>(0);
        int[] kept = placesIn(before.schema());
        boolean unaltered = before.schema().columns().equals(table.columns());
        for (int was = 0; !unaltered && was < before.schema().columns().size(); was++) {
            String name = before.schema().column(was).name();
            int then = after.schema().positionOf(name);
            int place = was;
            if (then >= 0
                    && IntStream.of(kept).noneMatch(each -> each == place)
                    && !Values.same(before, was, after, then)) {
                left.add(new LeftCell(name, "The table no longer has this column."));
            }
        }
        return left;
    }

    private @Nullable Row reshaped(Row image, boolean keyOnly) {
        if (image.schema().columns().equals(table.columns())) {
            return image.as(table);
        }
        int[] at = placesIn(image.schema());
        RowBuilder cells = new RowBuilder(table);
        for (int column = 0; column < at.length; column++) {
            if (keyOnly && !table.key().contains(column)) {
                cells.unchanged();
            } else if (at[column] < 0) {
                cells.value(null);
            } else if (!tryConvert(cells, image, at[column])) {
                return null;
            }
        }
        return cells.build();
    }

    private static boolean tryConvert(RowBuilder cells, Row from, int column) {
        try {
            cells.convert(from, column);
            return true;
        } catch (ProblemException e) {
            if (e.code() != Code.VALUE_DOES_NOT_FIT) {
                throw e;
            }
            return false;
        }
    }

    private int[] placesIn(TableSchema earlier) {
        return places.computeIfAbsent(earlier, _ -> {
            int[] at =
                    table.columnNames().stream().mapToInt(earlier::positionOf).toArray();
            PostgresTypes.renamedColumns(earlier, table)
                    .forEach((old, now) -> at[table.require(now)] = earlier.require(old));
            return at;
        });
    }
}
