package dev.millrace.queue.viewer;

import dev.millrace.api.QueueRecord;
import dev.millrace.change.Change;
import dev.millrace.change.Commit;
import dev.millrace.change.TableSchema;
import dev.millrace.queue.ChangeDecoder;
import dev.millrace.queue.CommitCodec;
import dev.millrace.queue.HistoryNote;
import dev.millrace.queue.SegmentScanner;
import dev.millrace.queue.SyncedLog;
import dev.millrace.queue.record.ChecksumLayout;
import dev.millrace.queue.record.QueueRecordReader;
import dev.millrace.queue.record.RecordType;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Goes through our queue record by record for the viewer, across segments and past damage. */
final class ChangeQueueScan {
    // A commit that is further ahead is found through the segments' indexes.
    private static final int NEARBY_RECORDS = 1000;

    private final SyncedLog log;
    private final ChangeDecoder decoder;
    private final long lastLsn;
    private SyncedLog.Span span;
    private SegmentScanner walk;
    private QueueRecordReader ahead;
    private @Nullable Commit commit;
    private boolean intact;
    private RecordType type = RecordType.UNKNOWN;
    private long tx;
    private @Nullable Change change;
    private @Nullable TableSchema table;

    /** Stands before an LSN that the log holds. */
    ChangeQueueScan(SyncedLog log, ChangeDecoder decoder, long lsn) throws IOException {
        this.log = log;
        this.decoder = decoder;
        this.lastLsn = log.head().commit().lsn();
        this.span = log.spanOf(lsn);
        this.walk = span.walkTo(lsn);
        this.ahead = span.segment().reader(span.limit());
    }

    /** Moves to the next LSN, unless it is at the head. */
    boolean next() throws IOException {
        if (walk.lsn() >= lastLsn) {
            return false;
        }
        if (walk.lsn() == span.lastLsn()) {
            span = log.spanOf(walk.lsn() + 1);
            walk = span.walkTo(walk.lsn() + 1);
            ahead = span.segment().reader(span.limit());
        }
        intact = walk.next();
        QueueRecordReader record = walk.record();
        boolean hasHeader = intact || (size() > 0 && record.hasHeader(walk.offset()));
        type = hasHeader ? record.type() : RecordType.UNKNOWN;
        tx = hasHeader ? record.tx() : 0;
        change = null;
        table = null;
        if (!intact) {
            span.segment().noteDamage(walk.lsn());
        } else if (type != RecordType.CONTINUATION) {
            decode(record);
        }
        return true;
    }

    /** Passes over the LSNs of a segment that has no more records, of which a damaged anchor can claim any number. */
    void skipMissing() throws IOException {
        if (walk.isExhausted()) {
            walk.skipTo(span.lastLsn() + 1, _ -> {});
        }
    }

    long lsn() {
        return walk.lsn();
    }

    boolean isIntact() {
        return intact;
    }

    RecordType type() {
        return type;
    }

    /** Null if the record holds none, or damage elsewhere took its schema or a continuation. */
    @Nullable
    Change change() {
        return change;
    }

    QueueRecord record(boolean beyondDamage) throws IOException {
        return new QueueRecord(
                lsn(),
                lsn(),
                type.name(),
                tx,
                table == null ? "" : table.name(),
                "",
                size(),
                commit().time(),
                intact,
                beyondDamage);
    }

    HexFields fields() throws IOException {
        return new HexFields(walk.record(), walk.offset(), size());
    }

    /** The commit that ends the record's transaction or, if that is damaged, the next. */
    Commit commit() throws IOException {
        if (commit == null || commit.lsn() < lsn()) {
            commit = findCommit();
        }
        return commit;
    }

    private Commit findCommit() throws IOException {
        SegmentScanner nearby = new SegmentScanner(ahead, lsn(), walk.offset());
        while (nearby.lsn() < Math.min(span.lastLsn(), lsn() + NEARBY_RECORDS)) {
            if (nearby.next() && ahead.type() == RecordType.TX_COMMIT) {
                return CommitCodec.decode(nearby.lsn(), ahead.payload());
            }
        }
        return log.firstCommitFrom(lsn());
    }

    private int size() {
        return (int) Math.min(walk.end() - walk.offset(), Integer.MAX_VALUE);
    }

    private void decode(QueueRecordReader record) throws IOException {
        ByteBuffer payload;
        if (record.has(ChecksumLayout.CONTINUED)) {
            SegmentScanner parts = new SegmentScanner(ahead, lsn(), walk.offset());
            payload = parts.next() ? parts.wholePayload(_ -> {}) : null;
        } else {
            payload = record.payload();
        }
        if (payload != null && type == RecordType.SCHEMA) {
            table = decoder.schema(payload);
        } else if (payload != null && type.isNote()) {
            HistoryNote note = decoder.note(span, lsn(), type, payload);
            table = note == null ? null : note.table();
        } else if (payload != null) {
            change = decoder.decode(span, type, payload);
            table = change == null ? null : change.table();
        }
    }
}
