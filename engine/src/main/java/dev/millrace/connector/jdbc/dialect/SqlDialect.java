package dev.millrace.connector.jdbc.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Message;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.jdbc.model.Sql;
import dev.millrace.connector.jdbc.model.SqlFault;
import dev.millrace.connector.jdbc.model.SqlNames;
import dev.millrace.connector.jdbc.model.SqlType;
import dev.millrace.connector.jdbc.model.StoredColumn;
import dev.millrace.connector.jdbc.model.StoredTable;
import dev.millrace.connector.jdbc.model.StoredValues;
import dev.millrace.spi.TwoWayTarget;
import dev.millrace.spi.inventory.TableDetails;
import java.math.BigDecimal;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What differs between the databases. Where a method has a body here, it is the way that two of them share. */
public abstract class SqlDialect {
    /** How long a server may stay silent before the link counts as dead, unless the address says otherwise. */
    public static final Duration SOCKET_TIMEOUT = Duration.ofMinutes(2);

    public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    /** How long a server keeps the locks of a transaction whose client has gone silent. */
    public static final Duration IDLE_TRANSACTION_TIMEOUT = Duration.ofMinutes(10);

    /** Where a column must fit. */
    public enum Placement {
        NORMAL,
        KEY,
        /** In a row that is too wide to keep all its text within. */
        WIDE_ROW
    }

    // Connecting

    /** Names the database for a person, without the password. */
    public abstract String place();

    /** Unless {@code toWrite}, this creates nothing. */
    public abstract Connection connect(boolean toWrite) throws SQLException;

    /** Whether a server's release has all that our statements use. */
    public boolean suits(String product, int major, int minor) {
        return true;
    }

    /** Gives a new connection our settings. Returns those that each transaction must make for itself, or empty. */
    public abstract String configure(Statement statement) throws SQLException;

    public PacketLimit packets(Statement statement) throws SQLException {
        return PacketLimit.ANY;
    }

    public boolean isStale(boolean toWrite) {
        return false;
    }

    public String begin() {
        return "START TRANSACTION";
    }

    public abstract SqlFault classify(SQLException failure);

    /** The error's number and the constraint or column at fault, but nothing that may be a value. */
    public abstract String detail(SQLException failure);

    public abstract SystemCatalog catalog(JdbcSession session);

    public abstract TargetProbe probe(JdbcSession session);

    public abstract SchemaEditor schemaEditor(JdbcSession session);

    /** Keeps a reader of the checkpoint and a commit apart, where {@link #waitingRead} does not. */
    public void lockCheckpoint(JdbcSession session, String subscription) {}

    /** The condition that a column holds a text, which may be long. */
    public abstract Sql holdsText(String column, String text);

    /** The end of a SELECT that waits for whoever is changing its row. */
    public String waitingRead() {
        return "";
    }

    /** The end of a SELECT that keeps others from changing its rows until the commit. */
    public String lockingRead() {
        return "";
    }

    /** A table's path for a source in the same database, if there can be one. */
    public Optional<String> sourcePath(JdbcSession session, StoredTable table) {
        return Optional.empty();
    }

    /** Whether a foreign key of the table deletes further rows of it. Only PostgreSQL tells. */
    public boolean cascadesWithin(JdbcSession session, StoredTable table) {
        return false;
    }

    public void logOldRows(JdbcSession session, StoredTable table) {}

    public TwoWayTarget.Counter counter(JdbcSession session, StoredColumn column) {
        return TwoWayTarget.Counter.unbounded(column.name());
    }

    public static byte[] sha256(String text) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    // Names and tables

    public String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** A text as a constant in a statement that takes no parameters. */
    public String literal(String text) {
        return "'" + text.replace("\0", "").replace("'", "''") + "'";
    }

    /** Notes where a table is in its source. Returns true if that changes which table its name stands for. */
    public boolean register(TableSchema table) {
        return false;
    }

    /** The name that a new table, column or index gets. */
    public String newName(String name) {
        return SqlNames.lower(name);
    }

    /** The unquoted parts of a new table's name: its schema, if we choose that, and its own name. */
    public List<String> newPath(String table) {
        return List.of(newName(table));
    }

    /** A new table's name for a person to read. */
    public String displayName(String table) {
        return String.join(".", newPath(table));
    }

    public final String newTable(String table) {
        return newPath(table).stream().map(this::quote).collect(Collectors.joining("."));
    }

    /** Makes the schema that a new table goes into, if that is ours to make. */
    public void provideSchema(JdbcSession session, String table) {}

    public abstract boolean takesName(String name);

    public abstract int maxColumns();

    public int maxKeyColumns() {
        return 32;
    }

    public boolean reservesColumn(String name) {
        return false;
    }

    /** The database's name for a type that covers the given one, or its widest. */
    public abstract String declare(SqlType type, Placement placement);

    /** What a column holds that {@link #declare} has made. */
    public SqlType made(SqlType type) {
        return type instanceof SqlType.Whole whole
                ? SqlType.Whole.signed(whole.max() <= Integer.MAX_VALUE ? Integer.BYTES : Long.BYTES)
                : type;
    }

    /** The source's own name for a column's type if the source is such a database too, and else empty. */
    public String ownType(Column source) {
        return "";
    }

    /** Whether a column has the very type of its source. */
    public boolean isOwnType(Column source, StoredColumn column) {
        return false;
    }

