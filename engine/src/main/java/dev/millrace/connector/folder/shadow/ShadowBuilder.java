package dev.millrace.connector.folder.shadow;

import dev.millrace.change.Row;
import dev.millrace.connector.folder.read.DistinctKeys;
import dev.millrace.connector.folder.read.DuplicateKeyException;
import dev.millrace.connector.folder.read.RecordBlock;
import dev.millrace.connector.folder.read.RecordSchema;
import dev.millrace.connector.folder.read.ShadowRecord;
import dev.millrace.connector.folder.read.SourceTable;
import dev.millrace.connector.folder.read.UnstableReadException;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.keys.KeyIndex;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Fills a new shadow from its first record to its last, and refuses a key that comes twice. */
public final class ShadowBuilder implements Closeable {
    private final Shadow shadow;
    private final ShadowFiles files;
    private final DistinctKeys keys;
    private long rows;
    private long records;
    private long unkeyed;
    private long keptBytes;

    private ShadowBuilder(Shadow shadow, long expected) throws IOException {
        this.shadow = shadow;
        this.files = shadow.open(Disk.Access.CREATE);
        this.keys = new DistinctKeys(shadow.form(), expected, record -> files.key(record, files.raw(record), 0));
    }

    /** Copies a live table. Records that are not settled become gaps, and are added to {@code held} if they are rows. */
    public static void copy(SourceTable table, Shadow into, BlockDigests digests, List<Long> held) throws IOException {
        try (ShadowBuilder builder = new ShadowBuilder(into, table.records())) {
            for (RecordBlock block = new RecordBlock(table, into.form(), table.records(), digests.recordsPerBlock());
                    block.next(); ) {
                if (block.lookAgainAtAll()) {
                    builder.addWhole(block, digests);
                    continue;
                }
                for (int i = 0; i < block.count(); i++) {
                    ShadowRecord slot = block.settled(i);
                    if (slot == null && (block.unreadable().get(i) || block.key(i) != null)) {
                        held.add(block.first() + i);
                    }
                    // Under a lock on the whole table, it would look as if it had lost its rows.
                    if (held.size() > Math.min(RecordBlock.MAX_LOCKED, table.records() / 2)) {
                        throw new UnstableReadException(table.name());
                    }
                    builder.add(slot == null ? new ShadowRecord(into.form().gap(), null) : slot);
                }
            }
            table.requireUndisturbed();
            builder.finish(ShadowState.Renumbering.NONE, RecentActivity.NONE.written(table.writtenAt()));
        }
    }

    /** Copies another shadow record by record, through a conversion. */
    public static void rewrite(Shadow from, Shadow into, UnaryOperator<ShadowRecord> conversion) throws IOException {
        try (ShadowBuilder builder = new ShadowBuilder(into, from.records());
                ShadowFiles old = from.open(Disk.Access.READ)) {
            for (long record = 1; record <= from.records(); record++) {
                builder.add(conversion.apply(old.slot(record)));
            }
            builder.finish(from.state().renumbering(), from.state().activity());
        }
    }

    @Override
    public void close() throws IOException {
        keys.close();
        files.close();
    }

    private void addWhole(RecordBlock block, BlockDigests digests) throws IOException {
        byte[] bytes = block.bytes();
        files.writeRaw(block.first(), block.count(), bytes, block.offset(0));
        int size = digests.recordsPerBlock();
        for (int i = 0; i + size <= block.count(); i += size) {
            digests.put(digests.blockOf(block.first() + i), BlockDigests.of(block, i, size));
        }
        for (int i = 0; i < block.count(); i++) {
            file(bytes, block.offset(i), null);
        }
    }

    private void add(ShadowRecord slot) throws IOException {
        Row row = slot.row();
        boolean keep = row != null && (shadow.form().hasMemos() || RecordSchema.isGap(slot.raw(), 0));
        files.write(records + 1, slot.raw(), keep ? slot.requireRow().bytes() : new byte[0]);
        keptBytes += keep ? slot.rowBytes() : 0;
        file(slot.raw(), 0, row);
    }

    private void file(byte[] raw, int offset, @Nullable Row decoded) throws IOException {
        records++;
        if (keys.addsInOrder(raw, offset)) {
            rows++;
            return;
        }
        Row row = decoded != null || RecordSchema.isGap(raw, offset)
                ? decoded
                : files.decoder().key(raw, offset, records);
        if (row == null) {
            unkeyed += files.decoder().isUnkeyed(raw, offset) ? 1 : 0;
            return;
        }
        rows++;
        long earlier = keys.add(row, records);
        if (earlier != KeyIndex.NONE) {
            throw new DuplicateKeyException(shadow.schema(), earlier, records);
        }
    }

    private void finish(ShadowState.Renumbering moves, RecentActivity activity) throws IOException {
        files.sync();
        shadow.advance(shadow.state()
                .holding(new ShadowState.Counts(records, rows, unkeyed, keptBytes), moves)
                .withActivity(activity));
    }
}
