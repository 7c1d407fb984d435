package dev.millrace.queue.viewer;

import dev.millrace.api.ChangeView;
import dev.millrace.api.QueueReader;
import dev.millrace.api.QueueRecord;
import dev.millrace.change.Change;
import dev.millrace.change.Commit;
import dev.millrace.change.Row;
import dev.millrace.change.Values;
import dev.millrace.disk.Disk;
import dev.millrace.queue.ChangeDecoder;
import dev.millrace.queue.CommitCodec;
import dev.millrace.queue.QueueAnchor;
import dev.millrace.queue.QueueRecovery;
import dev.millrace.queue.Segment;
import dev.millrace.queue.SegmentWriter;
import dev.millrace.queue.Segments;
import dev.millrace.queue.SyncedFile;
import dev.millrace.queue.SyncedLog;
import dev.millrace.queue.TransactionWriter;
import dev.millrace.queue.record.RecordType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Our queue's committed, synced records, from its folder or from one file. A position is an LSN. */
final class ChangeQueueListing implements QueueListing {
    // In a longer queue, damage in an earlier segment is known only once that segment has been read.
    private static final int SEGMENTS_CHECKED_AHEAD = 4;

    private final Disk disk;
    private final Path path;
    private final ChangeDecoder decoder = new ChangeDecoder();
    private @Nullable SyncedLog log;
    private Disk.@Nullable Stamp fileStamp;

    ChangeQueueListing(Disk disk, Path path) {
        this.disk = disk;
        this.path = path;
    }

    @Override
    public Path path() {
        return path;
    }

    @Override
    public QueueReader.Extent refresh() throws IOException {
        Disk.Stamp stamp = disk.stat(path).orElse(null);
        if (stamp == null) {
            log = null;
        } else if (stamp.folder()) {
            refreshFolder();
        } else if (!stamp.equals(fileStamp)) {
            QueueAnchor start = QueueAnchor.read(disk, path);
            Segments one = Segments.only(disk, path, start == null ? 1 : start.segment());
            log = new SyncedLog(one, QueueRecovery.of(one, null).head());
        }
        fileStamp = stamp;
        return extent();
    }

    @Override
    public void scan(long position, Predicate<Line> visitor) throws IOException {
        QueueReader.Extent extent = extent();
        long from = Math.max(position, extent.first());
        if (log == null || from >= extent.end()) {
            return;
        }
        ChangeQueueScan scan = new ChangeQueueScan(log, decoder, from);
        boolean beyondDamage = hasDamageBefore(log, from);
        while (scan.next()) {
            Change change = scan.change();
            if (!visitor.test(new Line(scan.record(beyondDamage), () -> keysOf(change)))) {
                return;
            }
            beyondDamage |= !scan.isIntact();
        }
    }

    @Override
    public long positionOf(long lsn) {
        QueueReader.Extent extent = extent();
        return Math.clamp(lsn, extent.first(), extent.end());
    }

    @Override
    public QueueReader.Detail detail(QueueRecord record) throws IOException {
        ChangeQueueScan scan = new ChangeQueueScan(Objects.requireNonNull(log), decoder, record.lsn());
        scan.next();
        HexFields fields = scan.fields();
        Change change = scan.change();
        if (change != null) {
            nameFields(fields, change);
            return fields.detail(record, ChangeView.of(record.lsn(), change).cells());
        }
        if (scan.isIntact() && scan.type() == RecordType.TX_COMMIT) {
            fields.add("running hash", 8).add("time", 12).add("change count", 8).add("synced LSN", 8);
            fields.text("origin").text("source position");
        }
        return fields.detail(record, List.of());
    }

