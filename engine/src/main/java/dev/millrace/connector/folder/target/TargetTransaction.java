package dev.millrace.connector.folder.target;

import dev.millrace.api.TableReader.Entry;
import dev.millrace.change.Change;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.types.FileFieldNotes;
import dev.millrace.xbase.write.StagedTable;
import dev.millrace.xbase.write.TableTransaction;
import dev.millrace.xbase.write.TableWriter;
import dev.millrace.xbase.write.journal.TableRef;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** One transaction of a folder target, or one read outside any. */
final class TargetTransaction implements Closeable {
    private final TableWriter writer;
    private final TableRefs refs;
    private final IOConsumer<String> beforeUse;
    private final TableTransaction transaction;
    private final Map<StagedTable, TargetTable> tables = new HashMap<>();
    private final List<TableRef> created = new ArrayList<>();
    private final Set<TableRef> truncated = new LinkedHashSet<>();
    private final Set<String> remade = new HashSet<>();
    private @Nullable TableSchema lastSchema;
    private @Nullable TargetTable lastTable;
    private final Map<StagedTable, TableSchema> held = new HashMap<>();
    private @Nullable Long leftOutTaken;
    private boolean givesWay;

    /** {@code beforeUse} is told each table's name before the table is first opened. */
    TargetTransaction(TableWriter writer, TableRefs refs, IOConsumer<String> beforeUse) {
        this.writer = writer;
        this.refs = refs;
        this.beforeUse = beforeUse;
        this.transaction = writer.begin();
    }

    TargetTable table(TableSchema schema) throws IOException {
        if (lastTable == null || !schema.equals(lastSchema)) {
            TableRef ref = refs.of(schema);
            if (!transaction.has(ref) && !remade.contains(ref.name())) {
                beforeUse.accept(ref.name());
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
        TargetTable table = table(schema);
        held.put(table.staged(), schema);
        return table.hold(schema, keys);
    }

    boolean hasTakenLeftOut() {
        return leftOutTaken != null;
    }

    /** The changes that earlier commits left out, each from the row that was held to the one that was decided. */
    List<Change> takeLeftOut() throws IOException {
        List<Change> changes = new ArrayList<>();
        IdentityHashMap<TableSchema, Function<Entry, Row>> conversions = new IdentityHashMap<>();
        leftOutTaken = writer.leftOut().forEach((schema, step) -> {
            Entry before = step.before();
            Entry after = step.after();
            Function<Entry, Row> outward = conversions.computeIfAbsent(
                    schema, _ -> new FolderRowConverter(schema, after.row().schema()).outward());
            if (before != null && !before.deleted()) {
                Row old = outward.apply(before);
                changes.add(after.deleted() ? new Change.Delete(old) : new Change.Update(old, outward.apply(after)));
            } else if (!after.deleted()) {
                changes.add(new Change.Insert(outward.apply(after)));
            }
        });
        return changes;
    }

    void create(TableSchema schema) throws IOException {
        TableRef ref = refs.lookUp(schema);
        if (writer.tables().create(ref, refs.toMake(schema))) {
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
                // Only the fields of a table from PostgreSQL depend on its code page.
                String charset =
                        FileFieldNotes.of(after).isEmpty() ? "" : Objects.requireNonNullElse(ref.charset(), "");
                writer.tables().alter(ref, refs.inCodePage(before, charset), refs.inCodePage(after, charset));
                remade.add(ref.name());
            }
        }
    }

    List<StagedTable> changedTables() {
        return transaction.changedTables();
    }

    /** The names of the tables that were made or altered. */
    Set<String> remade() {
        return remade;
    }

    /** Refuses now what the commit would refuse. */
    void check() throws IOException {
        transaction.checkIndexes();
    }

    void commit(FolderCheckpoint note) throws IOException {
        // Whether a failed commit takes effect may not be known yet, so the tables that it made must stay.
        created.clear();
        String text = (leftOutTaken == null ? note : note.withLeftOutTaken(leftOutTaken)).text();
        if (held.isEmpty()) {
            writer.commit(transaction, text, false);
        } else {
            held.forEach(StagedTable::watchAs);
            writer.commitAmongOthers(transaction, text, givesWay);
        }
        transaction.closeFiles();
        if (leftOutTaken != null) {
            writer.leftOut().discardThrough(leftOutTaken);
        }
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
