package dev.millrace.flashback.rewind;

import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.SpillBuffer;
import dev.millrace.queue.record.Payloads;
import dev.millrace.spi.Source;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** One table's rebuilt rows, in blocks of a temporary file that all tables share. */
final class RowSpool {
    private static final int BLOCK_BYTES = 32 << 10;
    private static final int FIRST_BYTES = 256;
    private static final int CHUNK_BYTES = 2 << 20;
    private static final int ROW_OVERHEAD_BYTES = 64;

    private record Block(long position, int length, long rowsBefore) {}

    private final SpillBuffer file;
    private final List<Block> blocks = new ArrayList<>();
    private ByteBuffer open = ByteBuffer.allocate(0);
    private long rows;
    private long rowsInBlocks;

    RowSpool(SpillBuffer file) {
        this.file = file;
    }

    long rows() {
        return rows;
    }

    void add(Row row) {
        int size = Integer.BYTES + row.bytes().length;
        if (open.position() + size > BLOCK_BYTES) {
            endBlock();
        }
        if (open.remaining() < size) {
            int wanted = Math.clamp(2L * open.capacity(), FIRST_BYTES, BLOCK_BYTES);
            open = ByteBuffer.allocate(Math.max(wanted, open.position() + size)).put(open.flip());
        }
        open.putInt(row.bytes().length).put(row.bytes());
        rows++;
    }

    /** No row follows. */
    void finish() {
        endBlock();
        open = ByteBuffer.allocate(0);
    }

    /** As {@link Source#read}. A cursor is the number of a block. */
    Source.Chunk read(TableSchema schema, String cursor) {
        int next = cursor.isEmpty() ? 0 : Integer.parseInt(cursor);
        long overhead =
                ROW_OVERHEAD_BYTES + 2L * Integer.BYTES * schema.columns().size();
        List<Row> found = new ArrayList<>();
        for (long bytes = 0; next < blocks.size() && bytes + overhead * found.size() < CHUNK_BYTES; next++) {
            Block block = blocks.get(next);
            for (ByteBuffer in = ByteBuffer.wrap(file.read(block.position(), block.length())); in.hasRemaining(); ) {
                found.add(new Row(schema, Payloads.image(in)));
            }
            bytes += block.length();
        }
        return next < blocks.size()
                ? new Source.Chunk(
                        schema,
                        0,
                        found,
                        Integer.toString(next),
                        blocks.get(next).rowsBefore(),
                        rows)
                : new Source.Chunk(schema, 0, found, null, rows, rows);
    }

    @SuppressWarnings("ByteBufferBackingArray") // It is allocated here, with no offset.
    private void endBlock() {
        if (open.position() > 0) {
            blocks.add(new Block(file.size(), open.position(), rowsInBlocks));
            file.append(open.array(), open.position());
            rowsInBlocks = rows;
            open.clear();
        }
    }
}
