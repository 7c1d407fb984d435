package dev.millrace.connector.folder.shadow;

import dev.millrace.connector.folder.read.FileWatch;
import dev.millrace.connector.folder.read.RecordBlock;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * A hash of each block of a shadow's records that has been found equal to its table, which spares reading the shadow
 * next time. It is kept in memory only, by the thread that writes the shadow.
 */
public final class BlockDigests {
    private static final long UNKNOWN = 0;

    // Reading the shadow again now and then finds damage to it.
    private static final Duration MAX_AGE = Duration.ofMinutes(10);

    private final int recordsPerBlock;
    private final Instant since;
    private long[] digests = new long[0];

    BlockDigests(int recordsPerBlock, Instant since) {
        this.since = since;
        this.recordsPerBlock = recordsPerBlock;
    }

    /** Two checksums that processors compute by themselves. Their polynomials share no factor, so they act as one of 64 bits. */
    public static long of(RecordBlock records, int first, int count) {
        int offset = records.offset(first);
        int length = records.offset(first + count) - offset;
        CRC32C high = new CRC32C();
        CRC32 low = new CRC32();
        high.update(records.bytes(), offset, length);
        low.update(records.bytes(), offset, length);
        return high.getValue() << Integer.SIZE | low.getValue();
    }

    public int recordsPerBlock() {
        return recordsPerBlock;
    }

    public int blockOf(long record) {
        return Math.toIntExact((record - 1) / recordsPerBlock);
    }

    boolean isStale(Instant now) {
        return FileWatch.apart(since, now, MAX_AGE);
    }

    public boolean has(int block, long digest) {
        return digest != UNKNOWN && block < digests.length && digests[block] == digest;
    }

    public void put(int block, long digest) {
        if (block >= digests.length) {
            digests = Arrays.copyOf(digests, block + 1 + block / 2);
        }
        digests[block] = digest;
    }

    void forget(long record) {
        int block = blockOf(record);
        if (block < digests.length) {
            digests[block] = UNKNOWN;
        }
    }
}
