package dev.millrace.connector.jdbc.sqlite;

import dev.millrace.change.Code;
import dev.millrace.change.ColumnType;
import dev.millrace.connector.jdbc.dialect.JdbcSession;
import dev.millrace.connector.jdbc.dialect.RowLocator;
import dev.millrace.connector.jdbc.dialect.SchemaEditor;
import dev.millrace.connector.jdbc.dialect.SqlDialect;
import dev.millrace.connector.jdbc.dialect.SystemCatalog;
import dev.millrace.connector.jdbc.dialect.TableDdl;
import dev.millrace.connector.jdbc.dialect.TargetProbe;
import dev.millrace.connector.jdbc.model.Sql;
import dev.millrace.connector.jdbc.model.SqlFault;
import dev.millrace.connector.jdbc.model.SqlType;
import dev.millrace.connector.jdbc.model.StoredColumn;
import dev.millrace.connector.jdbc.model.StoredTable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** SQLite. Until the first write, a file that is not there reads as an empty database. */
public final class SqliteDialect extends SqlDialect {
    /** These messages hold names only. That of a trigger's RAISE may hold anything. */
    private static final Pattern CULPRIT =
            Pattern.compile("\\((?:UNIQUE|NOT NULL|CHECK) constraint failed: (.*)\\)\\z");

    private static final int MAX_COLUMNS = 2000;
    private static final int CACHE_KIB = 32 << 10;

    private final Path file;
    private final Duration lockWait;
    /** Whether it opens a database that ends with its connection, in place of the file. */
    private final boolean scratch;

    private Optional<Object> opened = Optional.empty();

    public SqliteDialect(Path base, String path, Duration lockWait) {
        this(fileOf(base, path), lockWait, false);
    }

    private SqliteDialect(Path file, Duration lockWait, boolean scratch) {
        this.file = file;
        this.lockWait = lockWait;
        this.scratch = scratch;
    }

    private static Path fileOf(Path base, String path) {
        String bare = path.replaceFirst("^file:", "");
        if (bare.isBlank() || bare.startsWith(":") || bare.contains("?") || bare.indexOf(0) >= 0) {
            throw Code.INVALID_ARGUMENT.exception(
                    "An SQLite address is the path of a file, with no parameters.", "Write it like sqlite:copy.db.");
        }
        return base.resolve(bare).toAbsolutePath().normalize();
    }

    @Override
    public String place() {
        return "SQLite file " + file;
    }

    @Override
    public Connection connect(boolean toWrite) throws SQLException {
        if (scratch) {
            return new SQLiteConfig().createConnection("jdbc:sqlite:");
        }
        if (Files.isDirectory(file) || !Files.isDirectory(Objects.requireNonNull(file.getParent()))) {
            throw Code.TARGET_UNREACHABLE.exception(
                    "%s is a folder, or is in one that does not exist.".formatted(place()),
                    "Create the folder, or correct the path.");
        }
        boolean exists = Files.exists(file);
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout((int) lockWait.toMillis());
        config.setGetGeneratedKeys(false);
        URI uri = file.toUri();
        boolean onShare = uri.getRawAuthority() != null;
        if (toWrite && !exists && !onShare) {
            // So that reports and we do not block each other. A file of the user's keeps its mode, and the log's
            // shared memory does not reach another machine.
            config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        }
        // SQLite takes a share's server only as a part of the path.
        String name = onShare ? "file:////" + uri.getRawAuthority() + uri.getRawPath() : uri.toString();
        Connection connection = config.createConnection("jdbc:sqlite:" + (exists || toWrite ? name : ":memory:"));
        opened = exists || toWrite ? identity() : Optional.empty();
        return connection;
    }

    @Override
    public String configure(Statement statement) throws SQLException {
        statement.execute("PRAGMA synchronous = EXTRA");
        statement.execute("PRAGMA foreign_keys = ON");
        statement.execute("PRAGMA cache_size = -" + CACHE_KIB);
        return "";
    }

    /** An open file lives on when it is deleted or replaced, and would swallow all that we write. */
    @Override
    public boolean isStale(boolean toWrite) {
        return !identity().equals(opened) || (toWrite && opened.isEmpty());
    }

    @Override
    public String begin() {
        return "BEGIN IMMEDIATE";
    }

