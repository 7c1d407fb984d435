package dev.millrace.queue;

import dev.millrace.change.Change;
import dev.millrace.change.Commit;

/** What a cursor gives: a transaction's changes, and then its commit. */
public sealed interface QueueEntry {
    /** {@code bytes} is the size of the change in the queue, and roughly in memory. */
    record Changed(long lsn, Change change, int bytes) implements QueueEntry {}

    record Committed(Commit commit) implements QueueEntry {}
}
