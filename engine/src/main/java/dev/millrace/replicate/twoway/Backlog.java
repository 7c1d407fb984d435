package dev.millrace.replicate.twoway;

import dev.millrace.change.Change;
import dev.millrace.change.Commit;
import dev.millrace.change.Row;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.queue.QueueCursor;
import dev.millrace.queue.QueueEntry;
import dev.millrace.replicate.conflict.OneWay;
import dev.millrace.replicate.conflict.RowEdit;
import dev.millrace.replicate.conflict.Spot;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Whole transactions of the branch, read from its queue.
 *
 * @param emptied the tables that were truncated there, which the hub does not follow
 */
record Backlog(List<Item> items, Set<String> emptied, long endLsn) {
    private static final int MOST_EDITS = 20_000;
    private static final long MOST_BYTES = 16L << 20;
    private static final int EDIT_OVERHEAD_BYTES = 300;

    /** {@code lsn} is 0 for an edit that comes from no queue, and is known to be the branch's own. */
    record Item(long lsn, RowEdit edit) {}

    /** One for each transaction, as many as make a batch on the way to a commit. */
    static List<Backlog> read(ChangeQueue queue, WayBack wayBack, Ends ends, long goalLsn) {
        List<Backlog> transactions = new ArrayList<>();
        QueueCursor cursor = queue.cursorAfter(wayBack.sentLsn());
        List<Item> items = new ArrayList<>();
        Set<String> emptied = new HashSet<>();
        long count = 0;
        long bytes = 0;
        while (true) {
            switch (Objects.requireNonNull(cursor.next(), "the queue ends before a commit that it has reported")) {
                case QueueEntry.Changed(long lsn, Change change, int size) -> {
                    String table = Spot.tableOf(change.table());
                    WayBack.Member member = wayBack.members().get(table);
                    if (member == null || lsn <= member.sinceLsn() || change instanceof Change.Alter) {
                        continue;
                    }
                    if (change instanceof Change.Truncate) {
                        emptied.add(table);
                        continue;
                    }
                    if (!(change instanceof Change.Insert)) {
                        OneWay.requireOldRows(change.table(), "branch");
                    }
                    for (RowEdit edit : RowEdit.of(inCommonForm(change, ends.formsOf(table)))) {
                        items.add(new Item(lsn, edit));
                    }
                    count++;
                    bytes += size + EDIT_OVERHEAD_BYTES;
                    if (bytes > Runtime.getRuntime().maxMemory() / 4) {
                        throw Ledger.outOfMemory();
                    }
                }
                case QueueEntry.Committed(Commit commit) -> {
                    transactions.add(new Backlog(items, emptied, commit.lsn()));
                    if (commit.lsn() >= goalLsn || count >= MOST_EDITS || bytes >= MOST_BYTES) {
                        return transactions;
                    }
                    items = new ArrayList<>();
                    emptied = new HashSet<>();
                }
            }
        }
    }

    static Backlog joined(List<Backlog> transactions) {
        return new Backlog(
                transactions.stream().flatMap(each -> each.items().stream()).toList(),
                transactions.stream().flatMap(each -> each.emptied().stream()).collect(Collectors.toSet()),
                transactions.getLast().endLsn());
    }

    private static Change inCommonForm(Change change, Forms forms) {
        return switch (change) {
            case Change.Insert(Row after) -> new Change.Insert(forms.fromBranch(after));
            case Change.Update(Row before, Row after) ->
                new Change.Update(forms.fromBranch(before), forms.fromBranch(after));
            case Change.Delete(Row before) -> new Change.Delete(forms.fromBranch(before));
            case Change.Truncate _, Change.Alter _ -> change;
        };
    }
}
