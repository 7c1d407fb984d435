package dev.millrace.flashback.undo;

import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.change.Values;
import dev.millrace.spi.Source;
import dev.millrace.spi.SourceEditor;
import dev.millrace.spi.inventory.Relation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an undo within the source's foreign keys. The source cannot be left to do it: a cascade would take along rows that
 * were entered since, and a session that acts as a replica is not checked at all.
 */
final class References {
    /** One end of a foreign key. */
    private record End(Relation relation, boolean parent) {
        String table() {
            return parent ? relation.parent() : relation.child();
        }

        List<String> columns() {
            return parent ? relation.parentColumns() : relation.childColumns();
        }

        End other() {
            return new End(relation, !parent);
        }
    }

    private record Value(End end, RowKey key) {}

    private final Source source;
    private final SourceEditor.Transaction transaction;
    private final boolean writes;
    private final Map<String, List<End>> ends = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<List<End>, TableSchema> schemas = new HashMap<>();
    private final Map<Value, Integer> found = new HashMap<>();
    // How many rows have come or gone with each value, of which the source has not been told.
    private final Map<Value, Integer> unsent = new HashMap<>();

    References(Source source, SourceEditor.Transaction transaction, boolean writes) {
        this.source = source;
        this.transaction = transaction;
        this.writes = writes;
        for (Relation relation : transaction.relations()) {
            for (End end : List.of(new End(relation, true), new End(relation, false))) {
                ends.computeIfAbsent(end.table(), _ -> new ArrayList<>()).add(end);
            }
        }
    }

    /** Each table comes after those that it refers to, unless they form a cycle. */
    List<String> parentsFirst(List<String> tables) {
        Map<String, String> wanted = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        tables.forEach(table -> wanted.put(table, table));
        List<String> order = new ArrayList<>();
        tables.forEach(table -> visit(table, wanted, order));
        return order;
    }

    /** Begins a batch of one table, for which it reads the rows at the other ends of what these changes would alter. */
    void lookUp(String table, List<Reversal.Step> steps) {
        found.clear();
        if (writes) {
            unsent.clear();
        }
        for (End end : endsOf(table)) {
            Map<RowKey, Row> probes = new LinkedHashMap<>();
            for (Reversal.Step step : steps) {
                Row row = end.parent() ? step.from() : step.to();
                if (row != null && alters(end, step)) {
                    valueOf(end, row).ifPresent(key -> probes.computeIfAbsent(key, _ -> probe(end, row)));
                }
            }
            read(end.other(), probes.values());
        }
    }

    /** Why a row cannot be deleted, or cannot refer to what it would. */
    Optional<String> obstacleTo(String table, Reversal.Step step) {
        for (End end : endsOf(table)) {
            if (end.parent() ? step.to() == null && isReferredTo(end, step) : dangles(end, step)) {
                return Optional.of(
                        end.parent()
                                ? "Rows of %s refer to it."
                                        .formatted(end.other().table())
                                : "It would refer to a row of %s that is gone."
                                        .formatted(end.other().table()));
            }
        }
        return Optional.empty();
    }

    /** Whether a step changes a value to which other rows may refer. */
    boolean movesParent(String table, Reversal.Step step) {
        return step.from() != null
                && step.to() != null
                && endsOf(table).stream().anyMatch(end -> end.parent() && alters(end, step));
    }

    /** A table whose rows still refer to a former value of these, which no other row has taken. */
    Optional<String> orphanedBy(String table, List<Reversal.Step> steps) {
        lookUp(table, steps);
        for (End end : endsOf(table).stream().filter(End::parent).toList()) {
            List<Row> referred = steps.stream()
                    .filter(step -> isReferredTo(end, step))
                    .map(step -> Objects.requireNonNull(step.from()))
                    .toList();
            read(end, referred.stream().map(row -> cut(end, row, end)).toList());
            if (referred.stream().anyMatch(row -> count(end, valueOf(end, row).orElseThrow()) <= 0)) {
                return Optional.of(end.other().table());
            }
        }
        return Optional.empty();
    }

    void taken(String table, Reversal.Step step) {
        for (End end : endsOf(table)) {
            if (alters(end, step)) {
                valueOf(end, step.from()).ifPresent(key -> unsent.merge(new Value(end, key), -1, Integer::sum));
                valueOf(end, step.to()).ifPresent(key -> unsent.merge(new Value(end, key), 1, Integer::sum));
            }
        }
    }

    private boolean isReferredTo(End end, Reversal.Step step) {
        return alters(end, step)
                && valueOf(end, step.from())
                        .filter(key -> count(end.other(), key) > (refersToItself(end, step.from()) ? 1 : 0))
                        .isPresent();
    }

    private boolean dangles(End end, Reversal.Step step) {
        return alters(end, step)
                && !refersToItself(end, step.to())
                && valueOf(end, step.to())
                        .filter(key -> count(end.other(), key) <= 0)
                        .isPresent();
    }

    private boolean refersToItself(End end, @Nullable Row row) {
        return end.table().equalsIgnoreCase(end.other().table())
                && valueOf(end, row).equals(valueOf(end.other(), row));
    }

    private int count(End end, RowKey key) {
        Value value = new Value(end, key);
        return found.getOrDefault(value, 0) + unsent.getOrDefault(value, 0);
    }

    private void read(End end, Collection<Row> probes) {
        if (!probes.isEmpty()) {
            for (Row row : transaction.find(probes.iterator().next().schema(), List.copyOf(probes))) {
                found.merge(new Value(end, RowKey.of(row)), 1, Integer::sum);
            }
        }
    }

    private Row probe(End end, Row row) {
        return cut(end, row, end.other());
    }

    /** A row's values at one end, as a key of the table at another. That table need not be published. */
    private Row cut(End end, Row row, End as) {
        TableSchema own = row.schema();
        List<Integer> places = end.columns().stream().map(own::require).toList();
        TableSchema keyed = schemas.computeIfAbsent(
                List.of(end, as),
                _ -> new TableSchema(
                                as.table(),
                                IntStream.range(0, places.size())
                                        .mapToObj(i -> own.column(places.get(i))
                                                .named(as.columns().get(i)))
                                        .toList(),
                                List.of(),
                                own.charset(),
                                source.schema(as.table())
                                        .map(TableSchema::traits)
                                        .orElse(Map.of()))
                        .keyedBy(as.columns()));
        RowBuilder cells = new RowBuilder(keyed);
        places.forEach(place -> cells.copy(row, place));
        return cells.build();
    }

    /** Empty for no row, and where a null makes it refer to nothing. */
    private Optional<RowKey> valueOf(End end, @Nullable Row row) {
        return row == null
                        || end.columns().stream()
                                .map(row.schema()::positionOf)
                                .anyMatch(place -> place < 0 || !Values.hasValue(row, place))
                ? Optional.empty()
                : Optional.of(RowKey.of(cut(end, row, end)));
    }

    private boolean alters(End end, Reversal.Step step) {
        return !valueOf(end, step.from()).equals(valueOf(end, step.to()));
    }

    private List<End> endsOf(String table) {
        return ends.getOrDefault(table, List.of());
    }

    private void visit(String table, Map<String, String> unvisited, List<String> order) {
        String name = unvisited.remove(table);
        if (name != null) {
            endsOf(table).stream()
                    .filter(end -> !end.parent())
                    .forEach(end -> visit(end.other().table(), unvisited, order));
            order.add(name);
        }
    }
}
