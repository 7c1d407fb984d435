package dev.millrace.runtime.browse;

import dev.millrace.change.Code;
import dev.millrace.change.DirtyValueException;
import dev.millrace.change.Row;
import dev.millrace.change.Values;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Keeps the first rows in some order, within a count and a size, out of any number that are offered. */
public final class FirstRows<T> {
    private final Comparator<T> order;
    private final ToLongFunction<T> sizeOf;
    private final long maxRows;
    private final long maxBytes;
    private final NavigableSet<T> kept;
    private long heldBytes;
    private @Nullable T firstLeftOut;

    /** {@code order} must tell any two rows apart. */
    public FirstRows(Comparator<T> order, ToLongFunction<T> sizeOf, long maxRows, long maxBytes) {
        this.order = order;
        this.sizeOf = sizeOf;
        this.maxRows = maxRows;
        this.maxBytes = maxBytes;
        kept = new TreeSet<>(order);
    }

    public void offer(T row) {
        if (firstLeftOut != null && order.compare(row, firstLeftOut) > 0) {
            return;
        }
        kept.add(row);
        heldBytes += sizeOf.applyAsLong(row);
        while (kept.size() > maxRows || (heldBytes > maxBytes && kept.size() > 1)) {
            firstLeftOut = kept.removeLast();
            heldBytes -= sizeOf.applyAsLong(firstLeftOut);
        }
    }

    public int size() {
        return kept.size();
    }

    public boolean hasLeftOut() {
        return firstLeftOut != null;
    }

    public List<T> rows() {
        return List.copyOf(kept);
    }

    /** A cell's value, or the text of one that is dirty. */
    public static @Nullable Object valueOf(Row row, int column) {
        try {
            return row.value(column);
        } catch (DirtyValueException dirty) {
            if (dirty.code() == Code.UNKNOWN_CODE_PAGE) {
                throw dirty;
            }
            return Values.display(row, column);
        }
    }

    /** Orders two results of {@link #valueOf} from one column: no value first, and dirty cells last. */
    @SuppressWarnings("unchecked")
    public static int compare(@Nullable Object one, @Nullable Object other) {
        if (one == null || other == null) {
            return Boolean.compare(one != null, other != null);
        }
        if (one.getClass() != other.getClass()) {
            return Boolean.compare(one instanceof String, other instanceof String);
        }
        return one instanceof byte[] bytes
                ? Arrays.compareUnsigned(bytes, (byte[]) other)
                : ((Comparable<Object>) one).compareTo(other);
    }
}
