package dev.millrace.connector.postgres.catalog;

import dev.millrace.api.TableEntry;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.connector.postgres.connection.SourceAddress;
import dev.millrace.connector.postgres.connection.SourceConnection;
import dev.millrace.connector.postgres.pgoutput.RelationMessage;
import dev.millrace.types.PostgresTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** What the server and each table must be like, with the statement that fixes each failure. */
public final class Prerequisites {
    private static final int OLDEST_VERSION = 15;
    private static final int FAILOVER_VERSION = 17;
    private static final String SETTINGS = """
            SELECT current_setting('server_version_num')::int / 10000 AS version, current_setting('wal_level') AS "walLevel",
              pg_is_in_recovery() AS standby, quote_ident(current_user) AS user, quote_ident(current_database()) AS database,
              has_database_privilege(current_database(), 'CREATE') AS creates,
              rolsuper OR rolreplication OR EXISTS (SELECT FROM pg_roles r WHERE r.rolname = 'rds_replication' AND pg_has_role(r.oid, 'USAGE')) AS replicates
            FROM pg_roles WHERE rolname = current_user""";

    private record Settings(
            int version,
            String walLevel,
            boolean standby,
            String user,
            String database,
            boolean creates,
            boolean replicates) {}

    /** A table can be made logged only after those that it refers to. */
    private static final String UNLOGGED_PARENTS = """
            WITH RECURSIVE above AS (SELECT ?::regclass::oid AS oid, '{}'::oid[] AS below
              UNION ALL SELECT confrelid, below || above.oid FROM above JOIN pg_constraint ON conrelid = above.oid AND contype = 'f'
                JOIN pg_class p ON p.oid = confrelid AND p.relpersistence = 'u' WHERE confrelid <> ALL (below || above.oid))
            SELECT oid::regclass::text FROM above GROUP BY oid ORDER BY max(cardinality(below)) DESC, oid""";

    private final SourceConnection server;
    private final SourceAddress address;
    private final Settings settings;

    public Prerequisites(SourceConnection server) {
        this.server = server;
        address = server.address();
        settings = server.records(Settings.class, SETTINGS).getFirst();
    }

    public static Problem missing(SourceAddress address, String path) {
        return Code.NO_SUCH_TABLE.problem(
                "%s has no table %s.".formatted(address.place(), path),
                "A table's path is its schema and name, such as public.orders. Correct it, or drop the table's article.");
    }

    /** A standby's snapshots lag behind the stream. */
    public static void requirePrimary(SourceConnection server) {
        if (server.text("set up a session", "SELECT pg_is_in_recovery()::text").equals("true")) {
            throw new ProblemException(standby(server.address()));
        }
    }

    private static Problem standby(SourceAddress address) {
        return Code.SOURCE_UNAVAILABLE.problem(
                "%s is a standby, and a slot that is synced to it cannot be read until it is promoted."
                        .formatted(address.place()),
                "Give the primary's address or, to fail over, run on the standby: SELECT pg_promote();");
    }

    /** Whether the catalog has all that we ask it for. */
    public boolean isRecent() {
        return settings.version() >= OLDEST_VERSION;
    }

