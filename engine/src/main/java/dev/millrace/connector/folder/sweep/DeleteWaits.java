package dev.millrace.connector.folder.sweep;

import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.folder.read.SourceTable;
import dev.millrace.connector.folder.read.UnstableReadException;
import dev.millrace.connector.folder.shadow.DraftEntries;
import dev.millrace.connector.folder.shadow.Shadow;
import dev.millrace.connector.folder.shadow.ShadowDraft;
import dev.millrace.connector.folder.shadow.ShadowFiles;
import dev.millrace.connector.folder.shadow.ShadowStore;
import dev.millrace.connector.folder.shadow.ShadowTransaction;
import dev.millrace.connector.folder.shadow.TableChanges;
import dev.millrace.connector.folder.shadow.TableOrder;
import dev.millrace.connector.folder.sweep.ParentWaits.Blocker;
import dev.millrace.disk.Disk;
import dev.millrace.spi.inventory.Relation;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Keeps the delete of a parent row from going ahead of its children's changes, which a foreign key would not allow. */
final class DeleteWaits {
    private final ShadowStore store;
    private final WatchedTables watches;
    private final ShadowTransaction step;
    private final Set<WatchedTable> toReadTogether = new HashSet<>();

    DeleteWaits(ShadowStore store, WatchedTables watches, ShadowTransaction step) {
        this.store = store;
        this.watches = watches;
        this.step = step;
    }

    /** Whether a parent has lost rows whose children may have been deleted after the look at their table. */
    boolean mayMissChildren() {
        return watches.order().foreignKeys().stream().anyMatch(key -> {
            TableChanges parent = step.differenceOf(key.parent());
            WatchedTable child = watches.get(key.child());
            return parent != null
                    && child != null
                    && !parent.lost().isEmpty()
                    && isCurrent(child)
                    && child.files().hasChangedSinceLook();
        });
    }

    /**
     * After a PACK, or once its record has another key, a deleted row has no record to stay in, so its whole table
     * waits. Call it after the children's looks.
     *
     * @param approved whether the deletes go on by an approval, which would not cover those that follow later
     */
    void requireChildrenRead(WatchedTable watch, TableChanges parent, boolean approved) throws IOException {
        DraftEntries entries = parent.draft().entries();
        if (!parent.isRenumbered()
                && !approved
                && IntStream.rangeClosed(1, entries.count())
                        .noneMatch(entry -> entries.loses(entry) && entries.is(entry, DraftEntries.Fact.HAS_ROW))) {
            return;
        }
        long pass = watches.pass().pass();
        long after = Math.max(pass, watch.unqueued().pendingDeletes().firstFoundIn(pass) + 1);
        List<WatchedTable> unseen = keysTo(parent).stream()
                .map(key -> watches.get(key.child()))
                .filter(Objects::nonNull)
                .filter(child -> !isCurrent(child) && child.isPartlyUnreadSince(after))
                .toList();
        if (!unseen.isEmpty()) {
            toReadTogether.addAll(unseen);
            toReadTogether.add(watch);
            watch.unqueued().pendingDeletes().keep(parent.lost(), pass);
            throw new UnstableReadException(watch.name());
        }
        // Rows that wait for this table are left out, or each would wait for the other.
        if (parent.isRenumbered()
                && !blockersByEntry(parent, WatchedTable::unreadOfItself).isEmpty()) {
            throw new UnstableReadException(watch.name());
        }
    }

    /** Has the next pass read all of the tables that {@link #requireChildrenRead} refused, and of their children. */
    void requestRereads() {
        toReadTogether.forEach(WatchedTable::requestFullCompare);
    }

    /** Takes out of the step the deletes of those rows to which a child's unread record may still refer. */
    void keepBack(WatchedTable parent) throws IOException {
        TableChanges difference = step.differenceOf(parent.name());
        Set<Blocker> blockers = new HashSet<>();
        BitSet kept = new BitSet();
        if (difference != null && !difference.isRenumbered()) {
            DraftEntries entries = difference.draft().entries();
            Map<Integer, Set<Blocker>> byEntry = blockersByEntry(difference, WatchedTable::unreadOrUndeleted);
            addAwaitedLooks(parent, difference, byEntry);
            byEntry.keySet().removeIf(entry -> entries.is(entry, DraftEntries.Fact.HAS_ROW));
            byEntry.keySet().forEach(entry -> kept.set(Math.toIntExact(entries.record(entry))));
            if (!byEntry.isEmpty()) {
                step.add(difference.withoutDeletes(List.copyOf(byEntry.keySet())));
            }
            byEntry.values().forEach(blockers::addAll);
        }
        parent.unqueued().pendingDeletes().keep(kept, watches.pass().pass());
        parent.unqueued().waitToDelete(blockers);
    }

