package dev.millrace.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Edit;
import dev.millrace.api.Publication;
import dev.millrace.api.Subscription;
import dev.millrace.disk.Disk;
import dev.millrace.simulation.disk.Killed;
import dev.millrace.simulation.disk.Machine;
import dev.millrace.simulation.disk.SimulatedDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogCrashTest {
    private static final Path DICTIONARY = Path.of("/simulated/shop.add");
    private static final Subscription BEFORE = new Subscription(
            "old",
            "sales",
            "db://one",
            "first",
            "",
            true,
            0,
            Map.of(),
            Duration.ZERO,
            List.of(),
            false,
            0,
            false,
            Map.of(),
            null);
    private static final Subscription AFTER = new Subscription(
            "new",
            "sales",
            "db://two",
            "second",
            "",
            true,
            0,
            Map.of(),
            Duration.ZERO,
            List.of(),
            false,
            0,
            false,
            Map.of(),
            null);
    private static final Edit CHANGE = new Edit.AlterSubscription(
            "old",
            new Subscription(
                    "new",
                    "sales",
                    "db://:pw2@two",
                    "second",
                    "",
                    true,
                    0,
                    Map.of(),
                    Duration.ZERO,
                    List.of(),
                    false,
                    0,
                    false,
                    Map.of(),
                    null));

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEditOfAllFourFilesIsWholeOrAbsentAfterACrashAtAnyStep(boolean openAdsSavesNext) throws IOException {
        Set<Subscription> outcomes = new HashSet<>();
        boolean crashed = true;
        for (int step = 0; crashed; step++) {
            for (int seed = 0; seed < 4; seed++) {
                Machine machine = new Machine(InstantSource.system(), new Random(31L * step + seed));
                String id = setUp(machine.start());
                crashed = crashes(machine, step, seed > 0);
                if (openAdsSavesNext) {
                    DictionaryFiles files = new DictionaryFiles(machine.start(), DICTIONARY);
                    files.save(Stream.concat(
                                    files.read().rows().stream(),
                                    Stream.of(new DictionaryRow("Group", "staff", "", "{}")))
                            .toList());
                }

                Catalog catalog = open(machine.start());

                Subscription found = catalog.definitions().subscriptions().getFirst();
                assertThat(found)
                        .as("step %d, seed %d", step, seed)
                        .isIn(crashed ? List.of(BEFORE, AFTER) : List.of(AFTER));
                assertThat(catalog.definitions().problems()).isEmpty();
                assertThat(catalog.subscriptionId(found.name())).isEqualTo(id);
                assertThat(catalog.password(found.name())).isEqualTo(found.equals(BEFORE) ? "pw1" : "pw2");
                outcomes.add(found);
            }
        }
        assertThat(outcomes).hasSize(2);
    }

    private static String setUp(Disk disk) {
        Catalog catalog = Catalog.create(disk, DICTIONARY, List.of());
        catalog.apply(List.of(
                new Edit.CreatePublication(new Publication("sales", "", true)), new Edit.CreateSubscription(BEFORE)));
        catalog.setPassword("old", "pw1");
        return catalog.subscriptionId("old");
    }

    private static boolean crashes(Machine machine, int step, boolean powerCut) {
        AtomicInteger left = new AtomicInteger(step);
        SimulatedDisk disk = machine.start((io, _) -> {
            if (io != SimulatedDisk.Io.READ && left.getAndDecrement() <= 0) {
                throw new Killed();
            }
            return SimulatedDisk.Outcome.SUCCEEDS;
        });
        try {
            open(disk).apply(CHANGE);
            return false;
        } catch (Killed crash) {
            return true;
        } finally {
            disk.kill();
            if (powerCut) {
                machine.cutPower();
            }
        }
    }

    private static Catalog open(Disk disk) {
        return Catalog.open(disk, DICTIONARY, StateFolder.of(DICTIONARY));
    }
}
