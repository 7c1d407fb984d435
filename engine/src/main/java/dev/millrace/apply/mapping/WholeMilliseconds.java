package dev.millrace.apply.mapping;

import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import java.util.BitSet;
import java.util.Collection;

/** Cuts PostgreSQL's timestamps to what a datetime field holds. Rounding could move one into the next day. */
final class WholeMilliseconds {
    private static final int DIGITS = 3;

    private final BitSet columns = new BitSet();

    WholeMilliseconds(Collection<Integer> positions) {
        positions.forEach(columns::set);
    }

    /** The same row if it has no such column. */
    Row cut(Row row) {
        if (columns.isEmpty()) {
            return row;
        }
        RowBuilder cells = new RowBuilder(row.schema());
        for (int column = 0; column < row.schema().columns().size(); column++) {
            if (columns.get(column) && row.length(column) > 0) {
                byte[] text = cut(row.bytes(), row.start(column), row.start(column) + row.length(column));
                cells.cell(text, 0, text.length);
            } else {
                cells.copy(row, column);
            }
        }
        return cells.build();
    }

    /** A zone or an era may follow the fraction. */
    private static byte[] cut(byte[] bytes, int start, int end) {
        int point = start;
        while (point < end && bytes[point] != '.') {
            point++;
        }
        int rest = Math.min(point + 1, end);
        while (rest < end && bytes[rest] >= '0' && bytes[rest] <= '9') {
            rest++;
        }
        int kept = Math.min(rest, point + 1 + DIGITS) - start;
        byte[] text = new byte[kept + end - rest];
        System.arraycopy(bytes, start, text, 0, kept);
        System.arraycopy(bytes, rest, text, kept, end - rest);
        return text;
    }
}
