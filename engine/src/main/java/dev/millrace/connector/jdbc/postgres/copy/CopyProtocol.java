package dev.millrace.connector.jdbc.postgres.copy;

import dev.millrace.change.Row;
import dev.millrace.connector.jdbc.dialect.BulkProtocol;
import dev.millrace.connector.jdbc.dialect.SqlDialect;
import dev.millrace.connector.jdbc.dialect.TableBinding;
import dev.millrace.connector.jdbc.model.ColumnBinding;
import dev.millrace.connector.jdbc.model.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's ways to take many rows: COPY, and whole columns of values as arrays. */
public final class CopyProtocol implements BulkProtocol {
    @Override
    public Load load(Connection connection, TableBinding binding) {
        return new CopyStream(connection, binding);
    }

    @Override
    public List<Row> unproven(Connection connection, SqlDialect dialect, TableBinding binding, List<Row> rows)
            throws SQLException {
        return CopyComparison.suits(binding) ? new CopyComparison(dialect, binding, rows).unproven(connection) : rows;
    }

    @Override
    public Sql addRows(Sql sql, List<ColumnBinding> fields, List<Row> rows) {
        return ArrayTable.ofRows(sql, fields, rows);
    }

    @Override
    public Sql addValues(Sql sql, List<ColumnBinding> fields, List<List<@Nullable Object>> rows) {
        return ArrayTable.ofValues(sql, fields, rows);
    }
}
