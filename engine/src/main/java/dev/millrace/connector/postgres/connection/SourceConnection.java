package dev.millrace.connector.postgres.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.Code;
import dev.millrace.json.Json;
import dev.millrace.net.PostgresLogin;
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
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import org.postgresql.replication.LogSequenceNumber;

/**
 * One connection to the source, for one thread at a time. No exception of the driver gets past it. A pooler lends its
 * session to other clients between our transactions, so there each transaction makes its own settings.
 */
public final class SourceConnection implements AutoCloseable {
    public interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    private static final String SETTINGS = PostgresLogin.TEXT_FORMAT_SETTINGS
            + "; SET search_path = pg_catalog; SET standard_conforming_strings = on; SET quote_all_identifiers = off; SET jit = off"
            + "; SET statement_timeout = 0; SET lock_timeout = '5s'; SET idle_in_transaction_session_timeout = '10min'"
            + "; SET default_transaction_isolation = 'read committed'; SET default_transaction_read_only = off"
            // Planning the look at the catalog that each chunk takes would cost more than running it.
            + "; SET plan_cache_mode = force_generic_plan"
            // A policy must fail a read, and not hide rows from it.
            + "; SET row_security = off"
            // A marker must reach the disk to be streamed, and must not wait for a standby.
            + "; SET synchronous_commit = local";

    private static final String LOCAL_SETTINGS = SETTINGS.replace("SET ", "SET LOCAL ");
    private static final Map<String, String> REPLICATION =
            Map.of("replication", "database", "preferQueryMode", "simple", "assumeMinServerVersion", "10");

    private final SourceAddress address;
    private final Connection connection;
    private boolean pooled;
    private boolean inTransaction;

    private SourceConnection(SourceAddress address, Connection connection) {
        this.address = address;
        this.connection = connection;
    }

    public static SourceConnection connect(SourceAddress address) {
        return connect(address.current(), Map.of(), server -> {
            server.pooled = server.call("set up a session", PostgresLogin::adaptToPooler);
            if (!server.pooled) {
                server.execute("set up a session", SETTINGS);
            }
        });
    }

    /** A connection that takes the commands of the replication protocol, and so has a session of its own. */
    public SourceConnection openReplication() {
        try {
            return connect(address, REPLICATION, replication -> {
                // A pooler that ignores our request must be found out before anything is set.
                replication.rows("identify the server", "IDENTIFY_SYSTEM");
                replication.execute("set up a session", SETTINGS);
            });
        } catch (ServerFault refused) {
            if (pooled && refused.isProtocolError()) {
                throw Code.SOURCE_UNFIT.exception(
                        "%s is reached through a connection pooler, such as PgBouncer, that passes on no replication connection."
                                .formatted(address.place()),
                        "A source needs a direct connection. Give the server's own host and port.");
            }
            throw refused;
        }
    }

    private static SourceConnection connect(
            SourceAddress address, Map<String, String> properties, Consumer<SourceConnection> setUp) {
        SourceConnection server;
        try {
            server = new SourceConnection(address, PostgresLogin.connect(address.server(), properties));
        } catch (SQLException e) {
            throw ServerFault.of(address, "open a session", e);
        }
        try {
            setUp.accept(server);
            return server;
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
    }

    public static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public static String quotedList(List<String> names) {
        return names.stream().map(SourceConnection::quoted).collect(Collectors.joining(", "));
    }

    public static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    public static long lsn(String text) {
        return LogSequenceNumber.valueOf(text).asLong();
    }

    public static String lsn(long position) {
        return LogSequenceNumber.valueOf(position).asString();
    }

    public SourceAddress address() {
        return address;
    }

    public boolean isPooled() {
        return pooled;
    }

    /** Starts a transaction of some kind, such as {@code READ ONLY}, with statements that take no snapshot. */
    public void begin(String doing, String kind, String statements) {
        inTransaction = true;
        execute(doing, "BEGIN %s; %s; %s".formatted(kind, pooled ? LOCAL_SETTINGS : "", statements));
    }

    public void rollBack(String doing) {
        end(doing, "ROLLBACK");
    }

    /** Runs work in a transaction that starts with these statements. */
    public <T> T transaction(String doing, String statements, Supplier<T> work) {
        T result;
        try {
            begin(doing, "ISOLATION LEVEL READ COMMITTED READ WRITE", statements);
            result = work.get();
        } catch (RuntimeException failure) {
            try {
                rollBack(doing);
            } catch (ServerFault lost) {
                // The first failure says more.
            }
            throw failure;
        }
        end(doing, "COMMIT");
        return result;
    }

    public void execute(String doing, String sql) {
        call(doing, open -> {
            try (Statement statement = open.createStatement()) {
                statement.setEscapeProcessing(false);
                return statement.execute(sql);
            }
        });
    }

    /** Each row's cells as text, with the empty text for NULL. */
    public List<List<String>> rows(String doing, String sql, Object... values) {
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

    public String text(String doing, String sql, Object... values) {
        return rows(doing, sql, values).getFirst().getFirst();
    }

    /** The rows of a query whose columns are named as the components of a record. */
    public <T> List<T> records(Class<T> type, String sql, Object... values) {
        return rows("read the catalog", "SELECT to_json(q)::text FROM (" + sql + ") q", values).stream()
                .map(row -> Json.readRow(row.getFirst().getBytes(UTF_8), type, "The catalog of " + address.place()))
                .toList();
    }

    public long count(String table) {
        return Long.parseLong(
                withoutTimeout(() -> text("count the rows of " + table, "SELECT count(*) FROM " + table)));
    }

    /** For a query that takes so long that the server's silence means nothing. */
    public <T> T withoutTimeout(Supplier<T> query) {
        return call("run a long query", open -> {
            int usual = open.getNetworkTimeout();
            open.setNetworkTimeout(Runnable::run, 0);
            T result = query.get();
            open.setNetworkTimeout(Runnable::run, usual);
            return result;
        });
    }

    /** Hands over each row of a query as a line of COPY's text format. */
    public void copy(String doing, String select, Consumer<byte[]> lines) {
        call(doing, open -> {
            CopyOut copy = open.unwrap(PGConnection.class).getCopyAPI().copyOut("COPY (" + select + ") TO STDOUT");
            for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
                lines.accept(line);
            }
            return copy;
        });
    }

    public <T> T call(String doing, Work<T> work) {
        if (pooled && !inTransaction) {
            return transaction(doing, "", () -> call(doing, work));
        }
        try {
            return work.run(connection);
        } catch (SQLException e) {
            throw ServerFault.of(address, doing, e);
        }
    }

    /** Ends the statement that another thread waits for. */
    public void cancel() {
        try {
            connection.unwrap(PGConnection.class).cancelQuery();
        } catch (SQLException e) {
            // It ends by its own time-out.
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

    private void end(String doing, String statement) {
        try {
            execute(doing, statement);
        } finally {
            inTransaction = false;
        }
    }
}
