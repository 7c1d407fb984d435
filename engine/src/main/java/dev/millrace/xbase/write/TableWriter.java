package dev.millrace.xbase.write;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.write.files.JournalReplay;
import dev.millrace.xbase.write.files.RecordNumbers;
import dev.millrace.xbase.write.files.SharingSettings;
import dev.millrace.xbase.write.files.SliceWriter;
import dev.millrace.xbase.write.files.TableFolder;
import dev.millrace.xbase.write.journal.CommitMarker;
import dev.millrace.xbase.write.journal.JournalSeal;
import dev.millrace.xbase.write.journal.WriteJournal;
import dev.millrace.xbase.write.recover.JournalRecovery;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Commits transactions to the tables of one folder. It keeps no file open between them. The caller lets one thread, of
 * one process, use a state folder at a time, and calls {@link #recover} before it stages or commits anything.
 *
 * <p>A commit syncs the journal, writes and syncs the tables, and then notes that in the commit marker. Whatever fails after
 * the first of these is finished by the next recovery.
 */
public final class TableWriter implements AutoCloseable {
    private static final String JOURNAL = "journal.";

    private final Disk disk;
    private final TableFolder tables;
    private final Path state;
    private final CommitMarker commitMarker;
    private final LeftOutSteps leftOut;
    private final Set<Path> journalsInUse = new HashSet<>();
    private CommitMarker.@Nullable State last;
    private boolean unfinished;

    /** The state folder must exist before anything is staged. */
    public TableWriter(Disk disk, InstantSource clock, Path tables, Path state, SharingSettings sharing) {
        this.disk = disk;
        this.tables = new TableFolder(disk, clock, tables, state, sharing);
        this.state = state;
        this.commitMarker = new CommitMarker(disk, state);
        this.leftOut = new LeftOutSteps(disk, state);
    }

    public TableFolder tables() {
        return tables;
    }

    /** As of the last recovery. */
    public LeftOutSteps leftOut() {
        return leftOut;
    }

    /** The note of the last transaction that is wholly in the tables, read afresh. Empty before the first. */
    public String note() throws IOException {
        return commitMarker.read().note();
    }

    /** As {@link #note}, as of the last recovery or commit. */
    public String lastNote() {
        return Objects.requireNonNull(last, "recovery comes first").note();
    }

    /** The tables of a transaction whose journal was deleted before it could be finished. Ask after recovery. */
    public List<String> abandonedTables() {
        CommitMarker.Unfinished left = last == null ? null : last.unfinished();
        return left == null ? List.of() : left.tables();
    }

    /** Whether the last commit failed after its commit point, so that its transaction will still take effect. */
    public boolean isUnfinished() {
        return unfinished;
    }

    public TableTransaction begin() {
        Path journal = state.resolve(JOURNAL + 0);
        for (int i = 1; !journalsInUse.add(journal); i++) {
            journal = state.resolve(JOURNAL + i);
        }
        return new TableTransaction(this, disk, journal);
    }

    /**
     * Writes a transaction durably, and returns the numbers of the records that it wrote, by table.
     *
     * @param strict whether to fail if anyone has changed one of its records, or taken one of its keys, since staging.
     *     Its records are then locked until they are written, however many they are
     */
    public Map<String, RecordNumbers> commit(TableTransaction transaction, String note, boolean strict)
            throws IOException {
        return commit(transaction, note, strict, false, strict);
    }

    /**
     * A strict commit for tables that others edit by right. Losing a race fails with a problem that passes. With {@code yields}, a recovery
     * leaves alone what they have changed since the commit point. The caller must then look at what was written.
     */
    public void commitAmongOthers(TableTransaction transaction, String note, boolean yields) throws IOException {
        transaction.checkIndexes();
        try {
            commit(transaction, note, true, yields, false);
        } catch (ProblemException e) {
            throw e.code() == Code.KEY_EXISTS ? StagedTable.changedMeanwhile("A key") : e;
        }
    }

    /** A strict commit whose recovery leaves alone the rows that others have changed since the commit point. */
    public Map<String, RecordNumbers> commitYielding(TableTransaction transaction) throws IOException {
        return commit(transaction, "", true, true, true);
    }

    private Map<String, RecordNumbers> commit(
            TableTransaction transaction, String note, boolean strict, boolean yields, boolean holdsAll)
            throws IOException {
        CommitMarker.State before = Objects.requireNonNull(last, "recovery comes first");
        if (transaction.changedTables().isEmpty()) {
            store(before.serial() + 1, note, null);
            return Map.of();
        }
        if (before.unfinished() != null) {
            // The progress of an abandoned journal must not be taken for that of this one.
            store(
                    before.serial(),
                    before.note(),
                    new CommitMarker.Unfinished(abandonedTables(), List.of(), false, false));
        }
        try (CommitReservation reservation = new CommitReservation(transaction, holdsAll)) {
            reservation.take(strict);
            List<JournalSeal.Part> parts = new ArrayList<>();
            for (StagedTable table : transaction.tables()) {
                parts.add(table.part());
                tables.syncName(table.ref());
            }
            JournalSeal intent = new JournalSeal(parts, note, yields);
            List<@Nullable SliceWriter> slices = new ArrayList<>();
            for (StagedTable table : transaction.tables()) {
                int position = slices.size();
                slices.add(
                        table.isChanged()
                                ? new SliceWriter(
                                        table.file(), 0, reservation.lockOf(position), intent.yieldsIn(position))
                                : null);
            }
            unfinished = true;
            transaction.journal().seal(before.serial() + 1, intent);
            return finish(
                    intent,
                    transaction.journal(),
                    new JournalReplay(transaction.steps(), slices),
                    (step, _, _) -> step,
                    true);
        }
    }

    /** Finishes the transaction that was left unfinished, if any, and returns the numbers of its records. */
    public Map<String, RecordNumbers> recover() throws IOException {
        CommitMarker.State found = commitMarker.read();
        if (!found.equals(last)) {
            commitMarker.sync(found);
            if (found.turn() == 0) {
                // Whoever made the state folder may have died before its name was durable.
                disk.syncFolder(state.resolve("..").normalize());
                disk.syncFolder(state.resolve("../..").normalize());
            }
            last = found;
        }
        List<Path> files = disk.list(state);
        leftOut.load(files, found.turn());
        for (Path file : files) {
            if (String.valueOf(file.getFileName()).matches("journal\\.\\d+")) {
                Optional<WriteJournal.Sealed> sealed = WriteJournal.sealOf(disk, file, found.serial() + 1);
                if (sealed.isPresent()) {
                    unfinished = true;
                    return recover(file, sealed.get(), found);
                }
            }
        }
        unfinished = false;
        return Map.of();
    }

    @Override
    public void close() {
        tables.close();
    }

    void ended(Path journal) {
        journalsInUse.remove(journal);
    }

    private Map<String, RecordNumbers> recover(Path file, WriteJournal.Sealed sealed, CommitMarker.State found)
            throws IOException {
        CommitMarker.Unfinished known = Objects.requireNonNullElse(
                found.unfinished(), new CommitMarker.Unfinished(List.of(), List.of(), false, false));
        JournalSeal intent = sealed.intent();
        if (found.unfinished() == null) {
            // Noted first, so that the tables are known to be in doubt if someone deletes the journal.
            note(intent, List.of(), false, false);
        }
        try (JournalRecovery recovery = new JournalRecovery(disk, file, sealed)) {
            recovery.prepare(tables, known.sound());
            JournalReplay.Placing placing = recovery.placing(known.exact());
            if (known.sound()) {
                note(intent, known.written(), false, false);
            }
            return finish(intent, recovery.journal(), recovery.replay(known.written()), placing, known.exact());
        }
    }

    private Map<String, RecordNumbers> finish(
            JournalSeal intent,
            WriteJournal journal,
            JournalReplay replay,
            JournalReplay.Placing placing,
            boolean exact)
            throws IOException {
        long turn = Objects.requireNonNull(last).turn() + 1;
        try (WriteJournal unwritten = leftOut.draft(turn, intent)) {
            try {
                replay.run(placing, unwritten);
            } catch (ProblemException e) {
                if (replay.isSound() && e.code() != Code.IO_FAILED) {
                    replay.sync();
                    leftOut.keep(unwritten, turn, intent);
                    note(intent, replay.progress(), true, exact);
                }
                throw e;
            }
            replay.sync();
            leftOut.keep(unwritten, turn, intent);
        }
        store(Objects.requireNonNull(last).serial() + 1, intent.note(), null);
        unfinished = false;
        journal.discard();
        return replay.written();
    }

    private void note(JournalSeal intent, List<Long> written, boolean sound, boolean exact) throws IOException {
        CommitMarker.State now = Objects.requireNonNull(last);
        List<String> names = intent.tables().stream()
                .filter(JournalSeal.Part::changed)
                .map(part -> part.table().name())
                .toList();
        store(now.serial(), now.note(), new CommitMarker.Unfinished(names, written, sound, exact));
    }

    private void store(long serial, String note, CommitMarker.@Nullable Unfinished left) throws IOException {
        last = commitMarker.store(Objects.requireNonNull(last), serial, note, left);
    }
}
