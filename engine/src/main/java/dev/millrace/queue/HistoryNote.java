package dev.millrace.queue;

import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.queue.record.RecordType;
import org.jspecify.annotations.Nullable;

/** A record that is no change and that no subscription sees. It says what a reader of history could not tell otherwise. */
public record HistoryNote(
        long lsn, Kind kind, TableSchema table, @Nullable Row row) {
    public enum Kind {
        /** A row as it was before the restructure that follows. */
        OLD_ROW(RecordType.OLD_ROW),
        /** The transaction has given every row of the table as an {@link #OLD_ROW}. */
        OLD_ROWS_END(RecordType.OLD_ROWS_END),
        /** The table goes by record number, and the changes that follow give those numbers to other rows. */
        PACK(RecordType.PACK);

        private final RecordType type;

        Kind(RecordType type) {
            this.type = type;
        }

        RecordType type() {
            return type;
        }
    }
}
