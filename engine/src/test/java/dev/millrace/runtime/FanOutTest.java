package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Edit;
import dev.millrace.api.Replication;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.change.Code;
import dev.millrace.testing.Events;
import dev.millrace.testing.KafkaBroker;
import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The slow target answers only when the test lets it, so whatever waits for it hangs, and no time need be measured. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FanOutTest {
    private static final int HEALTHY = 48;

    private final KafkaBroker broker = KafkaBroker.shared();
    private final Map<String, Supplier<List<String>>> copies = new LinkedHashMap<>();

    @TempDir
    Path home;

    @Test
    void ofFiftySubscriptionsOneIsDeadAndOneSlowAndTheOthersDoNotNotice() throws IOException {
        try (Rig rig = new Rig(home)) {
            TestTables people = rig.published("people", "ID N5, NAME C10");
            people.appendAll(
                    IntStream.range(0, 100).mapToObj(id -> List.of(id, "first")).toList());
            IntStream.range(0, HEALTHY).forEach(number -> subscribe(rig, number));
            rig.subscribe("dead", "postgresql://nobody@127.0.0.1:%d/gone".formatted(KafkaBroker.closedPort()));
            String slow = subscribeSlow(rig);
            Replication replication = rig.engine().replication();
            replication.start(Duration.ofMillis(50));
            awaitHealthy(rig);
            Rig.await("the slow one is loaded", () -> rig.status("slow").state() == State.CAUGHT_UP);
            try {
                broker.relay().stall();
                rig.sql("UPDATE people SET NAME = 'second' WHERE ID < 50");
                Rig.await("the slow one is held", broker.relay()::isHolding);
                rig.sql("DELETE FROM people WHERE ID >= 90; INSERT INTO people VALUES (100, 'third')");
                awaitHealthy(rig);

                assertThat(rig.status("slow").state()).isEqualTo(State.BEHIND);
                assertThat(rig.status("dead").problem().code()).isEqualTo(Code.TARGET_UNREACHABLE);
                assertThat(replication.approve("")).isEmpty();
                replication.pause("s0");
                replication.resume("s0");
                assertThat(rig.repairs().compare("s1").differenceCount()).isZero();

                // Dropping it waits for its batch. Nothing else may wait with it.
                CompletableFuture<Void> drop =
                        CompletableFuture.runAsync(() -> rig.engine().setup().apply(new Edit.DropSubscription("slow")));
                Rig.await(
                        "it is off the list",
                        () -> replication.status().subscription("slow").isEmpty());
                subscribe(rig, HEALTHY);
                rig.sql("UPDATE people SET NAME = 'fourth' WHERE ID = 1");
                awaitHealthy(rig);
                assertThat(drop).isNotDone();
                broker.relay().mend();
                drop.join();
            } finally {
                broker.relay().mend();
            }

            List<String> rows = people.rows();
            copies.forEach((name, copy) -> assertThat(copy.get()).as(name).containsExactlyInAnyOrderElementsOf(rows));
            assertThat(broker.events(slow + ".people")).hasSize(150);
        }
    }

    private void subscribe(Rig rig, int number) {
        String name = "s" + number;
        copies.put(
                name,
                switch (number % 8) {
                    case 0, 4 -> {
                        Path folder = rig.subscribeFolder(name);
                        yield () ->
                                TestTables.open(folder.resolve("people.dbf")).rows();
                    }
                    case 1, 5 -> rowsOf(rig.subscribeSqlite(name));
                    case 2 -> {
                        TestDatabase database = PostgresServer.shared().newDatabase();
                        rig.subscribe(name, database.address());
                        yield rowsOf(database);
                    }
                    case 3 -> {
                        String prefix = broker.newPrefix();
                        rig.subscribe(name, broker.address(prefix));
                        yield () -> Events.rows(broker.events(prefix + ".people"));
                    }
                    default -> {
                        Path file = home.resolve(name + ".jsonl");
                        rig.subscribe(name, "jsonl:" + file);
                        yield () -> Events.rows(Events.inFile(file));
                    }
                });
    }

    private String subscribeSlow(Rig rig) throws IOException {
        Path patient = Files.writeString(
                home.resolve("patient"),
                "request.timeout.ms=300000\ndefault.api.timeout.ms=300000\ndelivery.timeout.ms=400000");
        String prefix = broker.newPrefix();
        rig.subscribe(
                "slow",
                "kafka://127.0.0.1:%d/%s?properties=%s".formatted(broker.relay().port(), prefix, patient));
        return prefix;
    }

    private void awaitHealthy(Rig rig) {
        Rig.await("the others have caught up", () -> {
            Status status = rig.engine().replication().status();
            return copies.keySet().stream()
                    .allMatch(name -> status.subscription(name).orElseThrow().state() == State.CAUGHT_UP);
        });
    }

    private static Supplier<List<String>> rowsOf(TestDatabase database) {
        return () -> database.query("SELECT id, name FROM people");
    }
}
