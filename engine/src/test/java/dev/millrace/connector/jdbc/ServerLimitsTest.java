package dev.millrace.connector.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.testing.MariaDbServer;
import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.TestDatabase;
import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** At a limit that its server sets, a change arrives or is refused by name. It is never tried for ever. */
class ServerLimitsTest {
    private static final TableSchema NOTES = Copy.table("NOTES", "ID N5, BODY M");

    @Test
    void aRowBeyondMariaDbsPacketIsBlamedAndOneJustWithinArrivesAmongOthers() {
        TestDatabase database = MariaDbServer.shared().newDatabase();
        String small = "s".repeat(900_000);
        String large = "l".repeat((16 << 20) - 1000);
        String tooLarge = "é".repeat(9 << 20);
        try (Copy copy = new Copy(database, Copy.FOLDED)) {
            copy.load(NOTES);
            copy.apply(Copy.insert(NOTES, 1, small), Copy.insert(NOTES, 2, small), Copy.insert(NOTES, 3, large));

            for (Change change : List.of(Copy.insert(NOTES, 4, tooLarge), Copy.update(NOTES, 1, tooLarge))) {
                Problem problem = copy.refused(Copy.insert(NOTES, 5, ""), change);
                assertThat(problem.code()).isEqualTo(Code.VALUE_DOES_NOT_FIT);
                assertThat(problem.remedy()).contains("max_allowed_packet");
            }
            copy.apply(Copy.delete(NOTES, 2, ""));
        }
        assertThat(database.query("SELECT id, length(body) FROM notes ORDER BY id"))
                .containsExactly("1|900000", "3|" + large.length());
    }

    @Test
    void aServerWithSmallPacketsGetsSmallBatches() {
        try (MariaDbServer server = MariaDbServer.start(false)) {
            TestDatabase database = server.newDatabase();
            database.execute("SET GLOBAL max_allowed_packet = 1048576");
            Row[] rows = IntStream.range(0, 30)
                    .mapToObj(id -> Copy.row(NOTES, id, "x".repeat(100_000)))
                    .toArray(Row[]::new);
            try (Copy copy = new Copy(database, Copy.FOLDED)) {
                copy.load(NOTES, rows);
                copy.assertHolds(NOTES, rows);
            }
        }
    }

    @Test
    void aServersLimitOnSelectsCutsNoReadShort() {
        TestDatabase database = MariaDbServer.shared().newDatabase();
        try (Copy copy = with(database, "?sessionVariables=sql_select_limit=1,max_join_size=1")) {
            copy.load(NOTES, Copy.row(NOTES, 1, "a"), Copy.row(NOTES, 2, "b"));

            copy.assertHolds(NOTES, Copy.row(NOTES, 1, "a"), Copy.row(NOTES, 2, "b"));
        }
    }

    @Test
    void aServersLimitOnTransactionsDoesNotBindOurs() {
        try (PostgresServer server = PostgresServer.startRecent()) {
            TestDatabase database = server.newDatabase();
            database.execute(
                    "CREATE TABLE notes (id int PRIMARY KEY, body text, seen text DEFAULT current_setting('transaction_timeout'))");
            try (Copy copy = with(database, "?options=-c%20transaction_timeout=1h")) {
                copy.apply(Copy.insert(NOTES, 1, ""));
            }
            assertThat(database.query("SELECT seen FROM notes")).containsExactly("0");
        }
    }

    @Test
    void aKeyTooLongForAnIndexIsTheFaultOfOneChange() {
        TableSchema keyed = Copy.table("KEYED", "ID V9000");
        try (Copy copy = new Copy(PostgresServer.shared().newDatabase(), Copy.FOLDED)) {
            copy.load(keyed);

            assertThat(copy.refused(Copy.insert(keyed, new BigInteger(40_000, new Random(1)).toString(36)))
                            .code())
                    .isEqualTo(Code.VALUE_DOES_NOT_FIT);
        }
    }

    private static Copy with(TestDatabase database, String parameters) {
        return new Copy(new TestDatabase(database.address() + parameters, database.jdbcUrl()), Copy.FOLDED);
    }
}
