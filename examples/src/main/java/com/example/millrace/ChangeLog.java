package com.example.millrace;

import dev.millrace.api.extension.Answer;
import dev.millrace.api.extension.Context;
import dev.millrace.api.extension.Destination;
import dev.millrace.api.extension.TryLaterException;
import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.change.Values;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * Delivers to another database: each change becomes a line of the table change_log, exactly once. Put the JDBC driver
 * in one folder with this jar. Settings: {@code url}, and whatever else the driver takes, such as {@code user}.
 */
public final class ChangeLog implements Destination {
    private final Properties settings = new Properties();
    private String url = "";
    private @Nullable Connection connection;

    @Override
    public int apiVersion() {
        return API_VERSION;
    }

    @Override
    public Answer start(Context context) {
        url = context.setting("url");
        settings.putAll(context.settings());
        settings.remove("url");
        return Answer.PROCEED;
    }

    @Override
    public void connect() throws SQLException, TryLaterException {
        for (Driver driver : ServiceLoader.load(Driver.class)) {
            try {
                connection = connection == null ? driver.connect(url, settings) : connection;
            } catch (SQLException away) {
                throw new TryLaterException(away);
            }
        }
        run("CREATE TABLE IF NOT EXISTS change_log (lsn bigint, operation varchar(8), name text, row_key text)");
        run("CREATE TABLE IF NOT EXISTS change_log_position (position text)");
        open().setAutoCommit(false);
    }

    @Override
    public boolean storesCheckpoint() {
        return true;
    }

    @Override
    public Optional<String> storedCheckpoint() throws SQLException {
        try (Statement statement = open().createStatement();
                ResultSet row = statement.executeQuery("SELECT position FROM change_log_position")) {
            return row.next() ? Optional.of(row.getString(1)) : Optional.empty();
        }
    }

    @Override
    public void load(Row row) throws SQLException {
        log(0, "load", row.schema(), Values.displayKey(row));
    }

    @Override
    public void write(Change change, long lsn) throws SQLException {
        switch (change) {
            case Change.Insert(Row row) -> log(lsn, "insert", row.schema(), Values.displayKey(row));
            case Change.Update(Row _, Row row) -> log(lsn, "update", row.schema(), Values.displayKey(row));
            case Change.Delete(Row row) -> log(lsn, "delete", row.schema(), Values.displayKey(row));
            case Change.Truncate _ -> log(lsn, "truncate", change.table(), "");
            case Change.Alter _ -> log(lsn, "alter", change.table(), "");
        }
    }

    @Override
    public void commitBatch(String checkpoint) throws SQLException {
        run("DELETE FROM change_log_position");
        run("INSERT INTO change_log_position VALUES (?)", checkpoint);
        open().commit();
    }

    @Override
    public void rollbackBatch() throws SQLException {
        open().rollback();
    }

    @Override
    public void disconnect() throws SQLException {
        try (Connection _ = connection) {
            connection = null;
        }
    }

    private void log(long lsn, String operation, TableSchema table, String key) throws SQLException {
        run("INSERT INTO change_log VALUES (?, ?, ?, ?)", lsn, operation, table.name(), key);
    }

    private void run(String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = open().prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            statement.executeUpdate();
        }
    }

    private Connection open() {
        return Objects.requireNonNull(connection, "No driver beside the jar takes the url");
    }
}
