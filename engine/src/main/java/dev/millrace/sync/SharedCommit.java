package dev.millrace.sync;

import dev.millrace.apply.table.TableRoute;
import dev.millrace.change.Row;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The tables whose passes share one commit. Each commit stores the states of all tables, so a commit for each of
 * thousands would take quadratic time.
 */
final class SharedCommit {
    private static final int MAX_TABLES = 100;
    private static final long MAX_BYTES = 8L << 20;

    private final Map<TableRoute, Long> tables = new LinkedHashMap<>();
    private long rows;
    private long bytes;

    void add(TableRoute table, List<Row> written) {
        tables.merge(table, (long) written.size(), Long::sum);
        rows += written.size();
        bytes += written.stream().mapToLong(row -> row.bytes().length).sum();
    }

    boolean hasRoom() {
        return tables.size() < MAX_TABLES && bytes <= MAX_BYTES;
    }

    Set<TableRoute> tables() {
        return tables.keySet();
    }

    long rows(TableRoute table) {
        return tables.getOrDefault(table, 0L);
    }

    long rows() {
        return rows;
    }

    long bytes() {
        return bytes;
    }
}
