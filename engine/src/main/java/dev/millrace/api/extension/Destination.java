package dev.millrace.api.extension;

import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import java.util.Optional;

/**
 * An extension that is the whole target of a subscription whose address is {@code extension:NAME}. It is only written:
 * it gets what all extensions have let through, change by change, and each batch ends in a commit or a rollback.
 */
public interface Destination extends Extension {
    void connect() throws Exception;

    /**
     * Whether {@link #commitBatch} stores the checkpoint atomically with the batch, so that each change takes effect
     * once. Otherwise Millrace stores it afterwards, and a crash repeats at most one batch.
     */
    default boolean storesCheckpoint() {
        return false;
    }

    /** The text last given to {@link #commitBatch}, read afresh. Only asked if {@link #storesCheckpoint}. */
    default Optional<String> storedCheckpoint() throws Exception {
        return Optional.empty();
    }

    /** Announces a table ahead of its first row on this connection. */
    default void prepare(TableSchema table) throws Exception {}

    /** A row of a load, which replaces any that has its key. A table that is sent again is truncated first. */
    void load(Row row) throws Exception;

    /** While a table loads, a change may concern a row that has not come yet. */
    void write(Change change, long lsn) throws Exception;

    /** Makes all writes since the last commit or rollback durable. */
    void commitBatch(String checkpoint) throws Exception;

    void rollbackBatch() throws Exception;

    /** Also follows a {@link #connect} that threw. */
    void disconnect() throws Exception;
}