    public List<Problem> ofServer() {
        List<Problem> problems = new ArrayList<>();
        String place = address.place();
        if (!isRecent()) {
            problems.add(Code.SOURCE_UNFIT.problem(
                    "%s has version %d.".formatted(place, settings.version()),
                    "Upgrade it to %d or later.".formatted(OLDEST_VERSION)));
        }
        if (settings.standby()) {
            problems.add(standby(address));
        }
        if (!settings.walLevel().equals("logical")) {
            problems.add(Code.SOURCE_UNFIT.problem(
                    "%s has wal_level %s, and so does not log rows.".formatted(place, settings.walLevel()),
                    "Run this, then restart the server: ALTER SYSTEM SET wal_level = logical;"));
        }
        if (!settings.replicates()) {
            problems.add(Code.ACCESS_DENIED.problem(
                    "User %s may not use replication in %s.".formatted(settings.user(), place),
                    "Run: ALTER ROLE %s REPLICATION;".formatted(settings.user())));
        }
        if (address.publications().isEmpty() && !settings.creates()) {
            problems.add(Code.ACCESS_DENIED.problem(
                    "User %s may not create a publication in %s.".formatted(settings.user(), place),
                    "Add ?publication=NAME to the address to read an existing one, or run: GRANT CREATE ON DATABASE %s TO %s;"
                            .formatted(settings.database(), settings.user())));
        }
        if (address.failover() && settings.version() < FAILOVER_VERSION) {
            problems.add(Code.SOURCE_UNFIT.problem(
                    "%s has version %d, and failover slots came with %d."
                            .formatted(place, settings.version(), FAILOVER_VERSION),
                    "Take failover=true out of the address, or upgrade the server."));
        }
        return problems;
    }

    /** Why no slot could be made and read. One that may be ours from an earlier run needs no room. */
    public Optional<Problem> ofSlots() {
        record Room(int slots, int used, boolean ours, int senders) {}
        Room room = server.records(
                        Room.class, """
                SELECT current_setting('max_replication_slots')::int AS slots, count(*) AS used,
                  bool_or(database = current_database() AND slot_name ~ ?) AS ours,
                  current_setting('max_wal_senders')::int AS senders
                FROM pg_replication_slots""", address.slot().isEmpty() ? "^millrace_" : "^" + address.slot() + "$")
                .getFirst();
        if (room.senders() == 0) {
            return Optional.of(Code.SOURCE_UNFIT.problem(
                    "%s has max_wal_senders 0, and so takes no replication connection.".formatted(address.place()),
                    "Run this, then restart the server: ALTER SYSTEM SET max_wal_senders = 10;"));
        }
        return room.ours() || room.used() < room.slots()
                ? Optional.empty()
                : Optional.of(Code.SOURCE_UNFIT.problem(
                        "%s has no free replication slot.".formatted(address.place()),
                        "Drop one, or run this, then restart the server: ALTER SYSTEM SET max_replication_slots = %d;"
                                .formatted(room.used() + 10)));
    }

    /** Why a table cannot be copied by this key, the first reason being the one to fix first. */
    public Optional<Problem> of(ServerTable table, List<String> identity) {
        return storage(table)
                .or(() -> identity(table, identity))
                .or(() -> rights(table))
                .or(() -> publication(table));
    }

    /** By name, why some of these tables cannot be copied by the keys that we would propose. */
    public Map<String, Problem> obstacles(List<TableEntry> entries) {
        Map<String, ServerTable> found = ServerTable.at(
                server,
                address.publications(),
                entries.stream().map(TableEntry::path).toList());
        Map<String, Problem> obstacles = new HashMap<>();
        entries.forEach(entry -> Optional.ofNullable(found.get(entry.path()))
                .flatMap(table -> of(table, table.proposedKey()))
                .ifPresent(problem -> obstacles.put(entry.name(), problem)));
        return obstacles;
    }

