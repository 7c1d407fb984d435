package dev.millrace.connector.postgres.catalog;

import dev.millrace.connector.postgres.connection.ServerFault;
import dev.millrace.connector.postgres.connection.SourceConnection;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/** How many rows tables have: counted where that is quick, and else as the server estimates. */
public final class RowCounts {
    /** All that one survey reads in order to count. The smallest tables come first. */
    private static final long BUDGET_BYTES = 256 << 20;

    /** Each table of a statement is locked until it ends. */
    private static final int TABLES_PER_STATEMENT = 50;

    private static final String SUM = """
            SELECT (WITH RECURSIVE below AS (SELECT t.id::oid UNION SELECT inhrelid FROM pg_inherits JOIN below ON inhparent = below.id WHERE t.partitioned)
                    SELECT coalesce(sum((SELECT FIGURE FROM pg_class WHERE oid = below.id AND relkind = 'r')), 0) FROM below)
              FROM unnest(?::int[], ?::boolean[]) WITH ORDINALITY t(id, partitioned, place) ORDER BY place""";

    private RowCounts() {}

    /** The server's own estimates, by the table's path. It takes no lock. */
    public static Map<String, Long> estimate(SourceConnection server, List<ServerTable> tables) {
        return sum(server, tables, "greatest(reltuples::bigint, pg_stat_get_live_tuples(oid))");
    }

    /** By path, for those that are small enough and not locked. */
    public static Map<String, Long> count(SourceConnection server, List<ServerTable> tables) {
        Map<String, Long> counts = new HashMap<>();
        try {
            List<ServerTable> readable = tables.stream()
                    .filter(table -> table.readable()
                            && !table.secured()
                            && table.partitions().stream().noneMatch(ServerTable.Partition::foreign))
                    .toList();
            Map<String, Long> bytes = sum(server, readable, "pg_relation_size(oid)");
            List<ServerTable> quick = new ArrayList<>();
            long spent = 0;
            for (ServerTable table : readable.stream()
                    .sorted(Comparator.comparing(each -> bytes.getOrDefault(each.path(), 0L)))
                    .toList()) {
                spent += bytes.getOrDefault(table.path(), 0L);
                if (spent <= BUDGET_BYTES) {
                    quick.add(table);
                }
            }
            quick.stream().gather(Gatherers.windowFixed(TABLES_PER_STATEMENT)).forEachOrdered(some -> {
                String sql = some.stream()
                        .map(table -> "(SELECT count(*) FROM %s)".formatted(table.from()))
                        .collect(Collectors.joining(", ", "SELECT ", ""));
                List<String> row = server.rows("count rows", sql).getFirst();
                IntStream.range(0, some.size())
                        .forEach(i -> counts.put(some.get(i).path(), Long.valueOf(row.get(i))));
            });
        } catch (ServerFault lockedOrDropped) {
            // The rest keep their estimates, which are shown as such.
        }
        return counts;
    }

    /** A figure of each table's heap, or the sum of its partitions'. */
    private static Map<String, Long> sum(SourceConnection server, List<ServerTable> tables, String figure) {
        List<List<String>> sums = server.rows(
                "read the catalog",
                SUM.replace("FIGURE", figure),
                tables.stream().map(table -> table.relation().oid()).toArray(Integer[]::new),
                tables.stream().map(ServerTable::partitioned).toArray(Boolean[]::new));
        return IntStream.range(0, tables.size())
                .boxed()
                .collect(Collectors.toMap(
                        i -> tables.get(i).path(), i -> Long.valueOf(sums.get(i).getFirst())));
    }
}
