package dev.millrace.xbase.write;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finishes the transaction that a crash, or a lock taken at the wrong moment, left in a journal. */
final class Recovery implements Closeable {
    private final Intent intent;
    private final Journal journal;
    private final Steps steps;
    private final List<@Nullable LiveTable> files = new ArrayList<>();
    private final Map<Integer, Finding> findings = new HashMap<>();

    Recovery(Disk disk, Path file, Journal.Sealed sealed) {
        this.intent = sealed.intent();
        this.journal = new Journal(
                disk, file, sealed.end(), table -> intent.tables().get(table).schema());
        this.steps = new Steps(
                journal, disk, file, table -> intent.tables().get(table).table().goesByNumber());
    }

    /** Opens the tables and, unless the writer stopped in order, makes their records whole and their indexes right. */
    void prepare(TableFolder tables, boolean sound) throws IOException {
        if (!sound) {
            journal.resync();
        }
        steps.catchUp();
        for (Intent.Part part : intent.tables()) {
            LiveTable file = part.changed() ? tables.openForRecovery(part.table(), sound) : null;
            files.add(file);
            if (file != null && !file.schema().columns().equals(part.schema().columns())) {
                throw file.conflict("has been restructured");
            }
        }
        if (!sound) {
            mend();
        }
    }

    Replay replay(List<Long> written) {
        List<@Nullable Slices> tables = new ArrayList<>();
        for (int i = 0; i < files.size(); i++) {
            LiveTable file = files.get(i);
            tables.add(
                    file == null
                            ? null
                            : new Slices(file, written.isEmpty() ? 0 : written.get(i), null, intent.yields()));
        }
        return new Replay(steps, tables);
    }

    Replay.Placing placing(boolean noneWritten) throws IOException {
        for (int i = 0; i < files.size(); i++) {
            LiveTable file = files.get(i);
            if (file != null) {
                file.indexes();
                findings.put(i, new Finding(file, intent.tables().get(i), steps, noneWritten && !intent.yields()));
            }
        }
        return (step, slices) -> {
            try {
                return Objects.requireNonNull(findings.get(step.table())).place(step, slices);
            } catch (ProblemException e) {
                if (intent.yields() && e.code() == Code.RECOVERY_CONFLICT) {
                    return null;
                }
                throw e;
            }
        };
    }

    Journal journal() {
        return journal;
    }

    @Override
    public void close() throws IOException {
        findings.values().forEach(Finding::close);
        try (journal;
                steps) {
            Closeables.closeAll(files);
        }
    }

    private void mend() throws IOException {
        Map<Integer, Tears> tears = new TreeMap<>();
        for (int i = 0; i < files.size(); i++) {
            LiveTable file = files.get(i);
            if (file != null) {
                file.mendCount(intent.tables().get(i).records());
                tears.put(i, new Tears(file, steps, i));
            }
        }
        steps.forEach(step -> Objects.requireNonNull(tears.get(step.table())).mendOverwritten(step));
        for (var table : tears.entrySet()) {
            table.getValue().clearAppended(intent.tables().get(table.getKey()).records() + 1);
            Objects.requireNonNull(files.get(table.getKey())).mendIndexes(suspects(table.getKey()));
        }
    }

    /** The records that the transaction may have written. Other programs may have appended among ours. */
    private RecordNumbers suspects(int table) throws IOException {
        RecordNumbers suspects = new RecordNumbers();
        steps.forEach(step -> suspects.mark(step.number(), step.table() == table ? 1 : 0));
        long before = intent.tables().get(table).records();
        suspects.mark(before + 1, (int)
                Math.max(0, Objects.requireNonNull(files.get(table)).recordCount() - before));
        return suspects;
    }
}
