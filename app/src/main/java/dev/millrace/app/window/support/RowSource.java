package dev.millrace.app.window.support;

import dev.millrace.api.QueueReader;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Supplier;

/**
 * A list too long to hold. Both functions may wait for I/O.
 *
 * @param read gives at most so many rows from a position on
 */
public record RowSource<T>(Supplier<QueueReader.Extent> extent, BiFunction<Long, Integer, List<T>> read) {
    private static final int ROWS_PER_READ = 2000;

    public static <T> RowSource<T> of(List<T> rows) {
        List<T> fixed = List.copyOf(rows);
        return new RowSource<>(
                () -> new QueueReader.Extent(0, fixed.size()),
                (from, count) -> fixed.subList(from.intValue(), Math.min(fixed.size(), from.intValue() + count)));
    }

    /** Hands over every row, a few at a time, and tells what share is done. */
    public void forEach(Consumer<T> consumer, DoubleConsumer progress) {
        QueueReader.Extent all = extent.get();
        for (long at = all.first(); at < all.end(); at += ROWS_PER_READ) {
            progress.accept((at - all.first()) / (double) (all.end() - all.first()));
            read.apply(at, (int) Math.min(ROWS_PER_READ, all.end() - at)).forEach(consumer);
        }
    }
}
