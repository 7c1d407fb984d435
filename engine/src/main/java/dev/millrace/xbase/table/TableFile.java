package dev.millrace.xbase.table;

import dev.millrace.change.Bytes;
import dev.millrace.change.Code;
import dev.millrace.change.CodePages;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.disk.FileInUseException;
import dev.millrace.disk.LockedRangeException;
import dev.millrace.xbase.lock.LockScheme;
import dev.millrace.xbase.table.field.Field;
import dev.millrace.xbase.table.files.CpgFile;
import dev.millrace.xbase.table.files.TableFiles;
import dev.millrace.xbase.table.files.TableProblems;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One open table, DBF or ADT, with its memo file. For one thread. It takes no locks and no part in the open protocol:
 * whoever needs them takes them on {@link #file} and {@link #memoFile}. Record numbers start at 1.
 */
public final class TableFile implements Closeable {
    private static final long MAX_RECORDS = 0xFFFFFFFFL;
    private static final int SCAN_BYTES = 1 << 18;

    private final Disk disk;
    private final Path path;
    private final DiskFile file;
    private final @Nullable CpgFile cpg;
    private final TableLayout layout;
    private final @Nullable Path memoPath;
    private final @Nullable MemoFile memos;
    private final RowConverter converter;
    private final TableCounters counters;
    private Set<Field> optionalMemos = Set.of();
    private boolean foundWritable;

    private TableFile(Disk disk, Path path, DiskFile file, Disk.Access access, String name, String encoding)
            throws IOException {
        this.disk = disk;
        this.path = path;
        this.file = file;
        this.cpg = CpgFile.beside(disk, path).orElse(null);
        TableLayout parsed = TableLayout.parse(
                readUpTo(TableLayout.headerLength(readUpTo(TableLayout.PREFIX), name)),
                name,
                cpg != null && encoding.isEmpty() ? cpg.requireCharset(name) : encoding);
        this.layout = cpg == null ? parsed : parsed.withTrait(CodePages.CPG_TRAIT, cpg.text());
        this.converter = new RowConverter(layout.schema());
        this.counters = new TableCounters(this);
        MemoFormat format = MemoFormat.of(layout.dialect());
        String extension = TableFiles.hasExtension(path, "dbc") ? "dct" : format.extension;
        this.memoPath = layout.hasMemos() ? TableFiles.companion(disk, path, extension) : null;
        this.memos = memoPath != null && disk.exists(memoPath)
                ? new MemoFile(memoPath, disk.open(memoPath, access), format)
                : null;
    }

    /**
     * Opens a table that exists. A missing memo file is reported when rows are first read or written. Where the
     * system keeps us from a table that another program has to itself, that is {@code TABLE_LOCKED}.
     *
     * @param encoding a code page that overrides the one that the table states, or empty
     */
    public static TableFile open(Disk disk, Path path, Disk.Access access, String name, String encoding)
            throws IOException {
        try {
            return openExisting(disk, path, access == Disk.Access.CREATE ? Disk.Access.WRITE : access, name, encoding);
        } catch (FileInUseException | LockedRangeException busy) {
            throw LockScheme.failure("open", "table " + name, busy);
        }
    }

    private static TableFile openExisting(Disk disk, Path path, Disk.Access existing, String name, String encoding)
            throws IOException {
        DiskFile file;
        try {
            file = disk.open(path, existing);
        } catch (NoSuchFileException absent) {
            throw TableProblems.missing(name, path);
        }
        try {
            return new TableFile(disk, path, file, existing, name, encoding);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    /**
     * Makes an empty table, durably, and opens it for writing in the schema's code page. It has the dialect, fields
     * and code page mark of the schema's source, no index flag, and no field for {@link Column#RECORD_NUMBER}.
     */
    public static TableFile create(Disk disk, Path path, TableSchema schema) throws IOException {
        TableCreator.write(disk, path, schema);
        return open(disk, path, Disk.Access.WRITE, schema.name(), schema.charset());
    }

    /** Refuses a schema that {@link #create} would refuse, and writes nothing. */
    public static void requireCreatable(Path path, TableSchema schema) {
        TableCreator.emptyFile(path, schema);
    }

    public Path path() {
        return path;
    }

    /** As the header was when the table was opened. */
    public TableLayout layout() {
        return layout;
    }

    public TableSchema schema() {
        return layout.schema();
    }

    /** The code page that its {@code .cpg} file or else its header names, whatever overrides that. Empty if none does. */
    public String statedCharset() {
        return cpg != null
                ? cpg.charset()
                : TableLayout.parse(layout.header(), schema().name(), "")
                        .schema()
                        .charset();
    }

    public DiskFile file() {
        return file;
    }

    /** Where the memo file is or should be. Empty for a table with no memo fields. */
    public Optional<Path> memoPath() {
        return Optional.ofNullable(memoPath);
    }

    /** Empty for a table with no memo fields. Refuses a table whose memo file is missing. */
    public Optional<DiskFile> memoFile() {
        return Optional.ofNullable(memos()).map(MemoFile::file);
    }

    /** The count in the header, read anew. Deleted records are included. */
    public long recordCount() throws IOException {
        byte[] count = new byte[4];
        if (file.read(layout.countOffset(), ByteBuffer.wrap(count)) < count.length) {
            throw TableProblems.cutShort(schema().name(), "the end of its header");
        }
        return Bytes.unsigned(count, 0, 4);
    }

    /** The count that Harbour goes by. It is higher during an append, and after a crash or an OpenADS rollback. */
    public long recordCountBySize() throws IOException {
        return layout.recordsIn(file.size());
    }

    /**
     * How many whole records lie beyond the header's count and before any end mark. FoxPro does not see them and
     * Harbour does. An append has some for a moment, and an import that was killed leaves them for good.
     */
    public long uncountedRecords() throws IOException {
        long counted = recordCount();
        return lastBeforeEndMark(counted) - counted;
    }

    /** The header's count with the {@link #uncountedRecords}, which {@link #read} gives like any others. */
    public long recordCountWithUncounted() throws IOException {
        return lastBeforeEndMark(recordCount());
    }

    /** Reads whole records into the start of a buffer. A file that ends before them is {@code TABLE_UNAVAILABLE}. */
    public void read(long firstNumber, int count, byte[] into) throws IOException {
        int length = Math.multiplyExact(count, layout.recordLength());
        if (file.read(position(firstNumber), ByteBuffer.wrap(into, 0, length)) < length) {
            throw TableProblems.cutShort(schema().name(), "record " + (firstNumber + count - 1));
        }
    }

    public byte[] read(long firstNumber, int count) throws IOException {
        byte[] records = new byte[Math.multiplyExact(count, layout.recordLength())];
        read(firstNumber, count, records);
        return records;
    }

    /** From now on, a memo that is damaged or missing reads as empty unless its column's name passes this test. */
    public void requireMemosOnlyOf(Predicate<String> needed) {
        optionalMemos = layout.fields().stream()
                .filter(field -> field.isMemo() && !needed.test(field.column().name()))
                .collect(Collectors.toUnmodifiableSet());
    }

    /** A reader for one scan or one batch of records. */
    public TableRecordReader reader() {
        return reader(null);
    }

    /** The same, which with pages takes its memos from those. */
    public TableRecordReader reader(@Nullable MemoPages pages) {
        if (memoPath == null) {
            return layout.readerWithoutMemos();
        }
        if (memos == null && layout.fields().stream().filter(Field::isMemo).allMatch(optionalMemos::contains)) {
            return new TableRecordReader(layout, null, optionalMemos);
        }
        return new TableRecordReader(layout, new MemoReader(Objects.requireNonNull(memos()), pages), optionalMemos);
    }

    /** The row of one raw record, with its memos as they are in the file now. */
    public Row row(byte[] records, int start) throws IOException {
        return reader().row(records, start);
    }

    /** Why the table must not be written, or empty if it may. */
    public Optional<Problem> whyReadOnly() throws IOException {
        return WriteRestrictions.find(disk, this, memos).map(reason -> TableProblems.readOnly(schema().name(), reason));
    }

    /**
     * A row of any schema under the table's own, matched by name. Columns that it lacks are "unchanged". Refuses a
     * column that the table lacks, other than the record number, and a value that its column cannot hold.
     */
    public Row conform(Row row) {
        return converter.convert(row);
    }

    /** Refuses a row that {@link #encode} would refuse, and writes nothing. */
    public void requireFits(Row row) throws IOException {
        new RecordWriter(layout, null).writeNew(conform(row), new byte[layout.recordLength()], 0);
    }

    /** New live records for rows, end to end. Their memos are written now, so hold the memo lock. */
    public byte[] encode(List<Row> rows) throws IOException {
        requireWritable();
        byte[] records = new byte[Math.multiplyExact(rows.size(), layout.recordLength())];
        RecordWriter writer = new RecordWriter(layout, memos());
        int start = 0;
        for (Row row : rows) {
            writer.writeNew(conform(row), records, start);
            start += layout.recordLength();
        }
        writer.finish();
        return records;
    }

    /**
     * A copy of a record that holds a row. The deletion mark, the bytes of unchanged fields and the pointers of
     * unchanged memos stay. Changed memos are written now, so hold the memo lock.
     */
    public byte[] encode(Row row, byte[] existing) throws IOException {
        requireWritable();
        byte[] record = existing.clone();
        RecordWriter writer = new RecordWriter(layout, memos());
        writer.writeOver(conform(row), record);
        writer.finish();
        return record;
    }

    /** Overwrites records, one or several in a row, and nothing in the header: see {@link #advanceCounters}. */
    public void write(long firstNumber, byte[] records) throws IOException {
        requireWritable();
        file.write(position(firstNumber), records);
    }

    public void setDeleted(long number, boolean deleted) throws IOException {
        byte[] mark = new byte[1];
        layout.setDeleted(mark, 0, deleted);
        write(number, mark);
    }

    /** Writes records as the table's last, with counters, end mark and header count. Hold the header lock. */
    public void append(long firstNumber, byte[] records) throws IOException {
        long last = firstNumber - 1 + records.length / layout.recordLength();
        if (last > MAX_RECORDS) {
            throw Code.LIMIT_EXCEEDED.exception(
                    "Table %s has no more record numbers.".formatted(schema().name()), "Pack it, or split it.");
        }
        advanceCounters(records);
        try {
            write(firstNumber, withEndMark(records));
            file.write(layout.countOffset(), Bytes.littleEndian(last, 4));
        } catch (IOException full) {
            // Records beyond the header's count are rows to Harbour, and make FoxPro refuse the table as corrupt.
            try {
                if (recordCount() == firstNumber - 1) {
                    truncate(firstNumber - 1);
                }
            } catch (IOException another) {
                full.addSuppressed(another);
            }
            throw full;
        }
    }

    /** Ends the table after this many records, dropping any others. Memos stay. Hold the header lock. */
    public void truncate(long count) throws IOException {
        requireWritable();
        file.write(layout.countOffset(), Bytes.littleEndian(count, 4));
        file.truncate(position(count + 1));
        write(count + 1, withEndMark(new byte[0]));
    }

    /** The value that an autoincrement column hands out next. */
    public long nextAutoIncrement(int column) throws IOException {
        return counters.next(column);
    }

    /** Moves autoincrement and row version counters past the values in records, never back. Hold the header lock. */
    public void advanceCounters(byte[] records) throws IOException {
        requireWritable();
        counters.advancePast(records, records.length / layout.recordLength());
    }

    /** Says in a DBF's header whether programs must open its CDX. {@link #layout} shows it after the next open. */
    public void setStructuralIndex(boolean present) throws IOException {
        if (layout.dialect() == TableDialect.ADT) {
            throw new IllegalStateException("an ADT has no index flag");
        }
        byte[] flags = file.read(DbfHeader.FLAGS, 1);
        Field.set(flags, 0, 0, present);
        file.write(DbfHeader.FLAGS, flags);
    }

    /** Makes all writes durable, memos before the records that point to them. */
    public void sync() throws IOException {
        if (memos != null) {
            memos.file().sync();
        }
        file.sync();
    }

    @Override
    public void close() throws IOException {
        try (file) {
            if (memos != null) {
                memos.file().close();
            }
        }
    }

    private long lastBeforeEndMark(long counted) throws IOException {
        long present = layout.hasEndMark() ? recordCountBySize() : 0;
        int length = layout.recordLength();
        long last = counted;
        while (last < present) {
            byte[] records = new byte[(int) Math.min(present - last, SCAN_BYTES / length) * length];
            int read = file.read(position(last + 1), ByteBuffer.wrap(records));
            for (int start = 0; start < records.length; start += length) {
                if (start + length > read || records[start] == DbfHeader.END_OF_FILE) {
                    return last;
                }
                last++;
            }
        }
        return last;
    }

    private @Nullable MemoFile memos() {
        if (memoPath != null && memos == null) {
            throw TableProblems.memoDamaged(memoPath, "is missing");
        }
        return memos;
    }

    private void requireWritable() throws IOException {
        if (!foundWritable) {
            whyReadOnly().ifPresent(problem -> {
                throw new ProblemException(problem);
            });
            foundWritable = true;
        }
    }

    private long position(long number) {
        if (number < 1) {
            throw new IllegalArgumentException("record " + number);
        }
        return layout.position(number);
    }

    private byte[] withEndMark(byte[] records) {
        if (!layout.hasEndMark()) {
            return records;
        }
        byte[] marked = Arrays.copyOf(records, records.length + 1);
        marked[records.length] = DbfHeader.END_OF_FILE;
        return marked;
    }

    private byte[] readUpTo(int length) throws IOException {
        byte[] bytes = new byte[length];
        return Arrays.copyOf(bytes, file.read(0, ByteBuffer.wrap(bytes)));
    }
}
