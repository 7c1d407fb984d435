package dev.millrace.bench.endure;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.disk.DiskFile;
import dev.millrace.testing.TestTables;
import dev.millrace.xbase.index.OpenIndexes;
import dev.millrace.xbase.index.RecordChange;
import dev.millrace.xbase.index.TableIndexes;
import dev.millrace.xbase.lock.LockScheme;
import dev.millrace.xbase.lock.TableLocks;
import dev.millrace.xbase.table.TableFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/** An xBase program: it appends blank records and fills them in, edits and deletes under locks, and now and then packs. */
final class LegacyWorkload implements Workload {
    private interface Attempt<T> {
        T run() throws IOException;
    }

    private static final int STEPS_A_PACK = 200;
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Model model;
    private final Random random;
    private final Path path;
    private final TableIndexes indexes = ItemFiles.indexes();
    private final Map<Integer, Long> numbers = new LinkedHashMap<>();

    LegacyWorkload(Path folder, Random random) throws IOException {
        this.random = random;
        model = new Model("parts", random);
        path = ItemFiles.create(folder, model);
        model.rows().forEach(row -> numbers.put(row.id(), numbers.size() + 1L));
    }

    @Override
    public List<Model> models() {
        return List.of(model);
    }

    @Override
    public void step() throws IOException {
        boolean packing = random.nextInt(STEPS_A_PACK) == 0;
        try (TableFile table = patiently(() -> open(packing))) {
            if (packing) {
                pack(table);
                return;
            }
            try (OpenIndexes open = patiently(() -> indexes.open(table, ItemFiles.locksOf(table)))) {
                for (Model.Edit edit : model.propose(4)) {
                    make(edit, table, open);
                    model.accept(edit);
                }
            }
        }
    }

    private TableFile open(boolean exclusive) throws IOException {
        TableFile table = ItemFiles.open(path);
        if (!table.file().tryShare(exclusive)) {
            table.close();
            throw LockScheme.waitingFor("the table");
        }
        return table;
    }

    private void make(Model.Edit edit, TableFile table, OpenIndexes open) throws IOException {
        TableLocks locks = ItemFiles.locksOf(table);
        long number = numbers.getOrDefault(edit.id(), table.recordCount() + 1);
        try (DiskFile.Lock _ = patiently(() -> locks.lockRecords(number))) {
            if (edit.before() == null) {
                byte[] blank = " ".repeat(table.layout().recordLength()).getBytes(StandardCharsets.US_ASCII);
                try (DiskFile.Lock _ = patiently(locks::lockHeader)) {
                    table.append(number, blank);
                }
                numbers.put(edit.id(), number);
            }
            byte[] before = table.read(number, 1);
            Item item = edit.after();
            byte[] after = item == null ? before.clone() : table.encode(Row.of(table.schema(), item.values()), before);
            if (item == null) {
                table.layout().setDeleted(after, 0, true);
                numbers.remove(edit.id());
            }
            table.write(number, after);
            RecordChange change = new RecordChange(number, edit.before() == null ? null : before, after);
            try (OpenIndexes.Batch batch = patiently(() -> open.stage(List.of(change)))) {
                batch.write();
            }
        }
    }

    private void pack(TableFile table) throws IOException {
        TestTables.open(path).pack();
        indexes.repair(table, ItemFiles.locksOf(table));
        long number = 0;
        for (Map.Entry<Integer, Long> entry : numbers.entrySet()) {
            entry.setValue(++number);
        }
    }

    private static <T> T patiently(Attempt<T> attempt) throws IOException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            try {
                return attempt.run();
            } catch (ProblemException e) {
                if (e.code() != Code.TABLE_LOCKED || System.nanoTime() - deadline > 0) {
                    throw e;
                }
                LockSupport.parkNanos(2_000_000);
            }
        }
    }
}
