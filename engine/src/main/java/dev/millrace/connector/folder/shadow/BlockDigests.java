package dev.millrace.connector.folder.shadow;

import com.dynatrace.hash4j.hashing.Hashing;
import java.util.Arrays;

/**
 * A hash of each block of a shadow's records that has been found equal to its table, which spares reading the shadow
 * next time. It is kept in memory only, by the thread that writes the shadow.
 */
public final class BlockDigests {
    private static final long UNKNOWN = 0;

    private final int recordsPerBlock;
    private long[] digests = new long[0];

    BlockDigests(int recordsPerBlock) {
        this.recordsPerBlock = recordsPerBlock;
    }

    public static long of(byte[] bytes, int offset, int length) {
        return Hashing.xxh3_64().hashBytesToLong(bytes, offset, length) | 1;
    }

    public boolean has(int block, long digest) {
        return block < digests.length && digests[block] == digest;
    }

    public void put(int block, long digest) {
        if (block >= digests.length) {
            digests = Arrays.copyOf(digests, block + 1 + block / 2);
        }
        digests[block] = digest;
    }

    void forget(long record) {
        long block = (record - 1) / recordsPerBlock;
        if (block < digests.length) {
            digests[(int) block] = UNKNOWN;
        }
    }
}
