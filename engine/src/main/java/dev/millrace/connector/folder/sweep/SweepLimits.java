package dev.millrace.connector.folder.sweep;

import dev.millrace.change.Code;
import dev.millrace.disk.Disk;

/**
 * How much a sweep reads. The sizes in the comments are those for the standard block of 64 KB.
 *
 * @param blockBytes the unit in proportion to which all other sizes are set
 * @param rereadBytesPerSecond the budget for all tables whose file times cannot be trusted
 * @param catchUpBytesPerSecond how fast each table is read through after its trusted time has moved
 */
public record SweepLimits(int blockBytes, long rereadBytesPerSecond, long catchUpBytesPerSecond) {
    /** A disk that sets its own limits, as a simulated one does to make small tables count as large. */
    public interface SetByDisk {
        SweepLimits sweepLimits();
    }

    private static final String BUDGET_PROPERTY = "millrace.sweep.megabytes";
    private static final int STANDARD_BLOCK_BYTES = 64 << 10;
    // 12 MB and 168 MB.
    private static final long REREAD_BLOCKS_PER_SECOND = 192;
    private static final long CATCH_UP_BLOCKS_PER_SECOND = 2688;

    /** Everything in proportion to a block of this size. */
    public static SweepLimits ofBlock(int bytes) {
        return new SweepLimits(bytes, REREAD_BLOCKS_PER_SECOND * bytes, CATCH_UP_BLOCKS_PER_SECOND * bytes);
    }

    public static SweepLimits of(Disk disk) {
        if (disk instanceof SetByDisk own) {
            return own.sweepLimits();
        }
        String megabytes = System.getProperty(BUDGET_PROPERTY);
        if (megabytes == null) {
            return ofBlock(STANDARD_BLOCK_BYTES);
        }
        if (!megabytes.strip().matches("[1-9]\\d{0,5}")) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The Java option %s is '%s'.".formatted(BUDGET_PROPERTY, megabytes),
                    "Give a whole number of megabytes a second, from 1 on.");
        }
        return new SweepLimits(
                STANDARD_BLOCK_BYTES,
                Long.parseLong(megabytes.strip()) << 20,
                CATCH_UP_BLOCKS_PER_SECOND * STANDARD_BLOCK_BYTES);
    }

    /** The 16 KB that one digest stands for, and by which recent changes are remembered. */
    int digestBytes() {
        return blockBytes / 4;
    }

    /** A table of up to 16 MB is read whole whenever it is its turn. */
    long smallBytes() {
        return blocks(256);
    }

    /** The 4 MB of a larger table that one turn reads. */
    long sliceBytes() {
        return blocks(64);
    }

    /** The 512 KB that a look is charged for opening its table, which over a network takes as long. */
    long lookBytes() {
        return blocks(8);
    }

    /** The end of a table, which every look reads: 4 MB, or 256 KB where reading is on a budget. */
    long tailBytes(boolean trusted) {
        return blocks(trusted ? 64 : 4);
    }

    /** How many of the blocks that changed last every look reads. */
    int recentBlocks(boolean trusted) {
        return trusted ? 128 : 8;
    }

    /** The 2 MB a second at which tables are read although their trusted times stand still. */
    long backgroundBytesPerSecond() {
        return blocks(32);
    }

    private long blocks(long count) {
        return count * blockBytes;
    }
}
