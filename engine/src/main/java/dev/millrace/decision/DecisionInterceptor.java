package dev.millrace.decision;

import dev.millrace.api.Decision;
import dev.millrace.apply.ChangeInterceptor;
import dev.millrace.apply.QueuedChange;
import org.jspecify.annotations.Nullable;

/** Carries out the DBA's decision about a change whenever that change comes out of the queue. */
public record DecisionInterceptor(DecisionLog decisions) implements ChangeInterceptor {
    @Override
    public @Nullable QueuedChange intercept(QueuedChange queued) {
        Decision decision = decisions.about(queued.lsn());
        if (decision == null) {
            return queued;
        }
        return switch (decision.kind()) {
            case RETRY -> queued;
            case SKIP, SKIP_TRANSACTION -> null;
            case EDIT ->
                new QueuedChange(
                        queued.lsn(), ChangeEdits.applied(queued.change(), decision.edits()), queued.size(), false);
            case APPROVE ->
                new QueuedChange(
                        queued.lsn(), ChangeEdits.applied(queued.change(), decision.edits()), queued.size(), true);
            case INSERT, OVERWRITE -> new QueuedChange(queued.lsn(), queued.change(), queued.size(), true);
        };
    }
}
