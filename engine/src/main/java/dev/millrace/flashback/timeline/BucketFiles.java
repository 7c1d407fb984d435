package dev.millrace.flashback.timeline;

import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.queue.CommitCounts;
import dev.millrace.queue.record.Payloads;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Buckets in a folder of files, each named for the LSN after which it starts. They repeat what the queue holds, so they
 * are not synced, and whatever is wrong with them is settled by counting again. For one thread at a time.
 *
 * <pre>
 * block   i32 length, i32 CRC-32C of the rest, i8 version, i64 afterLsn, i64 toLsn, i64 hash, i64 earliest and latest time,
 *         i32 tables, for each u16+ name, then buckets to the end
 * bucket  i64 toLsn, i64 time, i32 tables, for each i32 table and varint inserts, updates, deletes, others
 * </pre>
 */
final class BucketFiles {
    /** Takes one table's counts in one bucket. It must not keep them. */
    interface Visitor {
        void visit(long afterLsn, long toLsn, long millis, String table, CommitCounts.Counts counts);
    }

    /** The commit at which the last bucket ends. */
    record End(long lsn, long hash) {}

    private static final byte VERSION = 1;
    private static final int FILE_BYTES = 1 << 20;
    private static final int FRAME_BYTES = 2 * Integer.BYTES;
    private static final Pattern NAME = Pattern.compile("(\\d{18})\\.counts");

    private final Disk disk;
    private final Path folder;
    private final NavigableSet<Long> files = new TreeSet<>();
    private long lastFileBytes;

    BucketFiles(Disk disk, Path folder) {
        this.disk = disk;
        this.folder = folder;
    }

    /** Looks at the folder, and cuts off a block that was left half written. */
    Optional<End> open() throws IOException {
        files.clear();
        for (Path file : disk.exists(folder) ? disk.list(folder) : List.<Path>of()) {
            Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
            if (name.matches()) {
                files.add(Long.parseLong(name.group(1)));
            }
        }
        for (; !files.isEmpty(); disk.delete(pathOf(files.removeLast()))) {
            ByteBuffer in = ByteBuffer.wrap(disk.readAll(pathOf(files.last())));
            End end = null;
            for (ByteBuffer block = nextBlock(in); block != null; block = nextBlock(in)) {
                block.getLong();
                end = new End(block.getLong(), block.getLong());
            }
            if (end != null) {
                lastFileBytes = in.position();
                return Optional.of(end);
            }
        }
        return Optional.empty();
    }

    /** Adds buckets that follow each other, and the last one here. */
    void append(List<Bucket> buckets) throws IOException {
        byte[] block = encode(buckets);
        boolean rolls = files.isEmpty() || lastFileBytes >= FILE_BYTES;
        long name = rolls ? buckets.getFirst().afterLsn() : files.last();
        long offset = rolls ? 0 : lastFileBytes;
        if (rolls) {
            disk.createFolder(folder);
        }
        try (DiskFile file = disk.open(pathOf(name), Disk.Access.CREATE)) {
            file.truncate(offset);
            file.write(offset, block);
        }
        files.add(name);
        lastFileBytes = offset + block.length;
    }

    /** Visits at least the buckets between two times. Returns false if it found some missing. */
    boolean read(long fromMillis, long toMillis, Visitor visitor) throws IOException {
        long expected = -1;
        for (long name : files) {
            ByteBuffer in = ByteBuffer.wrap(disk.readAll(pathOf(name)));
            for (ByteBuffer block = nextBlock(in); block != null; block = nextBlock(in)) {
                long afterLsn = block.getLong();
                if (afterLsn != (expected < 0 ? files.first() : expected)) {
                    return false;
                }
                expected = block.getLong();
                block.getLong();
                long earliest = block.getLong();
                if (block.getLong() >= fromMillis && earliest <= toMillis) {
                    visit(block, afterLsn, visitor);
                }
            }
            if (name == files.last() && in.position() != lastFileBytes) {
                return false;
            }
        }
        return true;
    }

