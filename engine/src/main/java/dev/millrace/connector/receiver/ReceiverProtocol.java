package dev.millrace.connector.receiver;

import dev.millrace.api.Guarantee;
import dev.millrace.change.Problem;
import dev.millrace.spi.Checkpoint;
import dev.millrace.spi.inventory.Relation;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What the frames say. Requests are numbered from 1 without a gap, and served in order. A write is answered only if it fails; the writes after it are
 * then dropped, and every question gets that failure, until a rollback.
 *
 * <pre>
 * login   = i32 version; bytes secret; json Login      (answered with a Greeting, as request 0)
 * request = i64 number; u8 Request; arguments
 * reply   = i64 number; json Problem or null; rows; json result   (a failure may end in: bytes table)
 * part    = the same with no result, for rows that go ahead of their reply, which then has none
 * </pre>
 */
final class ReceiverProtocol {
    static final int VERSION = 2;
    static final int MAX_LOGIN_BYTES = 1024;
    static final List<Request> REQUESTS = List.of(Request.values());

    /** The subscription id of one who only looks. Any number of them may be connected. */
    static final UUID VISITOR = new UUID(0, 0);

    /** One for each method of a target. The order is part of the protocol. */
    enum Request {
        BEGIN,
        CREATE,
        LOAD,
        FINISH_LOAD,
        APPLY,
        PURGE,
        ROLLBACK,
        FLUSH,
        COMMIT,
        CHECKPOINT,
        DISTURBED_TABLES,
        INSPECT,
        CHECK_VALUES,
        FIND,
        SCAN,
        COUNT,
        ADVANCE_COUNTERS,
        HOLD,
        IS_LINKED,
        CASCADES_WITHIN,
        RELATIONS,
        TAKE_LEFT_OUT,
        OBSTACLES,
        TABLE_IDS,
        PUT_NOTE;

        boolean isWrite() {
            return compareTo(ROLLBACK) <= 0;
        }

        boolean needsTransaction() {
            return this == HOLD
                    || this == TAKE_LEFT_OUT
                    || (compareTo(COMMIT) <= 0 && this != BEGIN && this != ROLLBACK);
        }
    }

    /** @param trial whether the receiver is only to test its target */
    record Login(UUID subscription, boolean trial) {
        Login {
            Objects.requireNonNull(subscription);
        }
    }

    record Greeting(Guarantee guarantee, boolean keepsBytes, boolean refusesInnerNul, boolean reportsEmptiedTables) {}

    /** The answer to a commit, and to a request for the checkpoint. It spares the sender two round trips for each batch. */
    record TargetState(@Nullable Checkpoint checkpoint, boolean hasLeftOut, Duration gatherTime) {}

    /** A refusal, with the positions of the rows that earn it. The column is empty if it is about the whole row. */
    record Misfit(String column, Problem problem, List<Integer> rows) {}

    /** A {@link Relation} as it travels. */
    record ForeignKey(
            String child, List<String> childColumns, String parent, List<String> parentColumns, Relation.Kind kind) {
        static ForeignKey of(Relation relation) {
            return new ForeignKey(
                    relation.child(),
                    relation.childColumns(),
                    relation.parent(),
                    relation.parentColumns(),
                    relation.kind());
        }

        Relation toRelation() {
            return new Relation(child, childColumns, parent, parentColumns, kind);
        }
    }

    private ReceiverProtocol() {}
}
