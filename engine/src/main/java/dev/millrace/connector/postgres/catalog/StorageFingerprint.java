package dev.millrace.connector.postgres.catalog;

import dev.millrace.connector.postgres.connection.SourceConnection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The catalog's traces of what changes a table's rows with nothing in the stream.
 *
 * @param membership changes when the table leaves and rejoins a publication, or a partition is attached or detached
 * @param heaps the table itself, or its partitions
 */
record StorageFingerprint(List<String> membership, List<Heap> heaps) {
    /**
     * @param file changes when the rows are rewritten, but also when they are truncated or vacuumed in full
     * @param toast the table of its large values, which only a rewrite by ALTER TABLE replaces; 0 if there is none
     */
    record Heap(int oid, String file, int toast) {}

    /**
     * A table as the catalog has it now.
     *
     * @param unloggable whether the server would let it be made unlogged, as it does unless a publication names it
     * @param truncated whether its file is certainly one that TRUNCATE made
     */
    public record Current(
            int oid,
            StorageFingerprint fingerprint,
            ColumnRewrites columnRewrites,
            boolean unloggable,
            boolean truncated) {}

    // Files are numbered as they are made. TRUNCATE makes the indexes' right after the table's, while a rewrite first
    // spends two numbers on row types. Publications' entries are looked up by table, since by publication it is
    // quadratic.
    private static final String QUERY = """
            WITH ours AS MATERIALIZED (SELECT oid, xmin, puballtables FROM pg_publication WHERE pubname = ANY (?::text[]))
            SELECT c.oid::int,
              json_build_object(
                'membership', ARRAY(
                  SELECT concat('all ', p.xmin) FROM ours p WHERE p.puballtables
                  UNION SELECT concat('table ', p.xmin, '/', r.oid)
                    FROM ours p JOIN (SELECT oid, prpubid FROM pg_publication_rel WHERE prrelid = ANY (tree.above) OFFSET 0) r ON r.prpubid = p.oid
                  UNION SELECT concat('schema ', p.xmin, '/', s.oid, '/', d.xmin)
                    FROM ours p JOIN pg_publication_namespace s ON s.pnpubid = p.oid
                      JOIN pg_depend d ON d.classid = 'pg_class'::regclass AND d.objid = ANY (tree.above)
                        AND d.refclassid = 'pg_namespace'::regclass AND d.refobjid = s.pnnspid
                  UNION SELECT concat('partition ', inhrelid, '/', xmin) FROM pg_inherits
                    WHERE inhrelid = ANY (tree.above || tree.below) AND (c.relispartition OR c.relkind = 'p')
                  ORDER BY 1),
                'heaps', ARRAY(SELECT json_build_object('oid', h.oid::int, 'file', h.relfilenode::text, 'toast', h.reltoastrelid::int)
                  FROM pg_class h WHERE h.oid = ANY (tree.below) AND h.relkind <> 'p' ORDER BY h.oid)) AS fingerprint,
              json_build_object('file', c.relfilenode::text, 'columns', (
                SELECT coalesce(json_object_agg(concat_ws(' ', attname, atttypid, atttypmod),
                  json_build_object('number', attnum, 'version', xmin::text)), '{}')
                FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped)) AS "columnRewrites",
              NOT ARRAY(SELECT prpubid FROM pg_publication_rel WHERE prrelid = c.oid) && ARRAY(SELECT oid FROM ours) AS unloggable,
              EXISTS (SELECT FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
                WHERE i.indrelid = c.oid AND x.xmin = c.xmin AND x.relfilenode::bigint - c.relfilenode::bigint IN (1, 2)) AS truncated
            FROM pg_class c CROSS JOIN LATERAL (SELECT
                ARRAY(SELECT relid::oid FROM pg_partition_ancestors(c.oid)) || c.oid AS above,
                ARRAY(WITH RECURSIVE below AS (SELECT c.oid UNION SELECT inhrelid FROM pg_inherits JOIN below ON inhparent = below.oid WHERE c.relkind = 'p')
                  SELECT oid FROM below) AS below OFFSET 0) tree
            WHERE c.oid = ANY (?::int[]::oid[])""";

    /** Those of these tables that exist, by oid. It takes no lock on a table. */
    static Map<Integer, Current> read(SourceConnection server, List<String> publications, List<Integer> oids) {
        return server
                .records(Current.class, QUERY, publications.toArray(String[]::new), oids.toArray(Integer[]::new))
                .stream()
                .collect(Collectors.toMap(Current::oid, table -> table));
    }

    boolean hasHeap(int oid) {
        return heaps.stream().anyMatch(heap -> heap.oid() == oid);
    }
}
