package dev.millrace.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.carrotsearch.hppc.LongObjectHashMap;
import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.json.Json;
import dev.millrace.queue.record.Payloads;
import dev.millrace.queue.record.QueueRecordReader;
import dev.millrace.queue.record.RecordType;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the payloads of changes, for one thread. A schema is named by the offset of its record in the same segment.
 *
 * <pre>
 * INSERT  row      UPDATE  row, row      DELETE  row      row = u64 schema, u32 length, cells
 * TRUNCATE  u64 schema      ALTER  u64 schema, u64 schema      SCHEMA  JSON
 * OLD_ROW  row      OLD_ROWS_END, PACK  u64 schema
 * </pre>
 */
public final class ChangeDecoder {
    private final Map<String, TableSchema> byJson = new HashMap<>();
    private final LongObjectHashMap<TableSchema> byOffset = new LongObjectHashMap<>();
    private @Nullable Segment known;

    /** The change, or null if the record holds none or only part of one, or the record of its schema is damaged. */
    public @Nullable Change decode(SyncedLog.Span span, RecordType type, ByteBuffer payload) throws IOException {
        try {
            return read(span, type, payload);
        } catch (BufferUnderflowException _) {
            return null;
        }
    }

    /** The note that a record of a note's type holds, or null if it or the record of its schema is damaged. */
    public @Nullable HistoryNote note(SyncedLog.Span span, long lsn, RecordType type, ByteBuffer payload)
            throws IOException {
        try {
            if (type == RecordType.OLD_ROW) {
                Row row = row(span, payload);
                return row == null ? null : new HistoryNote(lsn, HistoryNote.Kind.OLD_ROW, row.schema(), row);
            }
            TableSchema table = schemaAt(span, payload.getLong());
            HistoryNote.Kind kind = type == RecordType.PACK ? HistoryNote.Kind.PACK : HistoryNote.Kind.OLD_ROWS_END;
            return table == null ? null : new HistoryNote(lsn, kind, table, null);
        } catch (BufferUnderflowException _) {
            return null;
        }
    }

    private @Nullable Change read(SyncedLog.Span span, RecordType type, ByteBuffer payload) throws IOException {
        return switch (type) {
            case INSERT, DELETE -> {
                Row row = row(span, payload);
                yield row == null ? null : type == RecordType.INSERT ? new Change.Insert(row) : new Change.Delete(row);
            }
            case UPDATE -> {
                Row before = row(span, payload);
                Row after = before == null ? null : row(span, payload);
                yield before == null || after == null ? null : new Change.Update(before, after);
            }
            case TRUNCATE -> {
                TableSchema table = schemaAt(span, payload.getLong());
                yield table == null ? null : new Change.Truncate(table);
            }
            case ALTER -> {
                TableSchema before = schemaAt(span, payload.getLong());
                TableSchema after = schemaAt(span, payload.getLong());
                yield before == null || after == null ? null : new Change.Alter(before, after);
            }
            case UNKNOWN, TX_BEGIN, TX_COMMIT, TX_ABORT, SCHEMA, CONTINUATION, ANCHOR, OLD_ROW, OLD_ROWS_END, PACK ->
                null;
        };
    }

    /** The one instance of the schema whose record is at an offset, or null if that is damaged. */
    private @Nullable TableSchema schemaAt(SyncedLog.Span span, long offset) throws IOException {
        if (!span.segment().equals(known)) {
            known = span.segment();
            byOffset.clear();
        }
        TableSchema schema = byOffset.get(offset);
        if (schema == null) {
            schema = readSchema(span.segment().reader(span.limit()), offset);
            byOffset.put(offset, schema);
        }
        return schema;
    }

    private @Nullable Row row(SyncedLog.Span span, ByteBuffer payload) throws IOException {
        TableSchema schema = schemaAt(span, payload.getLong());
        return schema == null ? null : new Row(schema, Payloads.image(payload));
    }

    private @Nullable TableSchema readSchema(QueueRecordReader reader, long offset) throws IOException {
        if (offset < 0 || offset > reader.limit() || !reader.hasHeader(offset) || reader.type() != RecordType.SCHEMA) {
            return null;
        }
        SegmentScanner walk = new SegmentScanner(reader, reader.lsn(), offset);
        ByteBuffer payload = walk.next() ? walk.wholePayload(_ -> {}) : null;
        return payload == null ? null : schema(payload);
    }

    /** The one instance of the schema that a payload holds. */
    public TableSchema schema(ByteBuffer payload) {
        return byJson.computeIfAbsent(
                UTF_8.decode(payload).toString(),
                json -> Json.read(json.getBytes(UTF_8), TableSchema.class, "A schema in the queue"));
    }
}
