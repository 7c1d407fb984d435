package dev.millrace.connector.receiver;

import dev.millrace.api.Guarantee;
import dev.millrace.change.Problem;
import java.util.List;
import java.util.Objects;
import java.util.UUID;

/**
 * What the frames say. Requests are numbered from 1 without a gap, and served in order. A write is answered only if it fails; the writes after it are
 * then dropped, and every question gets that failure, until a rollback.
 *
 * <pre>
 * login   = i32 version; bytes secret; json Login      (answered with a Greeting, as request 0)
 * request = i64 number; u8 Request; arguments
 * reply   = i64 number; json Problem or null; rows; json result
 * part    = the same with no result, for rows that go ahead of their reply, which then has none
 * </pre>
 */
final class Protocol {
    static final int VERSION = 1;
    static final int MOST_LOGIN_BYTES = 1024;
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
        ADVANCE_COUNTERS;

        boolean isWrite() {
            return compareTo(ROLLBACK) <= 0;
        }

        boolean needsTransaction() {
            return compareTo(COMMIT) <= 0 && this != BEGIN && this != ROLLBACK;
        }
    }

    /** @param trial whether the receiver is only to test its target */
    record Login(UUID subscription, boolean trial) {
        Login {
            Objects.requireNonNull(subscription);
        }
    }

    record Greeting(Guarantee guarantee, boolean keepsBytes, boolean refusesInnerNul) {}

    /** A refusal, with the positions of the rows that earn it. The column is empty if it is about the whole row. */
    record Misfit(String column, Problem problem, List<Integer> rows) {}

    private Protocol() {}
}
