package dev.millrace.runtime.sql;

import dev.millrace.api.TableReader;
import dev.millrace.change.Code;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.runtime.browse.FirstRows;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SELECT from one table. Whatever the table's size, it holds no more than the rows that it returns. */
final class SelectStatement {
    private static final int MAX_ROWS = 100_000;
    private static final long MAX_BYTES = 48L << 20;
    private static final int BYTES_PER_CELL = 48;

    private record Item(String column, String label) {}

    private record Found(long number, List<@Nullable Object> order, List<@Nullable Object> values, long bytes) {}

    private final List<Item> items = new ArrayList<>();
    private final List<Integer> order = new ArrayList<>();
    private final RecordScan scan;
    private final TableSchema schema;
    private final boolean counts;
    private Comparator<Found> comparator = (_, _) -> 0;
    private long limit = Long.MAX_VALUE;

    SelectStatement(SqlTokens words, Function<String, TableReader> tables) {
        if (words.sees("TOP") && words.seesNumber(1)) {
            words.expect("TOP");
            limit = words.count();
        }
        counts = words.skip("COUNT", "(", "*", ")");
        if (counts) {
            items.add(labelled(words, "COUNT"));
        } else if (!words.skip("*")) {
            items.addAll(words.list(() -> labelled(words, words.name("a column, * or COUNT(*)"))));
        }
        words.expect("FROM");
        TableReader table = tables.apply(words.tableName());
        schema = table.schema();
        if (items.isEmpty()) {
            schema.columnNames().forEach(name -> items.add(new Item(name, name)));
        }
        scan = RecordScan.parse(words, table);
        if (words.skip("ORDER", "BY")) {
            do {
                orderBy(words);
            } while (words.skip(","));
        }
        limit = words.skip("LIMIT") ? Math.min(limit, words.count()) : limit;
        words.expectEnd();
    }

    StatementOutput run() {
        if (counts) {
            return StatementOutput.of(
                    List.of(items.getFirst().label()),
                    limit == 0 ? List.of() : List.of(StatementOutput.row(scan.visit(_ -> true))));
        }
        List<Integer> shown =
                items.stream().map(item -> schema.require(item.column())).toList();
        FirstRows<Found> kept = new FirstRows<>(
                comparator.thenComparingLong(Found::number), Found::bytes, Math.min(limit, MAX_ROWS), MAX_BYTES);
        long matches = scan.visit(entry -> {
            kept.offer(found(entry, shown));
            return !order.isEmpty() || (!kept.hasLeftOut() && kept.size() < limit);
        });
        List<String> labels = IntStream.range(0, items.size())
                .mapToObj(i -> items.get(i).label().equals(items.get(i).column())
                        ? schema.column(shown.get(i)).name()
                        : items.get(i).label())
                .toList();
        List<List<@Nullable Object>> rows =
                kept.rows().stream().map(Found::values).toList();
        if (rows.size() == Math.min(matches, limit)) {
            return StatementOutput.of(labels, rows);
        }
        return new StatementOutput(
                labels,
                rows,
                "The first " + StatementOutput.rowCount(rows.size()),
                Code.LIMIT_EXCEEDED.problem(
                        "The result is cut after %s, which is all that a statement returns."
                                .formatted(StatementOutput.rowCount(rows.size())),
                        "Narrow it with WHERE or TOP. millrace rows lists a table of any size."));
    }

    private Found found(TableReader.Entry entry, List<Integer> shown) {
        Row row = entry.row();
        long bytes = Stream.concat(order.stream(), shown.stream())
                .mapToLong(column -> BYTES_PER_CELL + row.length(column))
                .sum();
        return new Found(entry.number(), values(row, order), values(row, shown), bytes);
    }

    private void orderBy(SqlTokens words) {
        String column;
        if (words.seesNumber(0)) {
            long place = words.count();
            if (place < 1 || place > items.size()) {
                throw words.expected("the place of a column in the result");
            }
            column = items.get((int) place - 1).column();
        } else {
            String name = words.name("a column");
            column = items.stream()
                    .filter(item -> item.label().equalsIgnoreCase(name))
                    .map(Item::column)
                    .findFirst()
                    .orElse(name);
        }
        int index = order.size();
        order.add(schema.require(column));
        Comparator<Found> ascending = (one, other) ->
                FirstRows.compare(one.order().get(index), other.order().get(index));
        comparator =
                comparator.thenComparing(!words.skip("ASC") && words.skip("DESC") ? ascending.reversed() : ascending);
    }

    private static Item labelled(SqlTokens words, String column) {
        return new Item(column, words.skip("AS") ? words.name("a name for the column") : column);
    }

    private static List<@Nullable Object> values(Row row, List<Integer> columns) {
        List<@Nullable Object> values = new ArrayList<>(columns.size());
        columns.forEach(column -> values.add(FirstRows.valueOf(row, column)));
        return values;
    }
}
