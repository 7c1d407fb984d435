package dev.millrace.connector.postgres;

import dev.millrace.testing.PostgresServer;

/** The same promises, on version 18. */
class RecentStreamTest extends StreamTest {
    @Override
    PostgresServer server() {
        return SourceServers.recent();
    }
}
