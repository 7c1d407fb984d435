package dev.millrace.connector.folder.sweep;

import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.folder.read.SourceTable;
import dev.millrace.connector.folder.shadow.DraftEntries;
import dev.millrace.connector.folder.shadow.DraftEntries.Fact;
import dev.millrace.connector.folder.shadow.Shadow;
import dev.millrace.connector.folder.shadow.ShadowDraft;
import dev.millrace.connector.folder.shadow.ShadowFiles;
import dev.millrace.connector.folder.shadow.ShadowStore;
import dev.millrace.connector.folder.shadow.ShadowTransaction;
import dev.millrace.connector.folder.shadow.TableChanges;
import dev.millrace.disk.Disk;
import dev.millrace.spi.inventory.Relation;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps back, for one pass, the rows whose parent row may lie in a record that is locked or unread. A row waits only
 * for the records that were so when it was first seen, so an orphan goes on even if its parent's table is never quiet.
 */
final class ParentWaits {
    /** A record of another table that must be read before a row can go on. */
    record Blocker(String table, long record) {
        /** Stands for all the records that have not been read in a pass or since. */
        static Blocker untilLookFrom(WatchedTable table, long pass) {
            return new Blocker(table.name(), -pass);
        }

        boolean isLook() {
            return record < 0;
        }

        long pass() {
            return -record;
        }
    }

    /** A row that waits, where it lies, and for what. */
    record Wait(long record, Set<Blocker> blockers) {}

    private final ShadowStore store;
    private final WatchedTables watches;
    private final Instant now;
    private final Map<WatchedTable, Set<Long>> locked = new HashMap<>();

    ParentWaits(ShadowStore store, WatchedTables watches, Instant now) {
        this.store = store;
        this.watches = watches;
        this.now = now;
    }

