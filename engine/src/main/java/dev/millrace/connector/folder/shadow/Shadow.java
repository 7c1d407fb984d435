package dev.millrace.connector.folder.shadow;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.folder.read.RecordSchema;
import dev.millrace.connector.folder.read.ShadowRecord;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.keys.KeyIndex;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One table as it was last captured. It changes only under the write lock of its {@link ShadowStore}. */
public final class Shadow implements AutoCloseable {
    /** A row and where it lies. */
    public record Found(long record, ShadowRecord slot) {}

    /** Looks at one record, and tells whether to go on. */
    public interface Visitor {
        boolean visit(long record, byte[] raw, int offset) throws IOException;
    }

    private final Disk disk;
    private final Path folder;
    private final RowHistory history;
    private ShadowState state;
    private RecordSchema form;
    // Built on first need: a pass that only changes rows in place has none.
    private @Nullable KeyIndex index;
    // Likewise, and only for the writing thread.
    private @Nullable CandidateKeys candidates;
    private @Nullable BlockDigests digests;

    Shadow(Disk disk, Path folder, ShadowState state, RecordSchema form) {
        this.disk = disk;
        this.folder = folder;
        this.history = new RowHistory(disk, folder, state);
        this.state = state;
        this.form = form;
    }

    public ShadowState state() {
        return state;
    }

    public TableSchema schema() {
        return state.schema();
    }

    public RecordSchema form() {
        return form;
    }

    public long records() {
        return state.counts().records();
    }

    public RowHistory history() {
        return history;
    }

    /** For the writing thread, whose blocks must always be of one size. */
    public BlockDigests digests(int recordsPerBlock, Instant now) {
        if (digests == null || digests.isStale(now)) {
            digests = new BlockDigests(recordsPerBlock, now);
        }
        return digests;
    }

    public ShadowFiles open(Disk.Access access) throws IOException {
        return new ShadowFiles(disk, folder, state, form, access);
    }

    /** Visits the records after one, and returns the last that it visited. */
    public long scan(ShadowFiles files, long after, Visitor visitor) throws IOException {
        int most = form.recordsPerBlock(records() - after);
        byte[] block = new byte[most * form.length()];
        for (long first = after + 1; first <= records(); first += most) {
            int count = (int) Math.min(most, records() - first + 1);
            files.readRaw(first, count, block);
            for (int i = 0; i < count; i++) {
                if (!visitor.visit(first + i, block, i * form.length())) {
                    return first + i;
                }
            }
        }
        return records();
    }

    @Nullable
    public Found find(ShadowFiles files, RowKey key) throws IOException {
        KeyIndex keys = index(files);
        for (long record = keys.first(key.hash64()); record != KeyIndex.NONE; record = keys.next(record)) {
            ShadowRecord slot = files.slot(record);
            if (slot.hasKey(key)) {
                return new Found(record, slot);
            }
        }
        return null;
    }

    /** The other records that may have a value of a candidate key which these bytes give to a record. */
    List<Long> holdersOf(ShadowFiles files, long record, byte[] raw) throws IOException {
        if (candidates == null) {
            CandidateKeys built = new CandidateKeys(form, records());
            try {
                scan(files, built.isEmpty() ? records() : 0, (other, bytes, offset) -> {
                    built.put(other, bytes, offset);
                    return true;
                });
            } catch (IOException e) {
                built.close();
                throw e;
            }
            candidates = built;
        }
        return candidates.holdersOf(record, raw).stream()
                .filter(other -> other <= records())
                .toList();
    }

    void write(ShadowFiles files, long record, byte[] raw, byte[] kept) throws IOException {
        if (digests != null) {
            digests.forget(record);
        }
        files.write(record, raw, kept);
        if (candidates != null) {
            candidates.put(record, raw, 0);
        }
        if (index != null) {
            file(index, record, files.key(record, raw, 0));
        }
    }

    static ProblemException beyondRecovery(String what) {
        return Code.STATE_DAMAGED.exception(
                what + " is damaged.",
                "Stop Millrace and delete the folder shadow in the dictionary's state. Subscriptions then repair their tables.");
    }

    void advance(ShadowState next) {
        for (long record = records(); index != null && record > next.counts().records(); record--) {
            index.remove(record);
        }
        if (!next.schema().equals(schema())) {
            form = form.withSchema(next.schema());
            closeCandidates();
        }
        state = next;
    }

    private synchronized KeyIndex index(ShadowFiles files) throws IOException {
        if (index == null) {
            KeyIndex built = new KeyIndex(records());
            try {
                scan(files, 0, (record, raw, offset) -> {
                    file(built, record, files.key(record, raw, offset));
                    return true;
                });
            } catch (IOException e) {
                built.close();
                throw e;
            }
            index = built;
        }
        return index;
    }

    @Override
    public synchronized void close() {
        closeCandidates();
        if (index != null) {
            index.close();
            index = null;
        }
    }

    private void closeCandidates() {
        if (candidates != null) {
            candidates.close();
            candidates = null;
        }
    }

    private static void file(KeyIndex keys, long record, @Nullable Row row) {
        if (row == null) {
            keys.remove(record);
        } else {
            keys.put(RowKey.of(row).hash64(), record);
        }
    }
}
