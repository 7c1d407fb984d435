package dev.millrace.connector.folder.sweep;

import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.connector.folder.read.DuplicateKeyException;
import dev.millrace.connector.folder.read.RecordBlock;
import dev.millrace.connector.folder.read.RecordSchema;
import dev.millrace.connector.folder.read.ShadowRecord;
import dev.millrace.connector.folder.read.SourceTable;
import dev.millrace.connector.folder.read.UnstableReadException;
import dev.millrace.connector.folder.review.SweepReview;
import dev.millrace.connector.folder.shadow.BlockDigests;
import dev.millrace.connector.folder.shadow.DraftEntries;
import dev.millrace.connector.folder.shadow.DraftEntries.Fact;
import dev.millrace.connector.folder.shadow.ShadowDraft;
import dev.millrace.connector.folder.shadow.TableChanges;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares a live table with its shadow, and puts the settled records that differ into a draft. */
final class TableSweep {
    private final SourceTable table;
    private final ShadowDraft draft;
    private final RecordSchema form;
    private final RecordBlock block;
    private final @Nullable BlockDigests digests;
    private final byte[] shadowed;
    private final List<Long> held;
    private final List<Long> blank = new ArrayList<>();
    private final List<RowKey> heldKeys = new ArrayList<>();
    private boolean anyUnreadable;

    /**
     * It will look at up to so many records.
     *
     * @param held takes the records that differ and are locked or still changing, which stay as the shadow has them
     */
    TableSweep(SourceTable table, ShadowDraft draft, long records, List<Long> held) {
        this(table, draft, new RecordBlock(table, draft.shadow().form(), records), null, held);
    }

    /** For a look at whole blocks, which reads the shadow only where their digests differ. */
    TableSweep(SourceTable table, ShadowDraft draft, BlockDigests digests, List<Long> held) {
        this(
                table,
                draft,
                new RecordBlock(table, draft.shadow().form(), table.records(), digests.recordsPerBlock()),
                digests,
                held);
    }

    private TableSweep(
            SourceTable table, ShadowDraft draft, RecordBlock block, @Nullable BlockDigests digests, List<Long> held) {
        this.digests = digests;
        this.held = held;
        this.table = table;
        this.draft = draft;
        this.form = draft.shadow().form();
        this.block = block;
        this.shadowed = new byte[block.capacity() * form.length()];
    }

    /** Looks at every record and, if asked, at the memos of those whose bytes have not changed. */
    TableChanges all(boolean memos, SweepReview review) throws IOException {
        while (block.next()) {
            compare(memos);
        }
        draft.cutTo(table.records());
        table.requireUndisturbed();
        review.checkRecords(draft);
        TableChanges difference = new TableChanges(draft);
        if (difference.displacesKeys()) {
            if (anyUnreadable) {
                throw new UnstableReadException(table.name());
            }
            for (RowKey key : heldKeys) {
                if (difference.misses(key)) {
                    throw new UnstableReadException(table.name());
                }
            }
        }
        return difference;
    }

    /** Looks at some blocks. Empty if only a look at all of them can tell what has happened. */
    Optional<TableChanges> part(TablePart part, boolean memos, SweepReview review) throws IOException {
        compare(part.layout(), part.blocks(), memos);
        // Programs delete a row and append it anew, which is no duplicate.
        BitSet former = new BitSet();
        draft.formerRecords().forEach(record -> former.set(part.layout().blockOf(record)));
        addBesideNuls(part.layout(), former);
        former.andNot(part.blocks());
        compare(part.layout(), former, memos);
        table.requireUndisturbed();
        DraftEntries entries = draft.entries();
        if (IntStream.rangeClosed(1, entries.count()).anyMatch(entry -> entries.is(entry, Fact.ALL_NUL))) {
            return Optional.empty();
        }
        former.or(part.blocks());
        if (draft.takesUniqueValueFrom(record -> !former.get(part.layout().blockOf(record)))) {
            return Optional.empty();
        }
        try {
            TableChanges difference = new TableChanges(draft);
            return review.isRoutine(difference) ? Optional.of(difference) : Optional.empty();
        } catch (DuplicateKeyException perhapsMoved) {
            return Optional.empty();
        }
    }

