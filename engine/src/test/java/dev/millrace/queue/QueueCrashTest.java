package dev.millrace.queue;

import static dev.millrace.queue.Queues.commit;
import static dev.millrace.queue.Queues.commitAndSync;
import static dev.millrace.queue.Queues.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.simulation.disk.Killed;
import dev.millrace.simulation.disk.Machine;
import dev.millrace.simulation.disk.SimulatedDisk;
import dev.millrace.simulation.disk.SimulatedDisk.Io;
import dev.millrace.simulation.disk.SimulatedDisk.Outcome;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class QueueCrashTest {
    private static final Path FOLDER = Path.of("/queue").toAbsolutePath();
    private static final InstantSource CLOCK = InstantSource.fixed(Instant.EPOCH);

    /** A writer that meets kills, power cuts, a full disk and failed syncs, and what it may rely on. */
    private static final class Run {
        private final Random random;
        private final Machine machine;
        private final Map<Commit, List<Change>> committed = new HashMap<>();
        private SimulatedDisk disk;
        private Commit synced = CommitCodec.NONE;
        private int nextId;

        Run(long seed) {
            random = new Random(new SplittableRandom(seed).nextLong());
            machine = new Machine(CLOCK, random);
            disk = machine.start();
        }

        void live() {
            disk = machine.start(this::interfere);
            try (ChangeQueue queue =
                    ChangeQueue.open(disk, CLOCK, FOLDER, new QueueLimits(1500, 9000, Duration.ZERO))) {
                for (int step = 0; step < 15; step++) {
                    verify(queue);
                    try {
                        write(queue);
                    } catch (ProblemException e) {
                        assertThat(e.code()).isEqualTo(Code.IO_FAILED);
                    }
                }
            } catch (ProblemException e) {
                assertThat(e.code()).isEqualTo(Code.IO_FAILED);
            } catch (Killed _) {
                assertThat(disk.isDead()).isTrue();
            }
        }

        private Outcome interfere(Io io, Path path) {
            int dice = io == Io.READ ? -1 : random.nextInt(60);
            if (dice == 0) {
                disk.kill();
            } else if (dice == 1) {
                machine.cutPower();
            }
            return dice == 2 || dice == 3 ? Outcome.FAILS : Outcome.SUCCEEDS;
        }

        private void write(ChangeQueue queue) {
            for (int left = random.nextInt(1, 4); left > 0; left--) {
                List<Change> changes = Stream.generate(() -> insert(nextId++))
                        .limit(random.nextInt(8) == 0 ? 120 : random.nextInt(6))
                        .toList();
                queue.begin();
                changes.forEach(queue::append);
                if (random.nextInt(4) == 0) {
                    queue.abort();
                } else {
                    committed.put(queue.commit("", ""), changes);
                }
            }
            queue.sync();
            synced = queue.head();
            queue.release(synced.lsn() - 100);
        }

        private void verify(ChangeQueue queue) {
            long oldest = queue.oldest().lsn();
            assertThat(queue.head().lsn()).isGreaterThanOrEqualTo(synced.lsn());
            if (synced.lsn() >= oldest) {
                assertThat(queue.commitAt(synced.lsn())).contains(synced);
            }
            synced = queue.head();
            QueueCursor cursor = queue.cursorAfter(oldest);
            List<Change> changes = new ArrayList<>();
            for (QueueEntry entry = cursor.next(); entry != null; entry = cursor.next()) {
                switch (entry) {
                    case QueueEntry.Changed changed -> changes.add(changed.change());
                    case QueueEntry.Committed(Commit commit) -> {
                        assertThat(changes).isEqualTo(committed.get(commit));
                        changes.clear();
                    }
                }
            }
        }
    }

    @Test
    void whatWasSyncedSurvivesEveryFaultAndNothingAbortedAppears() {
        for (int seed = 0; seed < 300; seed++) {
            Run run = new Run(seed);
            assertThatCode(() -> IntStream.range(0, 8).forEach(_ -> run.live()))
                    .as("seed %d", seed)
                    .doesNotThrowAnyException();
        }
    }

    @Test
    void aSyncOfManyTransactionsIsOneSyncOfTheDisk() {
        AtomicInteger syncs = new AtomicInteger();
        Disk disk = new Machine(CLOCK, new Random(1)).start((io, _) -> {
            syncs.addAndGet(io == Io.SYNC ? 1 : 0);
            return Outcome.SUCCEEDS;
        });
        try (ChangeQueue queue = ChangeQueue.open(disk, CLOCK, FOLDER)) {
            commitAndSync(queue, insert(0));
            syncs.set(0);
            commit(queue, insert(1));
            commitAndSync(queue, insert(2));
            queue.sync();
            assertThat(syncs).hasValue(1);
        }
    }
}
