package dev.millrace.simulation;

import dev.millrace.api.ConflictRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What must hold of a hub and its branches. */
final class TwoWayOracle {
    private final Clerks clerks;
    private final boolean keepApart;
    private final boolean filtered;

    /** A value that our own write brought back to the site at which it was typed. */
    private record Return(long key, int site, String value, Map<String, String> replaced) {}

    private final List<Return> returns = new ArrayList<>();
    private final List<Map<Long, Map<String, String>>> seen = new ArrayList<>();

    TwoWayOracle(Clerks clerks, boolean keepApart, boolean filtered) {
        this.clerks = clerks;
        this.keepApart = keepApart;
        this.filtered = filtered;
    }

    /** Takes the rows as they are, after someone else than we has written. */
    void look() {
        seen.clear();
        IntStream.range(0, Clerks.SITES).forEach(site -> seen.add(clerks.rowsAt(site)));
    }

    /** Notes what we have written since the last look. */
    void lookAtOurWrites() {
        List<Map<Long, Map<String, String>>> before = List.copyOf(seen);
        look();
        for (int site = 0; site < before.size(); site++) {
            for (long key : Stream.concat(before.get(site).keySet().stream(), seen.get(site).keySet().stream())
                    .toList()) {
                Map<String, String> old = before.get(site).getOrDefault(key, Map.of());
                Map<String, String> now = seen.get(site).getOrDefault(key, Map.of());
                int at = site;
                World.require(
                        !keepApart || Clerks.ownerOf(key) != site || old.equals(now),
                        () -> "An echo: site %d had its own row %s overwritten with %s".formatted(at, old, now));
                Clerks.TRACED.stream()
                        .filter(column ->
                                now.containsKey(column) && !now.get(column).equals(old.get(column)))
                        .map(now::get)
                        .filter(value -> Objects.equals(clerks.typedAt.get(value), at))
                        .forEach(value -> returns.add(new Return(key, at, value, old)));
            }
        }
    }

    boolean areEqual() {
        Map<Long, Map<String, String>> hub = clerks.rowsAt(0);
        for (int site = 1; site < Clerks.SITES; site++) {
            Map<Long, Map<String, String>> share = new TreeMap<>(hub);
            Set<String> zones = Set.of("0", Integer.toString(site));
            share.values().removeIf(row -> filtered && !zones.contains(row.get("ZONE")));
            if (!share.equals(clerks.rowsAt(site))) {
                return false;
            }
        }
        return true;
    }

    void checkAtRest(List<ConflictRecord> conflicts) {
        World.require(
                !keepApart || conflicts.isEmpty(), () -> "A conflict where each row has one author: " + conflicts);
        Set<String> onRecord = new HashSet<>();
        Set<Long> disputed = new HashSet<>(clerks.revisited);
        for (ConflictRecord conflict : conflicts) {
            World.require(
                    conflict.outcome() != ConflictRecord.Outcome.OPEN
                            && conflict.kind() != ConflictRecord.Kind.REPAIRED,
                    () -> "A conflict is left open, or a repair overwrote a row: " + conflict);
            disputed.add(Long.parseLong(conflict.key().replace("ID=", "")));
            conflict.cells().forEach(cell -> {
                onRecord.addAll(Arrays.asList(cell.source(), cell.target()));
                if (conflict.kind() == ConflictRecord.Kind.OVERTURNED) {
                    onRecord.add(cell.before());
                }
            });
        }
        Set<String> standing = new HashSet<>();
        clerks.rowsAt(0)
                .forEach((key, row) -> Clerks.TRACED.stream().map(row::get).forEach(value -> {
                    standing.add(value);
                    World.require(
                            !clerks.replaced.contains(value) || disputed.contains(key),
                            () -> "An edit is lost: %s still has the replaced value %s".formatted(row, value));
                }));
        for (String value : clerks.typedAt.keySet()) {
            World.require(
                    standing.contains(value) || clerks.replaced.contains(value) || onRecord.contains(value),
                    () -> "An overwritten value is not on record: " + value);
        }
        for (Return each : returns) {
            World.require(disputed.contains(each.key()), () -> "An echo: " + each);
        }
    }
}
