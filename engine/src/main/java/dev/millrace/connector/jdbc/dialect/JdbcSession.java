package dev.millrace.connector.jdbc.dialect;

import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.connector.jdbc.model.Sql;
import dev.millrace.connector.jdbc.model.SqlFault;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One connection and its transaction. No exception of a driver gets past it. */
public final class JdbcSession implements AutoCloseable {
    public interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }

    interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    private final SqlDialect dialect;
    private final StatementPipeline pipeline = new StatementPipeline();
    private @Nullable Connection connection;
    private BulkProtocol.@Nullable Load copy;
    private boolean inTransaction;
    private String transactionSettings = "";
    private PacketLimit packets = PacketLimit.ANY;

    public JdbcSession(SqlDialect dialect) {
        this.dialect = dialect;
        connect(false);
    }

    public SqlDialect dialect() {
        return dialect;
    }

    public boolean inTransaction() {
        return inTransaction;
    }

    /** Lets go of a connection that no longer leads to the target, as when its file was replaced. Returns whether it did. */
    public boolean refresh(boolean toWrite) {
        if (!inTransaction && (connection == null || dialect.isStale(toWrite))) {
            close();
            connect(toWrite);
            return true;
        }
        return false;
    }

    public void begin() {
        run("", open -> execute(open, dialect.begin()));
        inTransaction = true;
        if (!transactionSettings.isEmpty()) {
            execute("", transactionSettings);
        }
    }

    public void commit() {
        execute("", "COMMIT");
        inTransaction = false;
    }

    public void rollback() {
        pipeline.abandon();
        try {
            if (copy != null) {
                copy.cancel();
                copy = null;
            }
            if (inTransaction && connection != null) {
                execute("", "ROLLBACK");
            }
        } catch (SQLException | ProblemException e) {
            // Hanging up rolls back too.
            close();
        }
        inTransaction = false;
    }

    public void execute(String table, String sql) {
        call(table, open -> execute(open, sql));
    }

    public long update(Sql sql) {
        return call(sql.table(), open -> update(open, sql));
    }

    /** Returns before the statement has run. Its failure, or that of the check of its row count, comes from a later call. */
    public void updateLater(Sql sql, long bytes, LongConsumer check) {
        Connection open = connection();
        endCopyLater();
        pipeline.add(() -> check.accept(update(open, sql)), bytes, thrown -> failure(sql.table(), thrown));
    }

    /** Runs one statement for each list of values, in order, and tells how many rows each touched. */
    public int[] batch(String table, String sql, List<List<@Nullable Object>> rows) {
        return call(table, open -> {
            try (PreparedStatement statement = open.prepareStatement(sql)) {
                IntStream.Builder counts = IntStream.builder();
                for (List<List<@Nullable Object>> run : packets.split(table, rows)) {
                    for (List<@Nullable Object> values : run) {
                        bind(statement, values);
                        statement.addBatch();
                    }
                    IntStream.of(statement.executeBatch()).forEach(counts);
                }
                return counts.build().toArray();
            }
        });
    }

    public <T> List<T> query(Sql sql, Reader<T> reader) {
        return call(sql.table(), open -> {
            try (PreparedStatement statement = open.prepareStatement(sql.text())) {
                bind(statement, sql.values());
                try (ResultSet result = statement.executeQuery()) {
                    List<T> rows = new ArrayList<>();
                    while (result.next()) {
                        rows.add(reader.read(result));
                    }
                    return rows;
                }
            }
        });
    }

    public List<String> texts(Sql sql) {
        return query(sql, row -> row.getString(1));
    }

    /** The number in the first row, or 0 for NULL. */
    public long number(Sql sql) {
        return query(sql, row -> row.getLong(1)).getFirst();
    }

    public boolean findsAny(Sql select) {
        return !query(select.add(" LIMIT 1"), _ -> true).isEmpty();
    }

    /** Runs statements whose time grows with the table, so that the server's silence means nothing. */
    public <T> T withoutTimeout(Supplier<T> work) {
        int usual = run("", open -> setSocketTimeout(open, 0));
        try {
            return work.get();
        } finally {
            if (connection != null) {
                run("", open -> setSocketTimeout(open, usual));
            }
        }
    }

    /** Sends rows by COPY, which stays open for more of them until the next statement. A failure comes from a later call. */
    public void copyLater(TableBinding binding, List<Row> rows, long bytes) {
        if (copy == null || !copy.binding().equals(binding)) {
            endCopyLater();
            copy = dialect.bulkProtocol().orElseThrow().load(connection(), binding);
        }
        BulkProtocol.Load stream = copy;
        List<Row> kept = List.copyOf(rows);
        later(stream, () -> stream.write(kept), bytes);
    }

    /** As {@link BulkProtocol#unproven}. */
    public List<Row> unproven(TableBinding binding, List<Row> rows) {
        return dialect.bulkProtocol()
                .map(protocol -> call(binding.table().name(), open -> protocol.unproven(open, dialect, binding, rows)))
                .orElse(rows);
    }

    /** Waits for all that was left for later, and throws its failure. */
    public void finishWaiting() {
        endCopyLater();
        pipeline.finish();
    }

    @Override
    public void close() {
        pipeline.abandon();
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (SQLException e) {
            // It is gone either way.
        }
        connection = null;
        copy = null;
    }

    /** Where only a transaction has our settings, a statement outside any gets one of its own. */
    private <T> T call(String table, Work<T> work) {
        if (connection == null) {
            connect(false);
        }
        if (inTransaction || transactionSettings.isEmpty()) {
            return run(table, work);
        }
        try {
            begin();
            T result = run(table, work);
            commit();
            return result;
        } finally {
            rollback();
        }
    }

    private <T> T run(String table, Work<T> work) {
        finishWaiting();
        try {
            return work.run(connection());
        } catch (SQLException e) {
            throw failure(table, e);
        }
    }

    private void endCopyLater() {
        BulkProtocol.Load stream = copy;
        if (stream != null) {
            later(stream, stream::end, 0);
            copy = null;
        }
    }

    private void later(BulkProtocol.Load stream, StatementPipeline.Step step, long bytes) {
        TableBinding binding = stream.binding();
        pipeline.add(
                step, bytes, thrown -> binding.explain(failure(binding.table().name(), thrown)));
    }

    private long update(Connection open, Sql sql) throws SQLException {
        try (PreparedStatement statement = open.prepareStatement(sql.text())) {
            bind(statement, sql.values());
            return statement.executeLargeUpdate();
        }
    }

    private Connection connection() {
        return connection == null ? connect(false) : connection;
    }

    private Connection connect(boolean toWrite) {
        if (inTransaction) {
            // On a new connection the rest of the transaction would commit by itself.
            throw SqlFault.UNREACHABLE.at(dialect.place(), "lost in a transaction");
        }
        try {
            Connection made = dialect.connect(toWrite);
            connection = made;
            requireSuitable(made.getMetaData());
            try (Statement statement = made.createStatement()) {
                transactionSettings = dialect.configure(statement);
                packets = dialect.packets(statement);
            }
            return made;
        } catch (SQLException e) {
            close();
            throw connectFailure(e);
        } catch (SqlFault.Refusal e) {
            close();
            throw e;
        } catch (IllegalArgumentException e) {
            throw SqlFault.PARAMETER.at(dialect.place(), "a value");
        }
    }

    private void requireSuitable(DatabaseMetaData server) throws SQLException {
        String product = server.getDatabaseProductName();
        int major = server.getDatabaseMajorVersion();
        int minor = server.getDatabaseMinorVersion();
        if (!dialect.suits(product, major, minor)) {
            throw SqlFault.RELEASE.at(dialect.place(), "%s %d.%d".formatted(product, major, minor));
        }
    }

    private void bind(PreparedStatement statement, List<@Nullable Object> values) throws SQLException {
        for (int i = 0; i < values.size(); i++) {
            dialect.bind(statement, i + 1, values.get(i));
        }
    }

    private SqlFault.Refusal connectFailure(SQLException thrown) {
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            if (cause instanceof UnknownHostException || cause instanceof GeneralSecurityException) {
                return (cause instanceof UnknownHostException ? SqlFault.NO_HOST : SqlFault.NO_TLS)
                        .at(dialect.place(), dialect.detail(thrown));
            }
        }
        SqlFault.Refusal refusal = failure("", thrown);
        boolean ownFault = refusal.fault == SqlFault.MISFIT
                || refusal.fault == SqlFault.STATEMENT
                || (refusal.fault == SqlFault.OTHER && thrown.getSQLState() == null && thrown.getErrorCode() <= 0);
        return ownFault ? SqlFault.PARAMETER.at(dialect.place(), "a value") : refusal;
    }

    private SqlFault.Refusal failure(String table, SQLException thrown) {
        SQLException cause = thrown instanceof BatchUpdateException && thrown.getCause() instanceof SQLException first
                ? first
                : thrown;
        SqlFault fault = dialect.classify(cause);
        // The server hangs up after a packet that is too large.
        if (fault == SqlFault.UNREACHABLE || fault == SqlFault.PACKET_TOO_LARGE) {
            close();
        }
        String place = table.isEmpty() || fault == SqlFault.UNREACHABLE
                ? dialect.place()
                : "Table %s in %s".formatted(table, dialect.place());
        return fault.at(place, dialect.detail(cause));
    }

    private static boolean execute(Connection open, String sql) throws SQLException {
        try (Statement statement = open.createStatement()) {
            statement.setEscapeProcessing(false);
            return statement.execute(sql);
        }
    }

    private static int setSocketTimeout(Connection open, int millis) throws SQLException {
        int before = open.getNetworkTimeout();
        open.setNetworkTimeout(Runnable::run, millis);
        return before;
    }
}
