package dev.millrace.api;

import java.util.List;

/** Looks into the source's tables for a person, whether they lie in a folder or a database. */
public interface TableBrowser {
    int MAX_FOUND = 10_000;

    /**
     * An index tag, or a database's index.
     *
     * @param condition which rows it holds, or empty for all
     * @param kind such as "primary key" or "descending", or empty
     * @param file the index file, or empty in a database
     */
    record Index(String name, String key, String condition, String kind, String file) {}

    /**
     * Which rows are wanted, and in what order.
     *
     * @param text what one of a row's cells must contain in any letter case, or empty for all rows
     * @param orderBy a column, or empty for the table's own order
     */
    record Search(String text, String orderBy, boolean descending) {
        public static final Search ALL = new Search("", "", false);
    }

    /** The first rows, at most {@link #MAX_FOUND} and fewer if they are large, and the count of all that match. */
    record Found(List<TableReader.Entry> first, long count) {}

    List<Index> indexes(String table);

    /** Reads the whole table once. Deleted records are left out. */
    Found search(String table, Search search);
}
