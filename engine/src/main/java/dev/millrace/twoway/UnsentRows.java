package dev.millrace.twoway;

import dev.millrace.apply.row.RowEdit;
import dev.millrace.apply.row.RowId;
import dev.millrace.apply.row.SiteRows;
import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.conflict.RowImages;
import dev.millrace.queue.QueueCursor;
import dev.millrace.queue.QueueEntry;
import dev.millrace.twoway.inflight.InFlightRow;
import dev.millrace.twoway.inflight.InFlightRows;
import dev.millrace.twoway.inflight.UplinkPosition;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Counts the rows that a branch has edited and its hub has not got, from stored state alone: it sends nothing. */
final class UnsentRows {
    private UnsentRows() {}

    /** The branch's queue must be up to date. An emptied table counts as one row. */
    static long count(Branch branch, InFlightRows inFlight, Predicate<String> tables) {
        Set<RowId> edited = new HashSet<>();
        long emptied = 0;
        UplinkPosition position = inFlight.uplinkPosition();
        QueueCursor cursor = branch.queue().cursorAfter(position.sentLsn());
        for (QueueEntry entry = cursor.next(); entry != null; entry = cursor.next()) {
            if (entry instanceof QueueEntry.Changed(long lsn, Change change, int _)) {
                UplinkPosition.Member member = position.members().get(RowId.tableOf(change.table()));
                if (member != null && lsn > member.sinceLsn() && tables.test(RowId.tableOf(change.table()))) {
                    emptied += change instanceof Change.Truncate ? 1 : 0;
                    RowEdit.of(change).stream()
                            .filter(edit ->
                                    inFlight.get(edit.rowId()) == null && !RowImages.same(edit.before(), edit.after()))
                            .forEach(edit -> edited.add(edit.rowId()));
                }
            }
        }
        return emptied + edited.size() + editedInFlight(branch, inFlight, tables);
    }

    /** The queue cannot tell an edit of such a row from the echo of our write, but the row itself can. */
    private static long editedInFlight(Branch branch, InFlightRows inFlight, Predicate<String> tables) {
        List<Row> keys =
                inFlight.entries().values().stream().map(InFlightRow::key).toList();
        SiteRows present = SiteRows.lazily(
                        keys,
                        some -> branch.source()
                                .find(RowId.tableOf(some.getFirst().schema()), some)
                                .rows())
                .read();
        return inFlight.entries().entrySet().stream()
                .filter(row -> tables.test(row.getKey().table()))
                .filter(row -> !row.getValue().agreesWith(present.at(row.getKey())))
                .count();
    }
}