    private Optional<Problem> storage(ServerTable table) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        return logging(table)
                .or(() -> table.relation().attributes().stream()
                        .map(RelationMessage.Attribute::name)
                        .filter(name -> !names.add(name))
                        .findFirst()
                        .map(name -> Code.SOURCE_UNFIT.problem(
                                "Table %s has two columns named %s, which differ only in letter case."
                                        .formatted(table.path(), name),
                                "Rename one of them.")));
    }

    private Optional<Problem> logging(ServerTable table) {
        List<ServerTable.Partition> unlogged =
                table.partitions().stream().filter(leaf -> !leaf.logged()).toList();
        if (table.logged() && unlogged.isEmpty()) {
            return Optional.empty();
        }
        List<String> paths = table.logged()
                ? unlogged.stream().map(ServerTable.Partition::path).toList()
                : List.of(table.path());
        String message =
                "Table %s is unlogged or foreign, so its changes are not in the WAL.".formatted(paths.getFirst());
        if ((table.partitioned() && !table.logged()) || unlogged.stream().anyMatch(ServerTable.Partition::foreign)) {
            return Optional.of(
                    Code.SOURCE_UNFIT.problem(message, "Leave it out, or move its rows to an ordinary table."));
        }
        return Optional.of(Code.SOURCE_UNFIT.problem(
                message,
                "Leave it out, or run: "
                        + alterEach(
                                paths.stream()
                                        .flatMap(path ->
                                                server.rows("read the catalog", UNLOGGED_PARENTS, path).stream())
                                        .map(List::getFirst)
                                        .distinct()
                                        .toList(),
                                "SET LOGGED")));
    }

    /** Publishing a table that has no replica identity would make its own updates and deletes fail. */
    private static Optional<Problem> identity(ServerTable table, List<String> identity) {
        String path = table.path();
        if (PostgresTypes.isWholeRow(identity) || !table.hasKey()) {
            return wholeRows(table, identity);
        }
        ServerTable.Key key = table.keyOn(identity).orElse(null);
        if (key == null) {
            return Optional.of(Code.NO_IDENTITY.problem(
                    "No unique index of table %s is on %s alone, with NOT NULL columns.".formatted(path, identity),
                    "Use %s as its key, or create such an index."
                            .formatted(table.keys().getFirst().columns())));
        }
        String byKey = key.primary() ? "DEFAULT" : "USING INDEX " + key.index();
        Optional<String> computed = table.withUnsentIdentity();
        if (computed.isPresent()) {
            return Optional.of(Code.NO_IDENTITY.problem(
                    "The replica identity of table %s takes in a generated column, so the server would refuse its updates once it is published."
                            .formatted(computed.get()),
                    key.primary() || computed.get().equals(path)
                            ? "Run: ALTER TABLE %s REPLICA IDENTITY %s;".formatted(computed.get(), byKey)
                            : "Use the table's primary key as its key."));
        }
        boolean full = table.relation().hasFullIdentity();
        if (!full && !ServerTable.sameNames(table.relation().identifying(), identity)) {
            return Optional.of(Code.NO_IDENTITY.problem(
                    "The replica identity of table %s is not its key %s.".formatted(path, identity),
                    "Run: ALTER TABLE %s REPLICA IDENTITY %s;".formatted(path, byKey)));
        }
        List<String> unlike = table.partitions().stream()
                .filter(partition -> partition.identity() != 'f'
                        && (full || !ServerTable.sameNames(partition.identifying(), identity)))
                .map(ServerTable.Partition::path)
                .toList();
        return unlike.stream()
                .findFirst()
                .map(partition -> Code.NO_IDENTITY.problem(
                        "Partition %s does not have the replica identity of table %s.".formatted(partition, path),
                        "Run: "
                                + alterEach(
                                        unlike, "REPLICA IDENTITY " + (!full && key.primary() ? "DEFAULT" : "FULL"))));
    }

    /** A table with no key goes by whole old rows, in which the server allows no generated column from version 18 on. */
    private static Optional<Problem> wholeRows(ServerTable table, List<String> identity) {
        String message = table.hasKey()
                ? "Table %s does not log whole old rows, which its article needs in place of a key."
                        .formatted(table.path())
                : "Table %s has no primary key that is checked at once.".formatted(table.path());
        if (!table.unsent().isEmpty() || table.relation().attributes().isEmpty()) {
            return Optional.of(Code.NO_IDENTITY.problem(message, table.hasKey() ? "Go by its key." : keyFor(table)));
        }
        if (!table.withoutFullIdentity().isEmpty()) {
            return Optional.of(Code.NO_IDENTITY.problem(
                    message,
                    "%s, or run: %s"
                            .formatted(
                                    table.hasKey() ? "Go by its key" : "Give it one",
                                    alterEach(table.withoutFullIdentity(), "REPLICA IDENTITY FULL"))));
        }
        return PostgresTypes.isWholeRow(identity)
                ? Optional.empty()
                : Optional.of(Code.NO_IDENTITY.problem(
                        message,
                        "Give it one, or use the key %s, which stands for all its columns."
                                .formatted(PostgresTypes.WHOLE_ROW)));
    }

    private static String keyFor(ServerTable table) {
        if (!table.takesIdentityColumn()) {
            return table.partitioned()
                    ? "Give it one that is not deferrable, and that has the columns by which it is partitioned."
                    : "Give it one that is not deferrable.";
        }
        String column = "row_id";
        for (int n = 2; table.columnNames().stream().anyMatch(column::equalsIgnoreCase); n++) {
            column = "row_id_" + n;
        }
        return "Give it a key, such as: ALTER TABLE %s ADD COLUMN %s bigint GENERATED ALWAYS AS IDENTITY %s;"
                .formatted(table.path(), column, table.hasPrimaryKey() ? "UNIQUE" : "PRIMARY KEY");
    }

    private static String alterEach(List<String> paths, String action) {
        return paths.stream()
                .map(path -> "ALTER TABLE %s %s;".formatted(path, action))
                .collect(Collectors.joining(" "));
    }

    private Optional<Problem> rights(ServerTable table) {
        String user = settings.user();
        if (!table.readable()) {
            return Optional.of(Code.ACCESS_DENIED.problem(
                    "User %s may not read table %s.".formatted(user, table.path()),
                    "Run: GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT ON %s TO %s;"
                            .formatted(SourceConnection.quoted(table.namespace()), user, table.path(), user)));
        }
        if (table.secured()) {
            return Optional.of(Code.ACCESS_DENIED.problem(
                    "Row security would hide rows of table %s from user %s.".formatted(table.path(), user),
                    "Run: ALTER ROLE %s BYPASSRLS;".formatted(user)));
        }
        if (address.publications().isEmpty() && !table.owned() && !table.isPublished()) {
            return Optional.of(Code.ACCESS_DENIED.problem(
                    "User %s does not own table %s, and so may not publish it.".formatted(user, table.path()),
                    "Add ?publication=millrace to the address. For this table and each other that you want, have its owner run: "
                            + "DO $$BEGIN CREATE PUBLICATION millrace WITH (publish_via_partition_root); EXCEPTION WHEN duplicate_object THEN END$$; "
                            + "ALTER PUBLICATION millrace ADD TABLE %s;".formatted(table.from())));
        }
        return Optional.empty();
    }

    private Optional<Problem> publication(ServerTable table) {
        List<String> publications = address.publications();
        if (!publications.isEmpty() && !table.isPublished()) {
            return Optional.of(Code.SOURCE_UNFIT.problem(
                    "Table %s is in none of the publications %s.".formatted(table.path(), publications),
                    publishing(table, SourceConnection.quoted(publications.getFirst()))));
        }
        if (table.trimmed()) {
            return Optional.of(Code.SOURCE_UNFIT.problem(
                    "A publication sends only some rows or columns of table %s.".formatted(table.path()),
                    "Publish the whole table, and choose the rows and columns in its article."));
        }
        return Optional.empty();
    }

    private static String publishing(ServerTable table, String publication) {
        String viaRoot = "ALTER PUBLICATION %s SET (publish_via_partition_root);";
        if (table.listedIn().isEmpty()) {
            return "Run: ALTER PUBLICATION %s ADD TABLE %s;".formatted(publication, table.from())
                    + (table.partitioned() ? " " + viaRoot.formatted(publication) : "");
        }
        return table.partition()
                ? "Its rows are sent as those of its partitioned table. Copy that table instead."
                : "Run: " + viaRoot.formatted(table.listedIn().getFirst());
    }
}
