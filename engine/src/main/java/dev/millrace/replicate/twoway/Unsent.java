package dev.millrace.replicate.twoway;

import dev.millrace.change.Change;
import dev.millrace.change.Commit;
import dev.millrace.change.Row;
import dev.millrace.queue.QueueCursor;
import dev.millrace.queue.QueueEntry;
import dev.millrace.replicate.conflict.Images;
import dev.millrace.replicate.conflict.RowEdit;
import dev.millrace.replicate.conflict.Rows;
import dev.millrace.replicate.conflict.Spot;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Tells the rows that differ at the branch because something is on its way from those that just differ. */
final class Unsent {
    private final Branch branch;
    private final Ledger ledger;
    private final Ends ends;
    private final Set<Spot> queued = new HashSet<>();
    private long fromLsn = -1;
    private long toLsn;

    Unsent(Branch branch, Ledger ledger, Ends ends) {
        this.branch = branch;
        this.ledger = ledger;
        this.ends = ends;
    }

    /** Each edit starts from the row as it was found at the branch. One that capture has yet to see there is unsent too. */
    Set<Spot> among(List<RowEdit> found) {
        Rows captured = Rows.lazily(found.stream().map(RowEdit::key).toList(), keys -> {
                    String table = Spot.tableOf(keys.getFirst().schema());
                    return branch.source().find(table, keys).rows().stream()
                            .map(ends.formsOf(table)::fromBranch)
                            .toList();
                })
                .read();
        if (!found.isEmpty()) {
            readQueue();
        }
        return found.stream()
                .filter(edit -> ledger.get(edit.spot()) != null
                        || queued.contains(edit.spot())
                        || !Images.same(captured.at(edit.spot()), edit.before()))
                .map(RowEdit::spot)
                .collect(Collectors.toSet());
    }

    /** Whether an edit in the branch's queue gives a column a new value. */
    boolean touches(String table, String column) {
        QueueCursor cursor = branch.queue().cursorAfter(ledger.wayBack().sentLsn());
        for (QueueEntry entry = cursor.next(); entry != null; entry = cursor.next()) {
            if (entry instanceof QueueEntry.Changed(long _, Change change, int _)
                    && Spot.tableOf(change.table()).equals(table)
                    && RowEdit.of(change).stream().anyMatch(edit -> touches(edit, column))) {
                return true;
            }
        }
        return false;
    }

    private boolean touches(RowEdit edit, String column) {
        Entry entry = ledger.get(edit.spot());
        Row base = entry == null ? edit.before() : entry.agreed();
        Row after = edit.after();
        int place = after == null ? -1 : after.schema().positionOf(column);
        return after != null && place >= 0 && (base == null || Images.differs(after, place, base));
    }

    private void readQueue() {
        WayBack wayBack = ledger.wayBack();
        if (fromLsn != wayBack.sentLsn()) {
            queued.clear();
            fromLsn = wayBack.sentLsn();
            toLsn = fromLsn;
        }
        QueueCursor cursor = branch.queue().cursorAfter(toLsn);
        for (QueueEntry entry = cursor.next(); entry != null; entry = cursor.next()) {
            switch (entry) {
                case QueueEntry.Changed(long lsn, Change change, int _) -> {
                    WayBack.Member member = wayBack.members().get(Spot.tableOf(change.table()));
                    if (member != null && lsn > member.sinceLsn()) {
                        RowEdit.of(change).forEach(edit -> queued.add(edit.spot()));
                    }
                }
                case QueueEntry.Committed(Commit commit) -> toLsn = commit.lsn();
            }
        }
    }
}
