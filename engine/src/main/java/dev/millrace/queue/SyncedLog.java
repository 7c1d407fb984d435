package dev.millrace.queue;

import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.queue.record.RecordType;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The part of a queue that readers may see: everything up to the last synced commit. Thread-safe. */
public final class SyncedLog {
    /** A segment as far as it may be read. */
    public record Span(Segment segment, long lastLsn, long limit) {
        public SegmentScanner walkTo(long lsn) throws IOException {
            return segment.walkTo(lsn, limit);
        }
    }

    private final Segments segments;
    private volatile QueueAnchor head;

    public SyncedLog(Segments segments, QueueAnchor head) {
        this.segments = segments;
        this.head = head;
    }

    public Segments segments() {
        return segments;
    }

    public QueueAnchor head() {
        return head;
    }

    public void advance(QueueAnchor synced) {
        head = synced;
    }

    public long firstLsn() {
        Segment oldest = segments.after(0);
        return oldest == null ? head.commit().lsn() + 1 : oldest.firstLsn();
    }

    /** The span for an LSN that is not past the head. */
    public Span spanOf(long lsn) throws IOException {
        QueueAnchor synced = head;
        Segment segment = segments.holding(lsn);
        if (segment == null) {
            throw expired(lsn);
        }
        Segment next = segments.after(lsn);
        long lastLsn = Math.min(synced.commit().lsn(), next == null ? Long.MAX_VALUE : next.firstLsn() - 1);
        return new Span(
                segment, lastLsn, segment.firstLsn() == synced.segment() ? synced.offset() : segment.sizeOnDisk());
    }

    /** The commit at an LSN, or empty if none is there or it has expired. */
    Optional<Commit> commitAt(long lsn) throws IOException {
        Commit last = head.commit();
        if (lsn >= last.lsn()) {
            return Optional.of(last).filter(commit -> commit.lsn() == lsn);
        }
        Commit repeated = repeatedCommit(lsn);
        Segment oldest = segments.after(0);
        if (repeated == null && oldest != null && oldest.firstLsn() == lsn + 1 && oldest.start() == null) {
            throw damaged(oldest, lsn + 1);
        }
        if (repeated != null || lsn < firstLsn()) {
            return Optional.ofNullable(repeated);
        }
        Span span = spanOf(lsn);
        SegmentScanner walk = span.walkTo(lsn);
        if (!walk.next()) {
            throw damaged(span.segment(), lsn);
        }
        return walk.record().type() == RecordType.TX_COMMIT
                ? Optional.of(CommitCodec.decode(lsn, walk.record().payload()))
                : Optional.empty();
    }

    /** The first commit at or after an LSN that can be read, or else the head. */
    public Commit firstCommitFrom(long lsn) throws IOException {
        Commit last = head.commit();
        long from = Math.max(lsn, firstLsn() - 1);
        Commit found = from < last.lsn() ? repeatedCommit(from) : last;
        from = Math.max(from, firstLsn());
        while (found == null && from < last.lsn()) {
            Span span = spanOf(from);
            // The next segment's anchor names the last commit before it, which saves scanning a huge transaction.
            Commit before = span.lastLsn() < last.lsn() ? commitBefore(segments.after(from)) : null;
            if (before == null || before.lsn() >= from) {
                found = span.segment().firstCommit(from, span.lastLsn(), span.limit());
                found = found == null ? before : found;
            }
            from = span.lastLsn() + 1;
        }
        return found == null ? last : found;
    }

    /** See {@link ChangeQueue#lastCommit}. */
    Optional<Commit> lastCommit(Predicate<Commit> late, Predicate<Commit> wanted) throws IOException {
        Commit last = head.commit();
        if (!late.test(last) && wanted.test(last)) {
            return Optional.of(last);
        }
        // An anchor repeats the last commit before it, which says whether its segment is worth a scan.
        Deque<Segment> early = new ArrayDeque<>();
        for (Segment segment : segments.oldestFirst()) {
            Commit before = commitBefore(segment);
            if (segment.firstLsn() > last.lsn() || (before != null && late.test(before))) {
                break;
            }
            early.push(segment);
        }
        for (Segment segment : early) {
            Span span = spanOf(segment.firstLsn());
            Commit found = segment.lastCommit(span.lastLsn(), span.limit(), late, wanted);
            if (found != null) {
                return Optional.of(found);
            }
        }
        return Optional.ofNullable(repeatedCommit(firstLsn() - 1))
                .filter(late.negate().and(wanted));
    }

    /** What a failed read of an LSN means. */
    ProblemException unreadable(long lsn, IOException cause) {
        Segment segment = segments.holding(lsn);
        if (segment == null) {
            return expired(lsn);
        }
        return cause instanceof NoSuchFileException
                ? damaged(segment, lsn)
                : ProblemException.io("read the queue", cause);
    }

    ProblemException damaged(Segment segment, long lsn) {
        if (lsn < firstLsn()) {
            return expired(lsn);
        }
        segment.noteDamage(lsn);
        return Code.QUEUE_DAMAGED.exception(
                "The queue is damaged at LSN %d, in %s.".formatted(lsn, segment.file()),
                "Check the disk. Then repair or reload the subscription, which goes on from the head of the queue.");
    }

    ProblemException expired(long lsn) {
        return Code.CHANGES_EXPIRED.exception(
                "Change %d is needed, but the queue now starts at %d.".formatted(lsn, firstLsn()),
                "Repair or reload the subscription.");
    }

    /** The commit at an LSN, if a segment starts right behind it and so holds a copy. */
    private @Nullable Commit repeatedCommit(long lsn) throws IOException {
        if (lsn == 0 && firstLsn() == 1) {
            return CommitCodec.NONE;
        }
        Segment next = segments.after(lsn);
        Commit before = next != null && next.firstLsn() == lsn + 1 ? commitBefore(next) : null;
        return before != null && before.lsn() == lsn ? before : null;
    }

    private static @Nullable Commit commitBefore(@Nullable Segment segment) throws IOException {
        QueueAnchor start = segment == null ? null : segment.start();
        return start == null ? null : start.commit();
    }
}
