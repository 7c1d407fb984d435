package dev.millrace.api;

import dev.millrace.change.Problem;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One entry in the log of decisions.
 *
 * @param skipped how many changes it left out and keeps for {@link Repairs#replay}
 */
public record DecisionRecord(
        Instant time,
        String user,
        Decision decision,
        String table,
        Problem cause,
        long skipped,
        @Nullable Instant replayedAt) {}
