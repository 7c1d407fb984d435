package dev.millrace.flashback.span;

import dev.millrace.api.Flashback;
import dev.millrace.api.PointInTime;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.flashback.Past;
import java.time.Instant;
import java.util.Set;

/**
 * Where a span lies in the queue.
 *
 * @param start the commit after which to read
 */
public record SpanBounds(Commit start, Flashback.Moment after, Flashback.Moment to) {
    public static SpanBounds of(Past past, Flashback.Span span) {
        Commit start = past.commitAt(span.after());
        Flashback.Moment after = new Flashback.Moment(
                span.after() instanceof PointInTime.Lsn(long lsn) ? Math.max(lsn, start.lsn()) : start.lsn(),
                past.momentOf(start).time());
        Commit end = past.commitAt(span.to());
        Flashback.Moment to = span.to() instanceof PointInTime.Lsn(long lsn) && lsn > end.lsn()
                ? new Flashback.Moment(
                        lsn, past.context().queue().firstCommitFrom(lsn).time())
                : past.momentOf(end);
        if (to.lsn() < after.lsn()
                || (span.after() instanceof PointInTime.Time(Instant from)
                        && span.to() instanceof PointInTime.Time(Instant until)
                        && until.isBefore(from))) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The span would end at %s, before it begins at %s.".formatted(span.to(), span.after()),
                    "Give the earlier moment first.");
        }
        return new SpanBounds(start, after, to);
    }

    public boolean contains(long lsn) {
        return lsn > after.lsn() && lsn <= to.lsn();
    }

    /** Whether a change is of one of these kinds. One that concerns a whole table is of every kind. */
    static boolean isOf(Set<Flashback.Kind> kinds, Change change) {
        return switch (change) {
            case Change.Insert _ -> kinds.contains(Flashback.Kind.INSERT);
            case Change.Update _ -> kinds.contains(Flashback.Kind.UPDATE);
            case Change.Delete _ -> kinds.contains(Flashback.Kind.DELETE);
            case Change.Truncate _, Change.Alter _ -> true;
        };
    }
}
