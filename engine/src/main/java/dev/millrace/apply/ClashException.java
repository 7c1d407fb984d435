package dev.millrace.apply;

import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;

/** One change, now known by its LSN, cannot be applied as it is. */
public final class ClashException extends ProblemException {
    private final long lsn;
    private final long afterLsn;

    /** {@code afterLsn} is the commit before the change's transaction. */
    ClashException(Problem cause, long lsn, long afterLsn) {
        super(new Problem(cause.code(), "At LSN %d: %s".formatted(lsn, cause.message()), cause.remedy()));
        this.lsn = lsn;
        this.afterLsn = afterLsn;
    }

    public StopCause stop() {
        return new StopCause(problem(), lsn, afterLsn);
    }
}
