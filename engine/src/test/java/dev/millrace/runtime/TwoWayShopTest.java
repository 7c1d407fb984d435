package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Mirror;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.TableSurvey;
import dev.millrace.disk.LocalDisk;
import dev.millrace.testing.Shared;
import dev.millrace.testing.TestTables;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The shop that Harbour wrote, with its code pages, memos and indexes, as a hub whose branch Harbour works at. */
class TwoWayShopTest {
    @TempDir
    Path home;

    @ParameterizedTest
    @CsvSource({"ntx-cp850, cp850", "cdx-cp1252, windows-1252"})
    void theHubFollowsItsBranchThroughADaysWorkAndAPack(String set, String encoding) {
        Path hub = Shared.copy("tables/shop/" + set + "/before", home.resolve("hub"));
        Path branch = home.resolve("branch");
        Mirror mirror = Millrace.load()
                .mirror(MirrorPlan.of(hub, branch.toString())
                        .withDictionary(home.resolve("shop.add"))
                        .withEncoding(encoding)
                        .withTwoWay(true));
        try (Engine engine = mirror.engine()) {
            engine.replication().process();
            for (String state : List.of("after", "packed")) {
                Shared.copy("tables/shop/" + set + "/" + state, branch);
                SubscriptionStatus status =
                        engine.replication().process().subscriptions().getFirst();

                assertThat(status.state())
                        .as("%s: %s", state, status.problem())
                        .isEqualTo(SubscriptionStatus.State.CAUGHT_UP);
                for (TableSurvey table : mirror.tables()) {
                    assertThat(sortedRows(table.file(), encoding))
                            .isEqualTo(sortedRows(branch.resolve(table.file().getFileName()), encoding));
                }
            }
            assertThat(engine.conflicts().list(mirror.subscription(), 1)).isEmpty();
        }
    }

    private static List<String> sortedRows(Path file, String encoding) {
        return TestTables.open(new LocalDisk(), file, encoding).rows().stream()
                .sorted()
                .toList();
    }
}
