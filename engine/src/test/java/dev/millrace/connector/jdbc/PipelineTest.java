package dev.millrace.connector.jdbc;

import static dev.millrace.connector.jdbc.Copy.insert;
import static dev.millrace.connector.jdbc.Copy.update;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The statements on many rows that PostgreSQL runs while we prepare the next. */
class PipelineTest {
    private static final TableSchema PEOPLE = Copy.table("PEOPLE", "ID N9, NAME C10");

    TestDatabase database = PostgresServer.shared().newDatabase();

    @Test
    void aFailureFarIntoTheWorkCommitsNothingAndLeavesTheConnectionFitForMore() {
        database.execute("CREATE TABLE people (id int PRIMARY KEY, name varchar(3))");
        try (Copy copy = new Copy(database, Copy.FOLDED)) {
            assertThat(copy.refused(changes(0, 20_000, id -> insert(PEOPLE, id, id == 15_000 ? "too long" : "a")))
                            .code())
                    .isEqualTo(Code.VALUE_DOES_NOT_FIT);
            copy.apply(changes(1, 9000, id -> insert(PEOPLE, id, "a")));

            Change[] missing = changes(0, 10_000, id -> id < 9000 ? update(PEOPLE, id, "b") : insert(PEOPLE, id, "b"));
            assertThat(copy.refused(missing).code()).isEqualTo(Code.ROW_MISSING);
            copy.apply(insert(PEOPLE, 0, "a"));

            assertThat(copy.target.checkpoint().orElseThrow().serial()).isEqualTo(2);
        }
        assertThat(database.query("SELECT name, count(*) FROM people GROUP BY 1"))
                .containsExactly("a|9000");
    }

    @Test
    void aPlanFromWhenATableWasSmallDoesNotReadAllOfItOnceItIsLarge() {
        try (Copy copy = new Copy(database, Copy.FOLDED)) {
            copy.load(
                    PEOPLE,
                    IntStream.range(0, 40)
                            .mapToObj(id -> Copy.row(PEOPLE, id, "a"))
                            .toArray(Row[]::new));
            Change[] updates = changes(0, 5, id -> update(PEOPLE, id, "b"));
            IntStream.range(0, 15).forEach(_ -> copy.apply(updates));
            copy.apply(changes(40, 20_000, id -> insert(PEOPLE, id, "a")));

            copy.apply(updates);
        }
        String read =
                "SELECT idx_tup_fetch + seq_tup_read FROM pg_stat_user_tables WHERE relname = 'people' AND n_tup_upd = 80";
        Rig.await("the server has counted it all", () -> !database.query(read).isEmpty());
        assertThat(Long.parseLong(database.query(read).getFirst())).isLessThan(10_000);
    }

    private static Change[] changes(int from, int until, IntFunction<Change> change) {
        return IntStream.range(from, until).mapToObj(change).toArray(Change[]::new);
    }
}
