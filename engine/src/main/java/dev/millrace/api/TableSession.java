package dev.millrace.api;

/** One writer's work on tables, on one thread at a time. A write outside a transaction commits by itself. */
public interface TableSession extends AutoCloseable {
    Table open(String table);

    void begin();

    boolean inTransaction();

    /** Adds a log entry for extensions, of at most a megabyte. It is queued after the rows of its transaction. */
    void log(String prefix, byte[] content);

    /** Makes the writes durable, and queues them as one transaction. */
    void commit();

    void rollback();

    /** Rolls back what is not committed. */
    @Override
    void close();
}
