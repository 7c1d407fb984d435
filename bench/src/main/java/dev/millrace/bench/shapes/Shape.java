package dev.millrace.bench.shapes;

import dev.millrace.api.Table;
import dev.millrace.api.TableSession;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The shapes, each with its two sizes and a way to make it. A refresh meets one changed row in a hundred, unless said. */
public enum Shape {
    COLUMNS("rows of 255 columns", 1000),
    MEMOS("memos of 1 MB", 20),
    TEXT_KEYS("rows with a shuffled text key", 10_000),
    COMPOSITE_KEYS("rows with a key of three columns", 10_000),
    TABLES("tables of 30 columns", 200),
    HUGE_TRANSACTION("rows in one transaction", 20_000),
    TINY_TRANSACTIONS("transactions from PostgreSQL", 100_000),
    FOREIGN_KEYS("rows under a foreign key", 5000),
    /** Its larger table has 4.5 GB, and needs three times that much disk for each copy. */
    GIANT("rows of 1 kB", 440_000);

    private static final int CELLS_A_WRITE = 50_000;
    private static final int MEMO_BYTES = 1 << 20;

    public final String unit;
    public final int smallSize;

    Shape(String unit, int smallSize) {
        this.unit = unit;
        this.smallSize = smallSize;
    }

    Job make(Path folder, TestDatabase server, int size) {
        return switch (this) {
            case COLUMNS -> columns(folder, size);
            case MEMOS -> memos(folder, size);
            case TEXT_KEYS -> {
                TestTables table = fill(folder, "parts", "CODE C36, N N9", size, id -> List.of(textKey(id), id));
                yield new Job(folder, _ -> changeSome(table, size, "N", 0));
            }
            case COMPOSITE_KEYS -> {
                TestTables table = fill(
                        folder,
                        "stock",
                        "PLACE C36, DAY D, LINE N3, N N9",
                        size,
                        id -> List.of(textKey(id % 97), LocalDate.ofEpochDay(id / 100), id % 100 / 97, id));
                yield new Job(
                        folder.toString(),
                        Map.of("stock", List.of("PLACE", "DAY", "LINE")),
                        List.of(),
                        _ -> changeSome(table, size, "N", 0));
            }
            case TABLES -> {
                String fields = IntStream.range(0, 27)
                        .mapToObj(i -> ", F" + i + " C10")
                        .collect(Collectors.joining("", "ID N9, NAME C40, NOTE M", ""));
                List<TestTables> tables = IntStream.range(0, size)
                        .mapToObj(i -> fill(folder, "t" + i, fields, 20, id -> List.of(id, "name", "note")))
                        .toList();
                yield new Job(folder, _ -> tables.forEach(table -> table.update(1, "NAME", "changed")));
            }
            case HUGE_TRANSACTION -> hugeTransaction(folder, size);
            case TINY_TRANSACTIONS -> tinyTransactions(server, size);
            case FOREIGN_KEYS -> foreignKeys(folder, size);
            case GIANT -> {
                TestTables table = fill(
                        folder,
                        "giant",
                        "ID N9, A C254, B C254, C C254, D C254",
                        size,
                        id -> List.of(id, textKey(id), "b", "c", "d"));
                yield new Job(folder, _ -> changeSome(table, size, "D", "changed"));
            }
        };
    }

    private static Job columns(Path folder, int rows) {
        List<String> types = List.of("C12", "N10.2", "D", "L");
        String fields = IntStream.range(1, 255)
                .mapToObj(i -> "F" + i + " " + types.get(i % 4))
                .collect(Collectors.joining(", ", "ID N9, ", ""));
        TestTables table = fill(folder, "wide", fields, rows, id -> {
            List<Object> cells =
                    List.of("text " + id, BigDecimal.valueOf(id, 2), LocalDate.ofEpochDay(id), id % 2 == 0);
            return IntStream.range(0, 255)
                    .mapToObj(i -> i == 0 ? id : cells.get(i % 4))
                    .toList();
        });
        return new Job(folder, _ -> changeSome(table, rows, "F252", "changed"));
    }

