package dev.millrace.connector.jdbc.postgres.copy;

import com.carrotsearch.hppc.LongIntHashMap;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.connector.jdbc.dialect.SqlDialect;
import dev.millrace.connector.jdbc.dialect.TableBinding;
import dev.millrace.connector.jdbc.model.ColumnBinding;
import dev.millrace.connector.jdbc.model.Sql;
import dev.millrace.connector.jdbc.model.SqlType;
import dev.millrace.connector.jdbc.model.StoredColumn;
import dev.millrace.connector.jdbc.model.StoredValues;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/**
 * Proves rows equal without reading their values: the server's COPY of a row must be, byte for byte, our own encoding
 * of it. That proves no difference, so all other rows are left to a compare by values.
 */
final class CopyComparison {
    private static final Hasher64 HASH = Hashing.komihash5_0();

    private final TableBinding binding;
    private final SqlDialect dialect;
    private final List<Row> rows;
    private final CopyRowEncoder encoder;
    private final CopyBuffer encoded;
    private final int[] starts;
    private final boolean[] equal;
    private @Nullable LongIntHashMap rowsByHash;
    private int expected;

    CopyComparison(SqlDialect dialect, TableBinding binding, List<Row> rows) {
        this.dialect = dialect;
        this.binding = binding;
        this.rows = rows;
        // Another server's own text is compared as it came, which also checks the binary form that a load made of it.
        encoder = new CopyRowEncoder(binding, binding.fields().stream().noneMatch(ColumnBinding::verbatim));
        encoded =
                new CopyBuffer(rows.stream().mapToInt(row -> row.bytes().length).sum() + 1024);
        starts = new int[rows.size() + 1];
        equal = new boolean[rows.size()];
    }

    /** Only a unique key rules out a second row beside the equal one. */
    static boolean suits(TableBinding binding) {
        return !binding.isKeyless()
                && binding.computed().isEmpty()
                && binding.table().uniqueOn(binding.keyColumns()).isPresent()
                && binding.key().stream().noneMatch(ColumnBinding::isOpaque);
    }

    List<Row> unproven(Connection connection) throws SQLException {
        CopyOut copy = connection.unwrap(PGConnection.class).getCopyAPI().copyOut(statement());
        // The server reads its rows meanwhile.
        encodeRows();
        int skipped = encoder.isBinary() ? CopyStream.HEADER.length : 0;
        for (byte[] row = copy.readFromCopy(); row != null; row = copy.readFromCopy(), skipped = 0) {
            match(row, skipped);
        }
        return IntStream.range(0, rows.size())
                .filter(row -> !equal[row])
                .mapToObj(rows::get)
                .toList();
    }

    private void encodeRows() {
        for (int row = 0; row < rows.size(); row++) {
            try {
                encoder.write(rows.get(row), encoded);
            } catch (ProblemException doesNotFit) {
                // No row of the server is empty, so this one matches none.
                encoded.room(0).position(starts[row]);
            }
            starts[row + 1] = encoded.size();
        }
    }

    /** The two sides are mostly in the same order, so the row after the last match is tried first. */
    private void match(byte[] copied, int from) {
        int row = expected;
        if (!isSame(row, copied, from)) {
            row = rowsByHash().getOrDefault(HASH.hashBytesToLong(copied, from, copied.length - from), rows.size());
            if (!isSame(row, copied, from)) {
                return;
            }
        }
        equal[row] = true;
        expected = row + 1;
    }

    private boolean isSame(int row, byte[] copied, int from) {
        return row < rows.size()
                && Arrays.equals(encoded.room(0).array(), starts[row], starts[row + 1], copied, from, copied.length);
    }

    private LongIntHashMap rowsByHash() {
        if (rowsByHash == null) {
            rowsByHash = new LongIntHashMap(rows.size());
            byte[] all = encoded.room(0).array();
            for (int row = 0; row < rows.size(); row++) {
                rowsByHash.put(HASH.hashBytesToLong(all, starts[row], starts[row + 1] - starts[row]), row);
            }
        }
        return rowsByHash;
    }

    /** COPY takes no parameters. The order keeps the server to the key's index, and the limit bounds the waste. */
    private String statement() {
        return "COPY (SELECT %s FROM %s WHERE %s ORDER BY %s LIMIT %d) TO STDOUT (FORMAT %s)"
                .formatted(
                        Sql.list(binding.fields(), field -> field.column().sql()),
                        binding.table().rows(),
                        binding.key().stream().map(this::covering).collect(Collectors.joining(" AND ")),
                        Sql.list(binding.keyColumns(), StoredColumn::sql),
                        2L * rows.size(),
                        encoder.format());
    }

    /** A condition that each of our rows meets in this column of the key, and few others. */
    private String covering(ColumnBinding field) {
        List<String> values = rows.stream()
                .map(row -> textOf(field, row))
                .filter(Objects::nonNull)
                .toList();
        String column = field.column().sql();
        if (field.column().type() instanceof SqlType.Whole && !values.isEmpty()) {
            LongSummaryStatistics range =
                    values.stream().mapToLong(Long::parseLong).summaryStatistics();
            if ((double) range.getMax() - range.getMin() < 2.0 * rows.size()) {
                return "%s BETWEEN %s AND %s".formatted(column, range.getMin(), range.getMax());
            }
        }
        String array = values.stream()
                .distinct()
                .map(value -> '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
                .collect(Collectors.joining(",", "{", "}"));
        return "%s = ANY (%s)".formatted(column, dialect.literal(array));
    }

    private static @Nullable String textOf(ColumnBinding field, Row row) {
        try {
            Object value = field.value(row);
            return value == null ? null : (value instanceof byte[] ? "\\x" : "") + StoredValues.format(value);
        } catch (ProblemException doesNotFit) {
            return null;
        }
    }
}
