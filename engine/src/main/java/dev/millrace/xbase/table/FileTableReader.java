package dev.millrace.xbase.table;

import dev.millrace.api.TableReader;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.lock.LockScheme;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.function.IOFunction;

/** Reads a table file, which it opens anew for each call so that it is never in the way of a PACK. */
public final class FileTableReader implements TableReader {
    private static final int BUFFER_BYTES = 1 << 20;

    private final Disk disk;
    private final Path path;
    private final String name;
    private final String encoding;

    /** Opens nothing yet. {@code encoding} is a code page that overrides the header's mark, or empty. */
    public FileTableReader(Disk disk, Path path, String name, String encoding) {
        this.disk = disk;
        this.path = path;
        this.name = name;
        this.encoding = encoding;
    }

    public String name() {
        return name;
    }

    @Override
    public TableSchema schema() {
        return withFile(TableFile::schema);
    }

    @Override
    public long recordCount() {
        return withFile(TableFile::recordCount);
    }

    /** Gives fewer entries than asked for where the table ends. */
    @Override
    public List<Entry> read(long firstNumber, int count) {
        if (firstNumber < 1) {
            throw Code.INVALID_ARGUMENT.exception(
                    "Table %s has no record %d.".formatted(name, firstNumber), "Count records from 1.");
        }
        return withFile(table -> {
            TableLayout layout = table.layout();
            long end = Math.min(firstNumber + count, table.recordCount() + 1);
            List<Entry> entries = new ArrayList<>();
            for (long number = firstNumber; number < end; ) {
                byte[] records = table.read(number, (int) Math.min(end - number, BUFFER_BYTES / layout.recordLength()));
                TableRecordReader reader = table.reader();
                for (int start = 0; start < records.length; start += layout.recordLength()) {
                    entries.add(entry(layout, reader, number++, records, start));
                }
            }
            return entries;
        });
    }

    private static Entry entry(TableLayout layout, TableRecordReader reader, long number, byte[] records, int start)
            throws IOException {
        boolean deleted = layout.isDeleted(records, start);
        try {
            return new Entry(number, deleted, reader.row(records, start));
        } catch (ProblemException e) {
            if (deleted && e.code() == Code.MEMO_DAMAGED) {
                // Nobody misses the memo of a deleted record, so it must not hide the records around it.
                return new Entry(number, true, layout.readerWithoutMemos().row(records, start));
            }
            throw e.code()
                    .exception(
                            "Record %d: %s".formatted(number, e.problem().message()),
                            e.problem().remedy());
        }
    }

    public Disk disk() {
        return disk;
    }

    /** Opens the file for one piece of work, for which entries are too slow or too strict. */
    public <T> T withFile(IOFunction<TableFile, T> reading) {
        try (TableFile table = TableFile.open(disk, path, Disk.Access.READ, name, encoding)) {
            return reading.apply(table);
        } catch (IOException e) {
            throw LockScheme.failure("read", "table " + name, e);
        }
    }
}
