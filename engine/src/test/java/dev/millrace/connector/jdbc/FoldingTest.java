package dev.millrace.connector.jdbc;

import static dev.millrace.connector.jdbc.Copy.ORDERED;
import static dev.millrace.connector.jdbc.Copy.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Change;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.testing.TestDatabase;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FoldingTest extends OnEachDatabase {
    private static final int BATCHES = 80;
    private static final int KEYS = 6;
    private static final List<TableSchema> TABLES =
            List.of(table("ONE", "A N3, B N3, X N5.2, Y C4?"), table("TWO", "A N3, B N3, X N5.2, Y C4?", "A", "B"));

    /** Clashes, key changes, truncates, unchanged cells, blank keys and values that do not fit are all among them. */
    @Test
    void foldedEqualsOrdered() {
        TestDatabase second = kind.create(folder);
        for (TestDatabase each : List.of(database, second)) {
            String columns = "a int NOT NULL, b int, x decimal(4,1), y varchar(4) NOT NULL, extra int DEFAULT 0";
            each.execute(
                    "CREATE TABLE one (" + columns + ", PRIMARY KEY (a))",
                    "CREATE TABLE two (" + columns + ", UNIQUE (a, b))");
        }
        Set<String> outcomes = new TreeSet<>();
        try (Copy ordered = new Copy(second, ORDERED)) {
            for (int seed = 0; seed < BATCHES; seed++) {
                List<Change> batch = batch(new Random(seed), ordered);
                String expected = outcome(ordered, batch);
                outcomes.add(expected);

                assertThat(outcome(copy, batch)).as("seed " + seed).isEqualTo(expected);
                for (TableSchema table : TABLES) {
                    TableSchema whole = table(table.name(), "A N3, B N3, X N5.2, Y C4, EXTRA N3", "A", "B");
                    assertThat(copy.rows(whole)).as("seed " + seed).isEqualTo(ordered.rows(whole));
                }
                if (seed % 10 == 0) {
                    // An extra column tells a row that was updated from one that was deleted and inserted again.
                    Stream.of(database, second)
                            .forEach(each -> each.execute("UPDATE one SET extra = 1", "UPDATE two SET extra = 1"));
                }
            }
        }
        assertThat(outcomes).contains("applied", "KEY_EXISTS", "ROW_MISSING", "VALUE_DOES_NOT_FIT");
    }

    private static String outcome(Copy copy, List<Change> batch) {
        try {
            copy.write(() -> copy.target.apply(batch));
            return "applied";
        } catch (ProblemException e) {
            return e.code().name();
        }
    }

    /** Changes that fit the rows as they are, but for one in most batches. */
    private static List<Change> batch(Random random, Copy state) {
        Map<TableSchema, Set<RowKey>> present = new HashMap<>();
        TABLES.forEach(table -> present.put(
                table, state.scan(table).stream().map(RowKey::of).collect(Collectors.toCollection(HashSet::new))));
        // A clash with the table itself needs a key that is new to the batch, and no barrier to hide behind.
        int faulty = random.nextInt(random.nextBoolean() ? 4 : 90);
        boolean barriers = random.nextBoolean();
        List<Change> changes = new ArrayList<>();
        for (int i = 0; i < 30; i++) {
            TableSchema table = TABLES.get(random.nextInt(TABLES.size()));
            Set<RowKey> keys = present.get(table);
            boolean misfit = i == faulty && random.nextInt(3) == 0;
            Row row = randomRow(random, table, misfit, barriers);
            Row moved = randomRow(random, table, misfit, barriers);
            RowKey key = RowKey.of(row);
            int choice = random.nextInt(20);
            if (keys.contains(key) == (i == faulty && !misfit)) {
                changes.add(new Change.Insert(row));
                keys.add(key);
            } else if (choice < 6) {
                changes.add(new Change.Delete(row));
                keys.remove(key);
            } else if (barriers && choice == 6 && keys.add(RowKey.of(moved))) {
                changes.add(new Change.Update(row, moved));
                keys.remove(key);
            } else if (barriers && choice == 7 && random.nextInt(5) == 0) {
                changes.add(new Change.Truncate(table));
                keys.clear();
            } else {
                changes.add(new Change.Update(row, withGaps(random, row)));
            }
        }
        return changes;
    }

    private static Row randomRow(Random random, TableSchema table, boolean misfit, boolean blanks) {
        return new RowBuilder(table)
                .value(random.nextInt(KEYS / table.key().size()))
                .value(blanks && random.nextInt(12) == 0 ? null : random.nextInt(2))
                .value(BigDecimal.valueOf(random.nextInt(100), 1))
                .value(misfit ? null : "y" + random.nextInt(100))
                .build();
    }

    private static Row withGaps(Random random, Row row) {
        RowBuilder builder = new RowBuilder(row.schema());
        for (int i = 0; i < row.schema().columns().size(); i++) {
            if (random.nextInt(3) == 0) {
                builder.unchanged();
            } else {
                builder.copy(row, i);
            }
        }
        return builder.build();
    }
}
