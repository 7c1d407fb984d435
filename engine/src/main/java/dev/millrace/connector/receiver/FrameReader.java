package dev.millrace.connector.receiver;

import dev.millrace.change.Change;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.json.Json;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads what {@link FrameWriter} encodes, and believes no length or index before it has checked it. */
final class FrameReader {
    private static final int MAX_ITEMS = 500_000;
    private static final int MAX_JSON_BYTES = 8 << 20;
    private static final int MAX_TAG_BITS = 28;

    interface Schemas {
        TableSchema of(byte[] json) throws ProtocolException;
    }

    private interface Item<T> {
        T read() throws ProtocolException;
    }

    private final ByteBuffer buffer;
    private final Schemas parser;
    private final List<TableSchema> schemas = new ArrayList<>();

    FrameReader(byte[] frame) {
        this(frame, json -> parse(json, TableSchema.class));
    }

    FrameReader(byte[] frame, Schemas parser) {
        this.buffer = ByteBuffer.wrap(frame);
        this.parser = parser;
    }

    static ProtocolException garbled() {
        return new ProtocolException("a frame is garbled");
    }

    static <T> T parse(byte[] json, Class<T> type) throws ProtocolException {
        require(json.length <= MAX_JSON_BYTES);
        try {
            return Json.read(json, type, "A frame");
        } catch (ProblemException e) {
            throw garbled();
        }
    }

    static void require(boolean sound) throws ProtocolException {
        if (!sound) {
            throw garbled();
        }
    }

    int tag() throws ProtocolException {
        return Byte.toUnsignedInt(having(1).get());
    }

    int integer() throws ProtocolException {
        return having(Integer.BYTES).getInt();
    }

    long number() throws ProtocolException {
        return having(Long.BYTES).getLong();
    }

    byte[] bytes() throws ProtocolException {
        int length = integer();
        having(length);
        byte[] bytes = new byte[length];
        buffer.get(bytes);
        return bytes;
    }

    <T> T json(Class<T> type) throws ProtocolException {
        return parse(bytes(), type);
    }

    <T> Optional<T> optional(Class<T> type) throws ProtocolException {
        byte[] json = bytes();
        return json.length == 0 ? Optional.empty() : Optional.of(parse(json, type));
    }

    TableSchema schema() throws ProtocolException {
        int index = integer();
        require(index >= 0 && index <= schemas.size());
        if (index == schemas.size()) {
            schemas.add(parser.of(bytes()));
        }
        return schemas.get(index);
    }

    List<Row> rows() throws ProtocolException {
        return list(this::row);
    }

    List<Change> changes() throws ProtocolException {
        return list(this::change);
    }

    boolean hasMore() {
        return buffer.hasRemaining();
    }

    void end() throws ProtocolException {
        require(!buffer.hasRemaining());
    }

    private <T> List<T> list(Item<T> item) throws ProtocolException {
        int count = integer();
        require(count >= 0 && count <= MAX_ITEMS);
        List<T> items = new ArrayList<>();
        while (items.size() < count) {
            items.add(item.read());
        }
        return items;
    }

    private Change change() throws ProtocolException {
        return switch (tag()) {
            case FrameWriter.INSERT -> new Change.Insert(row());
            case FrameWriter.UPDATE -> new Change.Update(row(), row());
            case FrameWriter.DELETE -> new Change.Delete(row());
            case FrameWriter.TRUNCATE -> new Change.Truncate(schema());
            case FrameWriter.ALTER -> new Change.Alter(schema(), schema());
            default -> throw garbled();
        };
    }

    /** A {@link Row} trusts its bytes, so they must be exactly one cell for each column. */
    private Row row() throws ProtocolException {
        TableSchema schema = schema();
        byte[] bytes = bytes();
        long at = 0;
        for (int column = schema.columns().size(); column > 0; column--) {
            int tag = 0;
            int shift = 0;
            byte next;
            do {
                require(at < bytes.length && shift < MAX_TAG_BITS);
                next = bytes[(int) at++];
                tag |= (next & 0x7F) << shift;
                shift += 7;
            } while (next < 0);
            at += Math.max(0, tag - 2);
        }
        require(at == bytes.length);
        return new Row(schema, bytes);
    }

    private ByteBuffer having(int bytes) throws ProtocolException {
        require(bytes >= 0 && bytes <= buffer.remaining());
        return buffer;
    }
}
