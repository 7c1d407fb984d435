package dev.millrace.api;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a queue for display, damage included. It follows the files as they grow, and never writes. Thread-safe. */
public interface QueueReader extends AutoCloseable {
    /** Positions from {@code first} up to but not including {@code end}. In our own queue a position is an LSN. */
    record Extent(long first, long end) {}

    /**
     * What to look for. Empty text and null match anything.
     *
     * @param key part of the key as it is displayed, in any letter case
     * @param exactKey whether it must be the whole key, before or after the change, as for one row's history
     */
    record Search(
            String table,
            String type,
            String key,
            boolean exactKey,
            @Nullable Instant since,
            @Nullable Instant until,
            boolean damagedOnly) {}

    /** The matches in a stretch of the queue, and the position at which to go on. */
    record Matches(List<QueueRecord> records, long next) {}

    /** A named run of bytes in a record. */
    record Field(String name, int start, int length) {}

    /** A record in full: its row before and after, and its bytes in hex with their fields. */
    record Detail(QueueRecord record, List<CellView> cells, String hex, List<Field> fields) {}

    /** Whether this is OpenADS's {@code .replq}, whose LSNs are not ours. */
    boolean isOpenAds();

    Path path();

    /** Looks at the files again. */
    Extent extent();

    /** At most {@code count} records from a position on. */
    List<QueueRecord> read(long position, int count);

    /** The position of the first record whose LSN is at least this. */
    long positionOf(long lsn);

    /** Scans from a position for a fraction of a second, or until it has {@code most} matches. */
    Matches search(Search search, long position, int most);

    Detail detail(long position);

    /** Writes the whole transactions that are intact, past damage too, to a new file. Returns how many records. */
    long salvage(Path into);

    @Override
    void close();
}
