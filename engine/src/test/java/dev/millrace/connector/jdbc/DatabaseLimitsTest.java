package dev.millrace.connector.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Change;
import dev.millrace.change.Column;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.testing.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The limits on tables and names that each database has. */
class DatabaseLimitsTest extends OnEachDatabase {

    @Test
    void theWidestTableWithTheLongestKeyTravelsAndOneColumnMoreIsRefusedBeforeAnyWrite() {
        int most = pick(1600, 1017, 2000);
        int mostInKey = pick(32, 31, 32);
        TableSchema wide = flags(most, mostInKey);
        Row[] rows =
                IntStream.range(0, 300).mapToObj(id -> flagRow(wide, id, true)).toArray(Row[]::new);
        Row[] changed =
                IntStream.range(0, 300).mapToObj(id -> flagRow(wide, id, false)).toArray(Row[]::new);

        copy.load(wide, rows);
        copy.apply(IntStream.range(0, 300)
                .mapToObj(id -> new Change.Update(rows[id], changed[id]))
                .toArray(Change[]::new));
        copy.assertHolds(wide, changed);
        assertThat(copy.scan(wide)).hasSize(300);

        assertThat(Copy.refusal(() -> copy.target.inspect(flags(most + 1, 1).named("WIDER")))
                        .message())
                .contains("at most " + most);
        if (kind != TestDatabase.Kind.SQLITE) {
            assertThat(Copy.refusal(() ->
                                    copy.target.inspect(flags(40, mostInKey + 1).named("LONGER")))
                            .message())
                    .contains("at most " + mostInKey);
        }
    }

    @Test
    void aTableAndItsColumnsAreFoundAgainWhateverTheirNames() {
        for (String name : List.of(
                "İLLER", "ΟΔΟΣ", "Straße", "顧客", "a\"b`c'd", "../x", "=cmd|x", "a\nb", "a?b{fn c}\\", "50%s --")) {
            List<Column> columns =
                    List.of(PEOPLE.column(0).named(name), PEOPLE.column(1).named(name + "2"));
            TableSchema table = new TableSchema(name, columns, List.of(0), PEOPLE.charset(), Map.of());

            copy.load(table, Copy.row(table, 1, "a"), Copy.row(table, 2, "b"));
            bothWays(each ->
                    each.apply(Copy.insert(table, 3, "c"), Copy.update(table, 1, "z"), Copy.delete(table, 3, "c")));

            assertThat(copy.rows(table)).as(name).containsExactly("1|z", "2|b");
            assertThat(copy.target.inspect(table).missingColumns()).isEmpty();
        }
    }

    private static TableSchema flags(int columns, int keyColumns) {
        String spec = IntStream.range(0, columns)
                .mapToObj(i -> "C" + i + (i < keyColumns ? " N5" : " L"))
                .collect(Collectors.joining(","));
        return Copy.table(
                "WIDE",
                spec,
                IntStream.range(0, keyColumns).mapToObj(i -> "C" + i).toArray(String[]::new));
    }

    private static Row flagRow(TableSchema table, int id, boolean flag) {
        return Copy.row(
                table,
                IntStream.range(0, table.columns().size())
                        .mapToObj(i -> i < table.key().size() ? (Object) id : (Object) flag)
                        .toArray());
    }
}
