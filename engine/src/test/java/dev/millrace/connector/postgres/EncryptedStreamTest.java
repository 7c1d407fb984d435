package dev.millrace.connector.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.Rig;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EncryptedStreamTest {
    @TempDir
    Path state;

    @Test
    void whatTheServerHasSentIsSeenByTheNextFewSteps() {
        try (PostgresServer server = PostgresServer.start(false).encrypted().logical();
                SourceRig rig = new SourceRig(server.newDatabase(), state)) {
            rig.database.execute("CREATE TABLE t (id int PRIMARY KEY)");
            rig.publish("t");
            assertThat(rig.database.query("SELECT ssl::text FROM pg_stat_ssl JOIN pg_stat_replication USING (pid)"))
                    .containsExactly("true");
            for (int id = 0; id < 3; id++) {
                step(rig);
                long before = rig.queue.head().lsn();
                rig.database.execute("INSERT INTO t VALUES (" + id + ")");
                String end =
                        rig.database.query("SELECT pg_current_wal_flush_lsn()").getFirst();
                Rig.await(
                        "the row is sent",
                        () -> !rig.database
                                .query("SELECT 1 FROM pg_stat_replication WHERE sent_lsn >= '" + end + "'")
                                .isEmpty());

                step(rig);

                assertThat(rig.queue.head().lsn()).isGreaterThan(before);
            }
        }
    }

    /** A keepalive ends a step. */
    private static void step(SourceRig rig) {
        for (int i = 0; i < 20; i++) {
            rig.source.capture(false);
        }
    }
}
