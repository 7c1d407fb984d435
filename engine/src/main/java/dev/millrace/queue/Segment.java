package dev.millrace.queue;

import dev.millrace.change.Commit;
import dev.millrace.disk.Disk;
import dev.millrace.queue.record.ChecksumLayout;
import dev.millrace.queue.record.QueueRecordReader;
import dev.millrace.queue.record.RecordType;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One file of the queue, named for its first LSN. It is small enough to scan when first needed, so its index lives in
 * memory alone. Thread-safe.
 */
public final class Segment {
    /** An intact record, and the LSN of the segment's last commit before it. */
    private record Mark(long lsn, long offset, long commitBefore) {}

    private static final Pattern NAME = Pattern.compile("(\\d{18})\\.segment");
    private static final int BYTES_BETWEEN_MARKS = 64 << 10;

    private final Disk disk;
    private final Path file;
    private final long firstLsn;
    private final List<Mark> marks = new ArrayList<>();
    private long indexedLsn;
    private volatile long firstBadLsn = Long.MAX_VALUE;
    private volatile long size;
    private volatile @Nullable QueueAnchor start;

    Segment(Disk disk, Path file, long firstLsn) {
        this.disk = disk;
        this.file = file;
        this.firstLsn = firstLsn;
        marks.add(new Mark(firstLsn - 1, 0, 0));
    }

    static String nameFor(long firstLsn) {
        String digits = Long.toString(firstLsn);
        return "0".repeat(18 - digits.length()) + digits + ".segment";
    }

    static OptionalLong firstLsnOf(Path file) {
        Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
        return name.matches() ? OptionalLong.of(Long.parseLong(name.group(1))) : OptionalLong.empty();
    }

    Path file() {
        return file;
    }

    public long firstLsn() {
        return firstLsn;
    }

    long size() {
        return size;
    }

    long sizeOnDisk() throws IOException {
        return disk.stat(file)
                .orElseThrow(() -> new NoSuchFileException(file.toString()))
                .size();
    }

    void setSize(long bytes) {
        size = bytes;
    }

    /** The first damaged record that anybody has met here, or {@link Long#MAX_VALUE}. */
    public long firstBadLsn() {
        return firstBadLsn;
    }

    public synchronized void noteDamage(long lsn) {
        // The anchor is a copy of what others hold, so its loss is no damage to any change.
        if (lsn >= firstLsn) {
            firstBadLsn = Math.min(firstBadLsn, lsn);
        }
    }

    /** The anchor that the segment starts with, or null if it is damaged. */
    @Nullable
    QueueAnchor start() throws IOException {
        if (start == null) {
            start = QueueAnchor.read(disk, file);
        }
        return start;
    }

    public QueueRecordReader reader(long limit) {
        return new QueueRecordReader(disk, file, ChecksumLayout.PLANNED, limit);
    }

    /** A walk whose next record is the first. */
    SegmentScanner walk(long limit) throws IOException {
        SegmentScanner walk = new SegmentScanner(reader(limit), firstLsn - 1, 0);
        walk.next();
        return walk;
    }

    /** A walk whose next record has this LSN. */
    SegmentScanner walkTo(long lsn, long limit) throws IOException {
        SegmentScanner walk = walkFrom(lastMark(lsn, limit, mark -> mark.lsn() <= lsn), limit);
        walk.skipTo(lsn, this::noteDamage);
        return walk;
    }

    /** The first intact commit in a range of LSNs, or null. */
    @Nullable
    Commit firstCommit(long fromLsn, long lastLsn, long limit) throws IOException {
        SegmentScanner walk = walkFrom(lastMark(lastLsn, limit, mark -> mark.commitBefore() < fromLsn), limit);
        walk.skipTo(fromLsn, this::noteDamage);
        while (walk.lsn() < lastLsn && !walk.isExhausted()) {
            if (walk.next() && walk.record().type() == RecordType.TX_COMMIT) {
                return CommitCodec.decode(walk.lsn(), walk.record().payload());
            }
        }
        return null;
    }

    /** The last intact commit that is wanted and precedes the first late one, or null. */
    @Nullable
    Commit lastCommit(long lastLsn, long limit, Predicate<Commit> late, Predicate<Commit> wanted) throws IOException {
        Commit found = null;
        SegmentScanner walk = walk(limit);
        while (walk.lsn() < lastLsn && !walk.isExhausted()) {
            if (walk.next() && walk.record().type() == RecordType.TX_COMMIT) {
                Commit commit = CommitCodec.decode(walk.lsn(), walk.record().payload());
                if (late.test(commit)) {
                    break;
                }
                found = wanted.test(commit) ? commit : found;
            }
        }
        return found;
    }

    private SegmentScanner walkFrom(Mark mark, long limit) {
        return new SegmentScanner(reader(limit), mark.lsn(), mark.offset());
    }

    private synchronized Mark lastMark(long neededLsn, long limit, Predicate<Mark> fits) throws IOException {
        if (neededLsn > indexedLsn && limit - marks.getLast().offset() > BYTES_BETWEEN_MARKS) {
            indexUpTo(neededLsn, limit);
        }
        return marks.reversed().stream().filter(fits).findFirst().orElse(marks.getFirst());
    }

    private void indexUpTo(long lsn, long limit) throws IOException {
        Mark last = marks.getLast();
        long commitBefore = last.commitBefore();
        SegmentScanner walk = walkFrom(last, limit);
        while (walk.lsn() < lsn && !walk.isExhausted()) {
            if (walk.next()) {
                if (walk.offset() - last.offset() >= BYTES_BETWEEN_MARKS) {
                    last = new Mark(walk.lsn(), walk.offset(), commitBefore);
                    marks.add(last);
                }
                if (walk.record().type() == RecordType.TX_COMMIT) {
                    commitBefore = walk.lsn();
                }
            } else {
                noteDamage(walk.lsn());
            }
        }
        indexedLsn = lsn;
    }
}
