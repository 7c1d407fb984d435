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
            usual = logical(PostgresServer.start(false));
        }
        return usual;
    }

    static synchronized PostgresServer recent() {
        if (recent == null) {
            recent = logical(PostgresServer.startRecent());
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

    /** Lets a server be a source, which streams any transaction beyond 64 kB while it is in progress. */
    static PostgresServer logical(PostgresServer server) {
        server.newDatabase()
                .execute(
                        "ALTER SYSTEM SET wal_level = logical",
                        "ALTER SYSTEM SET logical_decoding_work_mem = '64kB'",
                        "ALTER SYSTEM SET max_replication_slots = 60",
                        "ALTER SYSTEM SET max_prepared_transactions = 2");
        server.restart();
        return server;
    }
}
