package dev.millrace.connector.folder.sweep;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The records of a parent table whose deletes have been found and kept back, by the pass that first found them. */
final class PendingDeletes {
    private final NavigableMap<Long, BitSet> byPass = new TreeMap<>();

    /** These are the deletes that wait now. */
    void keep(BitSet records, long pass) {
        BitSet fresh = (BitSet) records.clone();
        for (BitSet known : byPass.values()) {
            known.and(records);
            fresh.andNot(known);
        }
        byPass.computeIfAbsent(pass, _ -> new BitSet()).or(fresh);
        byPass.values().removeIf(BitSet::isEmpty);
    }

    /** The pass that found a record's delete, which is the present one if no earlier did. */
    long foundIn(long record, long pass) {
        return byPass.entrySet().stream()
                .filter(found -> found.getValue().get(Math.toIntExact(record)))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(pass);
    }

    /** The same for the oldest delete. */
    long firstFoundIn(long pass) {
        return byPass.isEmpty() ? pass : byPass.firstKey();
    }

    List<Long> records() {
        return byPass.values().stream()
                .flatMap(records -> records.stream().asLongStream().boxed())
                .toList();
    }
}
