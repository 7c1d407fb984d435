package dev.millrace.replicate;

import dev.millrace.api.EventTarget;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.queue.QueueCursor;
import dev.millrace.queue.QueueEntry;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Moves whole transactions from the queue into the target, many to each of the target's. */
final class Feed {
    private static final int MOST_CHANGES = 100_000;
    private static final long MOST_BYTES = 64L << 20;
    private static final int PROBE_STRIDE = 1_000;

    private final ChangeQueue queue;
    private final Link link;
    private final Delivery delivery;
    private @Nullable QueueCursor cursor;
    private @Nullable Stamper stamper;
    private int mostTransactions = Integer.MAX_VALUE;
    private long suspectUntilLsn;

    /** How far one attempt has read. */
    private static final class Attempt {
        int transactions;
        long changes;
        long firstLsn;
        long lsn;
        long provenLsn;
    }

    Feed(ChangeQueue queue, Link link, Delivery delivery) {
        this.queue = queue;
        this.link = link;
        this.delivery = delivery;
    }

    void drainTo(long lsn) {
        while (link.position().lsn() < lsn) {
            advance(lsn);
        }
    }

    /**
     * Commits one batch on the way to a later commit. A batch that clashes is halved until the transactions ahead of
     * the clash are in, so that the subscription stops exactly there.
     */
    void advance(long goalLsn) {
        if (link.position().lsn() >= suspectUntilLsn) {
            mostTransactions = Integer.MAX_VALUE;
        }
        while (true) {
            Attempt attempt = new Attempt();
            try {
                link.write(transaction -> send(transaction, attempt, goalLsn));
                delivery.committed();
                return;
            } catch (ProblemException failure) {
                rewind();
                boolean blamed = Changes.isBlamedFor(failure.problem());
                if (failure.code() == Code.ROW_MISSING && !link.expectsCascades() && delivery.reachesLinkedTables()) {
                    link.expectCascades();
                } else if (attempt.transactions > 1 && (blamed || failure.code() == Code.QUEUE_DAMAGED)) {
                    mostTransactions = attempt.transactions / 2;
                    suspectUntilLsn = Math.max(suspectUntilLsn, attempt.lsn);
                } else if (failure.code() != Code.TARGET_REFUSED
                        || !link.referee().putsOff(attempt.firstLsn, attempt.lsn)) {
                    throw blamed && !(failure instanceof ClashException) ? blame(failure, attempt) : failure;
                }
            }
        }
    }

    private void send(Link.Transaction transaction, Attempt attempt, long goalLsn) {
        ChangeBuffer buffer = new ChangeBuffer(link);
        delivery.begin();
        long bytes = 0;
        boolean betweenTransactions = true;
        boolean altered = false;
        while (true) {
            if (betweenTransactions) {
                attempt.transactions++;
            }
            switch (next()) {
                case QueueEntry.Changed(long lsn, Change change, int size) -> {
                    if (change instanceof Change.Alter) {
                        if (attempt.transactions > 1) {
                            // Some databases commit when a table is altered, so an alter goes alone.
                            rewind();
                            attempt.transactions--;
                            buffer.send();
                            return;
                        }
                        altered = true;
                    }
                    attempt.firstLsn = attempt.changes++ == 0 ? lsn : attempt.firstLsn;
                    attempt.lsn = lsn;
                    bytes += size;
                    betweenTransactions = false;
                    delivery.deliver(lsn, change, size, buffer, transaction);
                }
                case QueueEntry.Committed(Commit commit) -> {
                    transaction.moveTo(commit);
                    attempt.lsn = commit.lsn();
                    betweenTransactions = true;
                    if (delivery.end(commit)
                            || commit.lsn() >= goalLsn
                            || altered
                            || attempt.transactions >= mostTransactions
                            || attempt.changes >= MOST_CHANGES
                            || bytes >= MOST_BYTES
                            || (link.target() instanceof EventTarget events && events.isFull())) {
                        buffer.send();
                        return;
                    }
                }
            }
        }
    }

    /** Finds the change at fault in the next transaction: first its stretch, then the change itself. */
    private ClashException blame(ProblemException failure, Attempt whole) {
        long provenLsn = 0;
        for (int stride : whole.changes > 1 ? List.of(PROBE_STRIDE, 1) : List.<Integer>of()) {
            Attempt probe = new Attempt();
            long from = provenLsn;
            try {
                link.rehearse(transaction -> probe(transaction, probe, stride, from));
                break;
            } catch (ProblemException again) {
                if (!Changes.isBlamedFor(again.problem())) {
                    throw again;
                }
                if (stride == 1) {
                    return new ClashException(
                            again.problem(), probe.lsn, link.position().lsn());
                }
                provenLsn = probe.provenLsn;
            } finally {
                rewind();
            }
        }
        // It has one change, or only its commit fails, as with a deferred constraint.
        return new ClashException(
                failure.problem(), whole.firstLsn, link.position().lsn());
    }

    private void probe(Link.Transaction transaction, Attempt probe, int stride, long provenLsn) {
        ChangeBuffer buffer = new ChangeBuffer(link);
        while (next() instanceof QueueEntry.Changed(long lsn, Change change, int size)) {
            probe.lsn = lsn;
            delivery.deliver(lsn, change, size, buffer, transaction);
            if (lsn == provenLsn || (lsn > provenLsn && ++probe.changes % stride == 0)) {
                buffer.send();
                link.target().flush();
                probe.provenLsn = lsn;
            }
        }
        buffer.send();
        link.target().flush();
    }

    private QueueEntry next() {
        if (cursor == null) {
            cursor = queue.cursorAfter(link.position().lsn());
            stamper = link.target() instanceof EventTarget events ? new Stamper(events, queue, link.position()) : null;
        }
        QueueEntry entry = Objects.requireNonNull(cursor.next(), "the queue ends before a commit that it has reported");
        if (stamper != null && entry instanceof QueueEntry.Changed changed) {
            stamper.stamp(changed.lsn());
        }
        return entry;
    }

    /** The next batch starts again from the link's position. */
    void rewind() {
        cursor = null;
    }
}
