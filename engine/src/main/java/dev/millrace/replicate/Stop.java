package dev.millrace.replicate;

import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;

/**
 * Why a subscription is stopped.
 *
 * @param lsn the change to blame, or 0 if there is none
 * @param afterLsn the commit before that change's transaction
 */
record Stop(Problem problem, long lsn, long afterLsn) {
    static Stop of(ProblemException failure) {
        return failure instanceof ClashException clash ? clash.stop() : new Stop(failure.problem(), 0, 0);
    }
}
