package dev.millrace.connector.folder.tables;

import dev.millrace.api.TableReader;
import dev.millrace.change.TableSchema;
import java.util.List;

/** A table's reader whose schema has the table's identity as its key. */
record KeyedReader(TableReader file, List<String> identity) implements TableReader {
    @Override
    public TableSchema schema() {
        return file.schema().keyedBy(identity);
    }

    @Override
    public long recordCount() {
        return file.recordCount();
    }

    @Override
    public List<Entry> read(long firstNumber, int count) {
        List<Entry> entries = file.read(firstNumber, count);
        if (entries.isEmpty()) {
            return entries;
        }
        TableSchema keyed = entries.getFirst().row().schema().keyedBy(identity);
        return entries.stream()
                .map(entry ->
                        new Entry(entry.number(), entry.deleted(), entry.row().as(keyed)))
                .toList();
    }
}
