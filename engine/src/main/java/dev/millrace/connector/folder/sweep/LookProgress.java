package dev.millrace.connector.folder.sweep;

import dev.millrace.connector.folder.sweep.ReadCoverage.Moment;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far the looks at one table have come round it. A look counts at once, so that the other tables of its pass can
 * go by it, and is taken back if the pass commits nothing.
 */
final class LookProgress {
    /**
     * @param next the record with which the next slice starts
     * @param complete every write before this moment has been found
     */
    private record Read(ReadCoverage records, ReadCoverage memos, long next, Moment complete) {}

    private Read read = new Read(ReadCoverage.NONE, ReadCoverage.NONE, 1, Moment.NEVER);
    private Read committed = read;
    private long changedInPass;
    private long memosChangedInPass;
    private volatile @Nullable Instant checkedAt;

    /** The table may have changed anywhere, so that only what is read from this pass on counts. */
    void noteChange(Moment now, boolean inMemos) {
        requireReadFrom(now.pass());
        memosChangedInPass = inMemos ? now.pass() : memosChangedInPass;
    }

    /** Leaves the table behind until each record has been read in this pass or a later one. */
    void requireReadFrom(long pass) {
        changedInPass = Math.max(changedInPass, pass);
    }

    /** Whether some record has not been read since the last sign of a change. */
    boolean isBehind() {
        return read.records().oldest().pass() < changedInPass || isBehindInMemos();
    }

    boolean hasChangedIn(Moment now) {
        return changedInPass >= now.pass();
    }

    boolean isBehindInMemos() {
        return read.memos().oldest().pass() < memosChangedInPass;
    }

    long next() {
        return read.next();
    }

    Moment complete() {
        return read.complete();
    }

    /** When the record that has gone longest without it was compared, with its memos. */
    Instant oldestRead() {
        return read.memos().oldest().time();
    }

    /**
     * A look has read the records from {@code first} up to {@code end}.
     *
     * @param trusted whether the table's times show every write
     */
    void advance(long first, long end, boolean withMemos, boolean trusted, Moment now) {
        ReadCoverage records = read.records().with(first, end, now);
        ReadCoverage memos = withMemos ? read.memos().with(first, end, now) : read.memos();
        Moment complete = (trusted && records.oldest().pass() >= changedInPass ? now : records.oldest())
                .orEarlier(trusted && memos.oldest().pass() >= memosChangedInPass ? now : memos.oldest());
        read = new Read(records, memos, end == ReadCoverage.END ? 1 : end, complete.orLater(read.complete()));
    }

    /** The table's trusted times show that there is nothing to read. */
    void confirm(Moment now) {
        read = new Read(read.records(), read.memos(), read.next(), now);
    }

    void commit() {
        committed = read;
        checkedAt = read.complete().pass() == 0 ? null : read.complete().time();
    }

    void rollBack() {
        read = committed;
    }

    /** The start of the last complete look that is committed. Any thread may ask. */
    Optional<Instant> checkedAt() {
        return Optional.ofNullable(checkedAt);
    }
}
