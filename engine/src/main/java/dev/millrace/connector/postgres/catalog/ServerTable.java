package dev.millrace.connector.postgres.catalog;

import dev.millrace.connector.postgres.connection.SourceConnection;
import dev.millrace.connector.postgres.pgoutput.RelationMessage;
import dev.millrace.types.PostgresTypes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the server's catalog says of a table.
 *
 * @param path its schema and name, as SQL
 * @param hasPrimaryKey whether or not it is among the {@code keys}
 * @param takesIdentityColumn whether ALTER TABLE could add one to it alone
 * @param columnNames generated ones too
 * @param counters the columns that a sequence numbers
 * @param unsent its generated columns, if the server is one that refuses changes where a published identity has any
 * @param identityNames the columns of the index that is its replica identity, generated ones too
 * @param keys its unique indexes that could be a replica identity, the best first
 * @param partitions those that hold its rows
 * @param publishedBy the stamps of our publications' entries for it; none if they do not send it
 * @param listedIn those of our publications that take it in, as SQL, whether or not they send it under its own name
 * @param trimmed whether one of them filters its rows or columns
 */
public record ServerTable(
        String namespace,
        String name,
        String path,
        RelationMessage relation,
        boolean partitioned,
        boolean partition,
        boolean logged,
        boolean readable,
        boolean owned,
        boolean secured,
        boolean hasPrimaryKey,
        boolean takesIdentityColumn,
        List<String> columnNames,
        List<String> counters,
        List<String> unsent,
        List<String> identityNames,
        List<Key> keys,
        List<Partition> partitions,
        List<String> publishedBy,
        List<String> listedIn,
        boolean trimmed) {
    public record Key(String index, boolean primary, List<String> columns) {}

    /** {@code file} changes when the partition is truncated or rewritten. */
    public record Partition(
            String path, char identity, List<String> identifying, boolean logged, boolean foreign, String file) {}

    /** The tables that we keep in a target, as a list in SQL. */
    public static final String OUR_TABLES = "'millrace_checkpoint', 'millrace_link'";
    /** Ends a query on {@code pg_class c} and {@code pg_namespace n}. The order decides which of two like names is numbered. */
    public static final String USERS_TABLES = """
            c.relname NOT IN (%s)
            AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
            ORDER BY n.nspname <> 'public', n.nspname, c.relname""".formatted(OUR_TABLES);

    private static final String IDENTIFYING = """
            ARRAY(SELECT a.attname FROM pg_index i JOIN pg_attribute a ON a.attrelid = i.indrelid
                AND a.attnum = ANY ((i.indkey::int2[])[0:i.indnkeyatts - 1])
              WHERE i.indrelid = #.oid AND i.indimmediate
                AND CASE #.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident END)""";

    // It takes no lock on a table, so it never queues behind a waiting ALTER. Scalar subqueries, OFFSET 0 and the
    // object
    // "sent" stand where joins would: with the stale statistics of a fresh catalog, those take quadratic time.
    private static final String QUERY = """
            WITH ours AS MATERIALIZED (SELECT oid, xmin, pubname, puballtables FROM pg_publication WHERE pubname = ANY (?::text[])),
              entries AS (SELECT t.relid, jsonb_agg(concat(p.xmin, '/', r.oid) ORDER BY p.oid) AS stamps,
                  bool_or(r.prqual IS NOT NULL OR r.prattrs IS NOT NULL) AS trimmed
                FROM ours p CROSS JOIN pg_get_publication_tables(p.pubname::text) t
                  LEFT JOIN LATERAL (SELECT * FROM pg_publication_rel WHERE prrelid = t.relid OFFSET 0) r ON r.prpubid = p.oid GROUP BY 1),
              sent AS MATERIALIZED (SELECT jsonb_object_agg(relid, to_jsonb(entries)) AS tables FROM entries)
            SELECT n.nspname AS namespace, c.relname AS name, format('%I.%I', n.nspname, c.relname) AS path,
              json_build_object('oid', c.oid::int, 'identity', c.relreplident, 'attributes', ARRAY(
                SELECT json_build_object('name', attname, 'type', atttypid::int, 'modifier', atttypmod,
                  'identifies', c.relreplident = 'f' OR attname = ANY (k.names))
                FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum)) AS relation,
              c.relkind = 'p' AS partitioned, c.relispartition AS partition, c.relpersistence = 'p' AS logged,
              has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE') AS readable,
              pg_has_role(c.relowner, 'USAGE') AS owned, row_security_active(c.oid) AS secured,
              EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary) AS "hasPrimaryKey",
              c.relkind = 'r' AND NOT c.relispartition AND c.reloftype = 0
                AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid) AS "takesIdentityColumn",
              ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0) AS "columnNames",
              ARRAY(SELECT quote_ident(pubname) FROM ours p WHERE puballtables
                OR p.oid = ANY (ARRAY(SELECT prpubid FROM pg_publication_rel WHERE prrelid = c.oid))
                OR EXISTS (SELECT FROM pg_publication_namespace WHERE pnpubid = p.oid AND pnnspid = n.oid)) AS "listedIn",
              ARRAY(SELECT a.attname FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnotnull AND (a.attidentity <> '' OR EXISTS (
                SELECT FROM pg_depend p WHERE p.classid = 'pg_attrdef'::regclass AND p.refclassid = 'pg_class'::regclass
                  AND p.objid = (SELECT oid FROM pg_attrdef WHERE adrelid = c.oid AND adnum = a.attnum)
                  AND (SELECT relkind FROM pg_class WHERE oid = p.refobjid) = 'S' OFFSET 0)) ORDER BY a.attnum) AS counters,
              ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attgenerated <> '' AND NOT attisdropped
                AND current_setting('server_version_num')::int >= 180000) AS unsent, k.names AS "identityNames",
              ARRAY(SELECT json_build_object('index', quote_ident(x.relname), 'primary', i.indisprimary, 'columns', json_agg(a.attname ORDER BY u.place))
                FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
                  CROSS JOIN unnest((i.indkey::int2[])[0:i.indnkeyatts - 1]) WITH ORDINALITY u(number, place)
                  JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = u.number
                WHERE i.indrelid = c.oid AND i.indisunique AND i.indimmediate AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
                GROUP BY x.relname, i.indisprimary, i.indisreplident HAVING bool_and(a.attnotnull AND a.attgenerated = '')
                ORDER BY i.indisreplident DESC, i.indisprimary DESC, count(*), x.relname) AS keys,
              ARRAY(WITH RECURSIVE below AS (SELECT c.oid WHERE c.relkind = 'p' UNION SELECT inhrelid FROM pg_inherits JOIN below ON inhparent = below.oid)
                SELECT json_build_object('path', l.oid::regclass::text, 'identity', l.relreplident, 'identifying', LEAF_NAMES,
                  'logged', l.relkind = 'r' AND l.relpersistence = 'p', 'foreign', l.relkind = 'f', 'file', l.relfilenode::text)
                FROM below JOIN pg_class l USING (oid) WHERE l.relkind <> 'p' ORDER BY l.oid) AS partitions,
              coalesce((SELECT tables FROM sent) -> c.oid::text -> 'stamps', '[]') AS "publishedBy",
              coalesce(((SELECT tables FROM sent) -> c.oid::text -> 'trimmed')::boolean, false) AS trimmed
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace CROSS JOIN LATERAL (SELECT OWN_NAMES AS names) k
            WHERE c.relkind IN ('r', 'p') AND c.relpersistence <> 't' AND c.oid >= 16384 AND
            """.replace("LEAF_NAMES", IDENTIFYING.replace("#", "l"))
            .replace("OWN_NAMES", IDENTIFYING.replace("#", "c"));

    /** The tables that users made, but not those of extensions, nor the checkpoints and notes that we keep in a target. */
    public static List<ServerTable> all(SourceConnection server, List<String> publications) {
        return server.records(ServerTable.class, QUERY + USERS_TABLES, (Object) publications.toArray(String[]::new));
    }

    /** Those of these tables that exist, by path. */
    public static Map<String, ServerTable> at(SourceConnection server, List<String> publications, List<String> paths) {
        return server
                .records(
                        ServerTable.class,
                        // The bare names let the server use its index.
                        QUERY
                                + "c.relname = ANY (?::name[]) AND format('%I.%I', n.nspname, c.relname) = ANY (?::text[])",
                        publications.toArray(String[]::new),
                        paths.stream()
                                .flatMap(path -> PostgresTypes.Origin.parse(path).stream())
                                .map(PostgresTypes.Origin::name)
                                .toArray(String[]::new),
                        paths.toArray(String[]::new))
                .stream()
                .collect(Collectors.toMap(ServerTable::path, table -> table, (one, _) -> one, HashMap::new));
    }

    /** What a quick look finds of one table, which says nothing of its publications. */
    public static Optional<ServerTable> withOid(SourceConnection server, int oid) {
        return server.records(ServerTable.class, QUERY + "c.oid = ?::int::oid", new String[0], oid).stream()
                .findFirst();
    }

    /** The name under which a dictionary lists a table, which is added to those that are taken. */
    public static String newName(String namespace, String name, Set<String> taken) {
        String flat = namespace.equals("public") ? name : namespace + "_" + name;
        String free = flat;
        for (int n = 2; !taken.add(free); n++) {
            free = flat + "_" + n;
        }
        return free;
    }

    /** The table in a FROM clause. Those that inherit from it have their own changes, while partitions do not. */
    public String from() {
        return (partitioned ? "" : "ONLY ") + path;
    }

    public boolean isPublished() {
        return !publishedBy.isEmpty();
    }

    /** Whether the stream has all its changes just now. */
    boolean isFollowed() {
        return isPublished() && !trimmed && logged && partitions.stream().allMatch(Partition::logged);
    }

    /** Whether the server refuses its updates and deletes for as long as it is published. */
    boolean lacksIdentity() {
        return withUnsentIdentity().isPresent()
                || (partitioned
                        ? partitions.stream()
                                .anyMatch(leaf -> leaf.identity() != 'f'
                                        && leaf.identifying().isEmpty())
                        : relation.identifying().isEmpty());
    }

    /** The path of the table, or of a partition, whose replica identity takes in one of the {@link #unsent} columns. */
    Optional<String> withUnsentIdentity() {
        if (unsent.isEmpty()) {
            return Optional.empty();
        }
        return relation.hasFullIdentity() || identityNames.stream().anyMatch(unsent::contains)
                ? Optional.of(path)
                : partitions.stream()
                        .filter(leaf -> leaf.identity() == 'f')
                        .map(Partition::path)
                        .findFirst();
    }

    /** Where its rows are, and which entries publish it. */
    String lineage() {
        return storage() + publishedBy;
    }

    /** The part of the lineage that says where the rows are. */
    public String storage() {
        return relation.oid() + " " + partitions.stream().map(Partition::file).toList();
    }

    /** Whether a unique index can identify its rows. */
    public boolean hasKey() {
        return partitioned ? keys.stream().anyMatch(Key::primary) : !keys.isEmpty();
    }

    /** The columns to go by unless someone chooses others, or none if it cannot be followed as it is. */
    public List<String> proposedKey() {
        return !hasKey() && withoutFullIdentity().isEmpty()
                ? List.of(PostgresTypes.WHOLE_ROW)
                : keys.stream().findFirst().map(Key::columns).orElse(List.of());
    }

    /** The paths of the table and those of its partitions that do not log whole old rows. */
    public List<String> withoutFullIdentity() {
        return Stream.concat(
                        relation.hasFullIdentity() ? Stream.empty() : Stream.of(path),
                        partitions.stream()
                                .filter(leaf -> leaf.identity() != 'f')
                                .map(Partition::path))
                .toList();
    }

    /** The index that makes these columns a key. */
    public Optional<Key> keyOn(List<String> columns) {
        return keys.stream().filter(key -> sameNames(key.columns(), columns)).findFirst();
    }

    static boolean sameNames(List<String> some, List<String> others) {
        return some.size() == others.size()
                && some.stream().allMatch(name -> others.stream().anyMatch(name::equalsIgnoreCase));
    }
}
