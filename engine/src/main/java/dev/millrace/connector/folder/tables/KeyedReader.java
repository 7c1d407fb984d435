package dev.millrace.connector.folder.tables;

import dev.millrace.api.TableBrowser;
import dev.millrace.change.TableSchema;
import dev.millrace.spi.BrowsableTable;
import dev.millrace.xbase.index.file.TagDefinition;
import dev.millrace.xbase.index.survey.IndexTags;
import dev.millrace.xbase.table.FileTableReader;
import java.util.List;
import java.util.Locale;

/** A table's reader whose schema has the table's identity as its key. */
record KeyedReader(FileTableReader file, List<String> identity) implements BrowsableTable {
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

    @Override
    public List<TableBrowser.Index> indexes() {
        return file.withFile(table -> IndexTags.describe(file.disk(), table)).stream()
                .map(tag -> new TableBrowser.Index(tag.name(), tag.key(), tag.condition(), kindOf(tag), tag.file()))
                .toList();
    }

    private static String kindOf(TagDefinition tag) {
        String kind =
                tag.kind() == TagDefinition.Kind.PLAIN ? "" : tag.kind().name().toLowerCase(Locale.ROOT);
        return (kind + (tag.descending() ? " descending" : "")).strip();
    }
}
