package dev.millrace.api;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The source's past, as far as the queue holds it. What cannot be told exactly is refused with {@code
 * MOMENT_UNREACHABLE}. Tables are chosen by patterns, in any letter case and with {@code *} for any text; none means all.
 */
public interface Flashback {
    /** A commit of the queue, and when it was captured. */
    record Moment(long lsn, Instant time) {}

    enum Kind {
        INSERT,
        UPDATE,
        DELETE
    }

    /**
     * The changes after one point, up to and including another. An LSN counts exactly, so that a span may be one change.
     * A time stands for the last commit at or before it.
     */
    record Span(PointInTime after, PointInTime to, List<String> tables, Set<Kind> kinds) {
        public Span {
            tables = List.copyOf(tables);
            kinds = Set.copyOf(kinds);
        }

        public Span(PointInTime after, PointInTime to, List<String> tables) {
            this(after, to, tables, Set.of(Kind.values()));
        }

        public static Span of(long afterLsn, long toLsn, List<String> tables) {
            return new Span(new PointInTime.Lsn(afterLsn), new PointInTime.Lsn(toLsn), tables);
        }
    }

    /**
     * One table's changes in one slot of a timeline. They lie after {@code afterLsn}, up to {@code toLsn}.
     *
     * @param others truncates and changes of its columns
     */
    record Bar(int slot, long inserts, long updates, long deletes, long others, long afterLsn, long toLsn) {
        public long total() {
            return inserts + updates + deletes + others;
        }
    }

    /** The slots in which a table changed, in order. */
    record Lane(String table, List<Bar> bars) {}

    /** Time from {@code start} on, cut into equal slots. The busiest table comes first. */
    record Timeline(Instant start, Duration slotLength, int slots, List<Lane> lanes) {}

    /**
     * What a span did to one table, counting each change.
     *
     * @param columns those that its updates changed, the most often changed first
     */
    record TableEffect(String table, long inserts, long updates, long deletes, long others, List<String> columns) {}

    /** What a span changed. {@code changes} are the first few of each table. */
    record Effects(Moment after, Moment to, List<TableEffect> tables, List<Version> changes) {}

    /**
     * A change, and when it was captured. In a row's history, the type {@code FIRST} is the row as it was before its
     * first change that is kept, and {@code PACK} says that its record number may have passed to another row.
     */
    record Version(Instant time, ChangeView change) {}

    /** Most rows of a large table were updated or deleted within minutes. */
    record MassChange(String table, long changedRows, long rows, Moment after, Moment to, Set<Kind> kinds) {
        public Span span() {
            return new Span(new PointInTime.Lsn(after.lsn()), new PointInTime.Lsn(to.lsn()), List.of(table), kinds);
        }
    }

    /** The oldest moment to which some table can be rewound. Empty until one has been captured. It reads no changes. */
    Optional<Moment> oldest();

    /** The limits that are in force. */
    HistoryLimit limit();

    /** Those of the last day, oldest first. It never waits. */
    List<MassChange> massChanges();

    /**
     * Counts the changes between two times, in at most this many slots of a second or more.
     *
     * @param from null for the oldest moment
     * @param to null for now
     */
    Timeline timeline(@Nullable Instant from, @Nullable Instant to, int slots);

    /** The whole transaction that a record of the queue belongs to. */
    Span transactionOf(long lsn);

    /** Reads a span, and gives at most {@code most} changes of each table. */
    Effects effects(Span span, int most);

    /**
     * A row's versions, oldest first and through changes of its key.
     *
     * @param key a value for each key column as it is displayed, or all in one as the queue viewer shows a key
     */
    List<Version> history(String table, List<String> key);

    /** Does nothing until it is run. The caller closes it. */
    Rewind rewind(Rewind.Request request);

    /** Does nothing until it is asked. The caller closes it. */
    Undo undo(Span span);
}
