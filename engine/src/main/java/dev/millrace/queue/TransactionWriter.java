package dev.millrace.queue;

import dev.millrace.change.Change;
import dev.millrace.change.Commit;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.json.Json;
import dev.millrace.queue.record.ChecksumLayout;
import dev.millrace.queue.record.RecordBuffer;
import dev.millrace.queue.record.RecordType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Turns transactions into records, as {@link ChangeDecoder} and {@link CommitCodec} describe them. For one thread. */
public final class TransactionWriter {
    private record Written(TableSchema schema, long offset) {}

    private static final int USUAL_PAYLOAD_BYTES = 4096;

    private final SegmentWriter out;
    private final long segmentBytes;
    private final Map<String, List<Written>> schemasByName = new HashMap<>();
    private final ByteBuffer usualPayload = RecordBuffer.allocate(USUAL_PAYLOAD_BYTES);
    private QueueAnchor committed;
    private long lsn;
    private long hash;
    private long changeCount;
    // The LSN of the open transaction's first record, or 0.
    private long tx;

    public TransactionWriter(SegmentWriter out, long segmentBytes, QueueAnchor head) {
        this.out = out;
        this.segmentBytes = segmentBytes;
        this.committed = head;
        resetTo(head);
    }

    public QueueAnchor committed() {
        return committed;
    }

    public boolean inTransaction() {
        return tx != 0;
    }

    public void begin() throws IOException {
        // New rows must not lean on a schema record that may be the damaged one.
        if (out.offset() >= segmentBytes || out.segment().firstBadLsn() <= lsn) {
            startSegment();
        }
        tx = lsn + 1;
        add(RecordType.TX_BEGIN, 0, payload(0));
    }

    public long append(Change change) throws IOException {
        limitSegment();
        changeCount++;
        return switch (change) {
            case Change.Insert(Row after) -> addRows(RecordType.INSERT, ChecksumLayout.HAS_AFTER, after);
            case Change.Update(Row before, Row after) ->
                addRows(RecordType.UPDATE, ChecksumLayout.HAS_BEFORE | ChecksumLayout.HAS_AFTER, before, after);
            case Change.Delete(Row before) -> addRows(RecordType.DELETE, ChecksumLayout.HAS_BEFORE, before);
            case Change.Truncate(TableSchema table) ->
                add(RecordType.TRUNCATE, 0, payload(Long.BYTES).putLong(offsetOf(table)));
            case Change.Alter(TableSchema before, TableSchema after) ->
                add(
                        RecordType.ALTER,
                        0,
                        payload(2 * Long.BYTES).putLong(offsetOf(before)).putLong(offsetOf(after)));
        };
    }

    long appendOldRow(Row row) throws IOException {
        limitSegment();
        return addRows(RecordType.OLD_ROW, ChecksumLayout.HAS_BEFORE, row);
    }

    long appendNote(HistoryNote.Kind kind, TableSchema table) throws IOException {
        limitSegment();
        return add(kind.type(), 0, payload(Long.BYTES).putLong(offsetOf(table)));
    }

    public Commit commit(Instant time, String origin, String sourcePosition, long syncedLsn) throws IOException {
        Commit commit = new Commit(lsn + 1, CommitCodec.seal(hash, time), time, origin, sourcePosition, changeCount);
        out.add(RecordType.TX_COMMIT, 0, commit.lsn(), tx, CommitCodec.encode(commit, syncedLsn));
        goOnFrom(QueueAnchor.after(committed.queueId(), commit, out.segment().firstLsn(), out.offset()));
        return commit;
    }

    public void abort() throws IOException {
        resetTo(committed);
        out.rewind(committed);
    }

    /** Forgets what was written after a commit. */
    void resetTo(QueueAnchor place) {
        goOnFrom(place);
        schemasByName.clear();
    }

    private void goOnFrom(QueueAnchor place) {
        committed = place;
        lsn = place.commit().lsn();
        hash = place.hash();
        changeCount = place.commit().changeCount();
        tx = 0;
    }

    private void limitSegment() throws IOException {
        if (out.offset() / 2 >= segmentBytes) {
            startSegment();
        }
    }

    private void startSegment() throws IOException {
        if (lsn >= out.segment().firstLsn()) {
            out.sync();
            out.start(new QueueAnchor(committed.queueId(), lsn + 1, 0, hash, committed.commit()));
            schemasByName.clear();
        }
    }

    private long addRows(RecordType type, int flags, Row... rows) throws IOException {
        int size = 0;
        for (Row row : rows) {
            size = Math.addExact(size, Long.BYTES + Integer.BYTES + row.bytes().length);
        }
        ByteBuffer payload = payload(size);
        for (Row row : rows) {
            payload.putLong(offsetOf(row.schema())).putInt(row.bytes().length).put(row.bytes());
        }
        return add(type, flags, payload);
    }

    /** Where this segment has the schema, which is added if need be. */
    private long offsetOf(TableSchema schema) throws IOException {
        List<Written> versions = schemasByName.computeIfAbsent(schema.name(), _ -> new ArrayList<>());
        for (int i = versions.size() - 1; i >= 0; i--) {
            if (Objects.equals(versions.get(i).schema(), schema)) {
                return versions.get(i).offset();
            }
        }
        long offset = out.offset();
        byte[] json = Json.write(schema);
        add(RecordType.SCHEMA, 0, ByteBuffer.wrap(json).position(json.length));
        versions.add(new Written(schema, offset));
        return offset;
    }

    private ByteBuffer payload(int size) {
        return size <= USUAL_PAYLOAD_BYTES ? usualPayload.clear() : RecordBuffer.allocate(size);
    }

    /** Adds what was put into the payload, with continuations if it is long. Returns the first LSN. */
    private long add(RecordType type, int flags, ByteBuffer payload) throws IOException {
        long first = lsn + 1;
        hash = CommitCodec.fold(hash, out.add(type, flags, ++lsn, tx, payload.flip()));
        while (payload.hasRemaining()) {
            hash = CommitCodec.fold(hash, out.add(RecordType.CONTINUATION, 0, ++lsn, tx, payload));
        }
        return first;
    }
}
