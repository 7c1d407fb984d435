package dev.millrace.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Article;
import dev.millrace.api.Direction;
import dev.millrace.api.Edit;
import dev.millrace.api.Publication;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.TableEntry;
import dev.millrace.catalog.Catalog;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.runtime.subscription.TargetConnectors;
import dev.millrace.simulation.disk.Killed;
import dev.millrace.simulation.disk.Machine;
import dev.millrace.simulation.disk.SimulatedDisk;
import dev.millrace.simulation.disk.SimulatedDisk.Io;
import dev.millrace.simulation.disk.SimulatedDisk.Outcome;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Two branches that have sales before they join, and go on selling through kills and failed syncs, while the hub sets prices. */
class DirectionsSimulationTest extends WithSilentLog {
    private static final String SPEC = "ID N6, STORE C1, AMOUNT N6";
    private static final List<String> STORES = List.of("N", "S");
    private static final Path DICTIONARY = World.ROOT.resolve("hub/hub.add");

    private final Map<String, List<String>> entered = Map.of("N", new ArrayList<>(), "S", new ArrayList<>());
    private Instant now = Instant.parse("2027-01-01T00:00:00Z");
    private Random random;
    private Machine machine;
    private Disk disk;
    private SimulatedDisk process;
    private @Nullable Owner owner;
    private boolean calm;
    private int lastNumber;

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("seeds", 12));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everySaleReachesTheHubOnceAndEveryPriceTheBranches(long seed) throws IOException {
        random = new Random(seed);
        machine = new Machine(() -> now, new Random(seed));
        disk = machine.mount();
        define();

        for (int step = 0; step < 80; step++) {
            now = now.plusMillis(random.nextInt(3000));
            int branch = random.nextInt(STORES.size());
            switch (random.nextInt(8)) {
                case 0, 1 -> sell(STORES.get(branch));
                case 2 -> edit(table("hub", "prices"), "H");
                case 3 -> asOwner(live -> live.capture(false));
                default -> asOwner(live -> live.appliers().get(branch).runRound());
            }
        }
        calm = true;
        for (int round = 0; round < 3; round++) {
            now = now.plusSeconds(30);
            asOwner(live -> live.engine.replication().process());
        }

        assertThat(owner.engine.replication().status().subscriptions())
                .allSatisfy(status -> assertThat(status.state())
                        .as("%s", status.problem())
                        .isEqualTo(SubscriptionStatus.State.CAUGHT_UP));
        assertThat(table("hub", "sales").rows())
                .containsExactlyInAnyOrderElementsOf(
                        entered.values().stream().flatMap(List::stream).toList());
        for (String store : STORES) {
            assertThat(table(store, "sales").rows()).isEqualTo(entered.get(store));
            assertThat(table(store, "prices").rows())
                    .containsExactlyInAnyOrderElementsOf(table("hub", "prices").rows());
            assertThat(owner.engine.repairs().compare(store).differenceCount()).isZero();
            assertThat(owner.engine.conflicts().list(store, 1)).isEmpty();
        }
    }

    private void define() throws IOException {
        for (String site : List.of("hub", "N", "S")) {
            disk.createFolder(World.ROOT.resolve(site));
            TestTables.create(disk, fileOf(site, "sales"), SPEC);
        }
        TestTables.create(disk, fileOf("hub", "prices"), SPEC).append(++lastNumber, "H", 1);
        Stream.of("N", "N", "N", "N", "S", "S", "S", "S").forEach(this::sell);
        List<Edit> edits = new ArrayList<>(List.of(
                new Edit.CreatePublication(new Publication("all", "", true)),
                new Edit.CreateArticle(
                        Article.of("all", "prices", List.of("ID")).withDirection(Direction.OUTWARD)),
                new Edit.CreateArticle(Article.of("all", "sales", List.of("ID"))
                        .withDirection(Direction.INWARD)
                        .withFilter(random.nextBoolean() ? "STORE = :store" : ""))));
        for (String store : STORES) {
            edits.add(new Edit.CreateSubscription(
                    Subscription.of(store, "all", World.ROOT.resolve(store).toString()).toBuilder()
                            .twoWay(true)
                            .filterValues(Map.of("store", store))
                            .build()));
        }
        Catalog.create(
                        disk,
                        DICTIONARY,
                        List.of(new TableEntry("prices", "prices.dbf", ""), new TableEntry("sales", "sales.dbf", "")))
                .apply(edits);
    }

    private void sell(String store) {
        TestTables sales = table(store, "sales");
        edit(sales, store);
        entered.get(store).clear();
        entered.get(store).addAll(sales.rows());
    }

    /** A table keeps a few rows, so that no delete is taken for a mass delete. */
    private void edit(TestTables table, String store) {
        List<Long> live = table.reader().read(1, Integer.MAX_VALUE).stream()
                .filter(entry -> !entry.deleted())
                .map(entry -> entry.number())
                .toList();
        int dice = live.size() < 3 ? 0 : random.nextInt(6);
        long record = live.isEmpty() ? 0 : live.get(random.nextInt(live.size()));
        switch (dice) {
            case 0, 1 -> table.append(++lastNumber, store, lastNumber);
            case 2 -> table.delete(record);
            case 3 -> table.update(record, "ID", ++lastNumber);
            default -> table.update(record, "AMOUNT", ++lastNumber);
        }
    }

    private void asOwner(Consumer<Owner> work) {
        try {
            if (owner == null || process.isDead()) {
                owner = null;
                process = machine.start(this::before);
                Owner started = new Owner(process, () -> now, DICTIONARY, TargetConnectors.DIRECT);
                started.capture(false);
                owner = started;
            }
            work.accept(owner);
        } catch (Killed _) {
            // It starts again at its next step.
        } catch (ProblemException e) {
            assertThat(process.isDead() || e.code().effect() == Code.Effect.PASSES)
                    .as(e.getMessage())
                    .isTrue();
        }
        if (owner == null) {
            process.kill();
        }
    }

    private Outcome before(Io io, Path path) {
        if (calm || io == Io.READ || io == Io.LOCK || random.nextInt(120) > 0) {
            return Outcome.SUCCEEDS;
        }
        if (io == Io.SYNC && random.nextBoolean()) {
            return Outcome.FAILS;
        }
        process.kill();
        return Outcome.SUCCEEDS;
    }

    private TestTables table(String site, String name) {
        return TestTables.open(disk, fileOf(site, name), "");
    }

    private static Path fileOf(String site, String table) {
        return World.ROOT.resolve(site).resolve(table + ".dbf");
    }
}
