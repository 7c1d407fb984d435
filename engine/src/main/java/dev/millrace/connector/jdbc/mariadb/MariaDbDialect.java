package dev.millrace.connector.jdbc.mariadb;

import dev.millrace.change.ColumnType;
import dev.millrace.connector.jdbc.dialect.JdbcSession;
import dev.millrace.connector.jdbc.dialect.PacketLimit;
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
import dev.millrace.net.ServerAddress;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** MariaDB. Any statement that makes or alters a table commits. */
public final class MariaDbDialect extends SqlDialect {
    /** A constraint that refuses nothing, by which we know our tables. Their comments are the user's. */
    static final String MARK = "millrace_copy";

    /** For record numbers where another column has the table's one AUTO_INCREMENT. */
    static final String UNIQUE_NUMBER = "(UUID_SHORT() & " + Long.MAX_VALUE + ")";

    private static final int MAX_COMMENT_LENGTH = 1024;
    private static final int MAX_NAME_LENGTH = 64;
    private static final int MAX_COLUMNS = 1017;
    private static final int MAX_DIGITS = 65;
    private static final int MAX_DECIMALS = 30;
    private static final String EXACT_COLLATION = "utf8mb4_nopad_bin";
    /** An index takes 3,072 bytes, which is three such columns. */
    private static final int KEY_TEXT_LENGTH = 255;
    /** A text that is no longer than this takes less room in the row than a pointer to it. */
    private static final int SHORT_TEXT = 5;
    /** Only the end of a message is safe: a value may come before it, and may imitate anything. */
    private static final Pattern UNIQUE_NAME = Pattern.compile("' for key '([^']*)'\\z");

    private static final Pattern CONSTRAINT_NAME = Pattern.compile("CONSTRAINT `([^`]*)`");

    static {
        // Its log has statements and error texts, with their values.
        System.setProperty("mariadb.logging.disable", "true");
    }

    private final ServerAddress address;
    private final Duration lockWait;

    public MariaDbDialect(ServerAddress address, Duration lockWait) {
        this.address = address;
        this.lockWait = lockWait;
    }

    @Override
    public String place() {
        return "MariaDB at " + address;
    }

    @Override
    public boolean suits(String product, int major, int minor) {
        return product.equals("MariaDB") && (major > 10 || (major == 10 && minor >= 3));
    }

    @Override
    public PacketLimit packets(Statement statement) throws SQLException {
        try (ResultSet limit = statement.executeQuery("SELECT @@max_allowed_packet")) {
            limit.next();
            return new PacketLimit(limit.getLong(1));
        }
    }

    @Override
    public Connection connect(boolean toWrite) throws SQLException {
        Properties properties = address.properties(
                Map.of(
                        "connectTimeout", Long.toString(CONNECT_TIMEOUT.toMillis()),
                        "socketTimeout", Long.toString(SOCKET_TIMEOUT.toMillis())),
                Map.of(
                        "database",
                        address.database(),
                        "autocommit",
                        "true",
                        "useServerPrepStmts",
                        "true",
                        // Either would hide how many rows each statement found.
                        "useBulkStmts",
                        "false",
                        "useAffectedRows",
                        "false",
                        "useBulkStmtsForInserts",
                        "true",
                        "tinyInt1isBit",
                        "false",
                        "allowLocalInfile",
                        "false"));
        return new org.mariadb.jdbc.Driver().connect("jdbc:mariadb://" + address.hosts() + "/", properties);
    }

    @Override
    public String configure(Statement statement) throws SQLException {
        statement.execute("SET sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION',"
                + " max_statement_time = 0, sql_safe_updates = 0, sql_auto_is_null = 0,"
                + " sql_select_limit = 18446744073709551615, sql_big_selects = 1, completion_type = NO_CHAIN,"
                + " innodb_lock_wait_timeout = " + lockWait.toSeconds()
                + ", lock_wait_timeout = " + lockWait.toSeconds()
                + ", idle_transaction_timeout = " + IDLE_TRANSACTION_TIMEOUT.toSeconds());
        statement.execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
        return "";
    }

