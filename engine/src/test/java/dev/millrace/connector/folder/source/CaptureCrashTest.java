package dev.millrace.connector.folder.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.millrace.api.TableReader;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.simulation.disk.Killed;
import dev.millrace.simulation.disk.Machine;
import dev.millrace.simulation.disk.SimulatedDisk;
import dev.millrace.simulation.disk.SimulatedDisk.Io;
import dev.millrace.simulation.disk.SimulatedDisk.Outcome;
import dev.millrace.testing.TestTables;
import dev.millrace.xbase.table.TableFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A random legacy writer, at work between our reads too, while we are killed, lose power and fail to write. */
class CaptureCrashTest {
    private static final Path FOLDER = Path.of("/shop").toAbsolutePath();

    private static final class Run {
        private final Random random;
        private final Machine machine;
        private final CaptureRig rig;
        private final Map<String, TestTables> tables = new TreeMap<>();
        private SimulatedDisk disk;
        private int loads;

        Run(long seed) throws IOException {
            random = new Random(new SplittableRandom(seed).nextLong());
            machine = new Machine(InstantSource.fixed(Instant.EPOCH), random);
            disk = machine.start();
            disk.createFolder(FOLDER);
            rig = new CaptureRig(disk, FOLDER);
            tables.put("plain", rig.table("plain", "ID N3, TEXT C20"));
            tables.put("memos", rig.table("memos", "ID N3, TEXT M"));
            tables.put("keyless", rig.table("keyless", "ID N3, TEXT C20"));
            rig.publish("keyless", "_recno");
            IntStream.range(0, 20).forEach(_ -> write());
            rig.capture();
            loads = rig.replica.loads();
            IntStream.range(0, 5).forEach(_ -> write());
            rig.capture();
        }

        void start(SimulatedDisk.Interference interference) {
            disk.kill();
            disk = machine.start(interference);
            rig.disk = disk;
            rig.open();
        }

        void live() {
            try {
                start(this::interfere);
                for (int step = 0; step < 6; step++) {
                    IntStream.range(0, random.nextInt(5)).forEach(_ -> write());
                    rig.source.capture(random.nextBoolean());
                }
                rig.close();
            } catch (ProblemException e) {
                assertThat(e.code()).isEqualTo(Code.IO_FAILED);
            } catch (Killed _) {
                assertThat(disk.isDead()).isTrue();
            }
        }

        /** The shadows stand at the head whatever happened, and one pass brings both to the tables. */
        void verify() {
            start((_, _) -> Outcome.SUCCEEDS);
            rig.follow();
            for (String table : tables.keySet()) {
                assertThat(Replica.scan(rig.source, table))
                        .containsExactlyInAnyOrderElementsOf(rig.replica.rows(table));
            }
            rig.capture();
            assertThat(rig.troubles()).isEmpty();
            assertThat(rig.replica.loads()).as("no epoch was lost").isEqualTo(loads);
            for (String table : tables.keySet()) {
                assertThat(rig.replica.texts(table).stream()
                                .map(row -> table.equals("keyless") ? row.replaceFirst("\\|\\d+$", "") : row))
                        .containsExactlyInAnyOrderElementsOf(
                                TestTables.open(disk, tables.get(table).file(), "")
                                        .rows());
            }
        }

        private Outcome interfere(Io io, Path path) {
            int dice = random.nextInt(io == Io.READ ? 600 : 70);
            if (dice == 0) {
                disk.kill();
            } else if (dice == 1) {
                machine.cutPower();
            } else if (dice > 570) {
                write();
            }
            return io != Io.READ && (dice == 2 || dice == 3) ? Outcome.FAILS : Outcome.SUCCEEDS;
        }

        private void write() {
            SimulatedDisk legacy = machine.start();
            Path file = List.copyOf(tables.values())
                    .get(random.nextInt(tables.size()))
                    .file();
            TestTables table = TestTables.open(legacy, file, "");
            List<TableReader.Entry> records = table.reader().read(1, 1000);
            Set<Object> taken = records.stream()
                    .filter(entry -> !entry.deleted())
                    .map(entry -> entry.row().value(0))
                    .collect(Collectors.toSet());
            BigDecimal id = BigDecimal.valueOf(random.nextInt(30));
            TableReader.Entry entry = records.isEmpty() ? null : records.get(random.nextInt(records.size()));
            String text = "text " + random.nextInt(3);
            int dice = entry == null ? 0 : random.nextInt(12);
            if (dice < 4 && !taken.contains(id)) {
                table.append(id, text);
            } else if (dice < 6 && !taken.contains(id)) {
                table.update(entry.number(), "ID", id);
            } else if (dice < 8) {
                table.update(entry.number(), "TEXT", text);
            } else if (dice < 10) {
                table.delete(entry.number());
            } else if (dice == 10 && !taken.contains(entry.row().value(0))) {
                table.recall(entry.number());
            } else {
                table.pack();
            }
            try (TableFile written = TableFile.open(legacy, file, Disk.Access.WRITE, "t", "")) {
                written.sync();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @Test
    void aCommitThatComesBackAfterItsSyncFailedStillFindsItsStep() throws IOException {
        Run run = new Run(1);
        AtomicBoolean armed = new AtomicBoolean();
        AtomicBoolean broken = new AtomicBoolean();
        run.start((io, path) -> {
            boolean inQueue = path.startsWith(run.rig.state.resolve("queue"));
            broken.compareAndSet(false, armed.get() && inQueue && io == Io.SYNC);
            return inQueue && broken.get() && io != Io.READ ? Outcome.FAILS : Outcome.SUCCEEDS;
        });
        IntStream.range(0, 10).forEach(_ -> run.write());
        armed.set(true);

        run.rig.source.capture(true);
        IntStream.range(0, 10).forEach(_ -> run.write());
        run.rig.source.capture(true);

        assertThat(run.rig.troubles()).containsExactly(Code.IO_FAILED);
        run.verify();
    }

    @Test
    void noChangeIsLostAndNoneIsQueuedTwice() throws IOException {
        for (int seed = 0; seed < Integer.getInteger("capture.seeds", 60); seed++) {
            Run run = new Run(seed);
            assertThatCode(() -> {
                        for (int life = 1; life <= 12; life++) {
                            run.live();
                            if (life % 4 == 0) {
                                run.verify();
                            }
                        }
                    })
                    .as("seed %d", seed)
                    .doesNotThrowAnyException();
        }
    }
}
