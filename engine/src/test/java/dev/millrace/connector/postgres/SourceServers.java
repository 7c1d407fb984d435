package dev.millrace.connector.postgres;

import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import java.util.List;

/** The servers that these tests read, one of each release for the whole run. */
final class SourceServers {
    /** Text of 20 kB that does not compress, so that it is stored apart from its row. */
    static final String LARGE = "(SELECT string_agg(md5(random()::text), '') FROM generate_series(1, 625))";

    private static PostgresServer usual;
    private static PostgresServer recent;

    private SourceServers() {}

    static synchronized PostgresServer usual() {
        if (usual == null) {
            usual = PostgresServer.start(false).logical();
        }
        return usual;
    }

    static synchronized PostgresServer recent() {
        if (recent == null) {
            recent = PostgresServer.startRecent().logical();
        }
        return recent;
    }

    static List<String> slots(TestDatabase database) {
        return database.query("SELECT slot_name FROM pg_replication_slots WHERE database = current_database()");
    }

    static void dropSlots(TestDatabase database) {
        Rig.await(
                "no slot is being read",
                () -> database.query(
                                "SELECT 1 FROM pg_replication_slots WHERE active AND database = current_database()")
                        .isEmpty());
        slots(database).forEach(slot -> database.execute("SELECT pg_drop_replication_slot('" + slot + "')"));
    }
}
