package dev.millrace.queue;

import dev.millrace.change.Change;
import dev.millrace.change.Commit;
import dev.millrace.change.Message;
import java.util.HashMap;
import java.util.Map;

/**
 * How many changes one transaction made to each table. Logical messages do not count.
 *
 * @param afterLsn the commit before it
 */
public record CommitCounts(long afterLsn, Commit commit, Map<String, Counts> tables) {
    /** The changes to one table. */
    public static final class Counts {
        public long inserts;
        public long updates;
        public long deletes;
        /** Truncates and restructures. */
        public long others;

        public void count(Change change) {
            switch (change) {
                case Change.Insert _ -> inserts++;
                case Change.Update _ -> updates++;
                case Change.Delete _ -> deletes++;
                case Change.Truncate _, Change.Alter _ -> others++;
            }
        }

        public void add(Counts more) {
            inserts += more.inserts;
            updates += more.updates;
            deletes += more.deletes;
            others += more.others;
        }

        public long total() {
            return inserts + updates + deletes + others;
        }
    }

    /** Counts transactions as their changes go by, on one thread. */
    public static final class Counter {
        private Map<String, Counts> open = new HashMap<>();
        private long afterLsn;

        public Counter(long afterLsn) {
            this.afterLsn = afterLsn;
        }

        public void count(Change change) {
            if (Message.in(change) == null) {
                open.computeIfAbsent(change.table().name(), _ -> new Counts()).count(change);
            }
        }

        /** Ends the open transaction. */
        public CommitCounts end(Commit commit) {
            CommitCounts counts = new CommitCounts(afterLsn, commit, open);
            startAfter(commit.lsn());
            return counts;
        }

        void startAfter(long lsn) {
            afterLsn = lsn;
            open = new HashMap<>();
        }
    }
}
