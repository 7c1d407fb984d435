package dev.millrace.xbase.write;

import dev.millrace.change.TableSchema;
import dev.millrace.xbase.index.TableIndexes;
import org.jspecify.annotations.Nullable;

/** What a writer keeps of one table while the table is closed. */
final class TableMemory implements AutoCloseable {
    private final Pace pace;
    private final TableIndexes indexes;
    private @Nullable RecordFinder finder;

    TableMemory(Pace pace, TableIndexes indexes) {
        this.pace = pace;
        this.indexes = indexes;
    }

    Pace pace() {
        return pace;
    }

    TableIndexes indexes() {
        return indexes;
    }

    /** The finder for the table in this shape. */
    RecordFinder finder(TableSchema schema) {
        if (finder == null || !finder.serves(schema)) {
            close();
            finder = new RecordFinder(schema);
        }
        return finder;
    }

    @Override
    public void close() {
        if (finder != null) {
            finder.close();
            finder = null;
        }
    }
}
