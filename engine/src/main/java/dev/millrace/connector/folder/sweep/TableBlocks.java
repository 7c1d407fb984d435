package dev.millrace.connector.folder.sweep;

import dev.millrace.connector.folder.read.RecordSchema;
import java.util.BitSet;

/** A table's records in blocks of equal length, numbered from 0. */
record TableBlocks(int recordsPerBlock) {
    static TableBlocks of(RecordSchema form, SweepLimits limits) {
        return new TableBlocks(Math.max(1, limits.digestBytes() / form.length()));
    }

    int blockOf(long record) {
        return Math.toIntExact((record - 1) / recordsPerBlock);
    }

    long firstOf(int block) {
        return (long) block * recordsPerBlock + 1;
    }

    /** Adds the blocks that hold the records from {@code first} to {@code last}. */
    void add(BitSet blocks, long first, long last) {
        if (first <= last) {
            blocks.set(blockOf(first), blockOf(last) + 1);
        }
    }
}