    @Override
    public SqlFault classify(SQLException failure) {
        return switch (code(failure)) {
            case SQLITE_CONSTRAINT_PRIMARYKEY, SQLITE_CONSTRAINT_UNIQUE -> SqlFault.DUPLICATE;
            case SQLITE_CONSTRAINT_FOREIGNKEY -> SqlFault.FOREIGN_KEY;
            case SQLITE_CONSTRAINT_NOTNULL -> SqlFault.NOT_NULL;
            case SQLITE_CONSTRAINT_CHECK -> SqlFault.CHECK;
            case SQLITE_ERROR -> SqlFault.STATEMENT;
            case SQLITE_CONSTRAINT_DATATYPE -> SqlFault.MISFIT;
            default ->
                switch (SQLiteErrorCode.getErrorCode(failure.getErrorCode() & 0xFF)) {
                    case SQLITE_BUSY, SQLITE_LOCKED, SQLITE_PROTOCOL -> SqlFault.BUSY;
                    case SQLITE_FULL, SQLITE_NOMEM -> SqlFault.FULL;
                    case SQLITE_IOERR -> SqlFault.UNREACHABLE;
                    case SQLITE_PERM, SQLITE_CANTOPEN -> SqlFault.DENIED;
                    case SQLITE_READONLY -> SqlFault.READ_ONLY;
                    case SQLITE_CORRUPT, SQLITE_NOTADB -> SqlFault.DAMAGED;
                    case SQLITE_CONSTRAINT -> SqlFault.CONSTRAINT;
                    case SQLITE_MISMATCH, SQLITE_TOOBIG -> SqlFault.MISFIT;
                    case SQLITE_SCHEMA -> SqlFault.TABLE_CHANGED;
                    default -> SqlFault.OTHER;
                };
        };
    }

    @Override
    public String detail(SQLException failure) {
        SQLiteErrorCode code = code(failure);
        Matcher culprit = CULPRIT.matcher(String.valueOf(failure.getMessage()));
        return code.name()
                + (code != SQLiteErrorCode.SQLITE_CONSTRAINT_TRIGGER && culprit.find()
                        ? " on " + culprit.group(1)
                        : "");
    }

    @Override
    public SystemCatalog catalog(JdbcSession session) {
        return new SqliteCatalog(session);
    }

    @Override
    public TargetProbe probe(JdbcSession session) {
        return new SqliteProbe(session, file, new SqliteDialect(file, lockWait, true));
    }

    @Override
    public SchemaEditor schemaEditor(JdbcSession session) {
        return new SqliteSchemaEditor(session);
    }

    @Override
    public Sql holdsText(String column, String text) {
        return new Sql("", column + " = ?", text);
    }

    @Override
    public boolean takesName(String name) {
        return !name.startsWith("sqlite_");
    }

    @Override
    public int maxColumns() {
        return MAX_COLUMNS;
    }

    @Override
    public int maxKeyColumns() {
        return MAX_COLUMNS;
    }

    @Override
    public String declare(SqlType type, Placement placement) {
        return switch (type) {
            case SqlType.Text text -> text.limit() < SqlType.NO_LIMIT ? "VARCHAR(" + text.limit() + ")" : "TEXT";
            case SqlType.Binary _ -> "BLOB";
            case SqlType.Whole _ -> "INTEGER";
            // In a column with a numeric type, SQLite would round the longest numbers.
            case SqlType.Decimal(int whole, int scale) ->
                whole + scale > SqlType.DOUBLE_DIGITS ? "" : "DECIMAL(" + (whole + scale) + "," + scale + ")";
            case SqlType.Floating _ -> "REAL";
            case SqlType.Logical _ -> "BOOLEAN";
            case SqlType.Temporal temporal -> temporal.kind().name();
            case SqlType.Uuid _ -> "UUID";
            case SqlType.Flexible _, SqlType.Unsupported _ -> throw new IllegalArgumentException(type.toString());
        };
    }

    @Override
    public SqlType made(SqlType type) {
        return SqliteCatalog.type(declare(type, Placement.NORMAL));
    }

    @Override
    public List<String> create(TableDdl table) {
        return List.of("CREATE TABLE %s (/* %s */%s %s%s)"
                .formatted(
                        table.sql(),
                        StoredTable.OWNER_MARK,
                        inlineComment(table.details().comment()),
                        table.columns(_ -> ""),
                        table.primaryKeyClause()));
    }

    @Override
    protected String now(boolean dateOnly, SqlType type) {
        return type.equals(new SqlType.Temporal(ColumnType.DATE, 0))
                ? "(date('now', 'localtime'))"
                : dateOnly ? "(datetime('now', 'localtime', 'start of day'))" : "(datetime('now', 'localtime'))";
    }

    @Override
    public String inlineComment(String text) {
        return text.isBlank() ? "" : " /* " + text.replace("\0", "").replace("*/", "* /") + " */";
    }

    /** A table of the user's stays as it is, since SQLite can only make it anew. Each value is checked anyway. */
    @Override
    public List<String> widen(JdbcSession session, StoredTable table, StoredColumn column, String declared) {
        if (!table.isOurs()) {
            return List.of();
        }
        return remake(
                session,
                table,
                TableDefinition.read(session, table)
                        .withColumn(
                                table,
                                column,
                                rest -> " " + declared
                                        + rest.stripLeading()
                                                .substring(column.declared().length())
                                                .replaceFirst("^(?=\\S)", " ")));
    }

