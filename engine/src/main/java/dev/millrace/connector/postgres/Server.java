package dev.millrace.connector.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.Json;
import dev.millrace.replicate.server.PostgresLogin;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import org.postgresql.replication.LogSequenceNumber;

/** One connection to the source, for one thread at a time. No exception of the driver gets past it. */
final class Server implements AutoCloseable {
    interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    private static final String SETTINGS = PostgresLogin.SPELLING
            + "; SET search_path = pg_catalog; SET standard_conforming_strings = on; SET quote_all_identifiers = off; SET jit = off"
            + "; SET statement_timeout = 0; SET lock_timeout = '5s'; SET idle_in_transaction_session_timeout = '10min'"
            + "; SET default_transaction_isolation = 'read committed'; SET default_transaction_read_only = off"
            // Planning the look at the catalog that each chunk takes would cost more than running it.
            + "; SET plan_cache_mode = force_generic_plan"
            // A policy must fail a read, and not hide rows from it.
            + "; SET row_security = off"
            // A marker must reach the disk to be streamed, and must not wait for a standby.
            + "; SET synchronous_commit = local";

    private final SourceAddress address;
    private final Connection connection;

    private Server(SourceAddress address, Connection connection) {
        this.address = address;
        this.connection = connection;
    }

    static Server connect(SourceAddress address) {
        return connect(address, Map.of());
    }

    /** A connection that takes the commands of the replication protocol. */
    static Server forReplication(SourceAddress address) {
        return connect(
                address,
                Map.of("replication", "database", "preferQueryMode", "simple", "assumeMinServerVersion", "10"));
    }

    private static Server connect(SourceAddress address, Map<String, String> properties) {
        Server server;
        try {
            server = new Server(address, PostgresLogin.connect(address.server(), properties));
        } catch (SQLException e) {
            throw ServerFault.of(address, "open a session", e);
        }
        try {
            server.execute("set up a session", SETTINGS);
            return server;
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
    }

    static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    static String quotedList(List<String> names) {
        return names.stream().map(Server::quoted).collect(Collectors.joining(", "));
    }

    static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    static long lsn(String text) {
        return LogSequenceNumber.valueOf(text).asLong();
    }

    static String lsn(long position) {
        return LogSequenceNumber.valueOf(position).asString();
    }

    SourceAddress address() {
        return address;
    }

    void execute(String doing, String sql) {
        call(doing, open -> {
            try (Statement statement = open.createStatement()) {
                statement.setEscapeProcessing(false);
                return statement.execute(sql);
            }
        });
    }

    /** Each row's cells as text, with the empty text for NULL. */
    List<List<String>> rows(String doing, String sql, Object... values) {
        return call(doing, open -> {
            try (PreparedStatement statement = open.prepareStatement(sql)) {
                for (int i = 0; i < values.length; i++) {
                    statement.setObject(i + 1, values[i]);
                }
                List<List<String>> rows = new ArrayList<>();
                try (ResultSet result = statement.executeQuery()) {
                    while (result.next()) {
                        List<String> row = new ArrayList<>();
                        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                            row.add(Objects.requireNonNullElse(result.getString(i), ""));
                        }
                        rows.add(row);
                    }
                }
                return rows;
            }
        });
    }

    String text(String doing, String sql, Object... values) {
        return rows(doing, sql, values).getFirst().getFirst();
    }

    /** The rows of a query whose columns are named as the components of a record. */
    <T> List<T> records(Class<T> type, String sql, Object... values) {
        return rows("read the catalog", "SELECT to_json(q)::text FROM (" + sql + ") q", values).stream()
                .map(row -> Json.readRow(row.getFirst().getBytes(UTF_8), type, "The catalog of " + address.place()))
                .toList();
    }

    /** Counts a table's rows, which takes so long that the server's silence means nothing. */
    long count(String table) {
        return call("count the rows of " + table, open -> {
            int usual = open.getNetworkTimeout();
            open.setNetworkTimeout(Runnable::run, 0);
            long count = Long.parseLong(text("count the rows of " + table, "SELECT count(*) FROM " + table));
            open.setNetworkTimeout(Runnable::run, usual);
            return count;
        });
    }

    /** Hands over each row of a query as a line of COPY's text format. */
    void copy(String doing, String select, Consumer<byte[]> lines) {
        call(doing, open -> {
            CopyOut copy = open.unwrap(PGConnection.class).getCopyAPI().copyOut("COPY (" + select + ") TO STDOUT");
            for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
                lines.accept(line);
            }
            return copy;
        });
    }

    <T> T call(String doing, Work<T> work) {
        try {
            return work.run(connection);
        } catch (SQLException e) {
            throw ServerFault.of(address, doing, e);
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            // It is gone either way.
        }
    }
}
