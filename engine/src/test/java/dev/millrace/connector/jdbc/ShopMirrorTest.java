package dev.millrace.connector.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Mirror;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.TableSurvey;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.LocalDisk;
import dev.millrace.testing.ExpectedRows;
import dev.millrace.testing.Shared;
import dev.millrace.testing.TestTables;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The whole engine, from the shop that Harbour wrote into each database. */
class ShopMirrorTest extends OnEachDatabase {
    @ParameterizedTest
    @CsvSource({"cdx-cp1252, windows-1252", "ntx-cp850, cp850", "cdx-cp850-german, cp850"})
    void theCopyFollowsTheShopThroughItsChangesAndAPack(String set, String encoding) {
        Path shop = folder.resolve("shop");
        MirrorPlan plan = MirrorPlan.of(shop, database.address())
                .withDictionary(folder.resolve("shop.add"))
                .withEncoding(encoding);
        for (String state : List.of("before", "after", "packed")) {
            String files = "tables/shop/" + set + "/" + state;
            Shared.copy(files, shop);
            Mirror mirror = Millrace.load().mirror(plan);
            try (Engine engine = mirror.engine()) {
                SubscriptionStatus status =
                        engine.replication().process().subscriptions().getFirst();

                assertThat(status.state())
                        .as("%s: %s", state, status.problem())
                        .isEqualTo(SubscriptionStatus.State.CAUGHT_UP);
                assertThat(mirror.tables()).hasSize(4);
                for (TableSurvey table : mirror.tables()) {
                    TableSchema schema = TestTables.open(new LocalDisk(), table.file(), encoding)
                            .reader()
                            .schema();
                    ExpectedRows.of(files + "/" + table.name() + ".rows.jsonl")
                            .assertLiveRows(copy.scan(schema.keyedBy(table.key())));
                }
                assertThat(engine.repairs().compare(mirror.subscription()).differenceCount())
                        .isZero();
            }
        }
    }
}
