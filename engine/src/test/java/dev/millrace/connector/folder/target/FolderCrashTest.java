package dev.millrace.connector.folder.target;

import static dev.millrace.connector.folder.target.Copy.delete;
import static dev.millrace.connector.folder.target.Copy.insert;
import static dev.millrace.connector.folder.target.Copy.row;
import static dev.millrace.connector.folder.target.Copy.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.simulation.disk.Killed;
import dev.millrace.simulation.disk.Machine;
import dev.millrace.simulation.disk.SimulatedDisk;
import dev.millrace.simulation.disk.SimulatedDisk.Io;
import dev.millrace.simulation.disk.SimulatedDisk.Outcome;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Kills, power cuts and failed writes at any I/O of a commit or of its recovery. */
class FolderCrashTest {
    private static final int SEEDS = Integer.getInteger("seeds", 150);
    private static final Path FOLDER = Path.of("/copy").toAbsolutePath();
    private static final Path FILE = FOLDER.resolve("people.dbf");
    private static final TableSchema PLAIN = Copy.schema("people", "ID N6, NAME C100, CITY C90, NOTE M");

    private Random random = new Random(0);
    private Machine machine = new Machine(InstantSource.fixed(Instant.EPOCH), random);

    @Test
    void theCopyIsAlwaysTheSourceAsOfItsCheckpoint() throws IOException {
        for (int seed = Integer.getInteger("seed", 0), last = seed + SEEDS; seed < last; seed++) {
            try {
                crashOneSchedule(seed);
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
    }

    @Test
    void anAlterLeavesTheOldTableOrTheNew() throws IOException {
        TableSchema before = Copy.tagged(PLAIN, "cdx", "ID", "NAME");
        TableSchema after = Copy.tagged(Copy.schema("people", "ID N6, NAME C110, CITY M, NOTE M"), "cdx", "ID", "NAME");
        for (int io = 0, crashes = 1; crashes > 0; io++) {
            restart(io);
            using(machine.start(), copy -> copy.load(before, row(before, 1, "Ada", "Rome", "a note")));
            crashes = crashing(io, 1, copy -> copy.apply(new Change.Alter(before, after))) ? 1 : 0;
            assertThat(TestTables.open(machine.start(), FILE, "").rows()).containsExactly("1|Ada|Rome|a note");
            using(machine.start(), copy -> copy.apply(new Change.Alter(before, after)));
            assertThat(TestTables.open(machine.start(), FILE, "")
                            .reader()
                            .schema()
                            .columns())
                    .isEqualTo(after.columns());
            assertThat(Copy.verifyIndexes(machine.start(), FILE)).isEqualTo(2);
        }
    }

    @Test
    void aRowThatSomeoneChangedWhileWeWereDownStopsRecoveryUntilTheJournalIsGivenUp() throws IOException {
        using(machine.start(), copy -> copy.load(PLAIN, row(PLAIN, 1, "Ada")));
        SimulatedDisk dying = machine.start((io, path) -> {
            if (io == Io.WRITE && path.equals(FILE)) {
                machine.cutPower();
                throw new Killed();
            }
            return Outcome.SUCCEEDS;
        });
        assertThatThrownBy(() -> using(dying, copy -> copy.apply(update(PLAIN, 1, 1, "Ours"))))
                .isInstanceOf(Killed.class);
        SimulatedDisk disk = machine.start();
        TestTables.open(disk, FILE, "").update(1, "NAME", "Theirs");

        using(
                disk,
                copy -> assertThat(FolderTargetTest.refusal(Code.RECOVERY_CONFLICT, copy::serial))
                        .hasMessageContaining("record 1")
                        .hasMessageNotContaining("Theirs"));
        disk.delete(FOLDER.resolve(".millrace/sub/journal.0"));
        using(disk, copy -> {
            assertThat(copy.serial()).isOne();
            assertThat(copy.target.disturbedTables()).containsExactly("people");
            assertThat(copy.rows(PLAIN)).containsExactly("1|Theirs||");
        });
    }

    @Test
    void aKeyThatACrashLeftStaleIsMendedThoughAUserHoldsItsRecordDuringTheCheck() throws IOException {
        TableSchema people = Copy.tagged(PLAIN, "cdx", "ID", "NAME");
        for (int io = 0, crashes = 1; crashes > 0; io++) {
            restart(io);
            using(machine.start(), copy -> copy.load(people, row(people, 1, "Ada"), row(people, 2, "Bob")));
            crashes = crashing(io, 0, copy -> copy.apply(update(people, 1, 1, "Zoe"))) ? 1 : 0;
            try (DiskFile user = machine.start().open(FILE, Disk.Access.WRITE)) {
                user.tryLock(1_000_000_001L, 1, false);
                using(machine.start(), Copy::serial);
            } catch (ProblemException e) {
                assertThat(e.code()).isEqualTo(Code.TABLE_LOCKED);
            }
            using(machine.start(), Copy::serial);
            assertThat(Copy.verifyIndexes(machine.start(), FILE)).isEqualTo(2);
        }
    }

    private void crashOneSchedule(int seed) throws IOException {
        restart(seed);
        String format = List.of("cdx", "ntx", "").get(seed % 3);
        TableSchema schema = format.isEmpty() ? PLAIN : Copy.tagged(PLAIN, format, "ID", "NAME");
        using(machine.start(), copy -> copy.load(schema));
        Map<Integer, Row> source = new TreeMap<>();
        List<String> foreign = new ArrayList<>();
        for (int serial = 2; serial < 6; serial++) {
            Map<Integer, Row> next = new TreeMap<>(source);
            Change[] changes = randomChanges(schema, next);
            int fault = random.nextInt(3);
            crashing(random.nextInt(10 + 2 * changes.length), fault, copy -> copy.apply(changes));
            // A power cut may have torn a record, which a PACK would carry beyond our reach.
            if (format.isEmpty() && fault == 0 && random.nextBoolean()) {
                TestTables legacy = TestTables.open(machine.start(), FILE, "");
                legacy.append(1000 + serial, "theirs");
                foreign.add(1000 + serial + "|theirs||");
                if (random.nextBoolean()) {
                    legacy.pack();
                }
            }
            crashing(random.nextInt(40), random.nextInt(3), Copy::serial);
            using(machine.start(), Copy::serial);
            machine.cutPower();
            try (Copy copy = new Copy(machine.start(), FOLDER, ".")) {
                if (copy.serial() < serial) {
                    assertRows(copy, source, foreign);
                    copy.apply(changes);
                }
                assertRows(copy, next, foreign);
                assertThat(copy.target.disturbedTables()).isEmpty();
            }
            assertThat(Copy.verifyIndexes(machine.start(), FILE)).isEqualTo(format.isEmpty() ? 0 : 2);
            source = next;
        }
    }

    private static void assertRows(Copy copy, Map<Integer, Row> source, List<String> foreign) {
        assertThat(copy.rows(PLAIN))
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(source.values().stream().map(TestTables::text), foreign.stream())
                                .toList());
    }

    private Change[] randomChanges(TableSchema schema, Map<Integer, Row> rows) {
        Change[] changes = new Change[1 + random.nextInt(random.nextBoolean() ? 8 : 120)];
        for (int i = 0; i < changes.length; i++) {
            int id = random.nextInt(100);
            int free = random.nextInt(100);
            int newId = rows.containsKey(id) && !rows.containsKey(free) && random.nextInt(4) == 0 ? free : id;
            Object[] values = {
                newId, "n" + random.nextInt(), "c".repeat(random.nextInt(90)), "m".repeat(50 * random.nextInt(3))
            };
            boolean existed = rows.remove(id) != null;
            if (existed && random.nextInt(3) == 0) {
                changes[i] = delete(schema, id);
            } else {
                changes[i] = existed ? update(schema, id, values) : insert(schema, values);
                rows.put(newId, row(schema, values));
            }
        }
        return changes;
    }

    private void restart(int seed) {
        random = new Random(seed);
        machine = new Machine(InstantSource.fixed(Instant.EPOCH), random);
    }

    /** Does work in a process that is killed (0), loses power (1) or meets an error (2) at one of its writes. */
    private boolean crashing(int atWrite, int fault, Consumer<Copy> work) {
        AtomicInteger writes = new AtomicInteger();
        AtomicReference<@Nullable SimulatedDisk> process = new AtomicReference<>();
        SimulatedDisk disk = machine.start((io, _) -> {
            if (io == Io.READ || io == Io.LOCK || writes.getAndIncrement() != atWrite) {
                return Outcome.SUCCEEDS;
            } else if (fault == 2) {
                return io == Io.WRITE ? Outcome.SUCCEEDS : Outcome.FAILS;
            } else if (fault == 1) {
                machine.cutPower();
            }
            Objects.requireNonNull(process.get()).kill();
            throw new Killed();
        });
        process.set(disk);
        try {
            using(disk, work);
            return writes.get() > atWrite;
        } catch (Killed _) {
            return true;
        } catch (ProblemException e) {
            assertThat(e.code()).as(e.getMessage()).isEqualTo(Code.IO_FAILED);
            return true;
        }
    }

    private static void using(Disk disk, Consumer<Copy> work) {
        try (Copy copy = new Copy(disk, FOLDER, ".")) {
            work.accept(copy);
        }
    }
}