    /** Deletes the files that end at or before an LSN. */
    void deleteUpTo(long lsn) throws IOException {
        while (files.size() > 1 && Objects.requireNonNull(files.higher(files.first())) <= lsn) {
            disk.delete(pathOf(files.first()));
            files.removeFirst();
        }
    }

    void deleteAll() throws IOException {
        while (!files.isEmpty()) {
            disk.delete(pathOf(files.last()));
            files.removeLast();
        }
    }

    private Path pathOf(long afterLsn) {
        return folder.resolve(String.format(Locale.ROOT, "%018d.counts", afterLsn));
    }

    /** The next block past its version, or null if it is not whole. */
    private static @Nullable ByteBuffer nextBlock(ByteBuffer in) {
        int start = in.position();
        int length = in.remaining() < FRAME_BYTES ? 0 : in.getInt(start);
        if (length <= 0 || length > in.remaining() - FRAME_BYTES) {
            return null;
        }
        ByteBuffer block = in.slice(start + FRAME_BYTES, length);
        if (checksum(block.duplicate()) != in.getInt(start + Integer.BYTES) || block.get() != VERSION) {
            return null;
        }
        in.position(start + FRAME_BYTES + length);
        return block;
    }

    private static void visit(ByteBuffer block, long firstAfterLsn, Visitor visitor) {
        String[] names = new String[block.getInt()];
        Arrays.setAll(names, _ -> Payloads.text(block, StandardCharsets.UTF_8));
        CommitCounts.Counts counts = new CommitCounts.Counts();
        for (long afterLsn = firstAfterLsn; block.hasRemaining(); ) {
            long toLsn = block.getLong();
            long millis = block.getLong();
            for (int left = block.getInt(); left > 0; left--) {
                String table = names[block.getInt()];
                counts.inserts = varint(block);
                counts.updates = varint(block);
                counts.deletes = varint(block);
                counts.others = varint(block);
                visitor.visit(afterLsn, toLsn, millis, table, counts);
            }
            afterLsn = toLsn;
        }
    }

    private static byte[] encode(List<Bucket> buckets) throws IOException {
        Map<String, Integer> numbers = new LinkedHashMap<>();
        buckets.forEach(
                bucket -> bucket.tables().keySet().forEach(table -> numbers.putIfAbsent(table, numbers.size())));
        LongSummaryStatistics times = buckets.stream().mapToLong(Bucket::millis).summaryStatistics();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeLong(0);
        out.writeByte(VERSION);
        out.writeLong(buckets.getFirst().afterLsn());
        out.writeLong(buckets.getLast().toLsn());
        out.writeLong(buckets.getLast().hash());
        out.writeLong(times.getMin());
        out.writeLong(times.getMax());
        out.writeInt(numbers.size());
        for (String table : numbers.keySet()) {
            byte[] name = table.getBytes(StandardCharsets.UTF_8);
            out.writeChar(name.length);
            out.write(name);
        }
        for (Bucket bucket : buckets) {
            out.writeLong(bucket.toLsn());
            out.writeLong(bucket.millis());
            out.writeInt(bucket.tables().size());
            for (Map.Entry<String, CommitCounts.Counts> table : bucket.tables().entrySet()) {
                out.writeInt(Objects.requireNonNull(numbers.get(table.getKey())));
                CommitCounts.Counts counts = table.getValue();
                for (long count : new long[] {counts.inserts, counts.updates, counts.deletes, counts.others}) {
                    for (; count >= 0x80; count >>>= 7) {
                        out.writeByte((int) count | 0x80);
                    }
                    out.writeByte((int) count);
                }
            }
        }
        byte[] block = bytes.toByteArray();
        int length = block.length - FRAME_BYTES;
        ByteBuffer.wrap(block).putInt(length).putInt(checksum(ByteBuffer.wrap(block, FRAME_BYTES, length)));
        return block;
    }

    private static long varint(ByteBuffer in) {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = in.get();
            value |= (long) (next & 0x7F) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    private static int checksum(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return (int) crc.getValue();
    }
}
