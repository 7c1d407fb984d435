package dev.millrace.testing;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;

/**
 * One database, for Millrace to write and for a test to look at. In all three, double quotes mark a name.
 *
 * @param address what a user gives Millrace
 */
public record TestDatabase(String address, String jdbcUrl) {
    /** The databases that Millrace can write to. */
    public enum Kind {
        POSTGRESQL,
        MARIADB,
        SQLITE;

        /** A new, empty database: on this JVM's shared server, or in the folder. */
        public TestDatabase create(Path folder) {
            return switch (this) {
                case POSTGRESQL -> PostgresServer.shared().newDatabase();
                case MARIADB -> MariaDbServer.shared().newDatabase();
                case SQLITE -> sqlite(folder.resolve(UUID.randomUUID() + ".db"));
            };
        }
    }

    public static TestDatabase sqlite(Path file) {
        return new TestDatabase("sqlite:" + file, "jdbc:sqlite:" + file + "?busy_timeout=60000");
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(jdbcUrl);
    }

    /** Runs and commits each statement. */
    public void execute(String... statements) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Each row of a query as one text, with {@code |} between its cells and {@code null} for NULL. */
    public List<String> query(String sql) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                StringJoiner row = new StringJoiner("|");
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(result.getString(i));
                }
                rows.add(row.toString());
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
