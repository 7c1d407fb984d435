package dev.millrace.connector.jdbc.dialect;

import dev.millrace.change.Row;
import dev.millrace.connector.jdbc.model.ColumnBinding;
import dev.millrace.connector.jdbc.model.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A database's own ways to take many rows in one statement. */
public interface BulkProtocol {
    /** A load into one table, which stays open for more rows until it ends. */
    interface Load {
        TableBinding binding();

        /** A failure ends the load. */
        void write(List<Row> rows) throws SQLException;

        void end() throws SQLException;

        void cancel() throws SQLException;
    }

    Load load(Connection connection, TableBinding binding);

    /** These rows, less those that a quick reading shows the table to hold exactly and once. */
    List<Row> unproven(Connection connection, SqlDialect dialect, TableBinding binding, List<Row> rows)
            throws SQLException;

    /** Adds rows to a statement as a table {@code u} with columns {@code c0}, {@code c1} and so on. */
    Sql addRows(Sql sql, List<ColumnBinding> fields, List<Row> rows);

    /** As {@link #addRows}, for values that have the columns' types. */
    Sql addValues(Sql sql, List<ColumnBinding> fields, List<List<@Nullable Object>> rows);
}