    /** Whether a table has rows that wait for something which may be over. */
    boolean mayGoOn(WatchedTable child) throws IOException {
        Map<String, Set<Blocker>> awaited =
                child.unqueued().awaited().collect(Collectors.groupingBy(Blocker::table, Collectors.toSet()));
        for (Map.Entry<String, Set<Blocker>> table : awaited.entrySet()) {
            WatchedTable parent = watches.get(table.getKey());
            if (parent == null
                    || parent.need(now) != WatchedTable.Need.NOTHING
                    || !allStand(table.getValue(), parent)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Call it between the looks at a child and at its parents. A program may keep a parent row in its buffer until it
     * unlocks the record, so the lock must be seen now, or else the row will be by the look that follows.
     */
    void beforeParentsOf(TableChanges child) throws IOException {
        for (Relation relation : watches.order().parentsOf(child.table().name())) {
            WatchedTable parent = watches.get(relation.parent());
            if (parent != null) {
                lockedIn(parent, true);
                // A mere guess is not worth a sweep of a table whose trusted time says that nothing has changed.
                if ((relation.isDeclared() || !parent.pace().isTrusted())
                        && parent.need(now) == WatchedTable.Need.NOTHING
                        && !withoutParent(child, relation, null).isEmpty()) {
                    parent.requestLook();
                }
            }
        }
        child.draft().closeFiles();
    }

    /** Takes the rows that must wait out of a step. */
    void keepBack(ShadowTransaction step, List<WatchedTable> swept) throws IOException {
        for (WatchedTable child : swept.reversed()) {
            TableChanges difference = step.differenceOf(child.name());
            Map<Integer, Set<Blocker>> byEntry = difference == null ? Map.of() : blockersByEntry(step, difference);
            Map<RowKey, Wait> waits = new HashMap<>();
            List<Integer> waiting = new ArrayList<>();
            for (Map.Entry<Integer, Set<Blocker>> entry : byEntry.entrySet()) {
                ShadowDraft draft = Objects.requireNonNull(difference).draft();
                RowKey key = RowKey.of(draft.after(entry.getKey()).requireRow());
                Set<Blocker> blockers =
                        stillBlocking(entry.getValue(), child.unqueued().waits().get(key));
                if (!blockers.isEmpty()) {
                    waits.put(key, new Wait(draft.entries().record(entry.getKey()), blockers));
                    waiting.add(entry.getKey());
                }
            }
            if (difference != null && !waiting.isEmpty()) {
                step.add(difference.without(waiting));
            }
            child.waitFor(waits, now);
        }
    }

    private Map<Integer, Set<Blocker>> blockersByEntry(ShadowTransaction step, TableChanges child) throws IOException {
        Map<Integer, Set<Blocker>> byEntry = new HashMap<>();
        for (Relation relation : watches.order().parentsOf(child.table().name())) {
            WatchedTable parent = watches.get(relation.parent());
            Set<Blocker> blockers = parent == null ? Set.of() : blockers(parent);
            long pass = watches.pass().pass();
            if (parent != null && relation.isDeclared() && parent.isPartlyUnreadSince(pass)) {
                blockers = union(blockers, Set.of(Blocker.untilLookFrom(parent, pass)));
            }
            if (!blockers.isEmpty()) {
                for (int entry : withoutParent(child, relation, step.differenceOf(relation.parent()))) {
                    byEntry.merge(entry, blockers, ParentWaits::union);
                }
            }
        }
        child.draft().closeFiles();
        return byEntry;
    }

    private Set<Blocker> stillBlocking(Set<Blocker> blockers, @Nullable Wait earlier) {
        if (earlier == null || earlier.blockers().stream().anyMatch(ParentWaits::isWholeTable)) {
            return blockers;
        }
        // While the whole table is unread, nothing is known of the records that were waited for.
        if (blockers.stream().anyMatch(ParentWaits::isWholeTable)) {
            return blockers;
        }
        if (earlier.blockers().stream().allMatch(Blocker::isLook)) {
            return earlier.blockers().stream().filter(this::isAwaitedLook).collect(Collectors.toSet());
        }
        // A record that was locked may lie where no partial look has been since.
        return blockers.stream()
                .filter(blocker -> blocker.isLook() || earlier.blockers().contains(blocker))
                .collect(Collectors.toSet());
    }

    private boolean isAwaitedLook(Blocker look) {
        WatchedTable table = watches.get(look.table());
        return table != null && table.progress().complete().pass() < look.pass();
    }

    private boolean allStand(Set<Blocker> awaited, WatchedTable table) throws IOException {
        if (awaited.stream().anyMatch(blocker -> blocker.isLook() && !isAwaitedLook(blocker))) {
            return false;
        }
        List<Long> records = awaited.stream()
                .filter(blocker -> !blocker.isLook())
                .map(Blocker::record)
                .toList();
        return records.isEmpty()
                || union(lockedIn(table, false), table.unreadOrUndeleted()).containsAll(records);
    }

    /** The entries that newly refer to a row which the parent's table lacks, even with its changes. */
    private List<Integer> withoutParent(TableChanges child, Relation relation, @Nullable TableChanges parentChanges)
            throws IOException {
        Shadow parent = store.get(relation.parent());
        if (parent == null || !parent.state().filled()) {
            return List.of();
        }
        TableSchema byKey = referenceTo(parent.schema(), child.table(), relation);
        TableSchema reference = byKey == null ? child.table().keyedBy(relation.childColumns()) : byKey;
        ShadowDraft draft = child.draft();
        DraftEntries entries = draft.entries();
        List<Integer> found = new ArrayList<>();
        try (ShadowFiles files = parent.open(Disk.Access.READ)) {
            for (int entry = 1; entry <= entries.count(); entry++) {
                if (!entries.is(entry, Fact.HAS_ROW) || entries.is(entry, Fact.SAME_ROW)) {
                    continue;
                }
                Row row = new Row(reference, draft.after(entry).requireRow().bytes());
                RowKey key = RowKey.of(row);
                int source = child.sourceOf(entry);
                boolean referred = source != DraftEntries.NONE
                        && key.equals(RowKey.of(new Row(
                                reference, draft.before(source).requireRow().bytes())));
                if (!referred
                        && !RowKey.isBlank(row)
                        && (byKey == null
                                || (parentChanges == null
                                                ? parent.find(files, key)
                                                : parentChanges.draft().find(key))
                                        == null)) {
                    found.add(entry);
                }
            }
        }
        if (parentChanges != null) {
            parentChanges.draft().closeFiles();
        }
        return found;
    }

    /** The child's schema keyed as its parent is, or null if it refers to other columns than the parent's key. */
    static @Nullable TableSchema referenceTo(TableSchema parent, TableSchema child, Relation relation) {
        List<Integer> referred =
                relation.parentColumns().stream().map(parent::positionOf).toList();
        return referred.containsAll(parent.key())
                ? child.keyedBy(parent.key().stream()
                        .map(column -> relation.childColumns().get(referred.indexOf(column)))
                        .toList())
                : null;
    }

    private Set<Blocker> blockers(WatchedTable parent) throws IOException {
        return union(lockedIn(parent, false), parent.unread()).stream()
                .map(record -> new Blocker(parent.name(), record))
                .collect(Collectors.toSet());
    }

    /** The locked records in which the shadow has no row. */
    private Set<Long> lockedIn(WatchedTable parent, boolean anew) throws IOException {
        Set<Long> records = locked.get(parent);
        Shadow shadow = store.get(parent.name());
        if ((records != null && !anew) || shadow == null || !shadow.state().filled()) {
            return records == null ? Set.of() : records;
        }
        List<Long> all;
        try (SourceTable table = parent.open()) {
            all = table.lockedRecords();
        } catch (ProblemException unreadable) {
            all = List.of(SourceTable.WHOLE_TABLE);
        }
        records = new HashSet<>();
        if (!all.isEmpty()) {
            try (ShadowFiles files = shadow.open(Disk.Access.READ)) {
                for (long record : all) {
                    if (record == SourceTable.WHOLE_TABLE
                            || record > shadow.records()
                            || files.slot(record).row() == null) {
                        records.add(record);
                    }
                }
            }
        }
        locked.put(parent, records);
        return records;
    }

    private static boolean isWholeTable(Blocker blocker) {
        return blocker.record() == SourceTable.WHOLE_TABLE;
    }

    private static <T> Set<T> union(Set<T> one, Set<T> other) {
        Set<T> both = new HashSet<>(one);
        both.addAll(other);
        return both;
    }
}
