package dev.millrace.spi;

import dev.millrace.api.TableBrowser;
import dev.millrace.api.TableReader;
import java.util.List;
import java.util.function.Consumer;

/** What a source's table reader adds for a {@link TableBrowser}. */
public interface BrowsableTable extends TableReader {
    List<TableBrowser.Index> indexes();

    /** Hands over every record, in whatever order is quickest. */
    default void readAll(Consumer<Entry> entries) {
        TableReader.scan(this, entry -> {
            entries.accept(entry);
            return true;
        });
    }
}
