package dev.millrace.flashback.timeline;

import dev.millrace.change.Commit;
import dev.millrace.queue.CommitCounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The counts of consecutive transactions: the small ones of one second, or a large one alone, so that an accident can be
 * selected without its neighbours. Nobody changes the counts of a bucket once it is made.
 *
 * @param hash that of the commit at {@code toLsn}
 * @param millis the time of that commit
 */
record Bucket(long afterLsn, long toLsn, long hash, long millis, Map<String, CommitCounts.Counts> tables) {
    private static final long LARGE = 100;

    /** Gathers transactions into buckets. */
    static final class Gatherer {
        private final List<Bucket> closed = new ArrayList<>();
        private Map<String, CommitCounts.Counts> open = new HashMap<>();
        private long afterLsn;
        private @Nullable Commit last;

        void add(CommitCounts counts) {
            long changes = 0;
            for (CommitCounts.Counts table : counts.tables().values()) {
                changes += table.total();
            }
            if (last != null
                    && (changes >= LARGE
                            || last.time().getEpochSecond()
                                    != counts.commit().time().getEpochSecond())) {
                close();
            }
            if (last == null) {
                afterLsn = counts.afterLsn();
            }
            counts.tables()
                    .forEach((table, more) -> open.computeIfAbsent(table, _ -> new CommitCounts.Counts())
                            .add(more));
            last = counts.commit();
            if (changes >= LARGE) {
                close();
            }
        }

        /** All so far, in order. */
        List<Bucket> take() {
            close();
            List<Bucket> all = List.copyOf(closed);
            closed.clear();
            return all;
        }

        private void close() {
            if (last != null) {
                closed.add(new Bucket(
                        afterLsn, last.lsn(), last.hash(), last.time().toEpochMilli(), open));
                open = new HashMap<>();
                last = null;
            }
        }
    }
}