    /** Makes the types that a table's columns need. */
    public void provideTypes(JdbcSession session, TableSchema table) {}

    public void emit(JdbcSession session, Message message) {
        throw Message.refusal();
    }

    /** What follows DEFAULT. */
    public String defaultExpression(TableDetails.Default value, SqlType type) {
        return switch (value.kind()) {
            case TEXT -> literal(value.literal());
            case NUMBER -> value.literal().matches("-?\\d*\\.?\\d+") ? value.literal() : literal(value.literal());
            case BOOLEAN -> Boolean.parseBoolean(value.literal()) ? "TRUE" : "FALSE";
            case CURRENT_DATE, CURRENT_TIMESTAMP ->
                now(
                        value.kind() == TableDetails.Default.Kind.CURRENT_DATE
                                || type.equals(new SqlType.Temporal(ColumnType.DATE, 0)),
                        type);
        };
    }

    /** The local date, or date and time, for a column of a type. */
    protected String now(boolean dateOnly, SqlType type) {
        return dateOnly ? "CURRENT_DATE" : "CURRENT_TIMESTAMP";
    }

    /** A comment as it follows the definition of a column, or empty if it cannot. */
    public String inlineComment(String text) {
        return "";
    }

    public String tableOptions() {
        return "";
    }

    /** Whether a table can be made or altered within a transaction, and not commit it. */
    public boolean altersInTransaction() {
        return true;
    }

    public abstract List<String> create(TableDdl table);

    public abstract List<String> widen(JdbcSession session, StoredTable table, StoredColumn column, String declared);

    /** Puts a new, empty column in the place of one, so that no crash leaves the table with neither. */
    public List<String> replace(JdbcSession session, StoredTable table, StoredColumn column, String definition) {
        return List.of("ALTER TABLE %s DROP COLUMN %s, ADD COLUMN %s".formatted(table.sql(), column.sql(), definition));
    }

    /** Its indexes and constraints go along. {@code name} is SQL. */
    public String renameColumn(JdbcSession session, StoredTable table, StoredColumn column, String name) {
        return "ALTER TABLE %s RENAME COLUMN %s TO %s".formatted(table.sql(), column.sql(), name);
    }

    public List<String> allowNull(JdbcSession session, StoredTable table, StoredColumn column) {
        return List.of("ALTER TABLE %s ALTER COLUMN %s DROP NOT NULL".formatted(table.sql(), column.sql()));
    }

    /** Drops a column with its indexes. */
    public List<String> dropColumn(JdbcSession session, StoredTable table, StoredColumn column) {
        return List.of("ALTER TABLE " + table.sql() + " DROP COLUMN " + column.sql());
    }

    /** Drops the key of a table that we made, and lets its columns be NULL. */
    public abstract List<String> dropKey(JdbcSession session, StoredTable table, List<StoredColumn> key);

    public List<String> addKey(JdbcSession session, StoredTable table, List<StoredColumn> key) {
        return List.of("ALTER TABLE %s ADD PRIMARY KEY (%s)".formatted(table.sql(), Sql.list(key, StoredColumn::sql)));
    }

    /** Whether the primary keys that we make refuse a row in which part of the key is NULL. */
    public boolean keyRefusesNull() {
        return true;
    }

    /** Moves a column's counter past {@code highest}, never back, and returns the next number that it will give. */
    public abstract long advance(JdbcSession session, StoredTable table, StoredColumn column, long highest);

    // Rows

    public boolean holdsNul() {
        return true;
    }

    public void bind(PreparedStatement statement, int index, @Nullable Object value) throws SQLException {
        switch (value) {
            case null -> statement.setNull(index, Types.NULL);
            case Long number -> statement.setLong(index, number);
            case Double number -> statement.setDouble(index, number);
            case BigDecimal number -> statement.setBigDecimal(index, number);
            case Boolean truth -> statement.setLong(index, truth ? 1 : 0);
            case byte[] bytes -> statement.setBytes(index, bytes);
            default -> statement.setString(index, StoredValues.format(value));
        }
    }

    /** An expression for a column whose result is bytes, a number or text that no driver has interpreted. */
    public abstract String readable(StoredColumn column);

    public Sql isNull(StoredColumn column) {
        return new Sql("", column.sql() + " IS NULL");
    }

    /** The condition that a column holds this very value, whatever its type or collation takes for equal. */
    public abstract Sql isExactly(StoredColumn column, Object value);

    /** What follows WHERE in an UPDATE or DELETE of just one of the rows that meet a condition. */
    public abstract Sql oneRow(StoredTable table, Sql condition);

    /** Empty if the database does not tell where it keeps the table's rows. */
    public abstract Optional<RowLocator> rowLocator(JdbcSession session, StoredTable table);

    /** Whether an index serves {@code (a, b) > (?, ?)}. */
    public boolean comparesRows() {
        return true;
    }

    public String insert(StoredTable table, String columns, String values) {
        return "INSERT INTO %s (%s) VALUES (%s)".formatted(table.sql(), columns, values);
    }

    public String update(StoredTable table) {
        return "UPDATE " + table.rows();
    }

    /** Empty where JDBC batches are the fastest way. */
    public Optional<BulkProtocol> bulkProtocol() {
        return Optional.empty();
    }
}
