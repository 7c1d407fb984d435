package dev.millrace.replicate.twoway;

import dev.millrace.api.Conflicts.Side;
import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import dev.millrace.replicate.conflict.Images;
import dev.millrace.replicate.conflict.RowEdit;
import org.jspecify.annotations.Nullable;

/**
 * A row on its way. One that has no entry is the same in both queues, as far as each has been read.
 *
 * @param agreed the last row that crossed, in either direction, or null for none. Whatever else a side holds is its own edit
 * @param known false where a crash has left it unclear what the sides last had in common
 * @param justWritten whether the transaction under way writes it with no conflict on record
 */
record Entry(Row key, @Nullable Row agreed, boolean known, Watch hub, Watch branch, boolean justWritten) {
    static Entry atRest(RowEdit edit) {
        return new Entry(edit.key(), edit.before(), true, Watch.CLEAR, Watch.CLEAR, false);
    }

    Watch watch(Side side) {
        return side == Side.SOURCE ? hub : branch;
    }

    Entry watching(Side side, Watch watch) {
        return new Entry(
                key,
                agreed,
                known,
                side == Side.SOURCE ? watch : hub,
                side == Side.SOURCE ? branch : watch,
                justWritten);
    }

    Entry agreeing(@Nullable Row row, boolean written) {
        return new Entry(row == null ? key : row, row, true, hub, branch, written);
    }

    /** Takes from the branch's row the columns that were added since the agreed one crossed, so that they count too. */
    Entry widenedTo(@Nullable Row atBranch) {
        if (agreed == null
                || atBranch == null
                || atBranch.schema().columns().stream()
                        .allMatch(column -> agreed.schema().positionOf(column.name()) >= 0)) {
            return this;
        }
        RowBuilder wide = new RowBuilder(atBranch.schema());
        for (int column = 0; column < atBranch.schema().columns().size(); column++) {
            if (Images.differs(atBranch, column, agreed)) {
                wide.convert(agreed, Images.placeIn(agreed, atBranch, column));
            } else {
                wide.copy(atBranch, column);
            }
        }
        return agreeing(wide.build(), justWritten);
    }

    Entry unknown() {
        return new Entry(key, null, false, Watch.DIRTY, Watch.DIRTY, false);
    }

    boolean agreesWith(@Nullable Row row) {
        return known && Images.same(agreed, row);
    }

    boolean isDirty() {
        return hub.dirty() || branch.dirty();
    }
}