    @Override
    public List<String> replace(JdbcSession session, StoredTable table, StoredColumn column, String definition) {
        return Stream.concat(
                        dropIndexes(session, table, column),
                        Stream.of(
                                        "RENAME COLUMN " + column.sql() + " TO millrace_old",
                                        "ADD COLUMN " + definition,
                                        "DROP COLUMN millrace_old")
                                .map(step -> "ALTER TABLE " + table.sql() + " " + step))
                .toList();
    }

    @Override
    public List<String> dropColumn(JdbcSession session, StoredTable table, StoredColumn column) {
        return Stream.concat(dropIndexes(session, table, column), super.dropColumn(session, table, column).stream())
                .toList();
    }

    /** SQLite refuses to drop a column that has an index. In a table of the user's, that is left to the user. */
    private Stream<String> dropIndexes(JdbcSession session, StoredTable table, StoredColumn column) {
        Sql indexes = new Sql(
                table.name(),
                "SELECT s.name FROM sqlite_schema s WHERE type = 'index' AND tbl_name = ? AND sql NOT NULL"
                        + " AND (instr(sql, ?) OR ? IN (SELECT name FROM pragma_index_info(s.name)))",
                table.name(),
                "upper(" + column.sql() + ")",
                column.name());
        return table.isOurs()
                ? session.texts(indexes).stream().map(index -> "DROP INDEX " + quote(index))
                : Stream.empty();
    }

    @Override
    public List<String> dropKey(JdbcSession session, StoredTable table, List<StoredColumn> key) {
        return addKey(session, table, List.of());
    }

    @Override
    public List<String> addKey(JdbcSession session, StoredTable table, List<StoredColumn> key) {
        TableDefinition keyless = TableDefinition.read(session, table).withoutPrimaryKey();
        return remake(
                session,
                table,
                key.isEmpty()
                        ? keyless
                        : keyless.withConstraint("PRIMARY KEY (" + Sql.list(key, StoredColumn::sql) + ")"));
    }

    @Override
    public boolean keyRefusesNull() {
        return false;
    }

    /** SQLite always counts on from the highest key. */
    @Override
    public long advance(JdbcSession session, StoredTable table, StoredColumn column, long highest) {
        return highest + 1;
    }

    @Override
    public String readable(StoredColumn column) {
        return column.sql();
    }

    @Override
    public Sql isExactly(StoredColumn column, Object value) {
        return new Sql("", "").equal(column, value).add(" COLLATE BINARY");
    }

    /** A table with a primary key has no two equal rows, and may have no rowid. */
    @Override
    public Sql oneRow(StoredTable table, Sql condition) {
        return hasPrimaryKey(table)
                ? condition
                : new Sql("", "_rowid_ = (SELECT _rowid_ FROM " + table.sql() + " WHERE ")
                        .add(condition)
                        .add(" LIMIT 1)");
    }

    @Override
    public Optional<RowLocator> rowLocator(JdbcSession session, StoredTable table) {
        return hasPrimaryKey(table)
                ? Optional.empty()
                : Optional.of(new RowLocator.Numbered(session, table, "_rowid_"));
    }

    private static boolean hasPrimaryKey(StoredTable table) {
        return table.uniques().stream().anyMatch(StoredTable.Unique::primary);
    }

    // OR ABORT overrules a table that says ON CONFLICT REPLACE or IGNORE.
    @Override
    public String insert(StoredTable table, String columns, String values) {
        return "INSERT OR ABORT INTO %s (%s) VALUES (%s)".formatted(table.sql(), columns, values);
    }

    @Override
    public String update(StoredTable table) {
        return "UPDATE OR ABORT " + table.sql();
    }

    /** Makes one of our tables anew, with its rows and with the indexes and triggers that the user gave it. */
    private static List<String> remake(JdbcSession session, StoredTable table, TableDefinition definition) {
        if (new SqliteCatalog(session).linkedTables().stream().anyMatch(table.name()::equalsIgnoreCase)
                || table.columns().stream().anyMatch(StoredColumn::computed)) {
            // Dropping it would cascade, or lose what we cannot say again.
            throw SqlFault.IN_USE.at("Table " + table.name(), "a foreign key or computed column");
        }

        List<String> statements = new ArrayList<>(List.of(
                "CREATE TABLE millrace_remade AS SELECT * FROM " + table.sql(),
                "DROP TABLE " + table.sql(),
                definition.sql(),
                "INSERT INTO " + table.sql() + " SELECT * FROM millrace_remade",
                "DROP TABLE millrace_remade"));
        statements.addAll(session.texts(new Sql(
                table.name(),
                "SELECT sql FROM sqlite_schema WHERE tbl_name = ? COLLATE NOCASE AND type <> 'table' AND sql NOT NULL",
                table.name())));
        return statements;
    }

    private Optional<Object> identity() {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            return Optional.of(Objects.requireNonNullElse(attributes.fileKey(), file));
        } catch (IOException absent) {
            return Optional.empty();
        }
    }

    private static SQLiteErrorCode code(SQLException failure) {
        return failure instanceof SQLiteException known ? known.getResultCode() : SQLiteErrorCode.UNKNOWN_ERROR;
    }
}
