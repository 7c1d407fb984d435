package dev.millrace.connector.folder.target;

import dev.millrace.change.Change;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.xbase.write.StagedTable;
import dev.millrace.xbase.write.TableRef;
import dev.millrace.xbase.write.TableWriter;
import dev.millrace.xbase.write.Transaction;
import dev.millrace.xbase.write.Visitor;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One transaction of a folder target, or one read outside any. */
final class TargetTransaction implements Closeable {
    private final TableWriter writer;
    private final TableRefs refs;
    private final Visitor<String> beforeUse;
    private final Transaction transaction;
    private final Map<StagedTable, TargetTable> tables = new HashMap<>();
    private final List<TableRef> created = new ArrayList<>();
    private final Set<TableRef> truncated = new LinkedHashSet<>();
    private final Set<String> remade = new HashSet<>();
    private @Nullable TableSchema lastSchema;
    private @Nullable TargetTable lastTable;
    private boolean holds;
    private boolean givesWay;

    /** {@code beforeUse} is told each table's name before the table is first opened. */
    TargetTransaction(TableWriter writer, TableRefs refs, Visitor<String> beforeUse) {
        this.writer = writer;
        this.refs = refs;
        this.beforeUse = beforeUse;
        this.transaction = writer.begin();
    }

    TargetTable table(TableSchema schema) throws IOException {
        if (lastTable == null || !schema.equals(lastSchema)) {
            TableRef ref = refs.of(schema);
            if (!transaction.has(ref) && !remade.contains(ref.name())) {
                beforeUse.visit(ref.name());
            }
            lastTable = tables.computeIfAbsent(transaction.table(ref), TargetTable::new);
            lastSchema = schema;
        }
        return lastTable;
    }

    void giveWay() {
        givesWay = true;
    }

    /** From here on the commit fails if another program has changed one of its records, where it would write over that. */
    List<Row> hold(TableSchema schema, List<Row> keys) throws IOException {
        holds = true;
        return table(schema).hold(schema, keys);
    }

    void create(TableSchema schema) throws IOException {
        TableRef ref = refs.lookUp(schema);
        if (writer.tables().create(ref, schema)) {
            created.add(ref);
            remade.add(ref.name());
        }
    }

    void apply(Change change) throws IOException {
        switch (change) {
            case Change.Insert(Row after) -> table(after.schema()).insert(after);
            case Change.Update(Row before, Row after) -> table(after.schema()).update(before, after);
            case Change.Delete(Row before) -> table(before.schema()).delete(before);
            case Change.Truncate(TableSchema schema) -> {
                table(schema).truncate();
                truncated.add(refs.of(schema));
            }
            case Change.Alter(TableSchema before, TableSchema after) -> {
                TableRef ref = refs.anyKey(after);
                transaction.forget(ref);
                lastTable = null;
                writer.tables().reshape(ref, before, after);
                remade.add(ref.name());
            }
        }
    }

    List<StagedTable> changedTables() {
        return transaction.changedTables();
    }

    /** The names of the tables that were made or reshaped. */
    Set<String> remade() {
        return remade;
    }

    /** Refuses now what the commit would refuse. */
    void check() throws IOException {
        transaction.checkIndexes();
    }

    void commit(Note note) throws IOException {
        // Whether a failed commit takes effect may not be known yet, so the tables that it made must stay.
        created.clear();
        if (holds) {
            writer.commitAmongOthers(transaction, note.text(), givesWay);
        } else {
            writer.commit(transaction, note.text(), false);
        }
        transaction.closeFiles();
        try {
            writer.tables().buildIndexes();
            for (TableRef table : truncated) {
                if (!table.goesByNumber()) {
                    writer.tables().pack(table);
                }
            }
        } catch (ProblemException | IOException _) {
            // The transaction stands. Recovery builds the indexes that are due, and deleted records do no harm.
        }
    }

    @Override
    public void close() throws IOException {
        transaction.close();
        for (TableRef table : created) {
            writer.tables().uncreate(table);
        }
    }
}
