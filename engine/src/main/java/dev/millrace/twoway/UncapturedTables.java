package dev.millrace.twoway;

import dev.millrace.apply.ChangeInterceptor;
import dev.millrace.apply.row.RowEdit;
import dev.millrace.apply.row.RowId;
import dev.millrace.apply.row.SiteRows;
import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.conflict.ApplyContext;
import dev.millrace.conflict.ConflictResolver;
import dev.millrace.conflict.ResolvedWrites;
import dev.millrace.conflict.RowImages;
import java.util.List;
import java.util.function.Predicate;

/**
 * Writes to a table that is not captured at the branch, since it is being loaded or goes outward only. The hub's row
 * wins, and each row that someone had edited there is kept on record.
 */
record UncapturedTables(ApplyContext context, ConflictResolver resolver) {
    void deliver(List<ChangeInterceptor.Claimed> changes) {
        if (changes.getFirst().change() instanceof Change.Truncate truncate) {
            context.target().apply(List.of(truncate));
        } else {
            write(changes.stream()
                    .flatMap(each -> RowEdit.of(each.change()).stream())
                    .toList());
        }
    }

    /** Writes anew the changes that a commit left out because their rows were edited just then, in the open transaction. */
    void writeLeftOut(Predicate<String> tables) {
        write(context.target().takeLeftOut().stream()
                .filter(change -> tables.test(RowId.tableOf(change.table())))
                .flatMap(change -> RowEdit.of(change).stream())
                .toList());
    }

    /** Each edit starts from the row that was found at the branch. */
    void repair(List<RowEdit> differences) {
        write(differences.stream().map(edit -> edit.from(null)).toList());
    }

    private void write(List<RowEdit> edits) {
        SiteRows present = SiteRows.heldIn(
                context.target(), edits.stream().map(RowEdit::key).toList());
        ResolvedWrites writes = new ResolvedWrites(present);
        for (RowEdit edit : edits) {
            writes.turnTo(edit);
            Row existing = present.at(edit.rowId());
            Row after = edit.after();
            // The load brings a row whose unchanged cells are at the hub alone.
            if (RowImages.same(existing, after) || (existing == null && after != null && !after.isWhole())) {
                continue;
            }
            if (existing != null && !RowImages.same(existing, edit.before())) {
                resolver.overwritten(edit.key(), after, existing);
            }
            writes.put(edit.rowId(), after);
        }
        ResolvedWrites.send(context.target(), writes.changes());
    }
}
