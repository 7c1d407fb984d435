package dev.millrace.connector.postgres;

import dev.millrace.change.ProblemException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gathers the stream's messages into whole transactions, and hands each over when it commits. */
final class Assembler {
    interface Receiver {
        /** The spool is emptied afterwards. */
        void committed(int xid, WalMessage.Committed commit, Spool messages);

        /** A message that belongs to no transaction. */
        void emitted(WalMessage.Emitted message);
    }

    private final SpillFolder folder;
    private final Receiver receiver;
    private final Spool ordinary;
    private final Map<Integer, Spool> inProgress = new HashMap<>();
    private @Nullable Spool open;
    private boolean inBlock;
    private int xid;

    Assembler(SpillFolder folder, Receiver receiver) {
        this.folder = folder;
        this.receiver = receiver;
        ordinary = new Spool(folder, false);
    }

    /** Whether the server is in the middle of sending a transaction or a block. */
    boolean isMidway() {
        return open != null;
    }

    void accept(ByteBuffer bytes) {
        int start = bytes.position();
        WalMessage message = PgOutput.decode(bytes, inBlock);
        switch (message) {
            case WalMessage.Changed changed -> opened().add(changed.xid(), message, bytes, start);
            case WalMessage.Described described -> opened().add(described.xid(), message, bytes, start);
            case WalMessage.Emitted emitted when !emitted.transactional() -> receiver.emitted(emitted);
            case WalMessage.Emitted _ -> opened().add(xid, message, bytes, start);
            case WalMessage.Begin(int begun) -> begin(begun, ordinary, false);
            case WalMessage.Committed commit -> commit(commit);
            case WalMessage.StreamStart(int begun, boolean first) -> {
                if (first) {
                    inProgress.put(begun, new Spool(folder, true));
                }
                begin(begun, streamed(begun), true);
            }
            case WalMessage.StreamStop() -> {
                opened().setAside();
                open = null;
                inBlock = false;
            }
            case WalMessage.StreamAbort(int aborted, int subXid) -> abort(aborted, subXid);
            case WalMessage.Remark() -> {}
        }
    }

    private void begin(int begun, Spool spool, boolean block) {
        if (open != null) {
            throw outOfTurn();
        }
        xid = begun;
        open = spool;
        inBlock = block;
    }

    private void commit(WalMessage.Committed commit) {
        boolean wasStreamed = commit.xid() != 0;
        if (inBlock || wasStreamed == isMidway()) {
            throw outOfTurn();
        }
        Spool spool = wasStreamed ? streamed(commit.xid()) : ordinary;
        receiver.committed(wasStreamed ? commit.xid() : xid, commit, spool);
        spool.clear();
        inProgress.remove(commit.xid());
        open = null;
    }

    private void abort(int aborted, int subXid) {
        // Some releases announce the end of a transaction of which they have sent nothing.
        Spool spool = inProgress.get(aborted);
        if (spool != null && aborted == subXid) {
            spool.clear();
            inProgress.remove(aborted);
        } else if (spool != null) {
            spool.rollBack(subXid);
        }
    }

    private Spool opened() {
        if (open == null) {
            throw outOfTurn();
        }
        return open;
    }

    private Spool streamed(int transaction) {
        Spool spool = inProgress.get(transaction);
        if (spool == null) {
            throw outOfTurn();
        }
        return spool;
    }

    private static ProblemException outOfTurn() {
        return PgOutput.malformed("out of turn");
    }
}
