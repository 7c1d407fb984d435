package dev.millrace.xbase.keys;

/**
 * Record numbers by the hash of their key, at twelve bytes a record outside the heap. Many records may share a hash,
 * and only part of the hash is kept, so a caller confirms each hit against the row:
 *
 * <pre>
 * for (long record = index.first(hash); record != KeyIndex.NONE; record = index.next(record))
 * </pre>
 *
 * It is never stored. Any number of threads may look up while none changes it.
 */
public final class KeyIndex implements AutoCloseable {
    /** No record. Record numbers start at 1. */
    public static final long NONE = 0;

    private static final long LAST_RECORD = 0xFFFFFFFFL;
    private static final int SMALLEST = 16;

    private long capacity;
    private IntCells buckets;
    // Per record, its fingerprint (0 if absent) and the next record in its bucket.
    private IntCells links;
    private long size;

    /** Makes room for record numbers up to {@code records}. It grows beyond that by itself. */
    public KeyIndex(long records) {
        capacity = Math.clamp(records, SMALLEST, LAST_RECORD);
        buckets = new IntCells(capacity);
        links = new IntCells(2 * (capacity + 1));
    }

    /** Files a record under a hash, in place of any that it had. */
    public void put(long hash, long record) {
        if (record < 1 || record > LAST_RECORD) {
            throw new IllegalArgumentException("record number " + record);
        }
        if (record > capacity) {
            grow(Math.clamp(capacity + capacity / 2, record, LAST_RECORD));
        }
        remove(record);
        link(fingerprintOf(hash), record);
        size++;
    }

    /** Forgets a record, if it is there. */
    public void remove(long record) {
        if (!contains(record)) {
            return;
        }
        long bucket = bucketOf(fingerprint(record));
        int following = links.get(2 * record + 1);
        long before = Integer.toUnsignedLong(buckets.get(bucket));
        if (before == record) {
            buckets.set(bucket, following);
        } else {
            while (after(before) != record) {
                before = after(before);
            }
            links.set(2 * before + 1, following);
        }
        links.set(2 * record, 0);
        size--;
    }

    public boolean contains(long record) {
        return record >= 1 && record <= capacity && fingerprint(record) != 0;
    }

    /** A record that may have this hash, or {@link #NONE}. Hits come in no particular order. */
    public long first(long hash) {
        int fingerprint = fingerprintOf(hash);
        return seek(Integer.toUnsignedLong(buckets.get(bucketOf(fingerprint))), fingerprint);
    }

    /** The hit after this one, or {@link #NONE}. */
    public long next(long record) {
        return seek(after(record), fingerprint(record));
    }

    /** How many records it holds. */
    public long size() {
        return size;
    }

    @Override
    public void close() {
        buckets.close();
        links.close();
    }

    private long seek(long from, int fingerprint) {
        long record = from;
        while (record != NONE && fingerprint(record) != fingerprint) {
            record = after(record);
        }
        return record;
    }

    private void link(int fingerprint, long record) {
        long bucket = bucketOf(fingerprint);
        links.set(2 * record, fingerprint);
        links.set(2 * record + 1, buckets.get(bucket));
        buckets.set(bucket, (int) record);
    }

    private void grow(long records) {
        long oldCapacity = capacity;
        buckets.close();
        try (IntCells old = links) {
            capacity = records;
            buckets = new IntCells(capacity);
            links = new IntCells(2 * (capacity + 1));
            for (long record = 1; record <= oldCapacity; record++) {
                int fingerprint = old.get(2 * record);
                if (fingerprint != 0) {
                    link(fingerprint, record);
                }
            }
        }
    }

    private int fingerprint(long record) {
        return links.get(2 * record);
    }

    private long after(long record) {
        return Integer.toUnsignedLong(links.get(2 * record + 1));
    }

    private long bucketOf(int fingerprint) {
        return (Integer.toUnsignedLong(fingerprint) * capacity) >>> Integer.SIZE;
    }

    private static int fingerprintOf(long hash) {
        return Long.hashCode(hash) | 1;
    }
}
