package dev.millrace.replicate;

import dev.millrace.api.Target;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.replicate.extension.Footprint;
import dev.millrace.replicate.extension.Images;
import dev.millrace.replicate.extension.Notes;
import dev.millrace.replicate.extension.Redo;
import dev.millrace.replicate.extension.Workplace;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The target's open transaction as extensions write to it: in order with the rows that are on their way. */
final class Outlet implements Workplace {
    private static final int MOST_TABLES = 1_000;

    private final Link link;
    private final Source source;
    private final Routes routes;
    private final Notes notes;
    private final Set<TableSchema> fitting = new HashSet<>();
    private List<Row> loading = new ArrayList<>();
    private @Nullable ChangeBuffer buffer;
    private @Nullable TableSchema lastFitting;

    Outlet(Link link, Source source, Routes routes, Notes notes) {
        this.link = link;
        this.source = source;
        this.routes = routes;
        this.notes = notes;
    }

    /** Drops whatever a transaction that was rolled back has left. */
    void reset() {
        buffer = null;
        loading = new ArrayList<>();
    }

    /** Runs a callback that interrupts the sending of the buffer, which must not be sent again from within. */
    <T> T apart(Supplier<T> callback) {
        ChangeBuffer interrupted = buffer;
        buffer = null;
        T result = callback.get();
        if (buffer != null) {
            buffer.send();
        }
        buffer = interrupted;
        return result;
    }

    /** Shares the buffer of the changes from the queue. */
    @SuppressWarnings("ReferenceEquality")
    void use(ChangeBuffer shared) {
        if (shared != buffer) {
            flush();
            buffer = shared;
        }
    }

    /** Adds a row whose key the target is known to lack. */
    void load(Row row) {
        if (loading.isEmpty() || !loading.getFirst().schema().equals(row.schema())) {
            flush();
        }
        loading.add(row);
    }

    void add(Change change, Leniency leniency) {
        if (!loading.isEmpty()) {
            flush();
        }
        buffer = buffer == null ? new ChangeBuffer(link) : buffer;
        buffer.add(
                change,
                leniency,
                Changes.rowsOf(change).stream()
                        .mapToInt(row -> row.bytes().length)
                        .sum());
    }

    void purge(Row key) {
        flush();
        link.target().purge(List.of(key));
    }

    void flush() {
        if (buffer != null) {
            buffer.send();
        }
        if (!loading.isEmpty()) {
            link.target().load(loading);
            loading = new ArrayList<>();
        }
    }

    void forgetTables() {
        fitting.clear();
        lastFitting = null;
    }

    /** Checks a table or a shape that no article made. One that is absent is made first, in a transaction of its own. */
    void requireTable(TableSchema table) {
        if (table.equals(lastFitting) || fitting.contains(table)) {
            lastFitting = table;
            return;
        }
        Target.Fit fit = link.target().inspect(table);
        if (fit.presence() == Target.Presence.ABSENT) {
            throw new Redo(() -> {
                link.write(_ -> link.target().create(table));
                link.write(_ -> link.target().finishLoad(table));
            });
        }
        if (!fit.missingColumns().isEmpty()) {
            throw Code.TARGET_UNFIT.exception(
                    "An extension writes to table %s, which lacks the columns %s in the target."
                            .formatted(table.name(), String.join(", ", fit.missingColumns())),
                    "Add them there, and resume.");
        }
        if (fitting.size() == MOST_TABLES) {
            fitting.clear();
        }
        fitting.add(table);
    }

    @Override
    public Optional<Row> findInSource(String table, List<Object> key) {
        Route route = routes.all().stream()
                .filter(each -> each.name().equalsIgnoreCase(table))
                .findFirst()
                .orElseThrow(() -> Code.NO_SUCH_TABLE.exception(
                        "An extension reads table %s, which the subscription does not follow.".formatted(table),
                        "Add an article for it, and use the name that it has in the target."));
        Row wanted = Images.keyOf(Schemas.require(source, route), key);
        return source.find(route.article().table(), List.of(wanted)).rows().stream()
                .findFirst()
                .map(route::unnarrowed);
    }

    @Override
    public Optional<Row> findInTarget(Row key) {
        requireTable(key.schema());
        flush();
        return link.target().find(key.schema(), List.of(key)).stream().findFirst();
    }

    @Override
    public void write(Change change, boolean replacing) {
        if (link.referee().isTwoWay() && link.referee().oversees(change.table())) {
            throw Extensions.breaksTwoWay(change.table());
        }
        requireTable(change.table());
        notes.note(change.table().name(), Footprint.ALL, Set.of());
        add(change, replacing ? new Leniency(true, false, false) : Leniency.NONE);
    }
}
