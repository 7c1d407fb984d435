package dev.millrace.connector.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.Change;
import dev.millrace.change.Commit;
import dev.millrace.change.Message;
import dev.millrace.queue.ChangeQueue;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/** Writes one connection's committed transactions into the queue, each after the new shapes that it brings. */
final class Intake implements Assembler.Receiver {
    static final String MARKER_PREFIX = "millrace";
    /** Few, since each may be a row of many megabytes. */
    private static final int CHANGES_PER_SIGN_OF_LIFE = 16;

    private final ChangeQueue queue;
    private final Ledger ledger;
    private final Reshaper reshaper;
    private final Unsettled unsettled;
    private final List<String> prefixes;
    private final Runnable signOfLife;
    private final RowChanges changes;
    private final Consumer<Change> append = this::append;
    private final Consumer<WalMessage> take = this::take;
    private final Set<String> awaited = new HashSet<>();
    private long position;
    private long queuedPosition;
    private long lastLsn;
    private long committedAtMicros;
    private long taken;
    private boolean begun;

    /** {@code signOfLife} runs now and then while a large transaction is being written. */
    Intake(
            ChangeQueue queue,
            Ledger ledger,
            Reshaper reshaper,
            Unsettled unsettled,
            Server server,
            Runnable signOfLife) {
        prefixes = server.address().messages();
        this.queue = queue;
        this.ledger = ledger;
        this.reshaper = reshaper;
        this.unsettled = unsettled;
        this.signOfLife = signOfLife;
        changes = new RowChanges(
                oid -> {
                    CapturedTable table = ledger.withOid(oid);
                    return table == null ? null : table.schema();
                },
                oids -> TruncateOrder.of(server, oids));
        queuedPosition = Position.of(queue.head()).wal();
        lastLsn = queue.head().lsn();
    }

    /** Where the last transaction ends that the server has sent, whether or not it had anything for the queue. */
    long position() {
        return position;
    }

    /** When that transaction committed, by the server's clock. */
    long committedAtMicros() {
        return committedAtMicros;
    }

    /** Names a marker, of which {@link #hasPassed} will tell. */
    String newMarker() {
        String marker = UUID.randomUUID().toString();
        awaited.add(marker);
        return marker;
    }

    boolean hasPassed(String marker) {
        return !awaited.contains(marker);
    }

    /** Makes these the captured tables from here on. */
    void capture(List<CapturedTable> tables) {
        ledger.replace(tables, queuedPosition);
        lastLsn = Math.max(lastLsn, queue.head().lsn());
    }

    /** Queues a transaction with no change. */
    Commit mark() {
        begin();
        return commit(0, queuedPosition);
    }

    @Override
    public void committed(int xid, WalMessage.Committed commit, Spool messages) {
        reshaper.tablesFor(messages.relations(), commit.endPosition()).ifPresent(this::capture);
        messages.replay(take);
        if (begun) {
            commit(xid, commit.endPosition());
        }
        position = commit.endPosition();
        committedAtMicros = commit.timeMicros();
    }

    @Override
    public void emitted(WalMessage.Emitted message) {
        take(message);
        if (begun) {
            commit(0, message.endPosition());
        }
    }

    private void take(WalMessage message) {
        if (message instanceof WalMessage.Changed changed) {
            changes.read(changed, append);
        } else if (message instanceof WalMessage.Described described) {
            changes.describe(described.relation());
        } else if (message instanceof WalMessage.Emitted(boolean _, long _, Message emitted)) {
            if (emitted.prefix().equals(MARKER_PREFIX)) {
                awaited.remove(new String(emitted.content(), UTF_8));
            } else if (prefixes.contains(emitted.prefix())) {
                append(emitted.asChange());
            }
        }
        if (++taken % CHANGES_PER_SIGN_OF_LIFE == 0) {
            signOfLife.run();
        }
    }

    private void append(Change change) {
        if (!begun) {
            begin();
        }
        queue.append(change);
    }

    private void begin() {
        queue.begin();
        begun = true;
    }

    private Commit commit(int xid, long endPosition) {
        Commit commit = queue.commit("", new Position(endPosition, xid, ledger.generation()).stored());
        unsettled.add(xid, lastLsn);
        lastLsn = commit.lsn();
        queuedPosition = endPosition;
        begun = false;
        return commit;
    }
}
