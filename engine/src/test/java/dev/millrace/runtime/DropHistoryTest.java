package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.MirrorPlan;
import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DropHistoryTest {
    private static final String SLOTS = "SELECT count(*) FROM pg_replication_slots";

    @Test
    void droppingAllFreesTheSlotOfADictionaryThatOnlyKeepsHistory(@TempDir Path home) {
        try (PostgresServer server = PostgresServer.start(false).logical()) {
            TestDatabase source = server.newDatabase();
            source.execute("CREATE TABLE towns (id int PRIMARY KEY)");
            MirrorPlan plan = MirrorPlan.builder(source.address(), "")
                    .historyOnly(true)
                    .dictionary(home.resolve("towns.add"))
                    .build();
            try (Engine engine = Millrace.load().mirror(plan).engine()) {
                engine.replication().process();
                assertThat(source.query(SLOTS)).containsExactly("1");

                assertThat(engine.drop("", false).sourceReleased()).isTrue();
                engine.replication().process();

                assertThat(source.query(SLOTS)).containsExactly("0");
            }
        }
    }
}
