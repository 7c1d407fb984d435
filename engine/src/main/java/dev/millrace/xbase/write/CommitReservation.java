package dev.millrace.xbase.write;

import dev.millrace.api.TableReader.Entry;
import dev.millrace.disk.DiskFile;
import dev.millrace.xbase.lock.TableLocks;
import dev.millrace.xbase.write.files.RecordImages;
import dev.millrace.xbase.write.files.SharedTable;
import dev.millrace.xbase.write.journal.RecordEdit;
import java.io.Closeable;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure, before the commit point, that a transaction can be written. A small one then holds its records until it
 * is. A large one cannot, without keeping users from their records, so it only looks, unless it must hold them.
 */
final class CommitReservation implements Closeable {
    private static final int MAX_HELD = 64;
    // The system searches a list for each lock, so beyond this many records one lock spans them all.
    private static final int MAX_LOCKED_SINGLY = 256;

    private final TableTransaction transaction;
    private final boolean holds;
    private final Map<Integer, DiskFile.Lock> locks = new HashMap<>();

    CommitReservation(TableTransaction transaction, boolean mustHold) {
        this.transaction = transaction;
        List<StagedTable> changed = transaction.changedTables();
        this.holds = mustHold
                || changed.stream()
                                .mapToLong(table -> table.overwritten() + table.appended())
                                .sum()
                        <= MAX_HELD;
    }

    /** With {@code strict}, even a large transaction's records must be as it read them, and its new keys free. */
    void take(boolean strict) throws IOException {
        List<StagedTable> tables = transaction.tables();
        BitSet contended = new BitSet();
        for (int i = 0; i < tables.size(); i++) {
            if (tables.get(i).isChanged()) {
                contended.set(i, isContended(tables.get(i)));
            }
        }
        transaction.checkIndexes();
        if (holds) {
            hold();
        }
        if (holds || strict || !contended.isEmpty()) {
            transaction.steps().forEach(step -> {
                StagedTable table = tables.get(step.table());
                if (step.before() != null && !holds && contended.get(step.table())) {
                    table.file().locks().lockRecords(step.number()).close();
                }
                if (holds || strict) {
                    requireAsRead(table, step.before());
                }
                if (strict) {
                    requireFreeKey(table, step);
                }
            });
        }
    }

    /** The lock on all the records of a table that the transaction overwrites, if it is held. */
    DiskFile.@Nullable Lock lockOf(int table) {
        return locks.get(table);
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(locks.values().toArray(Closeable[]::new));
    }

    private static boolean isContended(StagedTable table) throws IOException {
        SharedTable file = table.file();
        file.indexes();
        if (table.appended() > 0) {
            file.awaitRoomToAppend();
        }
        return table.overwritten() > 0 && file.locks().isAnyLocked(1, file.recordCount());
    }

    private void hold() throws IOException {
        Map<Integer, LongStream.Builder> records = new TreeMap<>();
        transaction.steps().forEach(step -> {
            if (step.before() != null) {
                records.computeIfAbsent(step.table(), _ -> LongStream.builder()).add(step.number());
            }
        });
        for (var table : records.entrySet()) {
            DiskFile.Lock held = transaction.tables().get(table.getKey()).takeLock();
            if (held != null) {
                locks.put(table.getKey(), held);
                continue;
            }
            TableLocks file = transaction.tables().get(table.getKey()).file().locks();
            long[] numbers = table.getValue().build().sorted().toArray();
            locks.put(
                    table.getKey(),
                    numbers.length <= MAX_LOCKED_SINGLY
                            ? file.lockRecords(numbers)
                            : file.lockRange(numbers[0], numbers[numbers.length - 1] - numbers[0] + 1));
        }
    }

    private static void requireAsRead(StagedTable table, @Nullable Entry before) throws IOException {
        if (before != null && !RecordImages.same(table.file().records().read(before.number()), before)) {
            throw StagedTable.changedMeanwhile("Record %d of table %s"
                    .formatted(before.number(), table.ref().name()));
        }
    }

    private static void requireFreeKey(StagedTable table, RecordEdit step) throws IOException {
        if (!table.schema().key().isEmpty() && step.takesKey()) {
            for (Entry other : table.file().find(step.after().row())) {
                if (!table.changes(other.number())) {
                    throw KeyChecks.keyExists(table.schema(), other.number());
                }
            }
        }
    }
}
