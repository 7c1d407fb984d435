package dev.millrace.api;

/** The table API: reads and writes the dictionary's own tables, so that writes are captured as transactions. */
public interface Tables {
    /** The schema's key is the table's identity, if an article publishes it. */
    TableReader reader(String table);

    /** A first look at one table, with a proposed key. */
    TableSurvey survey(String table);

    TableSession session();
}
