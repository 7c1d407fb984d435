package dev.millrace.connector.folder.tables;

import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.folder.target.TargetTable;
import dev.millrace.spi.SourceEditor;
import dev.millrace.spi.inventory.Relation;
import dev.millrace.xbase.write.StagedTable;
import dev.millrace.xbase.write.TableTransaction;
import dev.millrace.xbase.write.journal.TableRef;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** One transaction on a dictionary's own tables, by the keys under which they are captured. */
final class FolderEdit implements SourceEditor.Transaction {
    private final FolderTables tables;
    private final TableTransaction transaction;
    private final Map<String, TargetTable> opened = new HashMap<>();

    FolderEdit(FolderTables tables, TableTransaction transaction) {
        this.tables = tables;
        this.transaction = transaction;
    }

    void open(TableSchema captured, SourceEditor.Mode mode) throws IOException {
        TableRef listed = tables.refOf(captured.name());
        StagedTable staged =
                transaction.table(new TableRef(listed.name(), listed.file(), listed.charset(), captured.keyNames()));
        if (mode != SourceEditor.Mode.READ) {
            staged.requireWritable();
            staged.recallEqualRows();
        }
        if (mode == SourceEditor.Mode.WRITE_FIRST) {
            staged.lockRecords();
        }
        opened.put(captured.name(), new TargetTable(staged));
    }

    @Override
    public List<Row> find(TableSchema table, List<Row> keys) {
        return tables.inTurn(() -> of(table).find(table, keys)).stream()
                .map(row -> inSchema(table, row))
                .toList();
    }

    @Override
    public void apply(List<Change> changes) {
        tables.inTurn(() -> {
            for (Change change : changes) {
                switch (change) {
                    case Change.Insert(Row after) -> of(change.table()).insert(after);
                    case Change.Update(Row before, Row after) ->
                        of(change.table()).update(before, after);
                    case Change.Delete(Row before) -> of(change.table()).delete(before);
                    case Change.Truncate _, Change.Alter _ ->
                        throw new IllegalArgumentException("Only rows are edited");
                }
            }
            return true;
        });
    }

    /** No program but the table's own enforces a relation between files. */
    @Override
    public List<Relation> relations() {
        return List.of();
    }

    @Override
    public long commit() {
        return tables.inTurn(() -> tables.commitAmongOthers(transaction));
    }

    private TargetTable of(TableSchema table) {
        return Objects.requireNonNull(opened.get(table.name()));
    }

    private static Row inSchema(TableSchema table, Row row) {
        if (row.schema().columns().equals(table.columns())) {
            return row.as(table);
        }
        RowBuilder cells = new RowBuilder(table);
        IntStream.range(0, table.columns().size()).forEach(column -> cells.convert(row, column));
        return cells.build();
    }
}
