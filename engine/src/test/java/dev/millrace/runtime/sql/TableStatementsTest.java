package dev.millrace.runtime.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.StatementResult;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.testing.TestTables;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableStatementsTest extends SqlFixture {
    @Test
    void selectFiltersOrdersAndLimitsLiveRows() {
        assertThat(query("select * from OrderLines order by QTY"))
                .containsExactly("101|2|salt|0.25|null|false", "101|1|yeast|12|2026-08-03|true");
        assertThat(query("SELECT TOP 1 item FROM orderlines ORDER BY ORDER_NO, 1 DESC"))
                .containsExactly("yeast");
        assertThat(query("SELECT LINE FROM orderlines LIMIT 1")).containsExactly("1");
        assertThat(query("SELECT LINE FROM orderlines LIMIT 0")).isEmpty();
        assertThat(
                        query(
                                "SELECT COUNT(*) FROM orderlines WHERE PAID .AND. /* either spelling */ ITEM IN ('yeast', 'flour')"))
                .containsExactly("1");
        assertThat(run("SELECT item, qty AS \"how many\" FROM orderlines ORDER BY \"how many\"")
                        .columns())
                .containsExactly("ITEM", "how many");
    }

    @Test
    void writesReachTheTableAndItsSubscriber() {
        run("""
                EXECUTE PROCEDURE sp_ProcessReplicationQueues();
                INSERT INTO customers (ID, NAME, BALANCE, SINCE) VALUES ('C100', 'O''Mill; Ltd', -1.5, '2024-02-29'), ('C101', UPPER('x'), NULL, DATE '2020-01-01');
                UPDATE customers SET BALANCE = BALANCE * 2, ACTIVE = .T., SINCE = SINCE + 1 WHERE ID = 'C100';
                DELETE FROM customers WHERE ID < 'C100';
                EXECUTE PROCEDURE sp_ProcessReplicationQueues()""");

        assertThat(query("SELECT * FROM customers"))
                .containsExactly("C100|O'Mill; Ltd|-3.00|2024-03-01|true", "C101|X|null|2020-01-01|null");
        assertThat(TestTables.open(folder.resolve("subscriber/customers.dbf")).rows())
                .isEqualTo(TestTables.open(folder.resolve("publisher/customers.dbf"))
                        .rows());
    }

    @Test
    void aWriteByIdentityMeetsTheSameRowsAsAScanAndReadsNoOthers() {
        run("INSERT INTO customers (ID, NAME, BALANCE) VALUES ('C100', 'a', 1), ('C101', 'b', 1), ('C102', 'c', 1)");
        TestTables customers = TestTables.open(folder.resolve("publisher/customers.dbf"));
        customers.append("C100", "twin", 1);
        // A scan would stop at this cell.
        customers.poke(1, "BALANCE", "*");

        assertThat(run("UPDATE customers SET NAME = 'x' WHERE BALANCE = 1 AND id = 'C100 '")
                        .summary())
                .isEqualTo("2 rows updated");
        assertThat(run("DELETE FROM customers WHERE ID = 'C101' AND NAME = 'other'")
                        .summary())
                .isEqualTo("0 rows deleted");
        assertThat(run("DELETE FROM customers WHERE ID = 'C101' OR ID = 'C102'").summary())
                .isEqualTo("2 rows deleted");
        assertThat(run("DELETE FROM orderlines WHERE ORDER_NO = 101 AND LINE = 2")
                        .summary())
                .isEqualTo("1 row deleted");
    }

    @Test
    void aTransactionSpansCallsAndSeesItsOwnWrites() {
        run("BEGIN TRANSACTION");
        assertThat(run("DELETE FROM notes").summary()).isEqualTo("2 rows deleted");
        assertThat(query("INSERT INTO notes VALUES (7, 'new'); SELECT NOTE_NO FROM notes"))
                .containsExactly("7");
        assertThat(failure("SELEKT").code()).isEqualTo(Code.BAD_STATEMENT);
        assertThat(failure("EXECUTE PROCEDURE sp_CreatePublication('p')").code())
                .isEqualTo(Code.NOT_SUPPORTED);

        assertThat(query("ROLLBACK WORK; SELECT NOTE_NO FROM notes")).containsExactly("1", "2");
        assertThat(query("BEGIN; DELETE FROM notes WHERE NOTE_NO = 1; COMMIT; SELECT NOTE_NO FROM notes"))
                .containsExactly("2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO scratch VALUES ('ok'), ('hunter2')",
                "BEGIN; INSERT INTO scratch VALUES ('ok'), ('hunter2')",
                "INSERT INTO scratch VALUES ('ok', 'hunter2')",
                "INSERT INTO scratch VALUES (hunter2 +)",
                "UPDATE scratch SET K = 'b', k = 'hunter2'",
                "UPDATE scratch SET K = 'b' WHER K = 'hunter2'",
                "DELETE FROM scratch WHERE K = 'a' 'hunter2'",
                "DELETE FROM scratch WHERE K = 'a' LIMIT 0",
                "DELETE FROM scratch WHERE",
                "DELETE FROM scratch K = 'hunter2'",
                "UPDATE customers SET SINCE = 'hunter2'",
                "DELETE FROM customers WHERE SINCE = 'hunter2'"
            })
    void aFailedWriteLeavesNothingAndQuotesNoValue(String script) {
        assertThat(failure(script).toString()).doesNotContain("'hunter2");

        assertThat(query("SELECT * FROM scratch")).containsExactly("a");
        assertThat(failure("COMMIT").message()).contains("No transaction");
    }

    @Test
    void aHugeResultIsCutAndSaysSoWhileTopSeesEveryRow() {
        TestTables.create(folder.resolve("publisher/big.dbf"), "N N7")
                .appendAll(IntStream.range(0, 100_005).mapToObj(List::of).toList());
        run("EXECUTE PROCEDURE sp_AddTable('big', 'big.dbf')");

        StatementResult all = engine.statements().execute("SELECT * FROM big").getLast();

        assertThat(all.rows()).hasSize(100_000);
        assertThat(all.problem()).isNotNull().returns(Code.LIMIT_EXCEEDED, Problem::code);
        assertThat(query("SELECT TOP 2 N FROM big ORDER BY N DESC")).containsExactly("100004", "100003");
    }

    @Test
    void jumbledWordsGiveAProblemAndNeverAFault() {
        String[] words =
                "SELECT TOP 1 * COUNT ( ) , FROM scratch K WHERE = 'a' ORDER BY LIMIT UPDATE SET INSERT INTO VALUES - 1e999 NULL [ ; ."
                        .split(" ", -1);
        String[] starts = {
            "SELECT ",
            "SELECT K FROM scratch ",
            "UPDATE scratch SET K = ",
            "INSERT INTO scratch ",
            "EXECUTE PROCEDURE sp_DropArticle("
        };
        Random random = new Random(3);
        for (int round = 0; round < 2000; round++) {
            String script = starts[round % starts.length]
                    + random.ints(random.nextInt(6), 0, words.length)
                            .mapToObj(i -> words[i])
                            .collect(Collectors.joining(" "));

            assertThat(engine.statements().execute(script)).as(script).isNotEmpty();
        }
    }
}