    @Override
    public SqlFault classify(SQLException failure) {
        return switch (failure.getErrorCode()) {
            case 1062, 1586 -> SqlFault.DUPLICATE;
            case 1216, 1217, 1451, 1452, 1761, 1762 -> SqlFault.FOREIGN_KEY;
            case 1020, 1205, 1213, 1317, 1637 -> SqlFault.BUSY;
            case 1021, 1037, 1041, 1114, 1135, 1206, 1226, 1461 -> SqlFault.FULL;
            // After a failed commit, only the checkpoint tells whether it took effect.
            case 1040, 1053, 1180, 1203, 1927 -> SqlFault.UNREACHABLE;
            case 1045, 1129, 1130, 1698, 1820, 1862, 4151 -> SqlFault.LOGIN;
            case 1044, 1142, 1143, 1227 -> SqlFault.DENIED;
            case 1036, 1290, 1792, 1836 -> SqlFault.READ_ONLY;
            case 1046, 1049 -> SqlFault.NO_DATABASE;
            case 1054, 1146, 1412, 1615, 1906 -> SqlFault.TABLE_CHANGED;
            case 1070, 1071, 1117, 1709 -> SqlFault.TOO_WIDE;
            case 1118 -> SqlFault.ROW_TOO_LARGE;
            case 1153 -> SqlFault.PACKET_TOO_LARGE;
            case 1665 -> SqlFault.STATEMENT_LOG;
            case 1553, 1828, 1829, 1832, 1833 -> SqlFault.IN_USE;
            case 1265, 1267, 1270, 1271, 1366 -> SqlFault.MISFIT;
            case 1048, 1364 -> SqlFault.NOT_NULL;
            case 4025 -> SqlFault.CHECK;
            case 1526, 1748 -> SqlFault.NO_PARTITION;
            case 1172, 1305, 1329, 1370, 1422, 1442, 1449, 1456 -> SqlFault.TRIGGER;
            default -> SqlFault.ofState(Objects.requireNonNullElse(failure.getSQLState(), ""));
        };
    }

    @Override
    public String detail(SQLException failure) {
        int code = failure.getErrorCode();
        Matcher name = (code == 1062 ? UNIQUE_NAME : CONSTRAINT_NAME).matcher(String.valueOf(failure.getMessage()));
        boolean named = (code == 1062 || code == 1451 || code == 1452 || code == 4025) && name.find();
        return (code > 0 ? "error " + code : "SQLSTATE " + failure.getSQLState())
                + (named ? ", constraint " + name.group(1) : "");
    }

    @Override
    public SystemCatalog catalog(JdbcSession session) {
        return new MariaDbCatalog(session);
    }

    @Override
    public TargetProbe probe(JdbcSession session) {
        return new MariaDbProbe(session);
    }

    @Override
    public SchemaEditor schemaEditor(JdbcSession session) {
        return new MariaDbSchemaEditor(session, this);
    }

    @Override
    public Sql holdsText(String column, String text) {
        return new Sql("", "unhex(sha2(%s, 256)) = ?".formatted(column), (Object) sha256(text));
    }

    @Override
    public String lockingRead() {
        return " FOR UPDATE";
    }

    @Override
    public String waitingRead() {
        return " LOCK IN SHARE MODE";
    }

    @Override
    public String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    @Override
    public String literal(String text) {
        return super.literal(text.replace("\\", "\\\\"));
    }

    @Override
    protected String now(boolean dateOnly, SqlType type) {
        return dateOnly
                ? "(CURRENT_DATE)"
                : "CURRENT_TIMESTAMP(" + (type instanceof SqlType.Temporal temporal ? temporal.fraction() : 0) + ")";
    }

    /** The server refuses a longer one, and keeps no character beyond the basic plane. */
    @Override
    public String inlineComment(String text) {
        String kept = text.replaceAll("[^\\x{0}-\\x{FFFF}]", "?");
        return text.isBlank()
                ? ""
                : " COMMENT " + literal(kept.substring(0, Math.min(kept.length(), MAX_COMMENT_LENGTH)));
    }

    @Override
    public boolean takesName(String name) {
        return name.length() <= MAX_NAME_LENGTH
                && !name.endsWith(" ")
                && name.codePoints().allMatch(Character::isBmpCodePoint);
    }

    /** It takes a key of 32, but 10.11 then crashes at the first statement that looks one up. */
    @Override
    public int maxKeyColumns() {
        return 31;
    }

    @Override
    public int maxColumns() {
        return MAX_COLUMNS;
    }