    /** The result is one segment with LSNs of its own. */
    @Override
    public long salvage(Path into) throws IOException {
        QueueAnchor start = new QueueAnchor(UUID.randomUUID().toString(), 1, 0, 0, CommitCodec.NONE);
        try (SegmentWriter out = new SegmentWriter(Segments.only(disk, into, 1), start)) {
            out.start(start);
            TransactionWriter writer = new TransactionWriter(
                    out, Long.MAX_VALUE, QueueAnchor.after(start.queueId(), start.commit(), 1, out.offset()));
            QueueReader.Extent extent = extent();
            if (log != null && extent.first() < extent.end()) {
                copyWholeTransactions(new ChangeQueueScan(log, decoder, extent.first()), writer);
            }
            out.sync();
            return writer.committed().commit().lsn();
        }
    }

    private static void copyWholeTransactions(ChangeQueueScan scan, TransactionWriter writer) throws IOException {
        while (scan.next()) {
            if (scan.isIntact() && scan.type() == RecordType.TX_BEGIN) {
                writer.begin();
            } else if (writer.inTransaction()) {
                copyOrAbort(scan, writer);
            }
            scan.skipMissing();
        }
    }

    private static void copyOrAbort(ChangeQueueScan scan, TransactionWriter writer) throws IOException {
        Change change = scan.change();
        RecordType type = scan.isIntact() ? scan.type() : RecordType.UNKNOWN;
        if (change != null) {
            writer.append(change);
        } else if (type == RecordType.TX_COMMIT) {
            Commit commit = scan.commit();
            writer.commit(
                    commit.time(),
                    commit.origin(),
                    commit.sourcePosition(),
                    writer.committed().commit().lsn());
        } else if (type != RecordType.SCHEMA && type != RecordType.CONTINUATION && !type.isNote()) {
            writer.abort();
        }
    }

    private void refreshFolder() throws IOException {
        // Read before the folder is listed, so that every segment that it speaks of is there.
        QueueAnchor head = SyncedFile.read(disk, path);
        if (head == null) {
            // Recovery has segments of its own, as it reads an unfinished tail that the owner may yet take back.
            Segments all = new Segments(disk, path);
            all.refresh();
            head = QueueRecovery.of(all, null).head();
        }
        if (log == null
                || !log.head().queueId().equals(head.queueId())
                || head.commit().lsn() < log.head().commit().lsn()) {
            log = new SyncedLog(new Segments(disk, path), head);
        }
        log.segments().refresh();
        log.advance(head);
    }

    private QueueReader.Extent extent() {
        long end = log == null ? 1 : log.head().commit().lsn() + 1;
        return new QueueReader.Extent(log == null ? end : Math.min(log.firstLsn(), end), end);
    }

    private static boolean hasDamageBefore(SyncedLog log, long lsn) throws IOException {
        List<Segment> before = log.segments().oldestFirst().stream()
                .filter(segment -> segment.firstLsn() < lsn)
                .toList();
        if (before.size() <= SEGMENTS_CHECKED_AHEAD) {
            for (Segment segment : before) {
                SyncedLog.Span span = log.spanOf(segment.firstLsn());
                span.walkTo(Math.min(lsn, span.lastLsn() + 1));
            }
        }
        return before.stream().anyMatch(segment -> segment.firstBadLsn() < lsn);
    }

    private static List<String> keysOf(@Nullable Change change) {
        return rowsOf(change).stream().map(Values::displayKey).toList();
    }

    private static List<Row> rowsOf(@Nullable Change change) {
        return switch (change) {
            case Change.Insert(Row after) -> List.of(after);
            case Change.Update(Row before, Row after) -> List.of(before, after);
            case Change.Delete(Row before) -> List.of(before);
            case Change.Truncate _, Change.Alter _ -> List.of();
            case null -> List.of();
        };
    }

    private static void nameFields(HexFields fields, Change change) {
        String image = change instanceof Change.Insert ? "after" : "before";
        for (Row row : rowsOf(change)) {
            fields.add(image + " schema", Long.BYTES).add(image + " length", Integer.BYTES);
            for (int column = 0, at = 0; column < row.schema().columns().size(); column++) {
                int end = row.start(column) + row.length(column);
                fields.add(image + " " + row.schema().column(column).name(), end - at);
                at = end;
            }
            image = "after";
        }
    }
}
