package dev.millrace.bench.endure;

import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What one table must hold, known only from what its writer did. For one thread at a time. */
final class Model {
    /** An insert has no {@code before}, and a delete no {@code after}. */
    record Edit(int id, @Nullable Item before, @Nullable Item after) {}

    static final int USUAL_ROWS = 500;

    final String table;
    private final Random random;
    private final TreeMap<Integer, Item> rows = new TreeMap<>();
    private int lastId;
    private long edits;

    Model(String table, Random random) {
        this.table = table;
        this.random = random;
        while (lastId < USUAL_ROWS) {
            rows.put(++lastId, new Item(lastId, 0));
        }
    }

    /** Up to so many edits of different rows, which keep the table near its usual size. */
    List<Edit> propose(int most) {
        Map<Integer, Edit> chosen = new LinkedHashMap<>();
        for (int left = random.nextInt(most) + 1; left > 0; left--) {
            Item row = rows.ceilingEntry(random.nextInt(rows.firstKey(), rows.lastKey() + 1))
                    .getValue();
            if (random.nextInt(3) > 0) {
                chosen.put(row.id(), new Edit(row.id(), row, row.next()));
            } else if (random.nextInt(2 * USUAL_ROWS) < rows.size()) {
                chosen.put(row.id(), new Edit(row.id(), row, null));
            } else {
                chosen.put(++lastId, new Edit(lastId, null, new Item(lastId, 0)));
            }
        }
        return List.copyOf(chosen.values());
    }

    void accept(Edit edit) {
        rows.compute(edit.id(), (_, _) -> edit.after());
        edits++;
    }

    Collection<Item> rows() {
        return rows.values();
    }

    long edits() {
        return edits;
    }

    /** How these rows differ from the model, if they do. */
    Optional<String> differenceFrom(List<String> found) {
        Set<String> missing = rows.values().stream().map(Item::text).collect(Collectors.toCollection(HashSet::new));
        List<String> extra = found.stream().filter(row -> !missing.remove(row)).toList();
        return missing.isEmpty() && extra.isEmpty()
                ? Optional.empty()
                : Optional.of("%s lacks %s, and has too many: %s".formatted(table, brief(missing), brief(extra)));
    }

    private static String brief(Collection<String> rows) {
        return rows.size() + " "
                + rows.stream()
                        .limit(3)
                        .map(row -> row.substring(0, Math.min(40, row.length())))
                        .toList();
    }
}