    @Override
    public String declare(SqlType type, Placement placement) {
        return switch (type) {
            case SqlType.Text text -> sized("varchar", "text", text.limit(), placement);
            case SqlType.Binary bytes -> sized("varbinary", "blob", bytes.limit(), placement);
            case SqlType.Whole whole -> whole.max() <= Integer.MAX_VALUE ? "int" : "bigint";
            case SqlType.Decimal decimal -> {
                SqlType.Decimal made = narrowed(decimal);
                yield "decimal(" + (made.whole() + made.scale()) + "," + made.scale() + ")";
            }
            case SqlType.Floating _ -> "double";
            case SqlType.Logical _ -> "boolean";
            case SqlType.Temporal(ColumnType kind, int fraction) ->
                kind == ColumnType.DATE ? "date" : (kind == ColumnType.TIME ? "time(" : "datetime(") + fraction + ")";
            // Its own UUID type refuses some values, and older servers lack it.
            case SqlType.Uuid _ -> "char(36)";
            case SqlType.Flexible _, SqlType.Unsupported _ -> throw new IllegalArgumentException(type.toString());
        };
    }

    @Override
    public SqlType made(SqlType type) {
        return switch (type) {
            case SqlType.Decimal decimal -> narrowed(decimal);
            case SqlType.Floating floating -> new SqlType.Floating(floating.digits(), true);
            default -> super.made(type);
        };
    }

    @Override
    public String tableOptions() {
        return " ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARACTER SET utf8mb4 COLLATE " + EXACT_COLLATION;
    }

    @Override
    public boolean altersInTransaction() {
        return false;
    }

    @Override
    public List<String> create(TableDdl table) {
        // A table has at most one counter, which must lead an index.
        int counter = table.counters().stream().findFirst().orElse(-1);
        String index =
                counter < 0 || table.primaryKey().indexOf(counter) == 0 ? "" : ", KEY (" + table.name(counter) + ")";
        String key = counter < 0 && table.primaryKey().isEmpty()
                ? ", " + TableDdl.ROW_NUMBER + " bigint INVISIBLE AUTO_INCREMENT PRIMARY KEY"
                : table.primaryKeyClause();
        return List.of("CREATE TABLE IF NOT EXISTS %s (%s%s%s, CONSTRAINT %s CHECK (1))%s%s"
                .formatted(
                        table.sql(),
                        table.columns(position -> position == counter
                                ? " AUTO_INCREMENT"
                                : table.isRecordNumber(position) ? " DEFAULT " + UNIQUE_NUMBER : ""),
                        key,
                        index,
                        MARK,
                        tableOptions(),
                        inlineComment(table.details().comment())));
    }

    @Override
    public List<String> widen(JdbcSession session, StoredTable table, StoredColumn column, String declared) {
        return List.of("ALTER TABLE " + table.sql() + " "
                + modify(column, declared, column.required(), commentOf(session, table, column)));
    }

    @Override
    public List<String> dropKey(JdbcSession session, StoredTable table, List<StoredColumn> key) {
        return table.uniqueOn(key).stream()
                .map(unique -> "ALTER TABLE %s DROP KEY %s, %s"
                        .formatted(
                                table.sql(),
                                quote(unique.name()),
                                Sql.list(
                                        key,
                                        column -> column.hasCounter()
                                                ? "ADD KEY IF NOT EXISTS (" + column.sql() + ")"
                                                : modify(
                                                        column,
                                                        column.declared(),
                                                        false,
                                                        commentOf(session, table, column)))))
                .toList();
    }

    @Override
    public List<String> addKey(JdbcSession session, StoredTable table, List<StoredColumn> key) {
        return Stream.concat(
                        table.column(TableDdl.ROW_NUMBER).stream()
                                .flatMap(number -> dropColumn(session, table, number).stream()),
                        super.addKey(session, table, key).stream())
                .toList();
    }

    @Override
    public List<String> allowNull(JdbcSession session, StoredTable table, StoredColumn column) {
        return List.of("ALTER TABLE " + table.sql() + " "
                + modify(column, column.declared(), false, commentOf(session, table, column)));
    }

    @Override
    public List<String> dropColumn(JdbcSession session, StoredTable table, StoredColumn column) {
        return keepingMark(table, super.dropColumn(session, table, column));
    }

    @Override
    public List<String> replace(JdbcSession session, StoredTable table, StoredColumn column, String definition) {
        return keepingMark(table, super.replace(session, table, column, definition));
    }

