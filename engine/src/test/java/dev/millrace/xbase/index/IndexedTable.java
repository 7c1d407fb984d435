package dev.millrace.xbase.index;

import dev.millrace.change.Column;
import dev.millrace.change.Problem;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.TableSchema;
import dev.millrace.change.Values;
import dev.millrace.disk.Disk;
import dev.millrace.disk.LocalDisk;
import dev.millrace.xbase.lock.LockScheme;
import dev.millrace.xbase.lock.TableLocks;
import dev.millrace.xbase.table.TableFile;
import dev.millrace.xbase.table.TableFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A table with its indexes, written as the folder writer does it, less the journal and the record locks. */
final class IndexedTable implements Closeable {
    static final Disk DISK = new LocalDisk();

    final TableFile table;
    final TableIndexes indexes;

    IndexedTable(Path path, String encoding, String collation) throws IOException {
        table = TableFile.open(DISK, path, Disk.Access.WRITE, TableFiles.baseName(path), encoding);
        indexes = new TableIndexes(DISK, LockScheme.ANY, collation);
    }

    /** Gives a table these tags, in the given collation. */
    static TableIndexes.Created create(Path path, String collation, TagDefinition... tags) throws IOException {
        try (IndexedTable indexed = new IndexedTable(path, "", "")) {
            TableSchema source = new TableSchema(
                    "source",
                    List.of(),
                    List.of(),
                    "",
                    Map.of(TagsTrait.NAME, new TagsTrait(collation, List.of(tags)).json()));
            return TableIndexes.create(DISK, indexed.table, source, "");
        }
    }

    static TagDefinition tag(String file, String name, String key, int length, TagDefinition.Kind kind) {
        return new TagDefinition(file, name, key, "", kind, false, length, 0, List.of(), List.of());
    }

    OpenIndexes open() throws IOException {
        return indexes.open(table, locks());
    }

    /** Recomputes every key, as before a first write. */
    void verify() throws IOException {
        indexes.forget();
        open().close();
    }

    List<Problem> repair() throws IOException {
        return indexes.repair(table, locks());
    }

    /** Values go by column name, as text. The record after the last is appended. */
    RecordChange change(long number, Map<String, ? extends @Nullable String> values) throws IOException {
        RowBuilder row = new RowBuilder(table.schema());
        for (Column column : table.schema().columns()) {
            String text = values.get(column.name());
            if (values.containsKey(column.name())) {
                row.value(text == null ? null : Values.parse(column, text));
            } else {
                row.unchanged();
            }
        }
        byte[] before = number > table.recordCount() ? null : table.read(number, 1);
        return new RecordChange(
                number,
                before,
                before == null ? table.encode(List.of(row.build())) : table.encode(row.build(), before));
    }

    RecordChange marking(long number, boolean deleted) throws IOException {
        byte[] after = table.read(number, 1);
        table.layout().setDeleted(after, 0, deleted);
        return new RecordChange(number, table.read(number, 1), after);
    }

    void write(OpenIndexes open, List<RecordChange> changes) throws IOException {
        open.check(changes);
        try (OpenIndexes.Batch batch = open.stage(changes)) {
            for (RecordChange change : changes) {
                if (change.before() == null) {
                    table.append(change.number(), change.after());
                } else {
                    table.write(change.number(), change.after());
                }
            }
            batch.write();
        }
    }

    void append(Map<String, String> values) throws IOException {
        try (OpenIndexes open = open()) {
            write(open, List.of(change(table.recordCount() + 1, values)));
        }
    }

    /** Each tag's records from top to bottom, as a program sees them. */
    Map<String, List<Integer>> orders() throws IOException {
        Map<String, List<Integer>> orders = new TreeMap<>();
        for (Path path : new IndexFinder(DISK, FileNames.folder(table.path())).filesOf(table)) {
            try (IndexFile file =
                    IndexFile.open(DISK, path, Disk.Access.READ, IndexFormat.of(FileNames.of(path), table), null)) {
                for (Tree tree :
                        Tag.allOf(file, table).stream().map(tag -> tag.tree).toList()) {
                    List<Integer> records = new ArrayList<>();

                    new Walk(tree, new BitSet()).next(Integer.MAX_VALUE, (_, record) -> records.add(record));
                    orders.put(
                            tree.definition.name(),
                            tree.definition.descending() == tree.storedDescending() ? records : records.reversed());
                }
            }
        }
        return orders;
    }

    @Override
    public void close() throws IOException {
        table.close();
    }

    private TableLocks locks() {
        return LockScheme.ANY.of(
                table.file(),
                table.schema().name(),
                table.layout().headerLength(),
                table.layout().recordLength());
    }
}
