package dev.millrace.flashback.undo;

import dev.millrace.api.Flashback;
import dev.millrace.api.PointInTime;
import dev.millrace.flashback.HistoryCursor;
import dev.millrace.flashback.Past;
import dev.millrace.queue.ChangeQueue;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Tells of the changes just outside a span, which whoever named it may have meant too. */
record SpanEdges(Past past, Flashback.Span span, Flashback.Moment after, Flashback.Moment to) {

    /**
     * @param headLsn where the queue ended before the undo's own capture
     * @param checkedAt the source's last complete look before that capture, if there was one
     */
    List<String> notes(long headLsn, @Nullable Instant checkedAt) {
        ChangeQueue queue = past.context().queue();
        List<String> notes = new ArrayList<>();
        long start = past.commitAt(new PointInTime.Lsn(after.lsn())).lsn();
        long earlier = count(start, after.lsn());
        if (earlier > 0) {
            notes.add(
                    "The span begins inside a transaction, and leaves out %s of it. That transaction begins after LSN %d."
                            .formatted(changes(earlier), start));
        }
        long end = past.commitAt(new PointInTime.Lsn(to.lsn())).lsn() >= to.lsn()
                ? to.lsn()
                : queue.firstCommitFrom(to.lsn()).lsn();
        long later = count(to.lsn(), end);
        if (later > 0) {
            notes.add("The span ends inside a transaction, and leaves out %s of it. That transaction ends at LSN %d."
                    .formatted(changes(later), end));
        }
        if (span.to() instanceof PointInTime.Time(Instant time) && (checkedAt == null || checkedAt.isBefore(time))) {
            long head = queue.head().lsn();
            long unseen = count(Math.max(headLsn, to.lsn()), head);
            if (unseen > 0) {
                notes.add(
                        "The span leaves out %s that capture saw only just now, and that may have been made earlier. They end at LSN %d."
                                .formatted(changes(unseen), head));
            }
        }
        if (span.after() instanceof PointInTime.Time(Instant time) && (checkedAt == null || checkedAt.isBefore(time))) {
            long unseen = count(Math.max(headLsn, after.lsn()), to.lsn());
            if (unseen > 0) {
                notes.add(
                        "The span takes in %s that capture saw only just now, and that may have been made before it began."
                                .formatted(changes(unseen)));
            }
        }
        return List.copyOf(notes);
    }

    private long count(long afterLsn, long toLsn) {
        AtomicLong count = new AtomicLong();
        if (afterLsn < toLsn) {
            new HistoryCursor(
                            past.context().queue(),
                            past.commitAt(new PointInTime.Lsn(afterLsn)).lsn(),
                            past.tables(span.tables()),
                            (lsn, _) -> count.addAndGet(lsn > afterLsn && lsn <= toLsn ? 1 : 0),
                            () -> false)
                    .readTo(toLsn);
        }
        return count.get();
    }

    private static String changes(long count) {
        return count == 1 ? "1 change" : "%,d changes".formatted(count);
    }
}