    /** Looks at some records only. Empty if that cannot tell what happened, as after a PACK that is yet to be swept. */
    Optional<TableChanges> only(Collection<Long> records) throws IOException {
        long[] sorted =
                records.stream().mapToLong(Long::longValue).sorted().distinct().toArray();
        if (table.records() < draft.shadow().records()) {
            return Optional.empty();
        }
        for (int from = 0, to = 1; from < sorted.length; to++) {
            if (to == sorted.length || sorted[to] != sorted[to - 1] + 1 || to - from == block.capacity()) {
                block.load(sorted[from], to - from);
                compare(true);
                from = to;
            }
        }
        table.requireUndisturbed();
        draft.note(draft.activity().written(table.writtenAt()));
        try {
            return Optional.of(new TableChanges(draft)).filter(difference -> !difference.displacesKeys());
        } catch (DuplicateKeyException shadowIsBehind) {
            return Optional.empty();
        }
    }

    /** The records that were left for later with no key, which a user may be filling in. */
    List<Long> blank() {
        return blank;
    }

    /** A zeroed sector may reach only a few bytes into a record, and then shows for what it is in the next one. */
    private void addBesideNuls(TableBlocks layout, BitSet blocks) throws IOException {
        DraftEntries entries = draft.entries();
        for (int entry = 1; entry <= entries.count(); entry++) {
            long record = entries.record(entry);
            if (entries.is(entry, Fact.ENDS_IN_NUL) && record < table.records()) {
                blocks.set(layout.blockOf(record + 1));
            }
            if (record > 1 && draft.after(entry).raw()[0] == 0) {
                blocks.set(layout.blockOf(record - 1));
            }
        }
    }

    private void compare(TableBlocks layout, BitSet blocks, boolean memos) throws IOException {
        for (int from = blocks.nextSetBit(0), to; from >= 0; from = blocks.nextSetBit(to)) {
            to = blocks.nextClearBit(from);
            block.select(layout.firstOf(from), Math.min(layout.firstOf(to) - 1, table.records()));
            while (block.next()) {
                compare(memos);
            }
        }
    }

    private void compare(boolean memos) throws IOException {
        int known = Math.clamp(draft.shadow().records() - block.first() + 1, 0, block.count());
        BitSet differing = (BitSet) block.unreadable().clone();
        differing.set(known, block.count());
        int digested = digests == null ? 0 : compareDigests(digests, known, differing);
        compareBytes(digested, known, differing);
        for (int i = 0; memos && form.hasMemos() && i < known; i++) {
            if (block.hash(i) != draft.files().hash(block.first() + i)) {
                differing.set(i);
            }
        }
        if (!differing.isEmpty()) {
            block.lookAgain(differing);
            for (int i = differing.nextSetBit(0); i >= 0; i = differing.nextSetBit(i + 1)) {
                ShadowRecord slot = block.settled(i);
                if (slot != null) {
                    draft.put(block.first() + i, slot);
                } else {
                    hold(i, i < known);
                }
            }
        }
    }

    /** Compares the whole blocks among the first records, and returns how many records they hold. */
    private int compareDigests(BlockDigests digests, int known, BitSet differing) throws IOException {
        int size = digests.recordsPerBlock();
        int from = 0;
        for (; from + size <= known; from += size) {
            int number = digests.blockOf(block.first() + from);
            long digest = BlockDigests.of(block, from, size);
            if (!digests.has(number, digest) && compareBytes(from, from + size, differing)) {
                digests.put(number, digest);
            }
        }
        return from;
    }

    /** Returns whether all the records between two indexes are as in the shadow. */
    private boolean compareBytes(int from, int to, BitSet differing) throws IOException {
        if (from < to) {
            draft.files().readRaw(block.first() + from, to - from, shadowed);
        }
        boolean same = true;
        int length = form.length();
        for (int i = from; i < to; i++) {
            int at = Arrays.mismatch(
                    block.bytes(),
                    block.offset(i),
                    block.offset(to),
                    shadowed,
                    (i - from) * length,
                    (to - from) * length);
            if (at < 0) {
                break;
            }
            i += at / length;
            differing.set(i);
            same = false;
        }
        return same;
    }

    private void hold(int index, boolean known) throws IOException {
        long record = block.first() + index;
        boolean unreadable = block.unreadable().get(index);
        anyUnreadable |= unreadable;
        Row key;
        try {
            key = block.key(index);
        } catch (ProblemException halfWritten) {
            held.add(record);
            throw new UnstableReadException(table.name());
        }
        // A blank record that a user is filling in keeps nothing from a target.
        if (key == null && !unreadable && !(known && draft.files().slot(record).row() != null)) {
            blank.add(record);
            return;
        }
        held.add(record);
        if (key != null) {
            heldKeys.add(RowKey.of(key));
        }
        if (held.size() > RecordBlock.MAX_LOCKED) {
            throw new UnstableReadException(table.name());
        }
    }
}