    private static Job memos(Path folder, int rows) {
        TestTables table = TestTables.create(folder.resolve("letters.dbf"), "ID N9, BODY M");
        IntStream.rangeClosed(1, rows).forEach(id -> table.append(id, memo(id)));
        // All of them, so that the refresh too is larger than the heap can hold twice.
        return new Job(folder, _ -> IntStream.rangeClosed(1, rows).forEach(id -> table.update(id, "BODY", memo(-id))));
    }

    private static Job hugeTransaction(Path folder, int rows) {
        plain(folder, "entries", rows / 2);
        return new Job(folder, engine -> {
            try (TableSession session = engine.tables().session()) {
                Table table = session.open("entries");
                session.begin();
                for (int id = 1; id <= rows / 2; id++) {
                    table.update(id, Map.of("NAME", "changed"));
                    table.append(Map.of("ID", rows + id, "NAME", "new"));
                }
                session.commit();
            }
        });
    }

    private static Job tinyTransactions(TestDatabase server, int count) {
        server.execute(
                "CREATE TABLE ticks (id integer PRIMARY KEY, name text)", "INSERT INTO ticks VALUES (0, 'first')");
        return new Job(
                server.address(),
                Map.of(),
                List.of(),
                _ -> server.execute(
                        "SET synchronous_commit = off",
                        "DO $$ BEGIN FOR i IN 1..%d LOOP INSERT INTO ticks VALUES (i, 'tick'); COMMIT; END LOOP; END $$"
                                .formatted(count),
                        "CHECKPOINT"));
    }

    /** The children's table sorts first, and the change adds parents and children and removes some of both. */
    private static Job foreignKeys(Path folder, int rows) {
        int parents = rows / 5;
        TestTables orders = fill(folder, "orders", "ORDER_NO N9, NAME C20", parents, id -> List.of(id, "order"));
        TestTables lines = fill(folder, "lines", "LINE_NO N9, ORDER_NO N9", rows, id -> List.of(id, (id + 4) / 5));
        return new Job(
                folder.toString(),
                Map.of(),
                List.of(
                        "CREATE TABLE orders (order_no integer PRIMARY KEY, name varchar(20))",
                        "CREATE TABLE lines (line_no integer PRIMARY KEY, order_no integer REFERENCES orders)",
                        "CREATE INDEX ON lines (order_no)"),
                _ -> {
                    IntStream.rangeClosed(1, parents / 10).forEach(orders::delete);
                    IntStream.rangeClosed(1, rows / 10).forEach(lines::delete);
                    append(orders, parents + 1, 2 * parents, id -> List.of(id, "order"));
                    append(lines, rows + 1, 2 * rows, id -> List.of(id, (id + 4) / 5));
                });
    }

    private static TestTables plain(Path folder, String name, int rows) {
        return fill(folder, name, "ID N9, NAME C40", rows, id -> List.of(id, "name " + id));
    }

    private static TestTables fill(Path folder, String name, String fields, int rows, IntFunction<List<Object>> row) {
        TestTables table = TestTables.create(folder.resolve(name + ".dbf"), fields);
        append(table, 1, rows, row);
        return table;
    }

    private static void append(TestTables table, int first, int last, IntFunction<List<Object>> row) {
        int step = CELLS_A_WRITE / row.apply(first).size();
        for (int from = first; from <= last; from += step) {
            table.appendAll(IntStream.range(from, Math.min(last + 1, from + step))
                    .mapToObj(row)
                    .toList());
        }
    }

    private static void changeSome(TestTables table, int rows, String column, Object value) {
        for (int number = 1; number <= rows; number += 100) {
            table.update(number, column, value);
        }
    }

    private static String textKey(int id) {
        SplittableRandom random = new SplittableRandom(id);
        return new UUID(random.nextLong(), random.nextLong()).toString();
    }

    private static String memo(int seed) {
        return (textKey(seed) + "\r\n").repeat(MEMO_BYTES / 38);
    }
}
