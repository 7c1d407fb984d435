package dev.millrace.queue;

import dev.millrace.change.Change;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.queue.record.ChecksumLayout;
import dev.millrace.queue.record.RecordType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads committed, synced transactions in order, for one thread. Equal schemas are one instance. It holds no file open,
 * so it needs no closing.
 */
public final class QueueCursor {
    private final SyncedLog log;
    private final ChangeDecoder decoder = new ChangeDecoder();
    private final IntConsumer foldIntoHash = this::fold;
    private SyncedLog.@Nullable Span span;
    private @Nullable SegmentScanner walk;
    private @Nullable Consumer<HistoryNote> notes;
    private long lsn;
    private long hash;
    private long pendingHash;

    QueueCursor(SyncedLog log, Commit after) {
        this.log = log;
        this.lsn = after.lsn();
        this.hash = after.hash();
    }

    /** Has {@link #next} tell of the notes that it passes over. */
    public QueueCursor withNotes(Consumer<HistoryNote> listener) {
        notes = listener;
        return this;
    }

    /**
     * The next entry, or null at the head, which is always right after a commit.
     *
     * @throws ProblemException {@code QUEUE_DAMAGED} or {@code CHANGES_EXPIRED}, also in the middle of a transaction;
     *     the cursor stays where it is
     */
    public @Nullable QueueEntry next() {
        try {
            QueueEntry entry = null;
            while (entry == null && lsn < log.head().commit().lsn()) {
                entry = readRecord();
            }
            return entry;
        } catch (IOException e) {
            walk = null;
            throw log.unreadable(lsn + 1, e);
        }
    }

    private @Nullable QueueEntry readRecord() throws IOException {
        if (span == null || walk == null || lsn == span.lastLsn()) {
            SyncedLog.Span next = log.spanOf(lsn + 1);
            if (walk != null && span != null && next.segment().equals(span.segment())) {
                walk.record().reset(next.limit());
            } else {
                walk = next.walkTo(lsn + 1);
            }
            span = next;
        }
        pendingHash = hash;
        SegmentScanner records = walk;
        SyncedLog.Span within = span;
        if (!records.next()) {
            throw damaged(within, records);
        }
        RecordType type = records.record().type();
        QueueEntry entry =
                type == RecordType.TX_COMMIT ? readCommit(within, records) : readChange(within, records, type);
        lsn = records.lsn();
        hash = pendingHash;
        return entry;
    }

    private QueueEntry readCommit(SyncedLog.Span within, SegmentScanner records) {
        Commit commit = CommitCodec.decode(records.lsn(), records.record().payload());
        pendingHash = CommitCodec.seal(hash, commit.time());
        if (commit.hash() != pendingHash) {
            throw damaged(within, records);
        }
        return new QueueEntry.Committed(commit);
    }

    private @Nullable QueueEntry readChange(SyncedLog.Span within, SegmentScanner records, RecordType type)
            throws IOException {
        ByteBuffer payload = records.wholePayload(foldIntoHash);
        if (payload == null) {
            throw damaged(within, records);
        }
        if (type == RecordType.TX_BEGIN || type == RecordType.SCHEMA) {
            return null;
        }
        if (type.isNote()) {
            if (notes != null) {
                HistoryNote note = decoder.note(within, lsn + 1, type, payload);
                if (note == null) {
                    throw damaged(within, records);
                }
                notes.accept(note);
            }
            return null;
        }
        int bytes = ChecksumLayout.HEADER_BYTES + payload.remaining();
        Change change = decoder.decode(within, type, payload);
        if (change == null) {
            throw damaged(within, records);
        }
        return new QueueEntry.Changed(lsn + 1, change, bytes);
    }

    private void fold(int checksum) {
        pendingHash = CommitCodec.fold(pendingHash, checksum);
    }

    private ProblemException damaged(SyncedLog.Span within, SegmentScanner records) {
        walk = null;
        return log.damaged(within.segment(), records.lsn());
    }
}
