package dev.millrace.app.window.ticks;

import dev.millrace.app.window.support.Formats;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ReadOnlyIntegerProperty;
import javafx.beans.property.ReadOnlyIntegerWrapper;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.collections.transformation.FilteredList;

/** A long list whose rows are ticked: its filter, and how many of them are shown and ticked. */
public final class Ticks<T> {
    public final StringProperty filter = new SimpleStringProperty("");
    public final ObservableList<T> all = FXCollections.observableArrayList();
    final FilteredList<T> shown = new FilteredList<>(all);
    final Function<T, String> nameOf;
    final Function<T, BooleanProperty> tickOf;
    private final Predicate<T> tickable;
    private final ReadOnlyIntegerWrapper changes = new ReadOnlyIntegerWrapper();
    private boolean inBulk;

    /** A row that is not {@code tickable} is passed over when many are ticked at once. */
    public Ticks(Function<T, String> nameOf, Function<T, BooleanProperty> tickOf, Predicate<T> tickable) {
        this.nameOf = nameOf;
        this.tickOf = tickOf;
        this.tickable = tickable;
        filter.subscribe((_, typed) -> {
            shown.setPredicate(row -> Formats.matches(nameOf.apply(row), typed));
            changed();
        });
    }

    public void load(List<T> rows) {
        all.setAll(rows);
        rows.forEach(row -> tickOf.apply(row).subscribe((_, _) -> changed()));
        changed();
    }

    /** Goes up once for each gesture, however many rows it ticks. */
    public ReadOnlyIntegerProperty changes() {
        return changes.getReadOnlyProperty();
    }

    public List<T> ticked() {
        return all.stream().filter(this::isTicked).toList();
    }

    public void set(List<T> rows, boolean ticked) {
        inBulk = true;
        rows.forEach(row -> tickOf.apply(row).set(ticked && tickable.test(row)));
        inBulk = false;
        changed();
    }

    /** Ticks all of these, or clears them if all are ticked. */
    void toggle(List<T> rows) {
        set(rows, !areTicked(rows));
    }

    boolean areTicked(List<T> rows) {
        return rows.stream().anyMatch(this::isTicked)
                && rows.stream().filter(tickable).allMatch(this::isTicked);
    }

    boolean isTicked(T row) {
        return tickOf.apply(row).get();
    }

    private void changed() {
        if (!inBulk) {
            changes.set(changes.get() + 1);
        }
    }
}