    /** With any column, the server drops the constraints that name no column that stays. */
    private static List<String> keepingMark(StoredTable table, List<String> alters) {
        String mark = table.isOurs()
                ? ", DROP CONSTRAINT IF EXISTS %s, ADD CONSTRAINT %s CHECK (1)".formatted(MARK, MARK)
                : "";
        return alters.stream().map(alter -> alter + mark).toList();
    }

    /** RENAME COLUMN came with 10.5. */
    @Override
    public String renameColumn(JdbcSession session, StoredTable table, StoredColumn column, String name) {
        return "ALTER TABLE %s CHANGE %s %s %s"
                .formatted(
                        table.sql(),
                        column.sql(),
                        name,
                        definition(column, column.declared(), column.required(), commentOf(session, table, column)));
    }

    @Override
    public Sql isExactly(StoredColumn column, Object value) {
        Sql equal = new Sql("", "").equal(column, value);
        return column.collation().isEmpty() || column.collation().equals(EXACT_COLLATION)
                ? equal
                : equal.add(
                        " AND CONVERT(%s USING utf8mb4) COLLATE %s = ?".formatted(column.sql(), EXACT_COLLATION),
                        value);
    }

    @Override
    public Sql oneRow(StoredTable table, Sql condition) {
        return condition.add(" LIMIT 1");
    }

    @Override
    public Optional<RowLocator> rowLocator(JdbcSession session, StoredTable table) {
        return table.column(TableDdl.ROW_NUMBER).map(number -> new RowLocator.Numbered(session, table, number.sql()));
    }

    @Override
    public long advance(JdbcSession session, StoredTable table, StoredColumn column, long highest) {
        if (!column.counter().equals(MariaDbCatalog.AUTO_INCREMENT)) {
            session.execute(table.name(), "DO SETVAL(" + column.counter() + ", " + highest + ")");
            return session.number(new Sql(table.name(), "SELECT NEXTVAL(" + column.counter() + ") + 1"));
        }
        // InnoDB moves its counter past every number that it is given, and allows no way back.
        return session.number(new Sql(
                table.name(),
                "SELECT auto_increment FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ?",
                table.name()));
    }

    @Override
    public String readable(StoredColumn column) {
        return switch (column.type()) {
            // The driver would take a time through this machine's zone, and its gaps.
            case SqlType.Temporal _, SqlType.Uuid _, SqlType.Floating _ -> "CAST(" + column.sql() + " AS CHAR)";
            case SqlType.Whole _ -> column.sql() + " + 0";
            default -> column.sql();
        };
    }

    @Override
    public boolean comparesRows() {
        return false;
    }

    /** MODIFY drops whatever it does not repeat. */
    String modify(StoredColumn column, String declared, boolean required, String comment) {
        return "MODIFY " + column.sql() + " " + definition(column, declared, required, comment);
    }

    private String definition(StoredColumn column, String declared, boolean required, String comment) {
        return declared
                + (column.collation().isEmpty() ? "" : " COLLATE " + column.collation())
                + (required ? " NOT NULL" : " NULL")
                + (column.defaultValue().isEmpty() ? "" : " DEFAULT " + column.defaultValue())
                + (column.counter().equals(MariaDbCatalog.AUTO_INCREMENT) ? " AUTO_INCREMENT" : "")
                + inlineComment(comment);
    }

    String commentOf(JdbcSession session, StoredTable table, StoredColumn column) {
        return schemaEditor(session).comments(table).getOrDefault(column.name(), "");
    }

    private static SqlType.Decimal narrowed(SqlType.Decimal decimal) {
        int scale = Math.min(decimal.scale(), MAX_DECIMALS);
        return new SqlType.Decimal(Math.min(decimal.whole(), MAX_DIGITS - scale), scale);
    }

    private static String sized(String inRow, String apart, long limit, Placement placement) {
        if (placement == Placement.KEY) {
            return inRow + "(" + (limit < SqlType.NO_LIMIT ? limit : KEY_TEXT_LENGTH) + ")";
        }
        if (limit == SqlType.NO_LIMIT) {
            return "long" + apart;
        }
        return placement == Placement.WIDE_ROW && limit > SHORT_TEXT ? "medium" + apart : inRow + "(" + limit + ")";
    }
}
