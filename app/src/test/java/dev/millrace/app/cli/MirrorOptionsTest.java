package dev.millrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.MirrorPlan;
import dev.millrace.app.cli.output.Terminal;
import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Branches, a history alone, and the source's password. */
class MirrorOptionsTest extends CliFixture {
    @Test
    void aBranchGetsPricesAndSendsItsSales() throws IOException {
        TestTables prices = table("prices", "ID N5, PRICE N5");
        TestTables sales = table("sales", "ID N5, STORE N3");
        prices.append(1, 10);
        Path north = folder.resolve("north");
        String[] options = {
            "--two-way",
            "--direction",
            "*=outward",
            "--direction",
            "SALES=Inward",
            "--filter",
            "sales=STORE = :store",
            "--key",
            "sales=ID"
        };

        assertThat(mirror(1, north, options).err()).contains("--value store=VALUE");
        assertThat(mirror(1, north, "--value", "store=7").err()).contains("No filter of this target names :store");
        assertThat(mirror(1, north, "--direction", "sales=inward").err()).contains("--two-way");
        assertThat(dictionary()).doesNotExist();
        mirror(
                0,
                north,
                Stream.concat(Stream.of(options), Stream.of("--value", "store=7"))
                        .toArray(String[]::new));
        TestTables.open(north.resolve("sales.dbf")).append(100, 7);
        TestTables.open(north.resolve("prices.dbf")).append(2, 99);
        mirror(0, north);

        assertThat(sales.rows()).containsExactly("100|7");
        assertThat(prices.rows()).containsExactly("1|10");
    }

    @Test
    void aHistoryAloneRecordsChangesWithNoSubscription() throws IOException {
        TestTables orders = table("orders", "ID N5, NOTE C10");
        orders.append(1, "first");

        assertThat(exits(2, "mirror", source()).err()).contains("--history-only");
        exits(1, "mirror", source(), folder.resolve("copy"), "--history-only");
        exits(0, "check", source(), "--history-only");
        exits(0, "mirror", source(), "--history-only", "--once");
        orders.update(1, "NOTE", "second");
        String dictionary = exits(0, "mirror", source(), "--history-only", "--once", "--json")
                .lines()
                .getFirst()
                .path("dictionary")
                .asText();

        assertThat(exits(0, "queue", dictionary).out()).contains("UPDATE", "ID=1");
        assertThat(exits(0, "export", dictionary).out())
                .contains("KEEP_HISTORY")
                .doesNotContain("sp_CreateSubscription");
    }

    @Test
    void aRunningEngineTakesUpANewLoginToItsSourceFromAnotherProcess() {
        try (PostgresServer server = PostgresServer.start(false).logical()) {
            TestDatabase database = server.newDatabase();
            database.execute(
                    "CREATE ROLE first SUPERUSER LOGIN PASSWORD 'one'",
                    "CREATE ROLE second SUPERUSER LOGIN PASSWORD 'two & more'",
                    "CREATE TABLE orders (id int PRIMARY KEY)");
            String address = database.address().replace("postgres@", "first:one@");
            TestDatabase copy = TestDatabase.sqlite(folder.resolve("copy.db"));
            try (Engine engine = Millrace.load()
                    .mirror(MirrorPlan.of(address, copy.address()).withDictionary(dictionary()))
                    .engine()) {
                engine.replication().process();
                database.execute(
                        "ALTER ROLE first NOLOGIN",
                        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = 'first'",
                        "INSERT INTO orders VALUES (1)");
                exits(1, "process", dictionary());

                assertThat(exits(
                                        1,
                                        "sql",
                                        dictionary(),
                                        "CALL sp_ModifyDatabase('SOURCE_ADDRESS', '%s_other')"
                                                .formatted(database.address()))
                                .err())
                        .contains("another source");
                exits(0, "sql", dictionary(), "CALL sp_ModifyDatabase('SOURCE_USER', 'second')");
                environment.put(Terminal.SOURCE_PASSWORD_VARIABLE, "two & more");
                exits(0, "password", dictionary(), "--source");
                exits(0, "process", dictionary());
                exits(0, "compare", dictionary());

                assertThat(copy.query("SELECT id FROM orders")).containsExactly("1");
                assertThat(engine.tables().reader("orders").recordCount()).isOne();
                assertThat(exits(0, "events", dictionary()).out())
                        .contains("login was changed")
                        .doesNotContain("two & more");
            }
        }
    }
}
