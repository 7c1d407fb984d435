package dev.millrace.app.window.support;

import dev.millrace.api.QueueReader;
import dev.millrace.change.Problem;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.IntegerProperty;
import javafx.beans.property.LongProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.ReadOnlyLongProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleIntegerProperty;
import javafx.beans.property.SimpleLongProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a long list that fit on the screen. A table holds only these, because even a virtual one spends time
 * and memory on each of ten million rows.
 */
public final class RowWindow<T> {
    private record Reading<T>(QueueReader.Extent extent, long top, List<T> rows) {}

    private final ObservableList<T> rows = FXCollections.observableArrayList();
    private final ObjectProperty<QueueReader.Extent> extent = new SimpleObjectProperty<>(new QueueReader.Extent(0, 0));
    private final LongProperty top = new SimpleLongProperty();
    private final IntegerProperty capacity = new SimpleIntegerProperty(20);
    private final BooleanProperty following = new SimpleBooleanProperty();
    private final ObjectProperty<@Nullable Long> selectedPosition = new SimpleObjectProperty<>();
    private final ObjectProperty<@Nullable T> selected = new SimpleObjectProperty<>();
    private final Latest reads = Latest.everyAnswer();
    private final Consumer<Problem> failed;
    private RowSource<T> source = RowSource.of(List.of());
    private long wantedTop;

    public RowWindow(Consumer<Problem> failed) {
        this.failed = failed;
        capacity.subscribe(this::refresh);
        following.subscribe((_, _) -> refresh());
    }

    public ObservableList<T> rows() {
        return rows;
    }

    public ObservableValue<QueueReader.Extent> extent() {
        return extent;
    }

    /** The position of the first of {@link #rows}. */
    public ReadOnlyLongProperty top() {
        return top;
    }

    /** How many rows fit. */
    public IntegerProperty capacity() {
        return capacity;
    }

    /** Whether it keeps to the end as the list grows. */
    public BooleanProperty following() {
        return following;
    }

    /** Stays as it is when the row scrolls out of sight. */
    public ObservableValue<@Nullable T> selected() {
        return selected;
    }

    public RowSource<T> source() {
        return source;
    }

    /** Where the selected row is among {@link #rows}, or -1. */
    public int selectedIndex() {
        Long position = selectedPosition.get();
        return position == null || position < top.get() || position >= top.get() + rows.size()
                ? -1
                : (int) (position - top.get());
    }

    /** Shows another list from its start. */
    public void show(RowSource<T> other) {
        selectedPosition.set(null);
        selected.set(null);
        wantedTop = 0;
        rows.clear();
        update(other);
    }

    /** Shows a newer state of the same list. */
    public void update(RowSource<T> newer) {
        source = newer;
        refresh();
    }

    public void scrollTo(long position) {
        wantedTop = Math.clamp(position, extent.get().first(), lastTop(extent.get(), capacity.get()));
        following.set(false);
        refresh();
    }

    public void scrollBy(long distance) {
        scrollTo(wantedTop + distance);
    }

    /** Selects a row and brings it to the middle. */
    public void jumpTo(long position) {
        selectedPosition.set(position);
        wantedTop = position - capacity.get() / 2;
        following.set(false);
        refresh();
    }

    /** Moves the selection, and scrolls as little as keeps it in sight. */
    public void moveSelection(long distance) {
        QueueReader.Extent all = extent.get();
        if (all.end() > all.first()) {
            long from = Objects.requireNonNullElse(selectedPosition.get(), top.get());
            long to = Math.clamp(from + distance, all.first(), all.end() - 1);
            selectedPosition.set(to);
            scrollTo(Math.clamp(wantedTop, to - capacity.get() + 1, to));
        }
    }

    public void select(int index) {
        selectedPosition.set(top.get() + index);
        selected.set(rows.get(index));
        following.set(false);
    }

    public void refresh() {
        RowSource<T> from = source;
        long asked = wantedTop;
        long wanted = following.get() ? Long.MAX_VALUE : asked;
        int count = capacity.get();
        reads.run(
                () -> read(from, wanted, count),
                reading -> {
                    // An answer that follows the end must not move rows from under a click that has ended the
                    // following.
                    if (from.equals(source) && (following.get() || wanted == asked)) {
                        wantedTop = wantedTop == asked ? reading.top() : wantedTop;
                        accept(reading);
                    }
                },
                failed);
    }

    private void accept(Reading<T> reading) {
        extent.set(reading.extent());
        top.set(reading.top());
        if (!rows.equals(reading.rows())) {
            rows.setAll(reading.rows());
        }
        if (selectedIndex() >= 0) {
            selected.set(rows.get(selectedIndex()));
        }
    }

    private static <T> Reading<T> read(RowSource<T> source, long wanted, int count) {
        QueueReader.Extent all = source.extent().get();
        long first = Math.clamp(wanted, all.first(), lastTop(all, count));
        int there = (int) Math.min(count, all.end() - first);
        return new Reading<>(all, first, there <= 0 ? List.of() : source.read().apply(first, there));
    }

    private static long lastTop(QueueReader.Extent all, int count) {
        return Math.max(all.first(), all.end() - count);
    }
}