    /** Whether this pass has all of a table's changes, and its times would show any that followed. */
    private boolean isCurrent(WatchedTable child) {
        return child.pace().isTrusted()
                && !child.isPartlyUnreadSince(watches.pass().pass());
    }

    /** Programs delete children first, so a complete look that begins after the parent's delete was found has them all. */
    private void addAwaitedLooks(WatchedTable watch, TableChanges parent, Map<Integer, Set<Blocker>> byEntry) {
        DraftEntries entries = parent.draft().entries();
        for (Relation key : keysTo(parent)) {
            WatchedTable child = watches.get(key.child());
            for (int entry = 1; child != null && !isCurrent(child) && entry <= entries.count(); entry++) {
                long after = watch.unqueued()
                                .pendingDeletes()
                                .foundIn(entries.record(entry), watches.pass().pass())
                        + 1;
                if (entries.loses(entry) && child.isPartlyUnreadSince(after)) {
                    add(entries, entry, Blocker.untilLookFrom(child, after), byEntry);
                    child.progress().requireReadFrom(after);
                }
            }
        }
    }

    /** The foreign keys under which a table's deletes wait. */
    private List<Relation> keysTo(TableChanges parent) {
        TableOrder order = watches.order();
        return order.foreignKeys().stream()
                .filter(key -> key.parent().equalsIgnoreCase(parent.table().name()))
                // In a ring of foreign keys, one table must go first.
                .filter(key -> order.depth(key.child()) > order.depth(key.parent()))
                .filter(_ -> !parent.lost().isEmpty())
                .toList();
    }

    private Map<Integer, Set<Blocker>> blockersByEntry(TableChanges parent, Function<WatchedTable, Set<Long>> unread)
            throws IOException {
        Map<Integer, Set<Blocker>> byEntry = new HashMap<>();
        for (Relation key : keysTo(parent)) {
            addReferred(parent.draft(), key, unread, byEntry);
        }
        parent.draft().closeFiles();
        return byEntry;
    }

    private void addReferred(
            ShadowDraft parent,
            Relation key,
            Function<WatchedTable, Set<Long>> unreadOf,
            Map<Integer, Set<Blocker>> byEntry)
            throws IOException {
        WatchedTable child = watches.get(key.child());
        Shadow children = store.get(key.child());
        if (child == null || children == null || !children.state().filled()) {
            return;
        }
        // A program that has the table exclusively may have written nothing of its changes yet.
        Set<Long> unread = child.files().canBeOpened() ? unreadOf.apply(child) : Set.of(SourceTable.WHOLE_TABLE);
        TableSchema reference = ParentWaits.referenceTo(parent.shadow().schema(), children.schema(), key);
        if (unread.isEmpty() || reference == null) {
            return;
        }
        DraftEntries entries = parent.entries();
        if (unread.contains(SourceTable.WHOLE_TABLE)) {
            for (int entry = 1; entry <= entries.count(); entry++) {
                add(entries, entry, new Blocker(child.name(), SourceTable.WHOLE_TABLE), byEntry);
            }
            return;
        }
        try (ShadowFiles files = children.open(Disk.Access.READ)) {
            for (long record : unread) {
                Row row =
                        record > children.records() ? null : files.slot(record).row();
                Shadow.Found found = row == null
                        ? null
                        : parent.shadow().find(parent.files(), RowKey.of(new Row(reference, row.bytes())));
                if (found != null) {
                    add(entries, entries.find(found.record()), new Blocker(child.name(), record), byEntry);
                }
            }
        }
    }

    private static void add(DraftEntries entries, int entry, Blocker blocker, Map<Integer, Set<Blocker>> byEntry) {
        if (entry != DraftEntries.NONE && entries.loses(entry)) {
            byEntry.computeIfAbsent(entry, _ -> new HashSet<>()).add(blocker);
        }
    }
}
