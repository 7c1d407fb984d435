package dev.millrace.apply;

import dev.millrace.apply.table.SyncEvent;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableSyncState;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.spi.Checkpoint;
import dev.millrace.spi.ReadableTarget;
import dev.millrace.spi.Target;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An open target together with its checkpoint, which moves in the same commit as the rows. It writes only from a
 * position that {@link #resume} has proved or {@link #startAt} has set. After any failure it is closed, so that the
 * checkpoint is read afresh.
 */
public final class TargetConnection implements AutoCloseable {
    /** Starts the checkpoint's keys that are a {@link CommitParticipant}'s notes. The others are tables. */
    public static final String NOTE_PREFIX = "::";

    private static final String REPAIR_OR_RELOAD =
            "Repair or reload the subscription. Compare first, to see how many rows that deletes.";

    private final Target target;
    private final @Nullable ReadableTarget readable;
    private final ChangeQueue queue;
    private final Map<String, TableSyncState> states = new HashMap<>();
    private final List<CommitParticipant> participants = new ArrayList<>();
    private ChangeInterceptor interceptor = new ChangeInterceptor() {};
    private Consumer<Map<String, TableSyncState>> stateListener = _ -> {};
    private @Nullable Checkpoint stored;
    private Commit position;
    private boolean placed;
    private boolean inTransaction;
    private boolean expectsCascades;

    /** One transaction in the target, whose position and table states count once it commits. */
    public final class Transaction {
        private final Map<String, TableSyncState> newStates = new HashMap<>();
        private Commit newPosition = position;

        void moveTo(Commit commit) {
            newPosition = commit;
        }

        /** A table's state as this transaction has left it so far. */
        @Nullable
        TableSyncState stateOf(String table) {
            return newStates.getOrDefault(table, states.get(table));
        }

        public void setState(String table, TableSyncState state) {
            newStates.put(table, state);
        }
    }

    private TargetConnection(Target target, ChangeQueue queue) {
        this.target = target;
        this.queue = queue;
        readable = target.readable().orElse(null);
        position = queue.head();
        stored = target.checkpoint().orElse(null);
        if (stored != null) {
            stored.tables().forEach((table, state) -> {
                if (!table.startsWith(NOTE_PREFIX)) {
                    states.put(table, TableSyncState.parse(state));
                }
            });
        }
    }

    /** The position is the queue's head until {@link #resume} or {@link #startAt} says otherwise. */
    public static TargetConnection open(Target target, ChangeQueue queue) {
        try {
            return new TargetConnection(target, queue);
        } catch (RuntimeException e) {
            target.close();
            throw e;
        }
    }

    public void addParticipant(CommitParticipant participant) {
        participants.add(participant);
    }

    /** Tells of every table's state now, and then of those that each commit sets. */
    public void watchStates(Consumer<Map<String, TableSyncState>> listener) {
        stateListener = listener;
        listener.accept(states);
    }

    /** It comes after those that were added before. */
    public void addInterceptor(ChangeInterceptor next) {
        interceptor = new InterceptorChain(interceptor, next);
    }

    public ChangeInterceptor interceptor() {
        return interceptor;
    }

    /** Takes up the stored position, after proving that it is one of this queue's. */
    public void resume() {
        Checkpoint stored = Objects.requireNonNull(this.stored, "a new target has no position to resume from");
        if (!stored.queueId().equals(queue.id())) {
            throw mismatch("was fed from another queue");
        }
        if (stored.lsn() > queue.head().lsn()) {
            throw mismatch("is at LSN %d, while the queue ends at %d"
                    .formatted(stored.lsn(), queue.head().lsn()));
        }
        if (stored.lsn() < queue.oldest().lsn()) {
            throw Code.CHANGES_EXPIRED.exception(
                    "The target needs the changes after LSN %d, but the queue now starts at %d."
                            .formatted(stored.lsn(), queue.oldest().lsn()),
                    REPAIR_OR_RELOAD);
        }
        long hash = stored.hash();
        position = queue.commitAt(stored.lsn())
                .filter(commit -> commit.hash() == hash)
                .orElseThrow(() -> mismatch("has changes that this queue never held"));
        placed = true;
    }

    /** Sets the position in memory. The next commit stores it. */
    public void startAt(Commit commit) {
        position = commit;
        placed = true;
    }

    /** Whether the position is the target's, and not just the queue's head. */
    public boolean isPlaced() {
        return placed;
    }

    /** Whether the target's checkpoint has the position. One that {@link #startAt} has set is not there until a commit. */
    public boolean isPositionStored() {
        return placed && stored != null && stored.lsn() == position.lsn() && stored.hash() == position.hash();
    }

    public Target target() {
        return target;
    }

    public boolean isReadable() {
        return readable != null;
    }

    /** Refuses a target that can only be written. */
    public ReadableTarget readable() {
        if (readable == null) {
            throw ReadableTarget.notReadable();
        }
        return readable;
    }

    /** A sink for the open transaction. Where no row can clash, and a stamp holds for one change, nothing is buffered. */
    public ChangeSink newSink() {
        return readable == null
                ? (change, _, _) -> target.apply(List.of(change))
                : new ChangeBuffer(readable, interceptor, expectsCascades, position.lsn());
    }

    /** Allowing for cascades costs look-ups, so it waits until a row has gone missing in a target with foreign keys. */
    void expectCascades() {
        expectsCascades = true;
    }

    boolean expectsCascades() {
        return expectsCascades;
    }

    public @Nullable String note(String key) {
        return stored == null ? null : stored.tables().get(key);
    }

    public long serial() {
        return stored == null ? 0 : stored.serial();
    }

    public Commit position() {
        return position;
    }

    public boolean isBehind() {
        return position.lsn() < queue.head().lsn();
    }

    /** Whether the target holds no checkpoint of ours. */
    public boolean isNew() {
        return stored == null;
    }

    /** Whether the target's checkpoint is still the one that we know. */
    public boolean isCurrent() {
        return target.checkpoint().equals(Optional.ofNullable(stored));
    }

    /** By the table's name in the target, in lower case. */
    public Map<String, TableSyncState> states() {
        return Collections.unmodifiableMap(states);
    }

    /** The state of a table that the target has met. */
    public TableSyncState stateOf(TableRoute route) {
        return Objects.requireNonNull(states.get(route.name()));
    }

    /** Commits one event of a table that the target has met, if it changes anything. */
    public void signal(String table, SyncEvent event) {
        TableSyncState state = states.get(table);
        if (state != null && !state.after(event).equals(state)) {
            write(transaction -> transaction.setState(table, state.after(event)));
        }
    }

    /** Does work in one transaction, and commits it with the next checkpoint. */
    public void write(Consumer<Transaction> work) {
        if (!placed) {
            throw new IllegalStateException("a commit at the queue's head would pass over unapplied changes");
        }
        Transaction transaction = new Transaction();
        inTransaction(() -> {
            target.stamp(position.lsn(), () -> null);
            work.accept(transaction);
            Checkpoint next = finish(transaction);
            participants.forEach(participant -> participant.prepare(next.serial()));
            target.commit(next);
            stored = next;
        });
        inTransaction = false;
        position = transaction.newPosition;
        states.putAll(transaction.newStates);
        participants.forEach(CommitParticipant::committed);
        stateListener.accept(transaction.newStates);
    }

    /** Does work only to see whether it fails. */
    void dryRun(Consumer<Transaction> work) {
        inTransaction(() -> work.accept(new Transaction()));
        rollBack();
    }

    /** Ends the open transaction, also one that a hung thread has left behind. */
    public void rollBack() {
        if (inTransaction) {
            inTransaction = false;
            target.rollback();
            participants.forEach(CommitParticipant::rolledBack);
        }
    }

    @Override
    public void close() {
        target.close();
    }

    private void inTransaction(Runnable work) {
        participants.forEach(CommitParticipant::begin);
        try {
            inTransaction = true;
            target.begin(stored);
            work.run();
        } catch (ConnectionAbandonedError abandoned) {
            throw abandoned;
        } catch (RuntimeException | Error e) {
            rollBack();
            throw e;
        }
    }

    private Checkpoint finish(Transaction transaction) {
        Commit to = transaction.newPosition;
        Map<String, String> changed = new HashMap<>();
        participants.forEach(participant -> changed.putAll(participant.finishWrites(to)));
        transaction.newStates.forEach((table, state) -> changed.put(table, state.stored()));
        Map<String, String> tables = stored == null ? Map.of() : stored.tables();
        if (!changed.isEmpty()) {
            tables.forEach(changed::putIfAbsent);
            tables = changed;
        }
        return new Checkpoint(serial() + 1, queue.id(), to.lsn(), to.hash(), tables);
    }

    private static ProblemException mismatch(String how) {
        return Code.CHECKPOINT_MISMATCH.exception(
                "The target %s, as happens when the dictionary's state is restored from a backup.".formatted(how),
                REPAIR_OR_RELOAD);
    }
}
