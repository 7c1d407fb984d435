package dev.millrace.connector.folder.sweep;

import java.util.BitSet;

/**
 * What a partial look reads: the next slice of the pass over the table, the tail, and some blocks in between.
 *
 * @param first the slice's first record
 * @param end the record after the slice, or {@link ReadCoverage#END}
 */
record TablePart(TableBlocks layout, BitSet blocks, long first, long end) {
    /** The slice, and the records from {@code tailFrom} on, of a table that has so many. */
    static TablePart of(TableBlocks layout, long first, long sliceRecords, long tailFrom, long records) {
        BitSet blocks = new BitSet();
        layout.add(blocks, tailFrom, records);
        if (sliceRecords == 0) {
            return new TablePart(layout, blocks, first, first);
        }
        long end = layout.firstOf(layout.blockOf(Math.clamp(first + sliceRecords - 1, 1, Math.max(1, records))) + 1);
        layout.add(blocks, first, Math.min(end - 1, records));
        return new TablePart(layout, blocks, first, end >= tailFrom ? ReadCoverage.END : end);
    }

    void add(long record) {
        blocks.set(layout.blockOf(record));
    }
}
