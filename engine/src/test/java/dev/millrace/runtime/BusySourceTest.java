package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.api.Table;
import dev.millrace.api.TableReader;
import dev.millrace.api.TableSession;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loads, compares and repairs while a writer inserts, updates, deletes and changes keys. */
class BusySourceTest {
    private static final int ROWS = 30_000;

    @TempDir
    Path home;

    @Test
    void noPassRaisesAFalseAlarmAndEachPlantedFaultIsFoundExactly() throws Exception {
        try (Rig rig = new Rig(home)) {
            TestTables items = rig.published("items", "ID N8, QTY N6, FILLER C250");
            items.appendAll(IntStream.rangeClosed(1, ROWS)
                    .mapToObj(id -> List.of(id, 0, "x".repeat(250)))
                    .toList());
            rig.engine().replication().start(Duration.ofMillis(10));
            AtomicBoolean writing = new AtomicBoolean(true);
            CompletableFuture<Void> writer =
                    CompletableFuture.runAsync(() -> write(rig, writing), task -> new Thread(task).start());
            TestDatabase database = rig.subscribeSqlite("report");
            Path copy = rig.subscribeFolder("copy");
            try {
                assertThat(rig.repairs().compare("report").differences()).isEmpty();
                assertThat(rig.repairs().compare("copy").differences()).isEmpty();

                rig.engine().replication().pause("report");
                database.execute(
                        "delete from items where id = 1",
                        "update items set qty = 7 where id = 2",
                        "insert into items values (-1, 0, '')");
                rig.engine().replication().resume("report");
                assertThat(rig.repairs().compare("report").differences())
                        .extracting(difference -> difference.kind() + " " + difference.key())
                        .containsExactlyInAnyOrder("MISSING ID=1", "DIFFERENT ID=2", "EXTRA ID=-1");

                assertThat(rig.repairs().repair("report").differenceCount()).isEqualTo(3);
                assertThat(rig.repairs().compare("report").differences()).isEmpty();
            } finally {
                writing.set(false);
                writer.get();
            }
            Rig.await(
                    "both have caught up",
                    () -> rig.engine().replication().status().subscriptions().stream()
                            .allMatch(status -> status.state() == State.CAUGHT_UP));
            assertThat(Set.copyOf(database.query("select * from items"))).isEqualTo(Set.copyOf(items.rows()));
            assertThat(Set.copyOf(TestTables.open(copy.resolve("items.dbf")).rows()))
                    .isEqualTo(Set.copyOf(items.rows()));
        }
    }

    private static void write(Rig rig, AtomicBoolean writing) {
        Random random = new Random(7);
        int nextId = ROWS + 1;
        try (TableSession session = rig.engine().tables().session()) {
            Table table = session.open("items");
            while (writing.get()) {
                Optional<TableReader.Entry> row = table.seek(Map.of("ID", 10 + random.nextInt(nextId - 10)));
                int action = row.isEmpty() ? 0 : random.nextInt(4);
                switch (action) {
                    case 0 -> table.append(Map.of("ID", nextId++, "QTY", 1, "FILLER", "new"));
                    case 1 -> table.delete(row.get().number());
                    case 2 -> table.update(row.get().number(), Map.of("ID", nextId++));
                    default -> table.update(row.get().number(), Map.of("QTY", random.nextInt(1000)));
                }
                LockSupport.parkNanos(2_000_000);
            }
        }
    }
}
