package dev.millrace.spi;

import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.spi.inventory.Relation;
import java.util.List;
import java.util.function.Function;

/** Writes to a source's own tables while its programs go on working. Tables are given as they are captured. */
public interface SourceEditor {
    /** What a transaction is for. */
    enum Mode {
        /** It only finds rows, and locks none. */
        READ,
        /** Its commit fails with {@code CHANGED_SINCE_READ} if another program has changed a row that it writes. */
        WRITE,
        /** Other programs wait from its start, for where they change rows faster than it can finish. */
        WRITE_FIRST
    }

    /** One transaction. No table is packed while it is open. */
    interface Transaction {
        /** The rows that have the keys of these, in the given schema, as its own changes have left them. */
        List<Row> find(TableSchema table, List<Row> keys);

        void apply(List<Change> changes);

        /** The foreign keys of the source. Its own checks and cascades may not act on this transaction. */
        List<Relation> relations();

        /**
         * Returns an LSN behind which the first change of each written row is this transaction's, once that is captured.
         * After {@code TABLE_LOCKED} it may be called again.
         */
        long commit();
    }

    /** Runs work in a transaction, which is rolled back unless the work commits it. */
    <T> T edit(List<TableSchema> tables, Mode mode, Function<Transaction, T> work);
}
