package dev.millrace.connector.folder.target;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.disk.LocalDisk;
import dev.millrace.testing.TestTables;
import dev.millrace.xbase.index.OpenIndexes;
import dev.millrace.xbase.index.RecordChange;
import dev.millrace.xbase.index.TableIndexes;
import dev.millrace.xbase.lock.LockScheme;
import dev.millrace.xbase.lock.TableLocks;
import dev.millrace.xbase.table.TableFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;

/**
 * A second process that works on {@code people.dbf} as Harbour does, under one lock scheme. Its rows have ids from
 * 100,000 on. Commands: {@code work COUNT}, {@code pack}, and {@code exclusive} or {@code lock RECORD} until {@code release}.
 */
public final class LegacyProgram {
    private static final Disk DISK = new LocalDisk();

    private final Path path;
    private final LockScheme scheme;
    private int nextId = 100_000;

    private interface Attempt<T> {
        T run() throws IOException;
    }

    private LegacyProgram(Path path, LockScheme scheme) {
        this.path = path;
        this.scheme = scheme;
    }

    public static void main(String[] arguments) throws IOException {
        LegacyProgram program = new LegacyProgram(Path.of(arguments[0]), LockScheme.named(arguments[1]));
        for (String line = IO.readln(); line != null; line = IO.readln()) {
            String[] words = line.split(" ", -1);
            try (TableFile table = patiently(() -> program.open(words[0].matches("pack|exclusive")))) {
                switch (words[0]) {
                    case "work" -> program.work(table, Integer.parseInt(words[1]));
                    case "pack" -> program.pack(table);
                    default -> {
                        if (words[0].equals("lock")) {
                            program.locksOf(table).lockRecords(Long.parseLong(words[1]));
                        }
                        IO.println("held");
                        IO.readln();
                    }
                }
            }
            IO.println("done");
        }
    }

    private TableFile open(boolean exclusive) throws IOException {
        TableFile table = TableFile.open(DISK, path, Disk.Access.WRITE, "people", "");
        if (!table.file().tryShare(exclusive)) {
            table.close();
            throw LockScheme.waitingFor("the table");
        }
        return table;
    }

    /** Appends a blank record, fills it in, and then edits it, each time under its lock. */
    private void work(TableFile table, int rows) throws IOException {
        TableLocks locks = locksOf(table);
        try (OpenIndexes indexes = patiently(() -> new TableIndexes(DISK, scheme, "").open(table, locks))) {
            for (int i = 0; i < rows; i++, nextId++) {
                byte[] blank = table.encode(List.of(Copy.row(table.schema())));
                long number;
                DiskFile.Lock record;
                try (DiskFile.Lock _ = patiently(locks::lockHeader)) {
                    number = table.recordCountBySize() + 1;
                    record = Objects.requireNonNull(locks.tryLockRange(number, 1), "the new record is locked");
                    table.append(number, blank);
                }
                try (record) {
                    write(
                            table,
                            indexes,
                            new RecordChange(
                                    number, null, table.encode(Copy.row(table.schema(), nextId, "draft"), blank)));
                }
                try (DiskFile.Lock _ = patiently(() -> locks.lockRecords(number))) {
                    byte[] old = table.read(number, 1);
                    write(
                            table,
                            indexes,
                            new RecordChange(number, old, table.encode(Copy.row(table.schema(), nextId, "same"), old)));
                }
            }
        }
    }

    private static void write(TableFile table, OpenIndexes indexes, RecordChange change) throws IOException {
        table.write(change.number(), change.after());
        try (OpenIndexes.Batch batch = patiently(() -> indexes.stage(List.of(change)))) {
            batch.write();
        }
    }

    private void pack(TableFile table) throws IOException {
        TestTables.open(path).pack();
        new TableIndexes(DISK, scheme, "").repair(table, locksOf(table));
    }

    private TableLocks locksOf(TableFile table) {
        return scheme.of(
                table.file(),
                "people",
                table.layout().headerLength(),
                table.layout().recordLength());
    }

    /** Repeats what fails for a lock, as the engine does. */
    private static <T> T patiently(Attempt<T> attempt) throws IOException {
        while (true) {
            try {
                return attempt.run();
            } catch (ProblemException e) {
                if (e.code() != Code.TABLE_LOCKED) {
                    throw e;
                }
                LockSupport.parkNanos(200_000);
            }
        }
    }
}
