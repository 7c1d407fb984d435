package dev.millrace.connector.folder.schema;

import dev.millrace.change.Bytes;
import dev.millrace.change.Encoding;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.folder.read.DistinctKeys;
import dev.millrace.connector.folder.read.PagedFile;
import dev.millrace.connector.folder.read.RecordBlock;
import dev.millrace.connector.folder.read.RecordDecoder;
import dev.millrace.connector.folder.read.RecordSchema;
import dev.millrace.connector.folder.read.SourceTable;
import dev.millrace.xbase.keys.KeyIndex;
import dev.millrace.xbase.table.TableLayout;
import dev.millrace.xbase.table.TableRecordReader;
import dev.millrace.xbase.table.field.Field;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Counts a table's rows and tries keys on them. The first key that holds takes the only whole pass. */
public final class KeyCandidateScan {
    private final SourceTable table;
    private final TableLayout layout;
    private final int[] textColumns;
    private boolean complete;
    private long rows;
    private boolean needsEncoding;

    KeyCandidateScan(SourceTable table) {
        this.table = table;
        this.layout = table.form().layout();
        TableSchema schema = layout.schema();
        this.textColumns = IntStream.range(0, schema.columns().size())
                .filter(column -> schema.charset().isEmpty()
                        && Set.of(Encoding.PADDED_TEXT, Encoding.EXACT_TEXT)
                                .contains(schema.column(column).encoding()))
                .toArray();
    }

    public long rows() {
        return rows;
    }

    public boolean needsEncoding() {
        return needsEncoding;
    }

    /** Whether every live record with any content has a key of its own in these columns. */
    boolean identifies(List<String> columns) {
        complete = SourceTable.reading(table.name(), () -> scan(RecordSchema.keyed(layout, columns)));
        return complete;
    }

    /** Makes a whole pass, unless one has been made. */
    public void finish() {
        if (!complete) {
            identifies(table.form().schema().keyNames());
        }
    }

    private boolean scan(RecordSchema form) throws IOException {
        RecordDecoder decoder = new RecordDecoder(form);
        rows = 0;
        PagedFile file = new PagedFile(table.file().file());
        DistinctKeys.Earlier earlier =
                record -> decoder.key(file.read(layout.position(record), form.length()), 0, record);
        try (DistinctKeys keys = new DistinctKeys(form, table.records(), earlier)) {
            for (RecordBlock block = new RecordBlock(table, form, table.records()); block.next(); ) {
                if (!scan(block, decoder, keys)) {
                    return false;
                }
            }
            return true;
        }
    }

    private boolean scan(RecordBlock block, RecordDecoder decoder, DistinctKeys keys) throws IOException {
        byte[] bytes = block.bytes();
        boolean mayHoldText = textColumns.length > 0
                && (table.form().hasMemos() || !Bytes.isAscii(bytes, block.offset(0), block.offset(block.count())));
        TableRecordReader memos = table.file().reader();
        for (int i = 0; i < block.count(); i++) {
            int offset = block.offset(i);
            if (block.unreadable().get(i) || layout.isDeleted(bytes, offset)) {
                continue;
            }
            rows++;
            long record = block.first() + i;
            if (!keys.addsInOrder(bytes, offset)) {
                Row key = decoder.key(bytes, offset, record);
                if (key == null ? decoder.isUnkeyed(bytes, offset) : keys.add(key, record) != KeyIndex.NONE) {
                    return false;
                }
            }
            if (mayHoldText && !needsEncoding) {
                needsEncoding = hasHighBytes(memos, bytes, offset);
            }
        }
        return true;
    }

    private boolean hasHighBytes(TableRecordReader memos, byte[] records, int offset) throws IOException {
        for (int column : textColumns) {
            Field field = layout.fields().get(column);
            if (field.isMemo()) {
                byte[] memo = memos.memo(records, offset, column);
                if (!Bytes.isAscii(memo, 0, memo.length)) {
                    return true;
                }
            } else if (!Bytes.isAscii(records, offset + field.offset(), offset + field.offset() + field.width())) {
                // A varchar's length byte and its stale filler are no text.
                Row row = layout.readerWithoutMemos().row(records, offset);
                if (!Bytes.isAscii(row.bytes(), row.start(column), row.start(column) + row.length(column))) {
                    return true;
                }
            }
        }
        return false;
    }
}
