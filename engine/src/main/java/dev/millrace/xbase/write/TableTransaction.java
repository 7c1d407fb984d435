package dev.millrace.xbase.write;

import dev.millrace.change.Code;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.write.journal.RecordEdits;
import dev.millrace.xbase.write.journal.TableRef;
import dev.millrace.xbase.write.journal.WriteJournal;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.IOUtils;

/**
 * Changes to any number of tables, staged in a journal. Nothing reaches a table before {@link TableWriter#commit}, so
 * closing it first undoes everything. One that stages nothing serves for reading.
 */
public final class TableTransaction implements Closeable {
    private final TableWriter writer;
    private final Path file;
    private final WriteJournal journal;
    private final RecordEdits steps;
    private final List<StagedTable> tables = new ArrayList<>();
    private final Map<String, StagedTable> byFile = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private long checkedEnd;

    TableTransaction(TableWriter writer, Disk disk, Path file) {
        this.writer = writer;
        this.file = file;
        this.journal = new WriteJournal(
                disk, file, WriteJournal.FIRST_STEP, table -> tables.get(table).schema());
        this.steps =
                new RecordEdits(journal, file, table -> tables.get(table).ref().goesByNumber());
    }

    /** Opens a table, shared, unless this transaction has it already. */
    public StagedTable table(TableRef ref) throws IOException {
        StagedTable known = byFile.get(ref.file());
        if (known == null) {
            known = new StagedTable(
                    writer.tables(), steps, tables.size(), writer.tables().open(ref));
            tables.add(known);
            byFile.put(ref.file(), known);
        } else if (!known.ref().hasKeyOf(ref)) {
            throw Code.TARGET_UNFIT.exception(
                    "Tables %s and %s are one file, with two different identities."
                            .formatted(known.ref().name(), ref.name()),
                    "Give them one identity, or different names in the target.");
        }
        return known;
    }

    /** Whether the rows of any of its tables go by record number. */
    public boolean goesByNumber() {
        return tables.stream().anyMatch(table -> table.ref().goesByNumber());
    }

    public boolean has(TableRef ref) {
        return byFile.containsKey(ref.file());
    }

    /** Refuses steps that an index would refuse, such as a second record under a FoxPro primary key. */
    public void checkIndexes() throws IOException {
        for (int i = 0; checkedEnd < journal.end() && i < tables.size(); i++) {
            if (tables.get(i).isChanged()) {
                StagedTable table = tables.get(i);
                try {
                    table.file()
                            .indexes()
                            .check(new StagedPreview(
                                    steps, i, table, table.file().records()));
                } catch (UncheckedIOException e) {
                    throw e.getCause();
                }
            }
        }
        checkedEnd = journal.end();
    }

    public List<StagedTable> changedTables() {
        return tables.stream().filter(StagedTable::isChanged).toList();
    }

    /** Lets go of a table that has no steps, so that it can be rewritten. */
    public void forget(TableRef ref) throws IOException {
        StagedTable known = byFile.remove(ref.file());
        if (known != null) {
            if (known.isChanged()) {
                throw new IllegalStateException(ref.name() + " has staged rows");
            }
            known.closeFile();
        }
    }

    /** Closes the files until they are next needed. A PACK in between makes the commit fail. */
    public void closeFiles() throws IOException {
        checkedEnd = 0;
        IOUtils.close(tables.stream().<Closeable>map(table -> table::closeFile).toArray(Closeable[]::new));
    }

    @Override
    public void close() throws IOException {
        try (journal;
                steps) {
            closeFiles();
        } finally {
            writer.ended(file);
        }
    }

    List<StagedTable> tables() {
        return tables;
    }

    WriteJournal journal() {
        return journal;
    }

    RecordEdits steps() {
        return steps;
    }
}
