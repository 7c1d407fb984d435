package dev.millrace.connector.jdbc;

import static dev.millrace.connector.jdbc.Copy.insert;
import static dev.millrace.connector.jdbc.Copy.row;
import static dev.millrace.connector.jdbc.Copy.table;
import static dev.millrace.connector.jdbc.Copy.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.TableSchema;
import java.util.List;
import org.junit.jupiter.api.Test;

class RestructureTest extends OnEachDatabase {
    /** Twice, as after a crash. */
    private TableSchema alter(TableSchema before, TableSchema after) {
        copy.apply(new Change.Alter(before, after));
        copy.apply(new Change.Alter(before, after));
        assertThat(copy.target.inspect(after).losses()).isEmpty();
        assertThat(copy.target.inspect(after).missingColumns()).isEmpty();
        return after;
    }

    @Test
    void columnsAreAddedAndWidenedWithTheirValuesKept() {
        TableSchema before = table("T", "CODE C3, N N5, PAY N6.2");
        copy.load(before, row(before, "a", 12345, "1.25"));
        database.execute("CREATE INDEX by_pay ON t (pay)");

        TableSchema after = alter(before, table("T", "CODE C9, N N8.2, PAY N20.4, CITY C5"));
        copy.apply(insert(after, "longer", "1.25", "123456789012345.6789", "Oslo"));

        assertThat(copy.target
                        .find(after, List.of(row(after, "a", 0, 0, "")))
                        .getFirst()
                        .value("PAY"))
                .asString()
                .startsWith("1.25");
        copy.apply(update(after, "a", 12345, "1.25", ""));
        copy.assertHolds(
                after,
                row(after, "a", 12345, "1.25", ""),
                row(after, "longer", "1.25", "123456789012345.6789", "Oslo"));
        assertThat(copy.refused(insert(after, "a", 0, 0, "")).code()).isEqualTo(Code.KEY_EXISTS);
        database.execute(pick("DROP INDEX by_pay", "DROP INDEX by_pay ON t", "DROP INDEX by_pay"));
    }

    @Test
    void aNarrowedColumnCutsNothingADroppedOneGoesAndARetypedOneStartsEmpty() {
        TableSchema before = table("T", "ID N5, NAME C10, GONE C5, ZIP C5");
        copy.load(before, row(before, 1, "0123456789", "x", "n/a"));

        TableSchema after = alter(before, table("T", "ID N5, NAME C3, ZIP N5"));
        copy.apply(insert(after, 2, "abc", 1234));

        assertThat(database.query("SELECT id, name, zip + 1 FROM t ORDER BY id"))
                .containsExactly("1|0123456789|null", "2|abc|1235");
        assertThat(copy.target.inspect(table("T", "ID N5, GONE C5")).missingColumns())
                .containsExactly("GONE");
    }

    @Test
    void aNewKeyKeepsTheRowsThatItTellsApart() {
        TableSchema before = table("T", "ID +, NAME C10");
        copy.load(before, row(before, 1, "a"), row(before, 2, "b"));

        TableSchema after = alter(before, before.keyedBy(List.of("NAME")));
        copy.apply(insert(after, 1, "c"));

        assertThat(copy.rows(after)).containsExactly("1|a", "1|c", "2|b");
        assertThatThrownBy(() -> database.execute("INSERT INTO t VALUES (9, 'a')"))
                .hasMessageContaining(pick("t_pkey", "Duplicate", "UNIQUE"));
        assertThat(copy.rows(alter(after, before))).isEmpty();
    }

    @Test
    void aKeyOfANewTypeLeavesAnEmptyTableToBeFilledAgain() {
        TableSchema before = table("T", "ID N5");
        copy.load(before, row(before, 1));

        TableSchema after = alter(before, table("T", "ID C5"));
        copy.apply(insert(after, "007"));

        assertThat(copy.rows(after)).containsExactly("007");
    }

    @Test
    void aUsersOwnColumnKeepsItsDefaultAndNotNullWhenWidened() {
        database.execute("CREATE TABLE people (id int PRIMARY KEY, name varchar(10) NOT NULL DEFAULT 'it''s')");

        copy.apply(new Change.Alter(
                table("PEOPLE", "ID N5, NAME C10, LEFT C5"), table("PEOPLE", "ID N5, NAME C20, LEFT C9")));

        database.execute("INSERT INTO people (id) VALUES (1)", "INSERT INTO people VALUES (2, '12345678901234567890')");
        assertThat(database.query("SELECT * FROM people WHERE id = 1")).containsExactly("1|it's");
        assertThatThrownBy(() -> database.execute("INSERT INTO people VALUES (3, NULL)"))
                .hasMessageContaining("name");
    }
}
