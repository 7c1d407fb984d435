package dev.millrace.connector.folder.sweep;

import dev.millrace.change.RowKey;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The records of one table whose changes are known and not yet queued, and what they wait for. */
final class UnqueuedChanges {
    private final PendingDeletes pendingDeletes = new PendingDeletes();
    private final BitSet ownWrites = new BitSet();
    private List<Long> held = List.of();
    private List<Long> blank = List.of();
    private Map<RowKey, ParentWaits.Wait> waits = Map.of();
    private Set<ParentWaits.Blocker> awaitedChildren = Set.of();

    /** The records that differ, and were locked or still changing. */
    List<Long> held() {
        return held;
    }

    void hold(List<Long> records) {
        held = records;
    }

    /** The locked records with no key, which a user may be filling in. */
    List<Long> blank() {
        return blank;
    }

    void leaveBlank(List<Long> records) {
        blank = records;
    }

    void waitForParents(Map<RowKey, ParentWaits.Wait> next) {
        waits = next;
    }

    PendingDeletes pendingDeletes() {
        return pendingDeletes;
    }

    BitSet ownWrites() {
        return ownWrites;
    }

    /** What the last look found has been queued. */
    void forgetQueuedOwnWrites() {
        if (!ownWrites.isEmpty()) {
            BitSet left = new BitSet();
            records().forEach(record -> left.set(Math.toIntExact(record)));
            ownWrites.and(left);
        }
    }

    /** The records of other tables for which any of its changes wait. */
    Stream<ParentWaits.Blocker> awaited() {
        return Stream.concat(
                waits.values().stream().flatMap(wait -> wait.blockers().stream()), awaitedChildren.stream());
    }

    /** The children's own troubles show why. */
    void waitToDelete(Set<ParentWaits.Blocker> children) {
        awaitedChildren = children;
    }

    /** Its rows that wait for their parents. */
    Map<RowKey, ParentWaits.Wait> waits() {
        return waits;
    }

    /** The records of which a look has found a change and not queued it. */
    Set<Long> records() {
        Set<Long> records = new HashSet<>(held);
        records.addAll(blank);
        records.addAll(pendingDeletes.records());
        waits.values().forEach(wait -> records.add(wait.record()));
        return records;
    }
}
