package dev.millrace.connector.folder.source;

import dev.millrace.change.Change;
import dev.millrace.change.TableSchema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Which tables seem to refer to which, going by names: a child has all of its parent's key columns, or has
 * {@code CUSTOMER_ID} where the key of {@code CUSTOMERS} is {@code ID}. A wrong guess only changes the order.
 */
final class TableOrder {
    private static final int DEEPEST = 16;

    private final Map<String, Integer> depths = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> parents = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    TableOrder(List<TableSchema> tables) {
        List<Names> names = tables.stream().map(Names::of).toList();
        Map<String, List<Names>> byColumn = new HashMap<>();
        names.forEach(table -> table.columns()
                .forEach(column ->
                        byColumn.computeIfAbsent(column, _ -> new ArrayList<>()).add(table)));
        // Tables with one key have the same children, and a folder may hold thousands of them.
        Map<Set<String>, List<String>> parentsByKey = new HashMap<>();
        for (Names table : names) {
            for (Set<String> key : table.spellingsOfKey()) {
                parentsByKey.computeIfAbsent(key, _ -> new ArrayList<>()).add(table.name());
            }
        }
        boolean deepened = true;
        for (int round = 0; deepened && round < DEEPEST; round++) {
            deepened = false;
            for (Map.Entry<Set<String>, List<String>> family : parentsByKey.entrySet()) {
                deepened |= deepen(family.getKey(), family.getValue(), byColumn);
            }
        }
    }

    /** Parents come before their children. */
    int depth(String table) {
        return depths.getOrDefault(table, 0);
    }

    /** A parent's row comes before any that refers to it, and goes after them. Other deletes come first. */
    ShadowStore.Changes arrange(List<Difference> differences) {
        List<Difference> parentsFirst = differences.stream()
                .sorted(Comparator.comparingInt(
                        difference -> depth(difference.table().name())))
                .toList();
        return queue -> {
            deletes(parentsFirst, false, queue);
            for (Difference difference : parentsFirst) {
                difference.insertsAndUpdates(queue);
            }
            deletes(parentsFirst, true, queue);
        };
    }

    private void deletes(List<Difference> parentsFirst, boolean ofParents, Consumer<Change> queue) throws IOException {
        for (Difference difference : parentsFirst.reversed()) {
            if (parents.contains(difference.table().name()) == ofParents) {
                difference.deletes(queue);
            }
        }
    }

    private boolean deepen(Set<String> key, List<String> owners, Map<String, List<Names>> byColumn) {
        int below = 1 + owners.stream().mapToInt(this::depth).max().orElse(0);
        boolean anyChild = false;
        boolean deepened = false;
        for (Names table : byColumn.getOrDefault(key.iterator().next(), List.of())) {
            if (table.columns().containsAll(key) && !table.spellingsOfKey().contains(key)) {
                anyChild = true;
                deepened |= depth(table.name()) < below;
                depths.merge(table.name(), below, Math::max);
            }
        }
        if (anyChild) {
            parents.addAll(owners);
        }
        return deepened;
    }

    private record Names(String name, Set<String> columns, List<Set<String>> spellingsOfKey) {
        static Names of(TableSchema table) {
            List<Set<String>> spellings = new ArrayList<>(List.of(plain(table.keyNames())));
            if (table.key().size() == 1) {
                String singular = table.name().replaceFirst("(?i)s$", "");
                spellings.add(plain(List.of(singular + table.keyNames().getFirst())));
            }
            return new Names(table.name(), plain(table.columnNames()), spellings);
        }

        private static Set<String> plain(List<String> names) {
            return names.stream()
                    .map(name -> name.replace("_", "").toLowerCase(Locale.ROOT))
                    .collect(Collectors.toSet());
        }
    }
}
